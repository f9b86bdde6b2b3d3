import type { Installer } from '../formats/installer.ts';
import { HOSTS } from '../formats/registry.ts';
import type { Format } from '../ir/types.ts';
import type { Host } from './records.ts';

export function isInstallHost(format: Format): format is Host {
  return HOSTS[format].installer !== undefined;
}

export function getInstaller(host: Host): Installer {
  const { installer } = HOSTS[host];
  if (!installer) throw new Error(`The definition of the host ${host} has no installer.`);
  return installer;
}
