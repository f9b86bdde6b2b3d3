// Preloaded into the command: it dies, as by `kill -9`, just before its KILL_AT-th change to the file system.
import fs from 'node:fs';

let left = Number(process.env.KILL_AT);
for (const name of ['mkdirSync', 'mkdtempSync', 'writeFileSync', 'renameSync', 'rmSync', 'rmdirSync', 'cpSync']) {
  const original = fs[name];
  fs[name] = (...args) => {
    const changesNothing = name === 'mkdirSync' && fs.existsSync(args[0]);
    if (!changesNothing && --left === 0) process.kill(process.pid, 'SIGKILL');
    return original(...args);
  };
}
