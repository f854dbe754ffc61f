// The SQLite database as a file that people copy, back up and restore.
import { copyFileSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { sql } from 'kysely';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { readSetting, writeSetting } from '../../src/store/settings.js';
import { ROOT, runKeygait, runNode, SECRET, startForCli } from '../adoption/host.js';
import { startApp } from '../support/app.js';
import { tempFolder } from '../support/database.js';
import { browser, signUp } from '../support/people.js';
import { startProcess } from '../support/servers.js';
import { inspect, startChild } from './child.js';

/** Copies the one file, as someone who knows nothing of write-ahead logs would. */
function copyAlone(database) {
  const copy = join(tempFolder(), 'copy.sqlite');
  copyFileSync(database, copy);
  return copy;
}

async function expectSignIn(owner, options) {
  const site = await startApp(options);
  expect(await site.auth.accounts.find('owner')).toMatchObject({ enrolled: true });
  const client = browser(site);
  await owner.signIn(client, null).expect(200);
  expect((await client.post('/verify', { code: owner.codes[0] })).body.next).toBe('done');
}

describe('the one file is whole', () => {
  it('after auth.close(), though another connection is open', async () => {
    const site = await startApp();
    await site.store();
    const owner = await signUp(site);
    await site.close();
    await expectSignIn(owner, { database: copyAlone(site.database) });
  });

  it.each([
    ['calls process.exit()', 'process.exit()'],
    ['throws', "setImmediate(() => { throw new Error('a bug'); })"],
    ['runs out of work', ''],
  ])('after an app %s without closing', async (_how, ending) => {
    const database = join(tempFolder(), 'keygait.sqlite');
    const script = `require('keygait').keygait().accounts.invite().then(() => { console.log('invited'); ${ending} })`;
    expect((await runNode(['-e', script], { env: { KEYGAIT_DATABASE: database } })).stdout).toContain('invited');
    const { db } = await (await startForCli({ database: copyAlone(database) })).store();
    expect(await db.selectFrom('keygait_tokens').select('kind').execute()).toEqual([{ kind: 'invite' }]);
  });

  it('soon after the last write, so that a signal may end an idle app', async () => {
    const database = join(tempFolder(), 'keygait.sqlite');
    const site = await startChild(database);
    const owner = await signUp(site);
    await vi.waitFor(() => expect(statSync(`${database}-wal`).size).toBe(0), 10_000);
    await site.kill();
    await expectSignIn(owner, { database: copyAlone(database) });
  });

  it("after the demo's Ctrl-C", async () => {
    const data = tempFolder();
    const args = [`${ROOT}dist/cli/main.js`, 'demo', '--port', '0', '--data', data];
    const demo = await startProcess(process.execPath, args, (output) => expect(output).toContain('invite='));
    onTestFinished(() => demo.stop('SIGKILL'));
    const owner = await signUp({ url: /http:\S+/.exec(demo.output())[0], base: '/auth' });
    await demo.stop('SIGINT');
    const secret = readFileSync(join(data, 'secret'), 'utf8');
    await expectSignIn(owner, { database: copyAlone(join(data, 'keygait.sqlite')), secret });
  });
});

describe('keygait backup', () => {
  const backUp = (database, file) =>
    runKeygait(['backup', file, '--database', database], { env: { KEYGAIT_SECRET: undefined } });

  it('copies what is committed while a write is under way, and the copy restores the site', async () => {
    const [site, folder] = [await startForCli(), tempFolder()];
    const [owner, file] = [await signUp(site), join(folder, 'backup.sqlite')];
    const { db } = await site.store();
    await db.transaction().execute(async (tx) => {
      await tx.deleteFrom('keygait_accounts').execute();
      expect(await backUp(site.database, file)).toMatchObject({ code: 0 });
    });
    expect(readdirSync(folder)).toEqual(['backup.sqlite']);
    expect(statSync(file).mode & 0o777).toBe(0o600);
    expect(await site.auth.accounts.find('owner')).toBeUndefined();

    // The steps of docs/guides/deploying.md.
    await site.close();
    for (const suffix of ['', '-wal', '-shm']) rmSync(site.database + suffix, { force: true });
    copyFileSync(file, site.database);
    await expectSignIn(owner, { database: site.database, secret: SECRET });
  });

  it('replaces no file, and makes none from a wrong path', async () => {
    const [{ database }, folder] = [await startForCli(), tempFolder()];
    expect(await backUp(database, database)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('exists already'),
    });
    const wrong = await backUp(join(folder, 'typo.sqlite'), join(folder, 'backup.sqlite'));
    expect(wrong).toMatchObject({ code: 1, stderr: expect.stringContaining('There is no keygait database') });
    expect(readdirSync(folder)).toEqual([]);
  });

  it('says what to run on PostgreSQL, without its password', async () => {
    const { code, stderr } = await backUp('postgres://app:hunter2@127.0.0.1/shop', join(tempFolder(), 'backup'));
    expect([code, stderr]).toEqual([1, expect.stringContaining('pg_dump')]);
    expect(stderr).not.toContain('hunter2');
  });
});

it('stores text with a NUL whole, not only the part before it', async () => {
  await inspect(join(tempFolder(), 'keygait.sqlite'), async ({ db }) => {
    await writeSetting(db, 'phrase', 'before\0after');
    expect(await readSetting(db, 'phrase')).toBe('before\0after');
  });
});

it('enforces foreign keys, and syncs each commit', async () => {
  await inspect(join(tempFolder(), 'keygait.sqlite'), async ({ db }) => {
    expect((await sql`pragma foreign_keys`.execute(db)).rows).toEqual([{ foreign_keys: 1 }]);
    expect((await sql`pragma synchronous`.execute(db)).rows).toEqual([{ synchronous: 2 }]);
  });
});
