import { execFile } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import request from 'supertest';
import { expect, vi } from 'vitest';
import { browser } from '../support/people.js';
import { accepts, freePort, startNginx, startPostgres, startProcess, startRedis } from '../support/servers.js';

const fileAt = (path) => fileURLToPath(new URL(path, import.meta.url));

/** The block in the manual, with this run's ports and certificate. */
function nginxBlock(port, [first, second], folder) {
  const [, block] = /```nginx\n([^`]+)```/.exec(readFileSync(fileAt('../../docs/guides/deploying.md'), 'utf8'));
  return block
    .replace(':3001;', `:${first};`)
    .replace(':3002;', `:${second};`)
    .replace('listen 443', `listen 127.0.0.1:${port}`)
    .replaceAll('/etc/ssl/example.com', folder);
}

async function makeCertificate(folder) {
  const args = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -keyout key.pem -out cert.pem';
  const names = ['-subj', '/CN=localhost', '-addext', 'subjectAltName=DNS:localhost'];
  await promisify(execFile)('openssl', [...args.split(' '), ...names], { cwd: folder });
  return readFileSync(join(folder, 'cert.pem'));
}

/** Two processes on an empty PostgreSQL, behind nginx, which takes them in turn. `cleanUps` gets what ends it all. */
export async function startCluster({ redis }, cleanUps) {
  const kept = (server) => {
    cleanUps.unshift(() => (server.remove ?? server.stop)());
    return server;
  };
  const folder = mkdtempSync(join(tmpdir(), 'keygait-cluster-'));
  cleanUps.unshift(() => rmSync(folder, { recursive: true }));
  const [port, ...ports] = [await freePort(), await freePort(), await freePort()];
  const [url, ca] = [`https://localhost:${port}`, await makeCertificate(folder)];
  const env = {
    ...process.env,
    KEYGAIT_SECRET: 'the one secret that both instances share',
    KEYGAIT_ORIGIN: url,
    KEYGAIT_DATABASE: kept(await startPostgres()).url,
    REDIS_URL: redis ? kept(await startRedis()).url : '',
  };

  const isWaiting = (output) => expect(output).toContain('waiting');
  const options = (PORT) => ({ env: { ...env, PORT }, stdio: ['ignore', 'pipe', 'pipe', 'ipc'] });
  const launch = (each) => startProcess(process.execPath, [fileAt('instance.js')], isWaiting, options(each)).then(kept);
  const instances = await Promise.all(ports.map(launch));
  const printed = () => instances.flatMap(({ output }) => output().split('\n'));
  for (const { child } of instances) child.send('start');
  await vi.waitFor(() => Promise.all(ports.map(accepts)), 60_000).catch(() => expect.fail(printed().join('\n')));
  kept(await startNginx(port, nginxBlock(port, ports, folder)));
  // As a health check would. An instance takes sockets from its first request on.
  for (const each of ports) await request(`http://127.0.0.1:${each}`).get('/private').expect(401);

  const taken = new Set();
  return {
    url,
    ca,
    env,
    instances,
    errors: () => printed().filter((line) => line.startsWith('error ')),
    /** A browser, with `served`: the instance that answered each of its requests. */
    visitor(address) {
      const [client, served] = [browser({ url, base: '/auth' }, address), []];
      client.agent.ca(ca).on('response', ({ headers }) => served.push(headers['x-instance']));
      return { ...client, served };
    },
    takeMail: (kind, username) =>
      vi.waitFor(() => {
        const wanted = [`"kind":"${kind}"`, `"username":"${username}"`];
        const line = printed().find((each) => !taken.has(each) && wanted.every((part) => each.includes(part)));
        const mail = JSON.parse(line.slice('mail '.length));
        taken.add(line);
        return mail;
      }, 30_000),
  };
}
