// Times each step of an account's life through HTTP, the socket and the library, with a usual password and with one
// ten times as long. Argon2 alone stands beside them, since most steps hold one hash. Usage: npm run bench:features
import { once } from 'node:events';
import argon2 from 'argon2';
import { keygait } from 'keygait';
import WebSocket from 'ws';
import {
  buildServers,
  client,
  createTable,
  enrolOver,
  expectOk,
  PASSWORD,
  scratchFile,
  startServer,
  steadyTypist,
} from './harness.js';
import { SECRET } from './servers/common.js';

const ROUNDS = 9;
const longPassword = Array.from({ length: 10 * PASSWORD.length }, (_, i) =>
  String.fromCharCode(33 + ((i * i * 31 + i * 7) % 89)),
).join('');

const { record, print } = createTable();
await buildServers();
const database = scratchFile('features.sqlite');
const server = await startServer('keygait', { BENCH_DATABASE: database });
const { accounts, close } = keygait({ secret: SECRET, database });

async function live(size: string, username: string, password: string, seed: number): Promise<void> {
  async function time<T>(step: string, work: () => Promise<T>): Promise<T> {
    const start = performance.now();
    const result = await work();
    record(step, size, performance.now() - start);
    return result;
  }
  const [owner, other, type] = [client(server), client(server), steadyTypist(password.length, seed)];
  const call = (step: string, path: string, body?: unknown, from = owner): Promise<Record<string, unknown>> =>
    time(step, () => from.call(`/auth${path}`, body)).then(expectOk);
  const page = (path: string): Promise<string> =>
    time(`page ${path}`, async () =>
      (await fetch(`http://127.0.0.1:${server.port}/auth${path}`, { headers: { cookie: owner.cookie() } })).text(),
    );
  const entry = (): Record<string, unknown> => ({ consent: true, text: password, sample: type() });

  await time('Argon2 alone', () => argon2.hash(password, { memoryCost: 19_456, timeCost: 2, parallelism: 1 }));
  await call('rate a password', '/strength', { password, username });
  await call('register', '/register', { username, password });
  const { ticket } = await call('entry by POST', '/enrol', entry());

  const socket = new WebSocket(`ws://127.0.0.1:${server.port}/auth/socket`);
  const ask = async (message: unknown): Promise<{ remaining?: number }> => {
    socket.send(JSON.stringify(message));
    return JSON.parse((await once(socket, 'message'))[0]);
  };
  let { remaining } = await time('open the socket', () =>
    once(socket, 'open').then(() => ask({ type: 'ticket', ticket })),
  );
  while (remaining) {
    const step = remaining === 1 ? 'last entry, with the evolution' : 'entry by socket';
    remaining = (await time(step, () => ask({ type: 'entry', ...entry() }))).remaining ?? remaining;
  }
  socket.close();
  const codes = (await call('finish the enrolment', '/enrol', { consent: true })).recoveryCodes as string[];

  await owner.call('/auth/logout', {});
  await call('sign in by rhythm', '/login', { username, password, sample: type() });
  await call('sign in with no sample', '/login', { username, password }, other);
  await call('give a code', '/verify', { code: codes.pop() }, other);
  await call('sign out', '/logout', {}, other);
  await page('/login');
  await page('/account');
  await call('export', '/account/export');
  const newPassword = [...password].reverse().join('');
  await call('change the password (three hashes)', '/account/password', { password, code: codes.pop(), newPassword });
  await enrolOver(owner, newPassword, type);
  await time('accounts.grant', () => accounts.grant(username, 'editor'));
  await time('accounts.delete', () => accounts.delete(username));
}

for (let round = 0; round < ROUNDS; round++) {
  for (const password of [PASSWORD, longPassword])
    await live(`${password.length} characters, ms`, `user${round}`, password, round + 1);
}
await Promise.all([server.stop(), close()]);
print();
