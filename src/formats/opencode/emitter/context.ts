import { opencode } from '../dialect.ts';
import type { Behavior } from '../../../ir/behaviors.ts';
import { openCodeDiffers } from '../../../diagnostics/codes/opencode-output.ts';
import type { PlannedFile } from '../../../ir/plan.ts';
import type { SourceLocation, Plugin } from '../../../ir/types.ts';
import type { EmitOptions } from '../../../emitters/emitter.ts';
import type { ReportBuilder } from '../../../emitters/report-builder.ts';

export const HOST = opencode.title;
export const CONFIG_DIRECTORY = '.opencode';

/** The context for porting one plugin. Paths are relative to the OpenCode configuration directory. */
export interface OpenCodePortContext {
  plugin: Plugin;
  options: EmitOptions;
  report: ReportBuilder;
  files: PlannedFile[];
  /** The source is OpenCode configuration, whose files keep their original paths. */
  inPlace: boolean;
  /** Maps each skill directory that is moved out of the plugin root to its destination. */
  movedDirectories: Map<string, string>;
}

/** Marks `component` as `partial`. If `place` is undefined, the diagnostic uses the component's location. */
export function reportDifference(
  { report }: OpenCodePortContext,
  component: { place: SourceLocation },
  place: SourceLocation | undefined,
  difference: string,
  hint: string,
  affects?: Behavior[],
): void {
  report.markPartial(component, openCodeDiffers(place ?? component.place, { difference, hint, affects }));
}
