import { hash } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { describe, expect, it, onTestFinished } from 'vitest';
import { WEAK_IN_USE } from '../../src/flow/sign-in/monitor.js';
import { refusalsSince } from '../../src/store/attempts.js';
import { loadSecrets } from '../../src/store/secrets.js';
import { quickHasher, startApp } from '../support/app.js';
import { updateAccount } from '../support/database.js';
import { browser, enrolText, NEW_PASSWORD, PASSWORD, typist } from '../support/people.js';
import { bodyOf, matchIn, proveIn, resetToken, STALE, settle, startWithOwner } from './scenes.js';

/** As long as `PASSWORD`, so that only its strength differs. */
const WEAK = 'password1234567890123';

/** An account whose password never met the meter, as after an import. */
async function withPassword(site, username, password) {
  const [client, type] = [browser(site), typist(1)];
  await browser(site).post('/register', { username, password: PASSWORD }).expect(201);
  const user = await site.auth.accounts.find(username);
  await updateAccount((await site.store()).db, user.id, { passwordHash: await quickHasher.hash(password) });
  const signIn = (from, typing = type) => from.post('/login', { username, password, sample: typing?.(password) });
  await signIn(client).expect(200);
  const done = await enrolText(client, type, password);
  await client.post('/continue', { saved: true }).expect(200);
  return { client, type, user, password, done, codes: done.recoveryCodes, signIn };
}

describe('a weak password that is in use', () => {
  it('gets no entry by rhythm alone in a new browser, and spends no try there', async () => {
    const site = await startApp();
    const [owner, client] = [await withPassword(site, 'owner', WEAK), browser(site)];
    expect(await bodyOf(owner.signIn(client))).toMatchObject({ next: 'code', reason: 'weak_password' });
    const retype = client.post('/verify', { text: WEAK, sample: owner.type(WEAK) });
    expect(await bodyOf(retype)).toMatchObject({ next: 'code', reason: 'weak_password' });
    expect(await bodyOf(client.post('/verify', { code: owner.codes[0] }))).toMatchObject({ changePassword: 'weak' });
    expect((await bodyOf(client.get('/account'))).newBrowserTriesLeft).toBe(3);
  });

  it('signs in as before in a known browser, where its owner is asked for a better one until they choose it', async () => {
    const site = await startApp();
    const owner = await withPassword(site, 'owner', WEAK);
    const { client, type } = owner;
    expect(owner.done.changePassword).toBe('weak');
    expect(await bodyOf(owner.signIn(client))).toMatchObject({ next: 'done', changePassword: 'weak' });

    await client.post('/account/password', { password: WEAK, newPassword: PASSWORD, code: owner.codes[0] }).expect(200);
    await enrolText(client, type, PASSWORD);
    const signIn = browser(site).post('/login', { username: 'owner', password: PASSWORD, sample: type(PASSWORD) });
    const { next, changePassword } = await bodyOf(signIn);
    expect([next, changePassword]).toEqual(['done', undefined]);
  });

  it('does not lock out an owner who has no strong proof', async () => {
    const site = await startApp();
    const [owner, { db, sealer }] = [await withPassword(site, 'owner', WEAK), await site.store()];
    await (await loadSecrets(db, sealer, owner.user.id)).remove(['codes']);
    expect(await bodyOf(owner.signIn(browser(site)))).toMatchObject({ next: 'done', changePassword: 'weak' });
  });

  it('is only counted in monitor mode', async () => {
    const enforcing = await startApp();
    const [weak, strong] = [await withPassword(enforcing, 'ann', WEAK), await withPassword(enforcing, 'bea', PASSWORD)];
    const site = await startApp({ database: enforcing.database, rhythm: { mode: 'monitor' } });
    for (const owner of [weak, weak, strong]) {
      const { next, changePassword } = await bodyOf(owner.signIn(browser(site)));
      expect([next, changePassword]).toEqual(['done', undefined]);
    }
    expect(await refusalsSince((await site.store()).db, 0)).toEqual([{ reason: WEAK_IN_USE, count: 2 }]);
  });

  it('leaves the same rows as a strong one that is filled in', async () => {
    const site = await startApp();
    const { db } = await site.store();
    const VARYING = /(^at|At|Since|^id|Id|hash|Hash|^username|^usernameKey|^cluster)$/;
    const shape = (key, value) => (VARYING.test(key) ? value === null : key === 'sealed' ? value.data.length : value);

    async function traceOf(username, password, typingElsewhere) {
      const owner = await withPassword(site, username, password);
      site.skip(STALE);
      await matchIn(owner.client, owner);
      const [left, finished] = [browser(site), browser(site)];
      for (const client of [left, finished]) await owner.signIn(client, typingElsewhere).expect(200);
      await finished.post('/verify', { code: owner.codes[0] }).expect(200);

      const rows = [];
      for (const table of ['accounts', 'attempts', 'secrets', 'pending', 'logins', 'browsers']) {
        const all = db.selectFrom(`keygait_${table}`).selectAll();
        const found = await all.where(table === 'accounts' ? 'id' : 'accountId', '=', owner.user.id).execute();
        rows.push(
          ...found.map((row) => JSON.stringify({ ...row, score: 0, sealed: Buffer.from(row.sealed ?? []) }, shape)),
        );
      }
      return rows.sort();
    }
    expect(await traceOf('ann', WEAK, undefined)).toEqual(await traceOf('bea', PASSWORD, null));
    expect(JSON.stringify(await db.selectFrom('keygait_sessions').select('data').execute())).not.toContain('weak');
  });
});

describe('password.breachCheck', () => {
  const BREACHED = 'mellow-Gannet 40 skewer';
  const sha1 = (password) => hash('sha1', password).toUpperCase();

  async function startMirror(answer = (res) => res.end(`${sha1(BREACHED).slice(5)}:3`)) {
    const asked = [];
    const server = createServer((req, res) => asked.push(req.url) && answer(res)).listen(0, '127.0.0.1');
    await once(server, 'listening');
    onTestFinished(() => server.close().closeAllConnections());
    return { asked, url: `http://127.0.0.1:${server.address().port}/range/` };
  }

  it('refuses a breached password at sign-up, change and reset, and is not asked at sign-in', async () => {
    const { asked, url } = await startMirror();
    const { site, owner } = await startWithOwner({ mail: true, password: { breachCheck: { url, timeoutMs: 30_000 } } });
    const [client, token] = [await proveIn(owner.client, owner), await resetToken(site)];
    const refusals = [
      await browser(site).post('/register', { username: 'other', password: BREACHED }),
      await client.post('/account/password', { password: PASSWORD, newPassword: BREACHED }),
      await client.post('/reset', { token, password: BREACHED }),
    ];
    for (const { body } of refusals) {
      expect(body.error).toMatchObject({ code: 'weak_password', reasons: [{ code: 'breached' }] });
    }
    await client.post('/reset', { token, password: NEW_PASSWORD }).expect(200);
    const passwords = [PASSWORD, BREACHED, BREACHED, BREACHED, NEW_PASSWORD];
    expect(asked).toEqual(passwords.map((password) => `/range/${sha1(password).slice(0, 5)}`));
  });

  it.for([
    ['fails', (res) => res.writeHead(503).end()],
    ['never answers', () => {}],
  ])('blocks no sign-up, and is reported, when the service %s', async ([, answer]) => {
    const { url } = await startMirror(answer);
    const site = await startApp({ password: { breachCheck: { url, timeoutMs: 200 } } });
    await settle(site, { password: BREACHED });
    expect(site.errors).toMatchObject([{ message: expect.stringContaining('breach check') }]);
  });
});
