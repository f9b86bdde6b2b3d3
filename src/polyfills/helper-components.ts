// Components that are generated for a command or skill: an alias copy, a starter command or a runner agent.
import { getDefaultDirectory } from '../formats/default-directories.ts';
import type { LayoutDialect } from '../formats/dialect.ts';
import { createTextFile, type PlannedFile } from '../ir/plan.ts';
import { getRawText } from '../ir/segments.ts';
import type { Agent, Instruction, Json } from '../ir/types.ts';
import { getFileCodec } from '../syntax/file-codecs.ts';
import { applyFooter } from './prompt-footer.ts';

type Frontmatter = Record<string, Json | undefined>;

export interface MarkedComponent {
  kind: 'command' | 'skill' | 'agent';
  component: Instruction | Agent;
  /** The marks in the component's prompt footer. */
  marks: string[];
}

export function planHelperFile(
  kind: 'command' | 'agent',
  name: string,
  frontmatter: Frontmatter,
  text: string,
  dialect: LayoutDialect,
): PlannedFile {
  const { extension, encode } = getFileCodec(dialect.layout.fileCodecs?.[kind]);
  return createTextFile(`${getDefaultDirectory(kind, dialect)}/${name}${extension}`, encode(frontmatter, text));
}

/** Plans a command that has the model invoke the skill `name`, on a host that does not fork a skill that a user types. */
export function planStarterCommand(
  name: string,
  skill: Instruction,
  plugin: string,
  dialect: LayoutDialect,
): PlannedFile {
  const frontmatter = {
    description: skill.description,
    'argument-hint': skill.argumentHint,
    'disable-model-invocation': !skill.invocation.model || undefined,
  };
  const text = `Start the skill \`${plugin}:${name}\` with the Skill tool, and pass it the arguments, if any follow.\n`;
  return planHelperFile('command', name, frontmatter, applyFooter(text, ['starter']), dialect);
}

/** Plans the agent `name` that enforces the tool limits of `skill`, on a host where only agents support them. */
export function planRunnerAgent(
  name: string,
  skill: Instruction,
  toolFields: Frontmatter,
  dialect: LayoutDialect,
): PlannedFile {
  const description = `Runs \`${skill.name}\` within its tool limits. It has no other use.`;
  const text = applyFooter('Carry out the task that you are given.\n', ['runner']);
  return planHelperFile('agent', name, { name, description, ...toolFields }, text, dialect);
}

/** Indexes `entries` for `mergeIntoOwner`. Of two entries with the same key, the first is indexed. */
export function indexOwners(entries: readonly MarkedComponent[]): Map<string, MarkedComponent> {
  return new Map(entries.toReversed().flatMap((entry) => listLookupKeys(entry).map((key) => [key, entry])));
}

/** Returns the keys by which helpers refer to a command or skill: its name and the name of its agent. */
function listLookupKeys({ kind, component }: MarkedComponent): string[] {
  if (!('invocation' in component)) return [];
  const agent =
    typeof component.agent === 'object' && 'name' in component.agent ? [`run by ${component.agent.name}`] : [];
  return [`${kind} ${component.name}`, ...agent];
}

/** If `entry` is a generated helper, merges it into its owner and returns the owner. */
export function mergeIntoOwner(
  entry: MarkedComponent,
  owners: ReadonlyMap<string, MarkedComponent>,
): MarkedComponent | undefined {
  const { kind, component, marks } = entry;
  const mark = marks.find(
    (candidate) => candidate.startsWith('alias=') || candidate === 'starter' || candidate === 'runner',
  );
  if (mark === undefined) return undefined;
  const lookupKey =
    mark === 'runner'
      ? `run by ${component.name}`
      : mark === 'starter'
        ? `skill ${component.name}`
        : `${kind} ${mark.slice('alias='.length)}`;
  const ownerEntry = owners.get(lookupKey);
  if (!ownerEntry || ownerEntry === entry || !('invocation' in ownerEntry.component)) return undefined;
  const owner = ownerEntry.component;
  if (mark === 'runner') {
    owner.tools = { ...component.tools, preApproved: owner.tools.preApproved };
    delete owner.agent;
  } else if (mark === 'starter') {
    owner.invocation.user = true;
    owner.places.starter = component.place;
  } else {
    // An edited alias remains a separate component.
    if (getRawText(owner.prompt) !== getRawText(component.prompt)) return undefined;
    owner.aliases.push(component.name);
  }
  return ownerEntry;
}
