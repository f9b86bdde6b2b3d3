import { zcode as capabilities } from './capabilities.ts';
import { componentNotLoaded } from '../../diagnostics/codes/reading.ts';
import { componentSkipped, fieldIgnored, nameClash } from '../../diagnostics/codes/validation.ts';
import { headerMisread } from '../../diagnostics/codes/validation-prompts.ts';
import type { Diagnostic } from '../../diagnostics/diagnostic.ts';
import { checkToolPatterns } from '../../lint/rules/tools.ts';
import {
  isMarkdown,
  splitLines,
  getFieldLocation,
  type HostChecks,
  type LintContext,
} from '../../lint/lint-context.ts';
import * as schemas from './schemas.ts';

const COMMAND_NAMES = capabilities.names?.command;
const MAX_DESCRIPTION_LENGTH = capabilities.limits?.description ?? Infinity;
const MAX_FILE_BYTES = capabilities.limits?.file ?? Infinity;

function* checkCommands({ plugin, tree, host }: LintContext): Generator<Diagnostic> {
  for (const command of plugin.commands) {
    const { place, places } = command;
    const name = command.name.toLowerCase();
    if (COMMAND_NAMES?.pattern.test(name) === false) {
      const reason = 'its name may contain only 64 letters, digits, `_` and `-`';
      yield componentSkipped(place, { kind: 'command', host, reason, fix: 'Rename the file.' });
    }
    if (COMMAND_NAMES?.reserved?.includes(name))
      yield nameClash(place, { name, otherComponent: `a built-in command of ${host}` });
    const location = isMarkdown(place.file) ? places.description : undefined;
    if (location && /:\s*[>|][+-]?\s*$/.test(splitLines(tree.readText(location.file))[location.line - 1] ?? '')) {
      const problem = `${host} reads no block in a command's frontmatter`;
      yield headerMisread(location, { field: 'description', problem, fix: 'Write it on one line.' });
    }
  }
}

function* checkSkillsAndAgents({ prompts, rawFiles, host }: LintContext): Generator<Diagnostic> {
  for (const { kind, part } of prompts) {
    // A skill without frontmatter loads under its directory name.
    if (kind === 'command' || (kind === 'skill' && !rawFiles.getFile(part.place.file))) continue;
    const missing = !part.places.name ? 'name' : !part.description && 'description';
    if (missing) {
      yield componentSkipped(part.place, {
        kind,
        host,
        reason: `it has no \`${missing}\``,
        fix: `Add \`${missing}\`.`,
      });
    } else if (kind === 'skill' && (part.description?.length ?? 0) > MAX_DESCRIPTION_LENGTH) {
      const reason = `its description has more than ${MAX_DESCRIPTION_LENGTH} characters`;
      yield componentSkipped(getFieldLocation(part, 'description'), { kind, host, reason, fix: 'Shorten it.' });
    }
  }
}

function* checkServers({ plugin, host }: LintContext): Generator<Diagnostic> {
  const sensitive = new Set(plugin.options.filter((option) => option.sensitive).map(({ key }) => key));
  for (const { transport, place } of plugin.mcpServers) {
    const exposedTemplates =
      'url' in transport ? [transport.url] : [transport.command, ...transport.args, transport.cwd ?? []];
    if (!exposedTemplates.flat().some((segment) => segment.type === 'option' && sensitive.has(segment.key))) continue;
    const reason = 'a sensitive option is used in its command line or URL';
    yield componentSkipped(place, { kind: 'server', host, reason, fix: 'Pass it in `env` or `headers`.' });
  }
}

/** Reports variables that make the hook or server fail, instead of remaining unexpanded. */
function* checkFatalVariables({ plugin, nativeHooks, host }: LintContext): Generator<Diagnostic> {
  const consumers = [
    ...nativeHooks.map(({ handler, place }) => ({ what: 'hook', uses: handler, place, names: /SKILL_DIR/ })),
    ...plugin.mcpServers.map(({ transport, place }) => ({ what: 'server', uses: transport, place, names: /./ })),
  ];
  for (const { what: kind, uses, place, names } of consumers) {
    const matches = JSON.stringify(uses).match(/\$\{(?:CLAUDE|ZCODE)_(?:SKILL_DIR|SESSION_ID)\}/g) ?? [];
    const spelling = matches.find((match) => names.test(match));
    if (spelling) yield componentSkipped(place, { kind, host, reason: `it uses \`${spelling}\``, fix: 'Remove it.' });
  }
}

function* checkSizes({ plugin, tree, host }: LintContext): Generator<Diagnostic> {
  for (const { place } of [...plugin.commands, ...plugin.skills]) {
    if (!isMarkdown(place.file) || tree.getContent(place.file).bytes.length <= MAX_FILE_BYTES) continue;
    const reason = `only the first ${MAX_FILE_BYTES} bytes are read`;
    yield componentNotLoaded(place, { host, reason, fix: 'Move part of the text to another file.' });
  }
}

function* checkDependencies({ plugin, entry, host }: LintContext): Generator<Diagnostic> {
  const [first] = plugin.dependencies;
  if (!entry || !first || first.place.file === entry.place.file) return;
  if (entry.extras.some(({ key }) => key === 'dependencies') || 'dependencies' in entry.places) return;
  const alternative = 'List them in the marketplace entry too, which is where the installer looks.';
  yield fieldIgnored(first.place, { field: 'dependencies', host, alternative });
}

export const zcodeChecks: HostChecks = {
  schemas,
  tools: capabilities.otherTools,
  frontmatterRepair: {},
  unknownHandlerDrops: 'group',
  entryNamesMustMatch: true,
  sharedNames: ['commands'],
  rules: [
    checkCommands,
    checkSkillsAndAgents,
    checkToolPatterns,
    checkServers,
    checkFatalVariables,
    checkSizes,
    checkDependencies,
  ],
};
