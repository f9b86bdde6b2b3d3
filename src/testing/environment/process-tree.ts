// Hosts start hooks, shells and servers in process groups of their own, so a signal to the host's group misses them.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { toTreePath } from '../../files/paths.ts';
import { signalProcess } from '../../runtime/child-process.ts';

interface ProcessEntry {
  id: number;
  parentId: number;
  groupId: number;
  hasTerminal?: boolean;
}

/** `undefined` if the process has exited, or belongs to another user. */
function readProcessFile(read: () => string): string | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

function listProcesses(): ProcessEntry[] {
  // Minimal Linux images have no `ps`, and macOS has no /proc.
  if (process.platform !== 'linux') {
    const table = execFileSync('/bin/ps', ['-A', '-o', 'pid=,ppid=,pgid='], { encoding: 'utf8' });
    return [...table.matchAll(/(\d+) +(\d+) +(\d+)/g)].map(([, id, parentId, groupId]) => ({
      id: Number(id),
      parentId: Number(parentId),
      groupId: Number(groupId),
    }));
  }
  return fs.readdirSync('/proc').flatMap((name) => {
    const stat = /^\d+$/.test(name) ? readProcessFile(() => fs.readFileSync(`/proc/${name}/stat`, 'utf8')) : undefined;
    // The fields follow the program's name, which is in parentheses and may contain any character.
    const [state, parentId, groupId, , terminal] = stat?.slice(stat.lastIndexOf(')') + 2).split(' ') ?? [];
    if (state === undefined || state === 'Z') return [];
    return { id: Number(name), parentId: Number(parentId), groupId: Number(groupId), hasTerminal: terminal !== '0' };
  });
}

/**
 * The ids of the processes in the groups `groupIds` and of their descendants. On Linux, `daemonDirectory` adds the
 * orphans that have no terminal and whose working directory is below it.
 */
export function listProcessTree(groupIds: readonly number[], daemonDirectory?: string): number[] {
  const processes = listProcesses();
  const isDaemon = ({ id, parentId, hasTerminal }: ProcessEntry): boolean => {
    if (daemonDirectory === undefined || hasTerminal !== false || [id, parentId].includes(process.pid)) return false;
    const cwd = readProcessFile(() => fs.readlinkSync(`/proc/${id}/cwd`));
    return cwd !== undefined && toTreePath(daemonDirectory, cwd) !== undefined;
  };
  const children = Map.groupBy(processes, ({ parentId }) => parentId);
  const ids = new Set(
    processes.filter((entry) => groupIds.includes(entry.groupId) || isDaemon(entry)).map(({ id }) => id),
  );
  for (const id of ids) for (const child of children.get(id) ?? []) ids.add(child.id);
  return [...ids];
}

export function killProcesses(ids: readonly number[]): void {
  for (const id of ids) signalProcess(id, 'SIGKILL');
}
