import * as z from 'zod';
import { DIAGNOSTIC_REGISTRY } from '../diagnostics/codes/registry.ts';
import { configInvalid } from '../diagnostics/codes/validation.ts';
import { Refusal } from '../diagnostics/diagnostic.ts';
import { parseWithSchema } from '../diagnostics/schema-errors.ts';
import { FORMATS } from '../ir/format.ts';
import { syncConfigShape } from '../store/sync-config.ts';
import { findClosestNode, type DataNode } from '../syntax/data-node.ts';
import { buildConfigShape } from './build-config.ts';

const severitySchema = z.enum(['off', 'info', 'warning', 'error']);

export const configSchema = z
  .strictObject({
    $schema: z.string().optional(),
    version: z
      .literal(1, 'This release of plugport reads only version 1.')
      .optional()
      .describe('The version of this format.'),
    rules: z
      .strictObject(
        Object.fromEntries(
          [...DIAGNOSTIC_REGISTRY].map(([code, info]) => [code, severitySchema.optional().describe(info.summary)]),
        ),
      )
      .optional()
      .describe('Turns a code off, or gives it another severity.'),
    ignore: z
      .array(z.string().min(1))
      .optional()
      .describe("Glob patterns, from this file's directory, of files and directories whose diagnostics are omitted."),
    models: z
      .partialRecord(z.enum(FORMATS), z.record(z.string(), z.string().min(1)))
      .optional()
      .describe('For each target, the model id to write for an alias such as `sonnet`. `--model` overrides it.'),
    ...buildConfigShape,
    ...syncConfigShape,
  })
  .meta({ title: 'plugport configuration' });

export type ValidateConfig = z.infer<typeof configSchema>;

/** Throws a `Refusal` at the location of the first schema error. */
export function parseConfig(root: DataNode): ValidateConfig {
  const { data, errors } = parseWithSchema(configSchema, root.value, 'the file');
  if (!errors) return data;
  const [{ path, isKey, cause, hint }] = errors;
  const { place, keyLocation = place } = findClosestNode(root, path);
  throw new Refusal(configInvalid(isKey ? keyLocation : place, { cause, hint }));
}
