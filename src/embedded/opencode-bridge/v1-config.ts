// Adds commands, agents, skills and servers to OpenCode 1's configuration, which plugins may mutate in memory.
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { getNativeModel } from '../../formats/opencode/agent-fields.ts';
import { getErrorMessage } from '../../diagnostics/errors.ts';
import { createCacheDirectory } from '../../formats/opencode/state-directory.ts';
import { isObject, createJsonObject } from '../../ir/json.ts';
import type { Instruction, JsonObject } from '../../ir/types.ts';
import { getServedAgents } from './agents.ts';
import { findDefaultAgent, type Catalog, type CatalogEntry } from './catalog.ts';
import {
  resolveAgent,
  getModelDescription,
  getUserDescription,
  getServedSkills,
  SKILL_PLACEHOLDER,
} from './instructions.ts';
import type { Runtime } from './runtime.ts';
import { createServerConfigs } from './servers.ts';
import type { Config } from './v1-api.ts';

/**
 * OpenCode expands a template before the bridge can replace it. `$9999` consumes no real argument: with no placeholder
 * at all, OpenCode would append the arguments and run their shell blocks.
 */
const STUB_TEMPLATE = 'plugport fills in this command when it runs. $9999';

function getCommandFields(entry: CatalogEntry<Instruction>): JsonObject {
  return createJsonObject({
    agent: resolveAgent(entry),
    subtask: entry.component.fork,
    model: getNativeModel(entry.component),
  });
}

/** OpenCode 1 loads skills only from files. Each stub contains a name and a description. */
function writeSkillStubs(catalog: Catalog): string[] {
  const stubs = getServedSkills(catalog).map((entry) => {
    const frontmatter = JSON.stringify({ name: entry.name, description: getModelDescription(entry) });
    return `---\n${frontmatter}\n---\n${SKILL_PLACEHOLDER}\n`;
  });
  if (stubs.length === 0) return [];
  const directory = join(
    createCacheDirectory('skills'),
    createHash('sha256').update(stubs.join('')).digest('hex').slice(0, 24),
  );
  if (!existsSync(directory)) {
    const stagingDirectory = mkdtempSync(`${directory}-`);
    for (const [index, stub] of stubs.entries()) {
      mkdirSync(join(stagingDirectory, `${index}`));
      writeFileSync(join(stagingDirectory, `${index}`, 'SKILL.md'), stub);
    }
    // Another OpenCode process may have created the directory first.
    if (existsSync(directory)) rmSync(stagingDirectory, { recursive: true });
    else renameSync(stagingDirectory, directory);
  }
  utimesSync(directory, new Date(), new Date());
  return [directory];
}

/**
 * Even if `subagent_depth` allows nesting, OpenCode removes the `task` tool from an agent whose rules never mention it.
 * A denial for a nonexistent agent mentions it and, unlike an `allow`, overrides none of the user's rules.
 */
function allowNestedSubagents(catalog: Catalog, { agent: agents = {}, subagent_depth: depth = 1 }: Config): void {
  for (const { name, plugin } of depth > 1 ? catalog.agents.values() : []) {
    const agent = agents[name];
    const rules = agent?.permission ?? {};
    if (!agent || !isObject(rules) || plugin.format === 'opencode') continue;
    agent.permission = { ...rules, task: rules.task ?? { 'plugport:none': 'deny' } };
  }
}

/** The user's configuration for the same name takes precedence, except for the prompt and tool restrictions. */
export function applyConfig(runtime: Runtime, config: Config): void {
  const { catalog } = runtime;
  const [commands, agents, servers] = [(config.command ??= {}), (config.agent ??= {}), (config.mcp ??= {})];
  // OpenCode creates a command for every skill. The bridge rejects those of model-only skills, but only after OpenCode
  // has run anything in them that resembles a shell block.
  const modelOnly = [...catalog.instructions].filter(
    ([, { component, native }]) => !component.invocation.user && native,
  );
  for (const [name, entry] of [...catalog.commands, ...modelOnly]) {
    const userConfig = commands[name] ?? {};
    // The description from the command's file also appears in `config`, and is not a user override.
    const isConfigured = userConfig.description !== undefined && userConfig.description !== entry.component.description;
    const description = isConfigured ? userConfig.description : getUserDescription(entry);
    commands[name] = createJsonObject({
      ...getCommandFields(entry),
      ...userConfig,
      description,
      template: STUB_TEMPLATE,
    });
  }
  for (const [name, { prompt, permission, ...fields }] of getServedAgents(catalog)) {
    const userConfig = agents[name] ?? {};
    const rules = {
      ...(isObject(userConfig.permission) && userConfig.permission),
      ...(isObject(permission) && permission),
    };
    agents[name] = { ...fields, ...userConfig, ...(prompt !== undefined && { prompt }), permission: rules };
  }
  allowNestedSubagents(catalog, config);
  for (const [name, server] of createServerConfigs(catalog, 1)) {
    // An entry without `type` only enables or disables the server.
    if (servers[name]?.type === undefined) servers[name] = { ...server, ...servers[name] };
  }
  runtime.servers = Object.keys(servers);
  config.default_agent ??= findDefaultAgent(catalog);
  try {
    config.skills = { ...config.skills, paths: [...(config.skills?.paths ?? []), ...writeSkillStubs(catalog)] };
  } catch (error) {
    runtime.warnings.push(
      `Some skills are missing, since plugport cannot write to its directory: ${getErrorMessage(error)}`,
    );
  }
}
