// Applies the user's edits of a port's native files to the plugin that is read back.
import { isDeepStrictEqual } from 'node:util';
import { isUnder, getParentPath } from '../../../files/paths.ts';
import { getPluginDirectoryName } from '../../../files/safe-names.ts';
import { omitUndefined } from '../../../ir/json.ts';
import type { Agent, Instruction, JsonObject, OutputStyle, Plugin } from '../../../ir/types.ts';
import type { MarkdownKind } from '../../dialect.ts';
import { FieldReader } from '../../../syntax/field-reader.ts';
import type { MarkdownFile } from '../../../syntax/frontmatter/markdown.ts';
import type { ReadCollector } from '../../readers/read-result.ts';
import { getAgentColor, PERMISSION_TOOLS, applyPermissionEdits } from '../agent-fields.ts';
import { readModel, readMode, buildToolPolicy, readMaxSteps, readTemperature } from './components.ts';
import { opencode } from '../dialect.ts';
import { PERMISSION_FIELDS, readRules } from '../permission-rules.ts';

/** A native file's frontmatter has every field that OpenCode supports, so it overrides the descriptor. */
export function applyFrontmatterEdits(
  component: Agent | Instruction | OutputStyle,
  { frontmatter, bodyLocation, kind }: MarkdownFile & { kind: MarkdownKind },
  plugin: Plugin,
  collector: ReadCollector,
): void {
  const fields = new FieldReader(
    frontmatter,
    { dialect: opencode, diagnostics: collector.diagnostics },
    opencode.fields[kind],
  );
  const applyChanges = (changes: object): void => {
    for (const [key, value] of Object.entries(changes)) {
      if (value === undefined) Reflect.deleteProperty(component, key);
      else Reflect.set(component, key, value);
    }
  };
  applyChanges({ description: fields.readString('description'), place: frontmatter.place });
  if ('tools' in component && kind !== 'skill') {
    applyChanges({
      model: readModel(fields) ?? (component.model?.format === 'opencode' ? undefined : component.model),
    });
  }
  if ('mode' in component) {
    const color = fields.readString('color');
    applyChanges({
      mode: readMode(fields) ?? component.mode,
      temperature: readTemperature(fields),
      maxTurns: readMaxSteps(fields),
      color: color === getAgentColor(component) ? component.color : color,
      tools: readEditedPolicy(component, frontmatter, plugin, collector),
    });
  }
  if ('invocation' in component) {
    const agent = fields.readString('agent');
    const hidden = fields.readBoolean('disable-model-invocation', 'invocation');
    applyChanges({
      agent: agent ?? component.agent,
      fork: fields.readBoolean('subtask', 'fork') ?? fields.readBoolean('subagent', 'fork') ?? component.fork,
      invocation: { ...component.invocation, ...(hidden && { model: false }) },
    });
  }
  const added = fields.collectMetadata().extras.filter(({ key }) => key !== 'name' && !PERMISSION_FIELDS.includes(key));
  component.extras = [...component.extras, ...added];
  component.places = { ...fields.places, prompt: bodyLocation };
}

/** plugport writes only whole-tool denials. Any other rule was added by the user, and restricts further. */
function readEditedPolicy(
  { tools }: Agent,
  frontmatter: MarkdownFile['frontmatter'],
  plugin: Plugin,
  collector: ReadCollector,
): Agent['tools'] {
  const rules = readRules(frontmatter, collector);
  const servers = plugin.mcpServers.map(({ name }) => name);
  const written = Object.fromEntries(
    Object.entries(frontmatter.value as JsonObject).filter(([key]) => PERMISSION_FIELDS.includes(key)),
  );
  if (tools.written && JSON.stringify(tools.written.fields) === JSON.stringify(written)) return tools;
  if (tools.written) return buildToolPolicy(rules, written, servers);
  const fullDenials = rules.filter(
    ({ key, pattern, effect }) => pattern === '*' && effect === 'deny' && Object.hasOwn(PERMISSION_TOOLS, key),
  );
  const policy = applyPermissionEdits(tools, Object.fromEntries(fullDenials.map(({ key }) => [key, 'deny'])));
  const added = buildToolPolicy(
    rules.filter((rule) => !fullDenials.includes(rule)),
    {},
    servers,
  );
  const allowedRules = added.only?.filter(
    (rule) => !policy.only || policy.only.some((existing) => isDeepStrictEqual(existing, rule)),
  );
  return omitUndefined({
    ...policy,
    only: allowedRules ?? policy.only,
    denied: [...policy.denied, ...added.denied],
    ask: [...policy.ask, ...added.ask],
  });
}

/** Moves components that the user added under the name prefix of `port` from `userConfig` into `port`. */
export function adoptAddedComponents(port: Plugin, userConfig: Plugin): void {
  const directory = getPluginDirectoryName(port.name);
  const moveComponents = <Component extends Agent | Instruction>(
    kind: MarkdownKind,
    from: Component[],
    into: Component[],
  ): Component[] =>
    from.filter((component) => {
      const prefix = directory + (kind === 'skill' ? '.' : ':');
      const name = component.name.slice(prefix.length);
      if (!component.path || !component.name.startsWith(prefix) || !name || into.some((other) => other.name === name))
        return true;
      const isDirectory = component.path.endsWith('/SKILL.md');
      const [oldPath, newPath] = isDirectory
        ? [getParentPath(component.path), `skills/${name}`]
        : [component.path, `${kind}s/${name.replaceAll(':', '/')}.md`];
      const relocatePath = (path: string): string => newPath + path.slice(oldPath.length);
      into.push({ ...component, name, path: relocatePath(component.path) });
      const assets = userConfig.files.filter(({ path, role }) => isUnder(oldPath, path) && role === 'asset');
      for (const file of assets) port.files.push({ ...file, path: relocatePath(file.path) });
      userConfig.files = userConfig.files.filter(({ path }) => !isUnder(oldPath, path));
      return false;
    });
  userConfig.commands = moveComponents('command', userConfig.commands, port.commands);
  userConfig.skills = moveComponents('skill', userConfig.skills, port.skills);
  userConfig.agents = moveComponents('agent', userConfig.agents, port.agents);
}
