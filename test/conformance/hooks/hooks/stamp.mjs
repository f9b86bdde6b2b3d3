import fs from 'node:fs';
import { json } from 'node:stream/consumers';
import { version } from '../lib/version.mjs';

const { cwd, tool_name: tool } = await json(process.stdin);
fs.appendFileSync(`${cwd}/stamp.log`, `${version} ${tool}\n`);
