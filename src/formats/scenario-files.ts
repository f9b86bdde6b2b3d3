/** Whether `path` is a scenario of `plugport test`. Those are never ported. */
export function isScenarioFile(path: string): boolean {
  return /\.plugport\.ya?ml$/i.test(path);
}
