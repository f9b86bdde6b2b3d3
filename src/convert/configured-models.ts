// The `models` key of plugport.config.json. It is read without zod, because every conversion looks for it.
import fs from 'node:fs';
import path from 'node:path';
import { configInvalid } from '../diagnostics/codes/validation.ts';
import { Refusal } from '../diagnostics/diagnostic.ts';
import type { EmitOptions } from '../emitters/emitter.ts';
import { listAncestorDirectories } from '../files/ancestors.ts';
import { readTextFile } from '../files/text-files.ts';
import type { SourceLocation } from '../ir/basics.ts';
import { FORMATS, isFormat } from '../ir/format.ts';
import type { Format } from '../ir/types.ts';
import { listMembers } from '../syntax/data-node.ts';
import { parseJson } from '../syntax/json.ts';

export const CONFIG_FILE = 'plugport.config.json';

/** For each target, the model id to write for each alias. */
export type ConfiguredModels = Partial<Record<Format, EmitOptions['models']>>;

/**
 * Reads `models` from the nearest configuration file at or above each of `paths`, which need not exist. For one alias,
 * a later path overrides an earlier one. Throws a `Refusal` if the key is invalid.
 */
export function readConfiguredModels(...paths: string[]): ConfiguredModels {
  const files = paths.map((start) =>
    listAncestorDirectories(path.resolve(start))
      .map((directory) => path.join(directory, CONFIG_FILE))
      .find((file) => fs.existsSync(file)),
  );
  const models: ConfiguredModels = {};
  for (const file of new Set(files.filter((candidate) => candidate !== undefined))) {
    const text = readTextFile(file);
    const createTypeError = (key: string) => (location: SourceLocation) =>
      configInvalid(location, { cause: `\`${key}\` must be an object` });
    const node = parseJson(text, file, { relaxed: true }).members?.get('models');
    for (const [format, aliases] of listMembers(node, createTypeError('models'))) {
      if (!isFormat(format)) {
        const cause = `\`${format}\` in \`models\` is not one of ${FORMATS.join(', ')}`;
        throw new Refusal(configInvalid(aliases.keyLocation ?? aliases.place, { cause }));
      }
      const members = listMembers(aliases, createTypeError(`models.${format}`));
      const entries = members.map(([alias, { value, place }]): [string, string] => {
        if (typeof value === 'string' && value !== '') return [alias, value];
        throw new Refusal(configInvalid(place, { cause: `\`models.${format}.${alias}\` must be a model id` }));
      });
      models[format] = { ...models[format], ...Object.fromEntries(entries) };
    }
  }
  return models;
}
