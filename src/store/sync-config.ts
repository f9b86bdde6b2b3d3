// The keys of plugport.config.json that `sync` reads.
import * as z from 'zod';
import { FORMATS } from '../ir/format.ts';
import { isInstallHost } from './installers.ts';

const sourceSchema = z.string().min(1);
const hostNames = [...FORMATS.filter(isInstallHost), 'store'] as const;

export const syncConfigShape = {
  hosts: z
    .array(z.enum(hostNames))
    .optional()
    .describe("The hosts that `plugport sync` installs for. `store`, the default, is plugport's own store."),
  plugins: z
    .record(
      z.string().min(1),
      z.union(
        [sourceSchema, z.strictObject({ source: sourceSchema, from: z.enum(FORMATS).optional() })],
        'must be a source as a string, or a map with `source` and an optional `from`',
      ),
    )
    .optional()
    .describe("Each plugin's name, and its source in any form that `plugport install` takes."),
  marketplaces: z
    .record(z.string().min(1), sourceSchema)
    .optional()
    .describe('The source of each marketplace that a `name@marketplace` source or a dependency names.'),
};
