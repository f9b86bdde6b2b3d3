export type { UpdateOptions } from './execute-jobs.ts';
export { install, installFromHost, uninstall, type InstallOptions } from './install.ts';
export { disable, enable } from './lifecycle.ts';
export {
  reconcileMarketplaces,
  type PluginReconcileStatus,
  type Reconciled,
  type ReconcileOptions,
} from './reconcile.ts';
export type { PluginChanges, PluginRevision } from './review/compare-plugins.ts';
export type { FileDiff } from './review/diff-files.ts';
export type { Review } from './review/trust.ts';
export type { SyncHost } from './sync/summary.ts';
export { sync, type SyncOptions } from './sync/sync.ts';
export { listOutdated, update, type PluginUpdate, type UpdateResult } from './update.ts';
export type { InstallChange, InstallResult, TargetOptions } from './targets.ts';
export { listInstalled, type InstalledPlugin, type Scope } from '../store/installed.ts';
export {
  addMarketplace,
  listMarketplaces,
  removeMarketplace,
  updateMarketplace,
  type MarketplaceChange,
  type MarketplaceInfo,
  type MarketplaceStatus,
} from '../store/marketplaces.ts';
export type { StoreOptions } from '../store/state.ts';
