export function getErrorMessage(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Prefers the message of `error.cause`, where `fetch` stores the actual reason. */
export function getCauseMessage(error: unknown): string {
  return (error instanceof Error && error.cause instanceof Error && error.cause.message) || getErrorMessage(error);
}
