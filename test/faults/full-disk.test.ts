import { execFileSync, spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { sql } from 'kysely';
import { describe, expect, it } from 'vitest';
import { tempFolder } from '../support/database.js';
import { browser, PASSWORD, signUp, thief } from '../support/people.js';
import { lacks } from '../support/servers.js';
import { inspect, startChild } from './child.js';
import { advance, expectStored, landed, newLife, STEPS } from './life.js';

const hasPrlimit = spawnSync('prlimit', ['--version']).status === 0;

/** The kernel refuses the server's writes past `bytes` of its emptied write-ahead log. */
async function leaveRoom(site, { db }, bytes) {
  await sql`pragma wal_checkpoint(truncate)`.execute(db);
  execFileSync('prlimit', ['--pid', String(site.pid()), `--fsize=${bytes}:`]);
}

describe.skipIf(lacks('a full disk', { prlimit: hasPrlimit }))('a full disk', () => {
  it('stores all of a step or none, wherever the room runs out', { timeout: 600_000 }, async () => {
    const database = join(tempFolder(), 'keygait.sqlite');
    const site = await startChild(database);
    let refused = 0;

    await inspect(database, async (store) => {
      let life = newLife(site);
      for (let step = 0; step < STEPS.length; step++) {
        for (let room = 0; life.done === step; room += 16_384) {
          await leaveRoom(site, store, room);
          const problem = await advance(life);
          await leaveRoom(site, store, 'unlimited');
          if (room === 0) expect(problem).toBeDefined();
          if (!problem) continue;
          expect(problem.status).toBe(503);
          refused += 1;
          if (!(await landed(store, life))) continue;
          for (life = newLife(site); life.done <= step;) expect(await advance(life)).toBeUndefined();
        }
        await expectStored(store, life);
      }
      expect((await sql`pragma integrity_check`.execute(store.db)).rows).toEqual([{ integrity_check: 'ok' }]);
    });
    console.info(`full disk: ${refused} refusals in ${STEPS.length} steps`);
    expect(site.output()).toMatch(/database_unavailable.*SQLITE_/);
  });

  it('answers a right guess and a wrong one alike while it cannot count them', async () => {
    const database = join(tempFolder(), 'keygait.sqlite');
    const site = await startChild(database);
    const owner = await signUp(site);
    const client = browser(site);
    await owner.signIn(client, null).expect(200);

    await inspect(database, async (store) => {
      await leaveRoom(site, store, 0);
      await client.post('/login', { username: 'owner', password: 'not the password' }).expect(503);
      await owner.signIn(client).expect(503);
      await client.post('/verify', { text: PASSWORD, sample: thief()(PASSWORD) }).expect(503);
      await client.post('/verify', { text: PASSWORD, sample: owner.type(PASSWORD) }).expect(503);
      await client.post('/verify', { code: '000000' }).expect(503);
      await client.post('/verify', { code: owner.codes[0] }).expect(503);
      for (const code of ['000000', owner.codes[0]]) await owner.client.post('/prove', { code }).expect(503);
      expect(await client.isSignedIn()).toBe(false);
      await leaveRoom(site, store, 'unlimited');
    });

    await client.post('/verify', { code: owner.codes[0] }).expect(200);
    expect(await client.isSignedIn()).toBe(true);
  });
});
