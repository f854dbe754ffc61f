import { join } from 'node:path';
import { sql } from 'kysely';
import { expect, it } from 'vitest';
import { tempFolder } from '../support/database.js';
import { inspect, startChild } from './child.js';
import { interruptLives } from './load.js';

it('loses nothing acknowledged and leaves no account half made through 100 kills', { timeout: 900_000 }, async () => {
  const database = join(tempFolder(), 'keygait.sqlite');
  const site = await startChild(database);
  const look = (into) => inspect(database, into);

  const figures = await interruptLives(site, { times: 100, fail: site.kill, recover: site.start, look });
  console.info('kill -9, 100 times:', JSON.stringify(figures));

  expect(figures.storedWhole + figures.notStored).toBe(400);
  await look(async ({ db }) => {
    expect((await sql`pragma integrity_check`.execute(db)).rows).toEqual([{ integrity_check: 'ok' }]);
    expect((await sql`pragma foreign_key_check`.execute(db)).rows).toEqual([]);
  });
});
