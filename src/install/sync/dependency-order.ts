/** Returns `roots` and all that they depend on, each after its dependencies. */
export function listInDependencyOrder<Item>(roots: Iterable<Item>, getDependencies: (item: Item) => Item[]): Item[] {
  const visited = new Set<Item>();
  const visitItem = (item: Item): Item[] => {
    if (visited.has(item)) return [];
    visited.add(item);
    return [...getDependencies(item).flatMap(visitItem), item];
  };
  return [...roots].flatMap(visitItem);
}
