// The parts of a test session that Gemini CLI shares with the hosts derived from it.
import type { HostEnvironment } from '../driver-environment.ts';
import type { CallResult, HostSession, Installation, InstalledPlugin, SessionCall } from '../driver.ts';

/** The directories of `plugin` once the host has installed it. */
export function getExtensionDirectories(
  { home }: HostEnvironment,
  configDirectory: string,
  { name, source }: InstalledPlugin,
): Pick<HostSession, 'pluginRoot' | 'pluginData'> {
  return {
    pluginRoot: `${home}/${configDirectory}/extensions/${name}`,
    pluginData: `${home}/.local/share/plugport/data/${source.name}`,
  };
}

/** Both hosts replace angle brackets in the context that a hook adds. */
export function decodeEntities(text: string): string {
  return text.replaceAll('&lt;', '<').replaceAll('&gt;', '>');
}

/** Both hosts append the typed line to a prompt without a placeholder. Other hosts append only the arguments. */
export function stripCommandName(text: string): string {
  return text.replace(/(?<=\n\n)\/[\w.:-]+ (?=.*$)/, '');
}

/** Both hosts refuse to load a user-only command or skill by saying that it does not exist. */
export function markHiddenAsBlocked(
  result: CallResult,
  call: SessionCall,
  { plugins: [{ source }] }: Installation,
): CallResult {
  if (result.status !== 'unavailable' || call.type !== 'skill') return result;
  const isHidden = [...source.commands, ...source.skills].some(
    ({ name, invocation }) => !invocation.model && [name, `${source.name}:${name}`].includes(call.name),
  );
  return isHidden ? { status: 'blocked' } : result;
}
