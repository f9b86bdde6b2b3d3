// OpenCode 2 builds its registries by running every plugin's transforms in order, and again on each reload.
import { join } from 'node:path';
import { getErrorMessage } from '../../diagnostics/errors.ts';
import { isObject, createJsonObject } from '../../ir/json.ts';
import type { Json, JsonObject } from '../../ir/types.ts';
import { getServedAgents } from './agents.ts';
import { findDefaultAgent, createExpansion } from './catalog.ts';
import {
  getModelDescription,
  getUserDescription,
  getServedSkills,
  SKILL_PLACEHOLDER,
  createSkillSchema,
} from './instructions.ts';
import { hasLanguageServers, LSP_TOOL, runLspTool } from './lsp-tool.ts';
import { getSession, type Runtime } from './runtime.ts';
import { createServerConfigs } from './servers.ts';
import {
  ACTIONS,
  parseModelRef,
  type AgentEditor,
  type AgentInfo,
  type Context,
  type Invocation,
  type Rule,
} from './v2-api.ts';
import { executeCommand } from './v2-commands.ts';
import { registerLastTransform } from './v2-transform-order.ts';

function parsePermissionRules(permission: Json | undefined): Rule[] {
  const toEntries = (value: Json | undefined): [string, Json][] =>
    Object.entries(isObject(value) ? value : value ? { '*': value } : {});
  return toEntries(permission).flatMap(([key, value]) =>
    toEntries(value).flatMap(([resource, effect]) =>
      typeof effect === 'string' ? { action: ACTIONS[key] ?? key, resource, effect } : [],
    ),
  );
}

function applyFields(agent: AgentInfo, { prompt, model, permission, permissions, ...fields }: JsonObject): void {
  for (const key of ['description', 'mode', 'color', 'steps', 'hidden']) {
    if (fields[key] !== undefined) Object.assign(agent, { [key]: fields[key] });
  }
  if (typeof prompt === 'string') agent.system = prompt;
  if (typeof model === 'string') agent.model = parseModelRef(model);
  agent.permissions.push(
    ...parsePermissionRules(permission),
    ...(Array.isArray(permissions) ? (permissions as unknown as Rule[]) : []),
  );
}

/** OpenCode disables a plugin whose transform throws, which would disable every guard. */
function tryEdit({ warnings }: Runtime, name: string, edit: () => void): void {
  try {
    edit();
  } catch (error) {
    const warning = `${name} could not be added: ${getErrorMessage(error)}`;
    if (!warnings.includes(warning)) warnings.push(warning);
  }
}

/** Files override a plugin's commands, and OpenCode's own templating would run a shell block in the arguments. */
function addCommands(runtime: Runtime, context: Context): Promise<() => void> {
  return registerLastTransform(context.command, (editor) => {
    for (const [name, entry] of runtime.catalog.commands) {
      const run = (invocation: Invocation): Promise<void> => executeCommand(runtime, context, entry, invocation);
      tryEdit(runtime, name, () => editor.add({ name, description: getUserDescription(entry), execute: run }));
    }
  });
}

function addAgents(runtime: Runtime, editor: AgentEditor, fromTables: boolean): void {
  for (const [name, fields] of getServedAgents(runtime.catalog)) {
    const hasFile = runtime.catalog.agents.get(name)?.native !== undefined;
    if (hasFile === fromTables)
      tryEdit(runtime, name, () => editor.update(name, (agent) => applyFields(agent, fields)));
  }
}

/** On the source host an agent may call tools in all `maxTurns`. OpenCode 2 reserves the last step for text. */
function addLastStep({ catalog }: Runtime, editor: AgentEditor): void {
  for (const { name, plugin } of catalog.agents.values()) {
    const steps = plugin.format !== 'opencode' && editor.get(name)?.steps;
    if (steps) editor.update(name, (agent) => (agent.steps = steps + 1));
  }
}

/**
 * Transforms run before those of the user's configuration, which can override them, unless they are registered last.
 * The returned function moves the last ones behind the transforms of plugins activated since.
 */
export async function registerComponents(runtime: Runtime, context: Context): Promise<() => void> {
  const catchErrors =
    <Editor>(listName: string, edit: (editor: Editor) => void) =>
    (editor: Editor): void =>
      tryEdit(runtime, listName, () => edit(editor));
  const reorderCommands = await addCommands(runtime, context);
  await context.agent.transform(
    catchErrors('The agents', (editor) => {
      addAgents(runtime, editor, false);
      const defaultName = findDefaultAgent(runtime.catalog);
      if (defaultName) editor.default(defaultName);
    }),
  );
  // OpenCode treats table-style frontmatter as body text, so its fields must override the file's.
  const reorderAgents = await registerLastTransform(
    context.agent,
    catchErrors('The agents', (editor) => {
      addAgents(runtime, editor, true);
      addLastStep(runtime, editor);
    }),
  );
  await context.skill.transform((editor) => {
    for (const entry of getServedSkills(runtime.catalog)) {
      const createSkillInfo = (): object =>
        createJsonObject({
          id: entry.name,
          name: entry.name,
          description: getModelDescription(entry),
          autoinvoke: entry.component.invocation.model,
          path: join(createExpansion(entry).skillDir ?? '', entry.kind === 'skill' ? 'SKILL.md' : 'command.md'),
          content: SKILL_PLACEHOLDER,
        });
      tryEdit(runtime, entry.name, () => editor.add(createSkillInfo()));
    }
  });
  await context.mcp.transform(
    catchErrors('The MCP servers', (editor) => {
      for (const [name, server] of createServerConfigs(runtime.catalog, 2))
        tryEdit(runtime, name, () => editor.set(name, server));
    }),
  );
  await context.tool.transform(
    catchErrors('The skill and lsp tools', (editor) => {
      if (runtime.catalog.instructions.size > 0)
        editor.update('skill', (tool) => (tool.input = createSkillSchema('id')));
      if (!hasLanguageServers(runtime.catalog)) return;
      const { name, description, properties } = LSP_TOOL;
      editor.add({
        name,
        description,
        input: { type: 'object', properties, required: Object.keys(properties) },
        options: { codemode: false },
        execute: async (input: JsonObject, { sessionID }: { sessionID: string }) => ({
          content: await runLspTool(runtime, await getSession(runtime, sessionID), input),
        }),
      });
    }),
  );
  return () => {
    reorderCommands();
    reorderAgents();
  };
}
