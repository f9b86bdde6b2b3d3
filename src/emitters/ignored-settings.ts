import { getKeyEffect } from '../formats/key-tables.ts';
import type { Extra, Plugin } from '../ir/types.ts';
import type { ReportBuilder } from './report-builder.ts';

/** Omits `setting` if its source host ignores it in a plugin, and returns whether it did. No behaviour is lost. */
export function omitIgnoredSetting(setting: Extra, plugin: Plugin, report: ReportBuilder): boolean {
  if (plugin.layout !== 'plugin' || getKeyEffect(setting, 'setting') !== 'ignored') return false;
  report.markPorted(setting, 'adapted');
  report.reportOmittedKey(setting, setting, 'setting');
  return true;
}
