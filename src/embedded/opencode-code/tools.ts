import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import type * as Zod from 'zod';
import { getErrorMessage } from '../../diagnostics/errors.ts';
import { importCode, isCallable, readDescriptor, startModule, type Callable, type Members } from './modules.ts';
import { SDK_FILE } from '../../formats/code/ported-code.ts';

export interface LoadedTool {
  description: string;
  inputSchema: object;
  /** Throws if `args` does not match the tool's schema. */
  validateArguments(args: Members): Members;
  execute: Callable;
}

/** `args` maps each argument to a zod schema or a JSON Schema. With JSON Schemas, all arguments are required. */
async function prepareTool(definition: Members, execute: Callable, root: string): Promise<LoadedTool> {
  const args = (definition.args ?? {}) as Record<string, object>;
  const tool = { description: String(definition.description as string), execute: execute.bind(definition) };
  if (!Object.values(args).some((schema) => '_zod' in schema)) {
    return {
      ...tool,
      inputSchema: { type: 'object', properties: args, required: Object.keys(args) },
      validateArguments: (input) => input,
    };
  }
  const z = (await import(pathToFileURL(join(root, SDK_FILE)).href)) as typeof Zod;
  const schema = z.object(args as Zod.ZodRawShape);
  const { $schema: _dialect, ...inputSchema } = z.toJSONSchema(schema, {
    io: 'input',
    unrepresentable: 'any',
    // A plugin that bundles zod stores its descriptions in that copy's registry.
    override: ({ zodSchema, jsonSchema }) =>
      void (jsonSchema.description ??= (zodSchema as unknown as Zod.ZodType).description),
  });
  const validateArguments = (input: Members): Members => {
    const { data, error } = schema.safeParse(input);
    if (error) throw new Error(`Invalid arguments:\n${z.prettifyError(error)}`);
    return data;
  };
  return { ...tool, inputSchema, validateArguments };
}

/** Returns the plugin's tools by OpenCode name. If a file fails to load, only its tools are omitted. */
export async function loadTools(root: string, directory: string): Promise<Map<string, LoadedTool>> {
  const { entries, omitted } = readDescriptor(root);
  const tools = new Map<string, LoadedTool>();
  for (const { kind, path, name: stem, options } of entries.filter(({ serves }) => serves)) {
    try {
      const definitions =
        kind === 'tool'
          ? Object.entries(await importCode(join(root, path))).map(
              ([key, value]) => [key === 'default' ? stem : `${stem}_${key}`, value] as const,
            )
          : (await startModule(join(root, path), directory, options)).flatMap(({ tool }) => Object.entries(tool ?? {}));
      for (const [name, definition] of definitions as [string, Members | undefined][]) {
        const execute = definition?.execute;
        if (definition && isCallable(execute) && !omitted.includes(name))
          tools.set(name, await prepareTool(definition, execute, root));
      }
    } catch (error) {
      console.error(`Cannot load ${path}: ${getErrorMessage(error)}`);
    }
  }
  return tools;
}
