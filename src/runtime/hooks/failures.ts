// Distinguishes a failure of the engine from a failure that the hook would also have on its source host.
import { existsSync } from 'node:fs';
import { OutputLimitError } from '../process.ts';
import type { HandlerRequest } from './types.ts';
import { HookFailure, EngineFailure } from './verdict.ts';

const RESOURCE_ERROR_CODES = ['EMFILE', 'ENFILE', 'EAGAIN', 'ENOMEM', 'ENOBUFS', 'ENOSPC'];
const PROGRAM_ERROR_CODES = ['ENOENT', 'ENOTDIR', 'EACCES', 'ENOEXEC'];

export function isResourceError(error: unknown): boolean {
  if (!(error instanceof Error)) return false;
  return RESOURCE_ERROR_CODES.includes((error as NodeJS.ErrnoException).code ?? '') || isResourceError(error.cause);
}

/** Whether the engine or the system, not the hook, caused `error`. A guard then blocks the call. */
export function isEngineFailure(error: unknown, { hook, plugin }: Pick<HandlerRequest, 'hook' | 'plugin'>): boolean {
  const { handler } = hook;
  if (error instanceof EngineFailure || error instanceof OutputLimitError || isResourceError(error)) return true;
  if (error instanceof HookFailure || (handler.type !== 'shell' && handler.type !== 'exec')) return false;
  // The process did not start. That is the hook's failure only if the program that it names cannot be executed.
  const { code = '', syscall = '' } = Object(error) as NodeJS.ErrnoException;
  const namesProgram = handler.type === 'exec' || handler.shell !== undefined;
  const isProgramError = syscall.startsWith('spawn') && PROGRAM_ERROR_CODES.includes(code);
  // `spawn` also reports ENOENT for a missing working directory.
  return !(namesProgram && isProgramError && existsSync(plugin.projectDir));
}
