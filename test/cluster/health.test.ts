import pg from 'pg';
import { afterAll, afterEach, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { startApp } from '../support/app.js';
import { freshDatabase } from '../support/database.js';
import { hasPostgres, lacks, startPostgres } from '../support/servers.js';

const DOWN = { ok: false, code: 'database_unavailable' };

it('is unhealthy with the wrong secret, and once closed', async () => {
  const site = await startApp();
  const other = await startApp({ database: site.database, secret: 'x'.repeat(32) }, { ready: false });
  expect(await other.auth.health()).toEqual({ ok: false, code: 'wrong_secret' });
  expect(await site.auth.health()).toEqual({ ok: true });
  await site.auth.close();
  expect(await site.auth.health()).toEqual(DOWN);
});

describe.skipIf(lacks('health', { PostgreSQL: hasPostgres }))('a PostgreSQL that goes away and comes back', () => {
  let postgres = null;
  beforeAll(async () => {
    postgres = await startPostgres();
  });
  afterEach(() => postgres.start());
  afterAll(() => postgres?.remove());

  function poolFor(connectionString) {
    const pool = new pg.Pool({ connectionString }).on('error', () => {});
    onTestFinished(() => pool.end());
    return pool;
  }

  it.each([
    ['a URL', (url) => url, 'SIGINT'],
    ["the app's pool", poolFor, 'SIGQUIT'],
  ])('shows in the very next health check, through %s', async (_how, connect, signal) => {
    const { auth } = await startApp({ database: connect(await freshDatabase(postgres.url)) });
    expect(await auth.health()).toEqual({ ok: true });
    await postgres.stop(signal);
    expect([await auth.health(), await auth.health()]).toEqual([DOWN, DOWN]);
    await postgres.start();
    expect(await auth.health()).toEqual({ ok: true });
  });

  it('fails start-up, which the next look at ready or health tries again', async () => {
    const database = await freshDatabase(postgres.url);
    await postgres.stop();
    const [first, second] = [
      await startApp({ database }, { ready: false }),
      await startApp({ database }, { ready: false }),
    ];
    await expect(first.auth.ready).rejects.toMatchObject({ code: 'database_unavailable' });
    expect(await second.auth.health()).toEqual(DOWN);
    await postgres.start();
    await expect(first.auth.ready).resolves.toBeUndefined();
    expect(await second.auth.health()).toEqual({ ok: true });
  });
});
