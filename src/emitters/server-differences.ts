// Detects the optional MCP features that a bundled server uses, and judges them for any target.
import { behaviourDiffers, hostCaveat } from '../diagnostics/codes/adaptation.ts';
import type { Diagnostic } from '../diagnostics/diagnostic.ts';
import { HOSTS } from '../formats/registry.ts';
import { getRawText } from '../ir/segments.ts';
import type { Format, McpServer, Plugin } from '../ir/types.ts';
import { getServerTemplates } from '../runtime/launch.ts';
import { searchScripts } from './hooks/script-search.ts';

/** A bundled copy of the MCP SDK names the method whether or not the server uses it, so there only a call counts. */
const ELICITATION_CALL = /\.elicit(?:Input)?\(/;
const ELICITATION_METHOD = 'elicitation/create';
const SDK_METHOD = 'notifications/roots/list_changed';
/** A property or keyword argument, but not the schema of that property in the SDK. */
const STRUCTURED_CONTENT = /\bstructured_?[cC]ontent["']?(?:[:=]| =)(?! ?[\w.]*(?:record|object|unknown)\w*\()/;

export function checkServerFeatures(server: McpServer, plugin: Plugin, target: Format): Diagnostic[] {
  if (server.transport.type !== 'stdio' || plugin.format === target) return [];
  const { contains } = searchScripts(getServerTemplates(server).map(getRawText).join(' '), plugin);
  const source = HOSTS[plugin.format].protocol.quirks;
  const { protocol, dialect } = HOSTS[target];
  const { supportsElicitation, prefersStructuredContent } = protocol.quirks;
  const differences: Parameters<typeof behaviourDiffers>[1][] = [];
  const usesElicitation = contains(ELICITATION_CALL) || (contains(ELICITATION_METHOD) && !contains(SDK_METHOD));
  if (!supportsElicitation && usesElicitation)
    differences.push({
      difference: `This server asks the user for input (MCP elicitation), which fails in some or all sessions of ${dialect.title}.`,
      alternative: 'Have the server take that input as an argument if the client has no `elicitation` capability.',
      affects: ['tool-output', 'extra-block'],
    });
  if (prefersStructuredContent !== source.prefersStructuredContent && contains(STRUCTURED_CONTENT))
    differences.push({
      difference: prefersStructuredContent
        ? `${dialect.title} gives the model only the \`structuredContent\` of this server's results, without their text.`
        : `${dialect.title} gives the model the text of this server's results, and may omit their \`structuredContent\`.`,
      alternative: 'Return the same data in both forms.',
      affects: ['tool-output'],
    });
  return differences.map((difference) => behaviourDiffers(server.place, difference));
}

/** Reports, once per plugin, that only one of the two hosts separates the text blocks of a result. */
export function checkTextBlocks({ format, mcpServers: [server] }: Plugin, target: Format): Diagnostic[] {
  const { protocol, dialect } = HOSTS[target];
  const { joinsTextBlocks } = protocol.quirks;
  if (!server || joinsTextBlocks === HOSTS[format].protocol.quirks.joinsTextBlocks) return [];
  const caveat = `The text blocks of an MCP result are joined ${joinsTextBlocks ? 'without' : 'with'} a line break.`;
  return [
    { ...hostCaveat(server.place, { host: dialect.title, caveat, affects: ['text-blocks'] }), affectedKind: 'mcp' },
  ];
}
