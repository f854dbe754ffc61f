import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import pg from 'pg';
import { afterAll, beforeAll, describe, expect, it, onTestFinished, vi } from 'vitest';
import { startApp } from '../support/app.js';
import { freshDatabase } from '../support/database.js';
import { browser, signUp } from '../support/people.js';
import { hasPostgres, lacks, startPostgres } from '../support/servers.js';
import { inspect } from './child.js';
import { interruptLives } from './load.js';
import { addResetLinkRoute } from './reset-link-route.js';

/** A relay to the database that goes silent, with its connections left open, once it has passed on `lastWords`. */
async function startRelay(database) {
  const url = new URL(database);
  const [port, sockets] = [Number(url.port), []];
  const relay = { lastWords: undefined, silent: false };
  const server = createServer({ allowHalfOpen: true }, (client) => {
    const upstream = connect(port, '127.0.0.1');
    let cut = false;
    const carry = (from, to) => {
      sockets.push(from.on('error', () => {}));
      from.on('end', () => cut || to.end());
      from.on('data', (bytes) => {
        cut ||= relay.silent;
        if (cut) return;
        to.write(bytes);
        if (relay.lastWords && bytes.includes(relay.lastWords)) relay.silent = true;
      });
    };
    carry(client, upstream);
    carry(upstream, client);
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  url.port = server.address().port;
  url.searchParams.set('query_timeout', '1500');
  return Object.assign(relay, { url: url.href });
}

/** On a busy machine a healthy query can outlast the relay's short timeout too. */
const eventually = (attempt) => vi.waitFor(attempt, { timeout: 50_000 });

describe.skipIf(lacks('PostgreSQL', { PostgreSQL: hasPostgres }))('PostgreSQL', () => {
  let postgres: Awaited<ReturnType<typeof startPostgres>>;
  beforeAll(async () => {
    postgres = await startPostgres();
  });
  afterAll(() => postgres?.remove());

  it.for([
    ['shut down', 'SIGINT'],
    ['crashed', 'SIGQUIT'],
  ])('%s under load 8 times: denies, loses nothing, and recovers', { timeout: 600_000 }, async ([how, signal]) => {
    const site = await startApp({ database: await freshDatabase(postgres.url) }, { before: addResetLinkRoute });
    const owner = await signUp(site);
    async function recover() {
      await owner.client.agent.get('/private').expect(503);
      const { body, headers } = await owner.signIn(browser(site)).expect(503);
      expect([body.error.code, headers['retry-after']]).toEqual(['database_unavailable', '5']);
      await browser(site).agent.get('/').expect(200);
      await postgres.start();
      expect(await owner.client.isSignedIn()).toBe(true);
    }

    const fail = () => postgres.stop(signal);
    const look = (into) => inspect(site.database, into);
    const figures = await interruptLives(site, { times: 8, fail, recover, look }).finally(postgres.start);
    console.info(`PostgreSQL ${how}, 8 times:`, JSON.stringify(figures));
    expect(new Set(site.errors.map(({ code }) => code))).toEqual(new Set(['database_unavailable']));
  });

  it('down at start-up: serves as soon as it is up', async () => {
    const database = await freshDatabase(postgres.url);
    await postgres.stop();
    onTestFinished(postgres.start);
    const site = await startApp({ database }, { ready: false });
    await expect(site.auth.ready).rejects.toMatchObject({ code: 'database_unavailable' });
    await browser(site).agent.get('/private').expect(503);

    await postgres.start();
    expect(await (await signUp(site)).client.isSignedIn()).toBe(true);
  });

  it('slower than its timeout in a migration: still finishes it', async () => {
    const database = await freshDatabase(postgres.url);
    const other = new pg.Client(database);
    await other.connect();
    await other.query(`select pg_advisory_lock(hashtext('keygait_migrate'))`);
    const site = await startApp({ database: `${database}&query_timeout=1000` }, { ready: false });
    const ready = expect(site.auth.ready).resolves.toBeUndefined();
    await expect.poll(async () => (await other.query('select from pg_locks where not granted')).rowCount).toBe(1);
    await sleep(1500);
    await other.end();
    await ready;
  });

  it('silent inside a transaction: times out, frees the account, and commits later writes', async () => {
    const direct = await startApp({ database: await freshDatabase(postgres.url) });
    const owner = await signUp(direct);
    const relay = await startRelay(direct.database);
    const site = await startApp({ database: relay.url }, { ready: false });
    await eventually(() => site.auth.accounts.grant('owner', 'before'));

    relay.lastWords = 'for update';
    const client = browser(site);
    await eventually(async () => {
      await owner.signIn(client, null).expect(503);
      expect(relay.silent).toBe(true);
    });
    await owner.signIn(client, null).expect(503);
    expect((await owner.signIn(browser(direct)).expect(200)).body.next).toBe('done');

    Object.assign(relay, { lastWords: undefined, silent: false });
    await eventually(() => site.auth.accounts.grant('owner', 'after'));
    expect((await direct.auth.accounts.find('owner')).roles).toEqual(['before', 'after']);
  });
});
