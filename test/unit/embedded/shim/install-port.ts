import fs from 'node:fs';
import path from 'node:path';
import { compileMatcher } from '../../../../src/formats/compile-matcher.ts';
import { getRawText } from '../../../../src/ir/segments.ts';
import type { Format } from '../../../../src/ir/types.ts';
import { createTemporaryDirectory, writeFiles, type Files } from '../../../support/files.ts';
import {
  getDialect,
  createPluginFiles,
  portHooks,
  readTestPlugin,
  runShell,
  type Spec,
} from '../../runtime/hooks/support.ts';

/** Ports a plugin and simulates its host: runs each registered command whose matcher matches through a shell. */
export function installPort(from: Format, to: Format, specs: Spec[], sources?: Files, manifest?: object) {
  const { files } = portHooks(readTestPlugin(from, createPluginFiles(from, specs, sources, manifest)), to, true);
  const [home, cwd] = [path.join(createTemporaryDirectory(), 'a b'), createTemporaryDirectory()];
  const root = writeFiles(path.join(home, '.neo/plugins/my-p'), files);
  const values = { pluginRoot: root, pluginData: path.join(home, 'data'), projectDir: cwd };
  const variables = Object.entries(values).flatMap(([name, value]) =>
    (getDialect(to).variables[name as 'pluginRoot'] ?? []).map((key) => [key, value]),
  );
  const fire = async (event: string, payload: any = {}, more = {}) => {
    const env = { PATH: process.env.PATH, HOME: home, ...Object.fromEntries(variables), ...more };
    const input = JSON.stringify({ hook_event_name: event, session_id: 's', cwd, ...payload });
    const hooks = readTestPlugin(to, files).hooks.filter(
      (hook) => hook.event === event && (!payload.tool_name || compileMatcher(hook.matcher)(payload.tool_name)),
    );
    const results = await Promise.all(
      hooks.map(({ handler }: any) => runShell(getRawText(handler.command), input, { cwd, env })),
    );
    return results.map((result) => ({ ...result, json: result.stdout ? JSON.parse(result.stdout) : undefined }));
  };
  return { fire, root, cwd, file: (name: string) => fs.readFileSync(path.join(cwd, name), 'utf8') };
}
