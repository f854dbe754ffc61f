import { fileURLToPath } from 'node:url';
import { onTestFinished } from 'vitest';
import { openStore } from '../../src/store/index.js';
import { SECRET } from '../support/app.js';
import { freePort, startProcess } from '../support/servers.js';

const PROGRAM = fileURLToPath(new URL('child-app.js', import.meta.url));

/** The built package in a process of its own. `start` after `kill` keeps the port and the database. */
export async function startChild(database) {
  const port = await freePort();
  const listening = (output) => (output.includes('listening') ? undefined : Promise.reject(new Error('not yet')));
  let running: Awaited<ReturnType<typeof startProcess>>;
  const site = {
    url: `http://127.0.0.1:${port}`,
    base: '/auth',
    async start() {
      running = await startProcess(process.execPath, [PROGRAM, String(port), database, SECRET], listening);
    },
    kill: () => running.stop('SIGKILL'),
    pid: () => running.child.pid,
    output: () => running.output(),
  };
  await site.start();
  onTestFinished(site.kill);
  return site;
}

/** Looks into a database, and lets go of it, so that the server alone has to recover its files. */
export async function inspect(database, look) {
  const store = await openStore(database, [SECRET]);
  return look(store).finally(store.close);
}
