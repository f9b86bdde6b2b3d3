// Converts IR components to descriptor entries.
import type { DescriptorEntry, StoredFile } from '../descriptor.ts';
import { createEmptyAgent, createEmptyInstruction, createFileLocation } from '../../../ir/constructors.ts';
import type { OutputStyle } from '../../../ir/types.ts';

/** IR keys whose values are user data, which may have keys of any name. */
const DATA_KEYS = new Set(['value', 'default', 'input', 'oauth', 'initializationOptions', 'fields', 'languages']);
const MAP_KEYS = new Set(['env', 'headers']);

/** Removes source locations, which would change the output whenever a source line moved. */
export function stripLocations<Component>(component: Component, isMap = false): Component {
  if (Array.isArray(component)) return component.map((item: unknown) => stripLocations(item)) as Component;
  if (typeof component !== 'object' || component === null) return component;
  if (isMap)
    return Object.fromEntries(
      Object.entries(component).map(([key, value]) => [key, stripLocations(value)]),
    ) as Component;
  const stripped: Record<string, unknown> = {};
  for (const [key, value] of Object.entries(component)) {
    if (key === 'place' || key === 'places' || value === undefined || (key === 'extras' && value.length === 0))
      continue;
    stripped[key] = DATA_KEYS.has(key) ? value : stripLocations(value, MAP_KEYS.has(key));
  }
  return stripped as Component;
}

const DEFAULT_FIELD_VALUES = new Map(
  Object.entries({
    ...createEmptyAgent('', createFileLocation('')),
    ...createEmptyInstruction('', createFileLocation('')),
  }).map(([key, value]) => [key, JSON.stringify(value)]),
);

/** Omits fields with default values, and `fileFields`, which are stored in the component's file. */
export function createDescriptorEntry<Component extends OutputStyle>(
  component: Component,
  stored: StoredFile,
  fileFields: readonly string[] = [],
): DescriptorEntry<Component> {
  const fields = Object.entries(stripLocations({ ...component, prompt: undefined })).filter(
    ([key, value]) => !fileFields.includes(key) && DEFAULT_FIELD_VALUES.get(key) !== JSON.stringify(value),
  );
  return { name: component.name, ...stored, ...Object.fromEntries(fields) } as DescriptorEntry<Component>;
}
