import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { copyFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { describe, expect, it } from 'vitest';
import { startApp } from '../support/app.js';
import { tempFolder } from '../support/database.js';
import { browser } from '../support/people.js';
import { hasProgram, lacks } from '../support/servers.js';
import { intoSqlite, readFixture } from './stored-databases.js';

const MAIN = fileURLToPath(new URL('../../dist/cli/main.js', import.meta.url));
const { dump, facts } = readFixture('sqlite', 1);
const env = { ...process.env, KEYGAIT_SECRET: facts.secret };

/** Each of these names gets a new key, so that the migration takes long enough to be interrupted. */
const MORE_ACCOUNTS = `with recursive numbers (n) as (select 1 union all select n + 1 from numbers where n < 3000)
  insert into keygait_accounts select n, 'İ' || n, 'i\u0307' || n, null, 0, null, 'a hash', '[]', 'import', 0, 0, 0, null, 0,
  null, n, 0 from numbers;`;

/** Every table's definition and rows. */
function contentsOf(database) {
  const file = new DatabaseSync(database);
  const objects = file.prepare('select type, name, sql from sqlite_master order by name').all();
  const rowsOf = ({ type, name }) => (type === 'table' ? file.prepare(`select * from ${name}`).all() : []);
  const contents = JSON.stringify(objects.map((object) => [object.sql, rowsOf(object)]));
  file.close();
  return contents;
}

async function prepare() {
  const original = await intoSqlite(dump + MORE_ACCOUNTS);
  function copy() {
    const database = join(tempFolder(), 'keygait.sqlite');
    copyFileSync(original, database);
    return { database, command: [MAIN, 'migrate', '--database', database] };
  }
  const whole = copy();
  expect(spawnSync(process.execPath, whole.command, { env }).status).toBe(0);
  const states = new Map([
    [contentsOf(original), 'before'],
    [contentsOf(whole.database), 'after'],
  ]);
  return { copy, stateOf: (database) => states.get(contentsOf(database)) ?? 'between' };
}

async function expectUsable(database) {
  const site = await startApp({ database, secret: facts.secret, clock: () => facts.madeAt, hasher: undefined });
  await browser(site).get('/me').set('Cookie', facts.sessionCookie).expect(200);
  expect(await site.auth.accounts.find('i3000')).toMatchObject({ username: 'İ3000' });
}

it('leaves the old format or the new one, whole, when a migration is killed', { timeout: 600_000 }, async () => {
  const { copy, stateOf } = await prepare();
  const found = [];
  for (let waitMs = 5; !found.some(({ state }) => state === 'after'); waitMs *= 2) {
    const { database, command } = copy();
    const child = spawn(process.execPath, command, { env, stdio: 'ignore' });
    const exited = once(child, 'exit');
    while (child.exitCode === null && !statSync(`${database}-wal`, { throwIfNoEntry: false })) await sleep(1);
    await sleep(waitMs);
    child.kill('SIGKILL');
    await exited;
    found.push({ database, state: stateOf(database) });
    expect(found.at(-1).state).not.toBe('between');
  }
  expect(found.length).toBeGreaterThan(1);
  await expectUsable(found.at(-2).database);
});

describe.skipIf(lacks('a full disk', { prlimit: hasProgram('prlimit') }))('a full disk', () => {
  it('leaves the old format, whole, wherever the room runs out in a migration', { timeout: 600_000 }, async () => {
    const { copy, stateOf } = await prepare();
    const { database, command } = copy();
    let refusals = 0;
    for (let room = 65_536; stateOf(database) === 'before'; room += 131_072) {
      const { status } = spawnSync('prlimit', [`--fsize=${room}`, process.execPath, ...command], { env });
      if (stateOf(database) !== 'before') break;
      expect(status).toBe(1);
      refusals += 1;
    }
    expect(stateOf(database)).toBe('after');
    expect(refusals).toBeGreaterThan(2);
    await expectUsable(database);
  });
});
