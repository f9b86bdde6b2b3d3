import * as z from 'zod';
import { sourceLocationSchema } from './basics.ts';
import { toolSchema } from './tools.ts';
import { BUILTIN_AGENTS, VARIABLES } from './vocabulary.ts';

/** `spelling` is the segment's raw source text. It is emitted where a host does not interpolate the segment. */
const sourceFields = { spelling: z.string(), place: sourceLocationSchema.optional() };

const text = z.object({ type: z.literal('text'), text: z.string() });
const variable = z.object({ type: z.literal('variable'), name: z.enum(VARIABLES), ...sourceFields });
const option = z.object({ type: z.literal('option'), key: z.string(), ...sourceFields });
const env = z.object({ type: z.literal('env'), name: z.string(), fallback: z.string().optional(), ...sourceFields });

/** A configuration string. In a shell command, environment variables remain text for the shell to expand. */
export const templateSchema = z
  .array(z.discriminatedUnion('type', [text, variable, option, env]))
  .meta({ id: 'Template' });
export type Template = z.infer<typeof templateSchema>;
export type TemplateSegment = Template[number];

const argument = z.object({
  type: z.literal('argument'),
  /** Zero-based, regardless of the source host's convention. */
  index: z.int().nonnegative(),
  name: z.string().optional(),
  /** Also receives all remaining arguments. */
  rest: z.boolean().optional(),
  whenMissing: z.enum(['empty', 'spelling']),
  ...sourceFields,
});
const allArguments = z.object({ type: z.literal('arguments'), ...sourceFields });

const inlineSchema = z.discriminatedUnion('type', [text, variable, option, env, argument, allArguments]);
export type Inline = z.infer<typeof inlineSchema>;

const shell = z.object({
  type: z.literal('shell'),
  command: z.array(inlineSchema),
  fenced: z.boolean(),
  /** On the source host: `checked` against permissions, run `unchecked`, or sent as a `request` to the model. */
  run: z.enum(['checked', 'unchecked', 'request']),
  ...sourceFields,
});
const file = z.object({ type: z.literal('file'), path: z.array(inlineSchema), ...sourceFields });

export const referenceTargetSchema = z
  .discriminatedUnion('kind', [
    z.object({ kind: z.enum(['command', 'skill', 'agent']), plugin: z.string(), name: z.string() }),
    z.object({ kind: z.literal('builtin-agent'), name: z.enum(BUILTIN_AGENTS) }),
    z.object({ kind: z.literal('tool'), tool: toolSchema }),
  ])
  .meta({ id: 'ReferenceTarget' });
export type ReferenceTarget = z.infer<typeof referenceTargetSchema>;

/** A name that resolves. With `slash` it is what a user would type, and `spelling` includes the slash. */
const reference = z.object({
  type: z.literal('reference'),
  target: referenceTargetSchema,
  slash: z.boolean(),
  ...sourceFields,
});

export const promptSchema = z
  .array(z.discriminatedUnion('type', [text, variable, option, env, argument, allArguments, shell, file, reference]))
  .meta({ id: 'Prompt' });
export type Prompt = z.infer<typeof promptSchema>;
export type Segment = Prompt[number];
export type SegmentOf<Type extends Segment['type']> = Extract<Segment, { type: Type }>;
