import { once } from 'node:events';
import { request } from 'node:http';
import { json } from 'node:stream/consumers';
import { expect, it, vi } from 'vitest';
import { ROUTES } from '../../src/http/routes/index.js';
import { startApp } from '../support/app.js';
import { browser } from '../support/people.js';
import { bodyOf, errorOf, FAR_AWAY, matchIn, STALE, settle, signInOf } from './scenes.js';

const ADMIN_CHANGES = ROUTES.filter(({ method, access }) => method === 'POST' && access === 'admin');

async function startWithAdmins(options = {}) {
  const arrived = [];
  // Once keygait reads the body, it has already found who the request is from.
  const noteLate = (req, _res, next) => {
    if (req.headers['x-late']) req.on('newListener', (event) => event === 'data' && arrived.push(req));
    next();
  };
  const site = await startApp(options, { before: (app) => app.use(noteLate) });
  const [admin, other] = [await settle(site, { username: 'admin' }), await settle(site, { username: 'other' })];
  for (const name of ['admin', 'other']) await site.auth.accounts.grant(name, 'admin');

  /** Sends a request's head now, and gives a function that sends its body and gives the reply. */
  async function sendLate({ agent }, path, body) {
    const cookie = agent.jar.getCookies({ domain: 'localhost', path: '/' }).toValueString();
    const headers = { cookie, 'content-type': 'application/json', accept: 'application/json', 'x-late': '1' };
    const sending = request(`${site.url}/auth${path}`, { method: 'POST', headers });
    sending.flushHeaders();
    await vi.waitUntil(() => arrived.pop(), 30_000);
    return async () => json((await once(sending.end(JSON.stringify(body)), 'response'))[0]);
  }
  return { site, admin, other, sendLate };
}

it.for([
  ['is disabled', (site) => site.auth.accounts.disable('admin'), 'not_signed_in'],
  ['loses the role', (site) => site.auth.accounts.revoke('admin', 'admin'), 'forbidden'],
  ['is signed out', (site) => site.auth.accounts.endSessions('admin'), 'not_signed_in'],
  ['stops being fresh', (site) => site.skip(STALE), 'proof_required'],
])('does nothing for a request whose body arrives after the admin %s', async ([, meanwhile, code]) => {
  const { site, admin, other, sendLate } = await startWithAdmins();
  const late = [
    await sendLate(admin.client, '/admin/user/action', { id: admin.user.id, action: 'enable' }),
    await sendLate(admin.client, '/admin/user/action', { id: other.user.id, action: 'disable' }),
    await sendLate(admin.client, '/admin/user/reset-link', { id: other.user.id }),
    await sendLate(admin.client, '/admin/threshold', { threshold: -5, confirm: true }),
  ];
  await meanwhile(site);
  for (const finish of late) expect(await finish()).toMatchObject({ error: { code } });
  expect((await bodyOf(other.client.get('/admin/audit').expect(200))).entries).toEqual([]);
});

it("does nothing for a user's change whose body arrives after they were signed out", async () => {
  const { site, admin, sendLate } = await startWithAdmins();
  const finish = await sendLate(admin.client, '/account/delete', { password: admin.password });
  await site.auth.accounts.endSessions('admin');
  expect(await finish()).toMatchObject({ error: { code: 'not_signed_in' } });
  expect(await site.auth.accounts.find('admin')).toBeDefined();
});

it("changes nothing for an admin's session that is not fresh, in any browser, and all of it after one proof", async () => {
  const { site, admin, other } = await startWithAdmins();
  site.skip(STALE);
  const at = await signInOf(other.client);
  const fields = {
    id: other.user.id,
    action: 'unlock',
    at,
    label: 'owner',
    threshold: 1,
    confirm: true,
    role: 'editor',
  };
  expect(ADMIN_CHANGES.length).toBeGreaterThanOrEqual(5);

  for (const client of [admin.client, await matchIn(browser(site, FAR_AWAY), admin)]) {
    await client.get('/admin/users').expect(200);
    for (const { path } of ADMIN_CHANGES) expect(await errorOf(client.post(path, fields)), path).toBe('proof_required');
    for (const threshold of [-14, 0, 5, null]) {
      for (const path of ['/admin/threshold', '/admin/user/threshold']) {
        await client.post(path, { ...fields, threshold }).expect(403);
      }
    }
  }
  expect((await bodyOf(admin.client.get('/admin/audit'))).entries).toEqual([]);

  await admin.client.post('/prove', { code: admin.codes[0] }).expect(200);
  for (const { path } of ADMIN_CHANGES) expect((await admin.client.post(path, fields)).status, path).toBeLessThan(300);
});

it("gives no fresh code tries to an admin's session that came by rhythm", async () => {
  const frozen = Date.now();
  const { site, admin } = await startWithAdmins({ clock: () => frozen });
  const [intruder, { id }] = [await matchIn(browser(site, FAR_AWAY), admin), admin.user];
  const guess = () => intruder.post('/admin/user/reset-link', { id, code: '000000' });
  for (let n = 0; n < 5; n++) await guess().expect(401);
  await intruder.post('/admin/user/action', { id, action: 'unlock' }).expect(403);
  await guess().expect(429);
});
