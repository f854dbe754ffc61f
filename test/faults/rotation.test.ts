import { execFile } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { expect, it } from 'vitest';
import { blankAccount, insertAccount } from '../../src/store/accounts.js';
import { reseal } from '../../src/store/reseal.js';
import { createSealer } from '../../src/store/sealer.js';
import { loadSecrets } from '../../src/store/secrets.js';
import { startApp } from '../support/app.js';
import { browser, enrolAuthenticator, signUp } from '../support/people.js';

const [OLD, NEW, LOST] = ['old', 'new', 'lost'].map((age) => `the ${age} secret of this test and of no other`);
const MAIN = fileURLToPath(new URL('../../dist/cli/main.js', import.meta.url));

function runReseal(database, secrets) {
  const env = { ...process.env, KEYGAIT_SECRET: secrets.join(',') };
  return new Promise((resolve) => {
    execFile(
      process.execPath,
      [MAIN, 'migrate', '--reseal', '--database', database],
      { env },
      (error, stdout, stderr) => resolve({ status: error?.code ?? 0, stdout, stderr }),
    );
  });
}

const cookieOf = ({ headers }) => headers['set-cookie'].find((each) => each.includes('.sid=')).split(';')[0];

it('opens old data with both secrets, and with the new one alone after one command', async () => {
  const old = await startApp({ secret: OLD });
  const owner = await signUp(old);
  const authenticator = await enrolAuthenticator(old, owner.client);
  const idle = await signUp(old, { username: 'idle', seed: 2 });
  const session = cookieOf(await owner.signIn(browser(old)));
  const restart = (secret, setup) => startApp({ database: old.database, clock: old.now, secret }, setup);
  await old.close();

  const both = await restart([NEW, OLD]);
  await browser(both).get('/me').set('Cookie', session).expect(200);
  expect((await owner.signIn(browser(both))).body.next).toBe('done');
  await expect((await restart(NEW, { ready: false })).auth.ready).rejects.toMatchObject({ code: 'wrong_secret' });

  const { db, sealer } = await both.store();
  const stored = await db.selectFrom('keygait_secrets').select('sealed').execute();
  const { length: stale } = stored.filter(({ sealed }) => !sealer.isCurrent(sealed));
  // The owner's sign-in has rewritten some values, and not the rest.
  expect([stale > 0, stale < stored.length]).toEqual([true, true]);
  expect(await runReseal(old.database, [NEW, OLD])).toMatchObject({
    status: 0,
    stdout: expect.stringContaining(`: ${stale}.`),
  });
  expect(await runReseal(old.database, [NEW, OLD])).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/: 0\b/),
  });
  await both.close();

  const site = await restart(NEW);
  expect((await idle.signIn(browser(site))).body.next).toBe('done');
  for (const code of [authenticator.code(), owner.codes[0]]) {
    const client = browser(site);
    await owner.signIn(client, null);
    expect((await client.post('/verify', { code })).body.next).toBe('done');
  }
  expect(site.errors).toEqual([]);
  await browser(site).get('/me').set('Cookie', session).expect(401);
  await expect((await restart(OLD, { ready: false })).auth.ready).rejects.toMatchObject({ code: 'wrong_secret' });
});

/** `count` accounts, each with one value sealed by `secret`. */
function fill(db, secret, prefix, count) {
  const sealer = createSealer([secret]);
  return db.transaction().execute(async (tx) => {
    for (let n = 0; n < count; n++) {
      const id = `${prefix}${n}`;
      await insertAccount(tx, blankAccount({ id, username: id, usernameKey: id, source: 'app', createdAt: 0 }));
      await (await loadSecrets(tx, sealer, id)).write('note', Buffer.from('first'), 0);
    }
  });
}

it('names a value that no secret opens, and leaves it for the secret that does', async () => {
  const site = await startApp({ secret: OLD });
  const { db } = await site.store();
  await fill(db, OLD, 'sound', 2);
  await fill(db, LOST, 'stray', 1);

  expect(await runReseal(site.database, [NEW, OLD])).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('stray0'),
  });
  expect((await runReseal(site.database, [NEW, LOST])).status).toBe(0);
  expect((await loadSecrets(db, createSealer([NEW]), 'stray0')).read('note').toString()).toBe('first');
});

it('reseals 1,200 values without undoing a write that comes meanwhile', async () => {
  const store = await (await startApp({ secret: [NEW, OLD] })).store();
  const { db, sealer } = store;
  await fill(db, OLD, 'user', 1200);
  const rewritten = Array.from({ length: 100 }, (_, n) => `user${n}`);
  const rewrite = (id) =>
    db.transaction().execute(async (tx) => (await loadSecrets(tx, sealer, id)).write('note', Buffer.from('second'), 1));

  const [{ resealed }] = await Promise.all([reseal(store), ...rewritten.map(rewrite)]);
  expect(resealed).toBeGreaterThanOrEqual(1100);
  for (const { accountId, sealed } of await db.selectFrom('keygait_secrets').selectAll().execute()) {
    const plain = createSealer([NEW]).open(`${accountId}\nnote`, sealed).toString();
    expect(plain).toBe(rewritten.includes(accountId) ? 'second' : 'first');
  }
});
