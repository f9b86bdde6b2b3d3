// scripts/precompile-schemas.ts copies each predicate as text, so a predicate may use only globals and `isObject`.
import * as z from 'zod';
import { HOSTS } from '../../formats/registry.ts';
import { findBuiltinToolId } from '../../formats/tool-names.ts';
import { FORMATS } from '../../ir/format.ts';
import { isObject } from '../../ir/json.ts';
import { TOOL_IDS } from '../../ir/vocabulary.ts';

const text = z.string().min(1);
const jsonObject = z.record(z.string(), z.json());
const filePath = z
  .string()
  .regex(/^(?![\\/])(?!(?:.*[\\/])?\.\.(?:[\\/]|$))[^\0]+$/s, 'must be a path in the project, or start with ~/');
const files = z.record(filePath, z.string());
const toolList = z.array(z.enum([...TOOL_IDS, 'mcp']));

const callExpectation = z.strictObject({
  blocked: z.boolean().optional().describe('`true`: the host refuses the call. `false`: the call runs without error.'),
});

const subagentExpectation = callExpectation.extend({
  toolsOffered: toolList.optional().describe('The subagent is offered each of these tools.'),
  toolsNeverOffered: toolList.optional().describe('The subagent is offered none of these tools.'),
  toolsAllowed: toolList.optional().describe('The subagent is offered no tool but these.'),
});

function defineCall<Tool extends string, Input extends z.ZodRawShape>(
  tool: Tool,
  input: Input,
): z.ZodObject<{ tool: z.ZodLiteral<Tool>; input: z.ZodObject<Input>; expect: z.ZodOptional<typeof callExpectation> }> {
  return z.strictObject({ tool: z.literal(tool), input: z.strictObject(input), expect: callExpectation.optional() });
}

const TYPED_TOOLS = ['shell', 'read', 'write', 'edit', 'skill', 'agent'] as const;

const simpleCalls = [
  defineCall('shell', { command: text }),
  defineCall('read', { path: filePath }),
  defineCall('write', { path: filePath, content: z.string() }),
  defineCall('edit', { path: filePath, oldText: text, newText: z.string() }),
  defineCall('mcp', { server: text, tool: text, arguments: jsonObject.optional() }),
  defineCall('custom', { name: text, arguments: jsonObject.optional() }),
  z.strictObject({
    tool: z.enum(TOOL_IDS).exclude(TYPED_TOOLS),
    input: jsonObject.optional(),
    expect: callExpectation.optional(),
  }),
] as const;

const STEP_MESSAGE = 'must be a map with `tool` or `text`';
const textStep = z.strictObject({ text }).describe('The model responds with text, which ends the turn.');

const skillCall = defineCall('skill', { name: text, arguments: z.string().optional() });

/** Returns the hint for a step without a tool, or with a host's own name for one, such as `Bash`. */
function getToolHint({ input }: { input?: unknown }): string | undefined {
  if (!isObject(input)) return undefined;
  const { tool } = input;
  if (typeof tool !== 'string') return 'A step needs `tool` or `text`.';
  const id = FORMATS.map((format) => findBuiltinToolId(tool, HOSTS[format].dialect)).find(Boolean);
  return id && `Write \`${id}\`. A scenario has the same tool names on every host.`;
}

/** Subagents cannot start subagents on most hosts, so steps nest once. */
const subagentFields = {
  model: z
    .array(
      z.union(
        [textStep, z.discriminatedUnion('tool', [...simpleCalls, skillCall], { error: getToolHint })],
        STEP_MESSAGE,
      ),
    )
    .meta({ id: 'SubagentSteps', description: 'What the model does in the subagent, in order.' })
    .optional(),
  expect: subagentExpectation.meta({ id: 'SubagentExpectation' }).optional(),
};

const callStep = z.discriminatedUnion(
  'tool',
  [
    ...simpleCalls,
    skillCall.extend(subagentFields),
    defineCall('agent', { name: text.optional(), prompt: text.optional() })
      .partial({ input: true })
      .extend(subagentFields),
  ],
  { error: getToolHint },
);

const expectation = z
  .strictObject({
    modelReceives: z.array(text).optional().describe('Each text is in a request to the model.'),
    modelReceivesOnce: z.array(text).optional().describe('Each text occurs exactly once in the last request.'),
    modelNeverReceives: z.array(text).optional().describe('No request to the model has any of these texts.'),
    files: z
      .record(
        filePath,
        z.union(
          [z.string(), z.null(), z.strictObject({ contains: text })],
          'must be a string, null or a map with `contains`',
        ),
      )
      .optional()
      .describe('The content of each file. `null`: the file does not exist.'),
    listed: z.array(text).optional().describe('The host lists these commands, skills and agents of the plugin.'),
    serversConnected: z.array(text).optional().describe('These MCP servers of the plugin are connected.'),
  })
  .meta({ id: 'Expectation' });

const turn = z
  .strictObject({
    prompt: text.optional().describe('What the user types.'),
    command: text.optional().describe('The command or skill that the user invokes, by its name in the plugin.'),
    arguments: z.string().optional().describe('The text after the command.'),
    compact: z.literal(true).optional().describe('Compacts the conversation.'),
    resume: z.literal(true).optional().describe('Restarts the host and resumes the conversation.'),
    model: z
      .array(z.union([textStep, callStep], STEP_MESSAGE))
      .optional()
      .describe('What the model does, in order.'),
    expect: expectation.optional(),
  })
  .refine(({ prompt, command, compact, resume }) => [prompt, command, compact, resume].filter(Boolean).length === 1, {
    error: 'must have exactly one of `prompt`, `command`, `compact` and `resume`',
    when: ({ issues }) => issues.length === 0,
    abort: true,
  })
  .refine((value) => value.arguments === undefined || value.command !== undefined, {
    error: 'needs `command`',
    path: ['arguments'],
  })
  .refine(({ model, compact, resume }) => model === undefined || !(compact ?? resume), {
    error: 'needs `prompt` or `command`',
    path: ['model'],
  });

const hostKey = z
  .string()
  .regex(
    new RegExp(`^(?:${FORMATS.join('|')})(?:@\\d+(?:\\.\\d+)*)?$`),
    'must be a format, optionally with the start of a version, such as codex or opencode@1',
  );

const hostSettings = z.strictObject({
  skip: text.optional().describe('The reason for which the scenario does not run on this host.'),
  knownDifferences: z.array(text).optional().describe('The diagnostic codes that name all differences on this host.'),
  files: files.optional().describe('Further files for this host.'),
});

export const scenarioSchema = z
  .strictObject({
    $schema: z.string().optional(),
    version: z.literal(1, 'This release of plugport reads only version 1.').optional(),
    name: text,
    continue: z.boolean().optional().describe("Continues the previous scenario's conversation, without a host start."),
    files: files.optional().describe('The project before the first turn. A path that starts with ~/ is in HOME.'),
    env: z
      .record(z.string().regex(/^[^=\0]+$/, 'must be a variable name without `=`'), z.string())
      .optional()
      .describe('Environment variables of the host.'),
    setup: text.optional().describe('A shell script that runs in the project before the first turn.'),
    turns: z.array(turn).min(1, 'must have at least one turn'),
    expect: expectation.optional(),
    ignore: z.array(text).optional().describe('Regular expressions for text that may differ between runs.'),
    hosts: z.record(hostKey, hostSettings).optional(),
  })
  .meta({ title: 'plugport test scenario' });

export type ScenarioDocument = z.infer<typeof scenarioSchema>;
export type Turn = z.infer<typeof turn>;
export type CallStep = z.infer<typeof callStep>;
export type Step = CallStep | z.infer<typeof textStep>;
export type Expectation = z.infer<typeof expectation>;
export type SubagentExpectation = z.infer<typeof subagentExpectation>;
export type HostSettings = z.infer<typeof hostSettings>;
