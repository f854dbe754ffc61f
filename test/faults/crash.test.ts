import { join } from 'node:path';
import { sql } from 'kysely';
import { expect, it } from 'vitest';
import { tempFolder } from '../support/database.js';
import { inspect, startChild } from './child.js';
import { interruptLives } from './load.js';

it('loses nothing acknowledged and leaves no account half made through 48 kills', { timeout: 900_000 }, async () => {
  const database = join(tempFolder(), 'keygait.sqlite');
  const site = await startChild(database);
  const look = (into) => inspect(database, into);

  const figures = await interruptLives(site, { times: 48, fail: site.kill, recover: site.start, look });
  console.info('kill -9, 48 times:', JSON.stringify(figures));

  expect(figures.storedWhole + figures.notStored).toBe(4 * 48);
  await look(async ({ db }) => {
    expect((await sql`pragma integrity_check`.execute(db)).rows).toEqual([{ integrity_check: 'ok' }]);
    expect((await sql`pragma foreign_key_check`.execute(db)).rows).toEqual([]);
  });
});
