// Normalizes a plugin's files and guards so that they run on any system, before an emitter plans them.
import { joinPath } from '../../files/paths.ts';
import { CODE_FORMAT } from '../../formats/code/ported-code.ts';
import { listEntryPoints } from '../../transforms/file-references/entry-points.ts';
import { findHostPath, replaceHostPaths, type HostPath } from '../../transforms/file-references/host-paths.ts';
import { findLockedPackages, type LockedPackages } from '../../transforms/file-references/packages.ts';
import { listRequiredPackages, mapHooks } from '../../transforms/file-references/required-files.ts';
import { createFileIndex, hasShebang, traceEntryPoint } from '../../transforms/file-references/trace.ts';
import type { FileIndex, Trace } from '../../transforms/file-references/trace.ts';
import { createFileLocation } from '../../ir/constructors.ts';
import * as codes from '../../diagnostics/codes/port-files.ts';
import type { Diagnostic } from '../../diagnostics/diagnostic.ts';
import { toBuffer, decodeContent } from '../../ir/plan.ts';
import type { Content, Hook, Plugin, PluginFile } from '../../ir/types.ts';

export interface PreparedPlugin {
  plugin: Plugin;
  /** Each trace refers to a component of `plugin`. */
  traces: Trace[];
  index: FileIndex;
  lockedPackages?: LockedPackages;
  /** The executed scripts that refer to a path in a host's plugin directory. */
  hostPathsByScript: Map<string, HostPath>;
  /** The plugin paths of the files that break with CRLF line endings. */
  lineEndSensitivePaths: string[];
  diagnostics: Diagnostic[];
}

const SHELL_SCRIPT = /\.(?:ba|z)?sh$/;
const BATCH_FILE = /\.(?:bat|cmd)$/i;

/** Returns `content` itself if it is binary or has no CRLF. */
function normalizeLineEnds(content: Content): Content {
  const bytes = toBuffer(content);
  if (!bytes.includes('\r\n') || bytes.includes(0)) return content;
  return { bytes: Buffer.from(bytes.toString('latin1').replaceAll('\r\n', '\n'), 'latin1'), mode: content.mode };
}

/** Copies every hook, since `requiredFiles` is set on the copies. Discards any value from a previous port. */
function prepareHooks(plugin: Plugin, diagnostics: Diagnostic[]): Plugin {
  return mapHooks(plugin, ({ requiredFiles: _outdated, ...hook }) => {
    const { handler } = hook;
    const replaced = handler.type === 'shell' ? replaceHostPaths(handler.command, plugin) : undefined;
    if (handler.type !== 'shell' || !replaced) return hook;
    diagnostics.push(codes.hostPathReplaced(hook.places.command ?? hook.place, replaced));
    return { ...hook, handler: { ...handler, command: replaced.command } };
  });
}

/** Lists only assets, since definitions and manifests may be moved. Globbed and written paths may not exist. */
function listRequiredFiles(trace: Trace, assetPaths: ReadonlySet<string>): NonNullable<Hook['requiredFiles']> {
  const { files, globbedFiles, writtenPaths, entryPoint } = trace;
  const isStartedDirectly = (path: string): boolean =>
    entryPoint.launches.some(({ script, isDirect, isOptional }) => script === path && isDirect && !isOptional);
  return [...files]
    .filter((path) => assetPaths.has(path) && !globbedFiles.has(path) && !writtenPaths.has(path))
    .map((path) => (isStartedDirectly(path) ? { path, isExecutable: true } : { path }));
}

function findHostPathsInScripts(traces: Trace[], plugin: Plugin, index: FileIndex): Map<string, HostPath> {
  const scripts = new Set(
    traces.flatMap(({ entryPoint, executedFiles }) => (entryPoint.command ? [...executedFiles] : [])),
  );
  return new Map(
    [...scripts].flatMap((script) => {
      const content = index.read(script);
      const mayHavePath = content && ['/plugins', '/extensions'].some((name) => toBuffer(content).includes(name));
      const hostPath = mayHavePath && findHostPath(decodeContent(content), plugin);
      return hostPath ? [[script, hostPath] as const] : [];
    }),
  );
}

export function preparePlugin(source: Plugin): PreparedPlugin {
  const diagnostics: Diagnostic[] = [];
  const plugin = prepareHooks(source, diagnostics);
  const omittedPaths = plugin.omittedFiles?.map(({ path }) => path) ?? [];
  const index = createFileIndex(plugin.files, omittedPaths);
  // OpenCode installs the packages of its own modules, and their ports to other hosts include them.
  const lockedPackages = plugin.format === CODE_FORMAT ? undefined : findLockedPackages(index);
  const includePrompts = omittedPaths.length > 0 || lockedPackages !== undefined;
  const traces = listEntryPoints(plugin, { includePrompts }).map((entryPoint) => traceEntryPoint(entryPoint, index));
  const guardTraces = traces.filter(({ entryPoint }) => entryPoint.isGuard);

  const assetPaths = new Set(
    guardTraces[0] && plugin.files.flatMap(({ path, role }) => (role === 'asset' ? path : [])),
  );
  for (const trace of guardTraces) {
    const { hook, command } = trace.entryPoint;
    const requiredFiles = [
      ...listRequiredFiles(trace, assetPaths),
      ...listRequiredPackages(trace, lockedPackages, index),
    ];
    if (hook && command && requiredFiles.length > 0) hook.requiredFiles = requiredFiles;
  }

  const guardDataPaths = new Set(
    guardTraces.flatMap(({ files, executedFiles }) => [...files.difference(executedFiles)]),
  );
  const launches = traces.flatMap(({ entryPoint }) => entryPoint.launches);
  const directScripts = new Set(launches.filter(({ isDirect }) => isDirect).map(({ script }) => script));
  const lineEndSensitivePaths: string[] = [];
  plugin.files = plugin.files.map((file): PluginFile => {
    const { path, role } = file;
    if (role !== 'asset') return file;
    const location = createFileLocation(joinPath(plugin.root, path));
    let { content } = file;
    if ((SHELL_SCRIPT.test(path) || guardDataPaths.has(path) || hasShebang(content)) && !BATCH_FILE.test(path)) {
      lineEndSensitivePaths.push(path);
      content = normalizeLineEnds(content);
      if (content !== file.content) diagnostics.push(codes.lineEndsNormalized(location));
    }
    if (directScripts.has(path) && !(content.mode & 0o100)) {
      content = { bytes: content.bytes, mode: content.mode | 0o111 };
      // Windows reports no file as executable.
      if (process.platform !== 'win32') diagnostics.push(codes.executableBitAdded(location));
    }
    return content === file.content ? file : { ...file, content };
  });
  const hostPathsByScript = findHostPathsInScripts(traces, plugin, index);
  return { plugin, traces, index, lockedPackages, hostPathsByScript, lineEndSensitivePaths, diagnostics };
}
