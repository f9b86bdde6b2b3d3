import type { LayoutDialect } from '../../formats/dialect.ts';
import type { Protocol } from '../../formats/protocol.ts';
import type { Behavior } from '../../ir/behaviors.ts';
import type { Plugin } from '../../ir/types.ts';

/** The context for porting one plugin's hooks to one host. */
export interface HookPortContext {
  plugin: Plugin;
  /** The host that runs the hooks. */
  host: LayoutDialect;
  protocol: Protocol;
  /** The plugin's name on the target host. */
  targetName: string;
  /** Maps the target name to the source name of each renamed agent and skill. */
  names: Record<string, string>;
  /** The same for commands. */
  commandNames: Record<string, string>;
}

/** A difference that the port cannot remove. With `widens`, a guard misses calls that it saw on the source host. */
export interface Limitation {
  difference: string;
  hint: string;
  widens?: boolean;
  affects?: readonly Behavior[];
}
