// Asks the user to trust the plugins that are new or have changed.
import { trustRequired } from '../../diagnostics/codes/store.ts';
import { Refusal } from '../../diagnostics/diagnostic.ts';
import { createFileLocation } from '../../ir/constructors.ts';
import type { Plugin } from '../../ir/types.ts';
import type { Job } from '../prepare-jobs.ts';
import { comparePlugins, type PluginChanges, type PluginRevision } from './compare-plugins.ts';
import { findNpmLock } from '../../store/npm-packages.ts';
import { openPackage } from '../../store/packages.ts';
import { describeSource } from '../../store/sources.ts';
import { getStoreHome, readState, type StoreOptions } from '../../store/state.ts';

/** A plugin that is new, or has changed since the user trusted it. */
export interface Review {
  id: string;
  /** The origin of the plugin's files. For a remote marketplace entry, it is not the marketplace. */
  source: string;
  /** The commit, version or hash of `source`. */
  pin?: string;
  plugin: Plugin;
  changed: boolean;
  /** The install that it replaces. */
  previous?: PluginRevision;
  /** How it differs from `previous`, if the store's copy of that is intact. */
  changes?: PluginChanges;
  /** The number of npm packages that are installed from its lockfile, without their scripts. */
  npmPackageCount?: number;
}

export interface TrustOptions {
  /** `true` trusts every plugin. A function is called once, before anything is installed. Defaults to `false`. */
  trust?: boolean | ((reviews: Review[]) => boolean | Promise<boolean>);
}

export async function createReview(job: Job, storeDirectory: string): Promise<Review> {
  const { id, fetchedFrom, pin, contents, previous } = job;
  const previousPlugin = previous && openPackage(storeDirectory, previous);
  return {
    id,
    source: describeSource(fetchedFrom),
    pin,
    plugin: contents.plugin,
    changed: previous !== undefined,
    previous: previous && { version: previous.version, pin: previous.pin },
    changes: previousPlugin && (await comparePlugins(previousPlugin, contents.plugin)),
    npmPackageCount: findNpmLock(contents.plugin)?.installable?.packageCount,
  };
}

/** Throws a `Refusal` unless each job's digest is trusted already, or `trust` agrees to all the others at once. */
export async function requireTrust(jobs: readonly Job[], options: TrustOptions & StoreOptions): Promise<void> {
  const { trust = false } = options;
  if (trust === true) return;
  const storeDirectory = getStoreHome(options);
  const trusted = new Set(readState(storeDirectory).installs.map((record) => record.trusted));
  const untrusted = jobs.filter(({ contents }) => !trusted.has(contents.digest));
  const reviews: Review[] = [];
  // One plugin that is installed for several targets is reviewed once.
  for (const group of Map.groupBy(untrusted, (job) => JSON.stringify([job.id, job.fetchedFrom, job.pin])).values()) {
    const job = group.find(({ previous }) => previous) ?? group[0];
    if (job) reviews.push(await createReview(job, storeDirectory));
  }
  if (reviews.length === 0) return;
  // The result is compared with `true`, because a callback may return a truthy string such as "n".
  const response: unknown = typeof trust === 'function' && (await trust(reviews));
  if (response === true) return;
  throw new Refusal(trustRequired(createFileLocation('.'), { names: reviews.map(({ id }) => id) }));
}
