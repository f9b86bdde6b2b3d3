import type { Capabilities } from '../../formats/capabilities.ts';
import type { LayoutDialect, MarkdownKind } from '../../formats/dialect.ts';
import type { Plugin, PluginFile } from '../../ir/types.ts';
import type { EmitOptions } from '../emitter.ts';
import type { ReportBuilder } from '../report-builder.ts';
import type { MarkdownComponent } from '../../polyfills/component-kinds.ts';
import type { Polyfill } from '../../polyfills/polyfill.ts';

/** The dialect and capabilities of a directory-based format. */
export interface PluginTarget {
  dialect: LayoutDialect;
  capabilities: Capabilities;
}

/** The context for porting one plugin to one format. */
export interface PortContext extends PluginTarget {
  plugin: Plugin;
  /** The plugin's name on the target. */
  name: string;
  /** See `isNativePlugin`. */
  isSourceHost: boolean;
  /** The plugin's files, keyed by path. */
  files: ReadonlyMap<string, PluginFile>;
  polyfills: readonly Polyfill[];
  placements: PlacementIndex;
  report: ReportBuilder;
  options: EmitOptions;
}

export type Placement = MarkdownComponent & {
  kind: MarkdownKind;
  name: string;
  path: string;
  /** The reason for renaming the component, as a clause that follows "since". */
  renameReason?: string;
  /** Other names that invoke the command or skill. */
  aliases: string[];
  /** Whether a generated command of the same name asks the model to invoke the skill on the user's behalf. */
  hasStarter?: boolean;
  /** The name of the agent that is generated only to enforce the component's tool limits. */
  runner?: string;
  /** The directory of a skill's support files, in the source and on the target. */
  support?: { from: string; to: string };
};

/** The placements of one plugin, keyed by source kind and source name. */
export type PlacementIndex = ReadonlyMap<string, Placement>;
