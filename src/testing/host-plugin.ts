import type { HostDriver, Installation } from '../formats/driver.ts';
import type { Diagnostic } from '../diagnostics/diagnostic.ts';
import { HOSTS } from '../formats/registry.ts';
import { listInventory, type InventoryItem } from '../ir/inventory.ts';
import type { ComponentReport } from '../ir/plan.ts';
import type { Format, Plugin } from '../ir/types.ts';

/** An installed program of a host. */
export interface TestHost {
  format: Format;
  driver: HostDriver;
  program: string;
  /** Known once the program has run. */
  version?: string;
}

/** A component of the IR, which identifies it across hosts. */
export type Component = InventoryItem['component'];

/** A plugin as one host gets it: the source itself, or a port with its report. */
export interface HostPlugin {
  source: Plugin;
  format: Format;
  /** Each run installs a copy of these directories. */
  installation: Installation;
  rows: ReadonlyMap<Component, ComponentReport>;
  /** Empty for the source. */
  diagnostics: readonly Diagnostic[];
}

/** Row n of a report is about item n of the inventory. */
export function mapReportRows(source: Plugin, rows: readonly ComponentReport[]): Map<Component, ComponentReport> {
  return new Map(
    listInventory(source).flatMap(({ component }, index) => (rows[index] ? [[component, rows[index]]] : [])),
  );
}

/** The name under which the host lists `component`. `undefined` if the port omits it. */
export function getListedName({ rows }: HostPlugin, component: Component | undefined): string | undefined {
  return component === undefined ? undefined : rows.get(component)?.as;
}

export function getHostTitle({ format }: Pick<TestHost, 'format'>): string {
  return HOSTS[format].dialect.title;
}
