import { once } from 'node:events';
import { request } from 'node:http';
import { describe, expect, it, vi } from 'vitest';
import { tokenOf } from '../support/app.js';
import { browser, NEW_PASSWORD, signUp } from '../support/people.js';
import { startConsole } from './admin.js';

const STALE_MS = 11 * 60_000;

/** A console with one owner, and every change that an admin can make, as the fields of its form. */
async function startWithOwner(options) {
  const started = await startConsole(options);
  const owner = await signUp(started.site);
  const { id } = owner.user;
  const [{ at }] = (await started.read(`/admin/user?id=${id}`)).attempts;
  const changes = [
    ['/admin/threshold', { threshold: '1.2' }],
    ['/admin/threshold', { threshold: 'null' }],
    ['/admin/user/threshold', { id, threshold: '1.3' }],
    ['/admin/user/threshold', { id, threshold: 'null' }],
    ...['owner', 'none', 'impostor'].map((label) => ['/admin/user/label', { id, at: String(at), label }]),
    ...['unlock', 'endSessions', 'reenrol', 'disable', 'enable'].map((action) => [
      '/admin/user/action',
      { id, action },
    ]),
    ['/admin/user/reset-link', { id }],
  ];
  const audited = async () => (await started.read('/admin/audit')).entries.length;
  return { ...started, owner, changes, audited };
}

/** The form of a page that confirms a change. */
function formIn(html) {
  const [, action, inside] = /<form method="post" action="\/auth(\/admin[^"]*)"(.*?)<\/form>/s.exec(html);
  const inputs = inside.matchAll(/type="hidden" name="(\w+)" value="([^"]*)"/g);
  return { action, fields: Object.fromEntries([...inputs].map(([, name, value]) => [name, value])) };
}

const inAuth = (url) => url.replace(/^\/auth/, '');

describe("an admin's change", () => {
  it('waits for a proof, and comes back from it with all that was chosen', async () => {
    const { site, admin, codes, changes, audited } = await startWithOwner();
    let left = [...codes];
    for (const [done, [path, fields]] of changes.entries()) {
      site.skip(STALE_MS);
      const { location } = (await admin.form(path, { ...fields, confirm: 'true' }).expect(303)).headers;
      const returnTo = new URL(location, site.url).searchParams.get('returnTo');
      expect(await audited(), path).toBe(done);
      expect((await admin.page(inAuth(returnTo)).expect(303)).headers.location).toMatch(/^\/auth\/prove/);

      const proved = (await admin.post('/prove', { code: left.pop(), returnTo }).expect(200)).body;
      left = proved.recoveryCodes ?? left;
      expect(proved.returnTo).toBe(returnTo);
      const form = formIn((await admin.page(inAuth(returnTo)).expect(200)).text);
      expect(form).toMatchObject({ action: path, fields });
      await admin.form(form.action, { ...form.fields, confirm: 'on' }).expect(303);
      expect(await audited(), path).toBe(done + 1);
    }
  });

  it('is confirmed first where a form would take something from the owner', async () => {
    const { admin, changes, audited, owner } = await startWithOwner();
    const isHarmful = ([path, { action, label }]) =>
      ['reenrol', 'disable', 'endSessions'].includes(action) || label === 'impostor' || path.endsWith('reset-link');
    for (const [path, fields] of changes.filter(isHarmful)) {
      const { text } = await admin.form(path, fields).expect(409);
      expect(formIn(text)).toEqual({ action: path, fields: { ...fields, confirm: 'true' } });
    }
    expect([await audited(), await owner.client.isSignedIn()]).toEqual([0, true]);
  });

  const ENDINGS = {
    'is disabled': [401, ({ site }) => site.auth.accounts.disable('admin')],
    'is signed out': [401, ({ site }) => site.auth.accounts.endSessions('admin')],
    'loses the role': [403, ({ site }) => site.auth.accounts.revoke('admin', 'admin')],
    'is no longer fresh': [403, ({ site }) => site.skip(STALE_MS)],
  };

  it.for(Object.keys(ENDINGS))('is refused if the admin %s while its body is on the way', async (ending) => {
    const started = await startWithOwner();
    const { site, admin, adminId, changes } = started;
    const { cookie } = (await admin.get('/me')).request.req.getHeaders();
    const all = [...changes, ['/admin/user/action', { id: adminId, action: 'enable' }]];
    const arrived = [];
    site.server.on('request', (req) => arrived.push(req));
    const headers = { cookie, 'content-type': 'application/json' };
    const held = all.map(([path]) => request(site.url + site.base + path, { method: 'POST', headers }));
    for (const sent of held) sent.write(' ');
    await vi.waitFor(() => expect(arrived.filter(({ user }) => user)).toHaveLength(all.length), 10_000);

    const [status, end] = ENDINGS[ending];
    await end(started);
    for (const [i, sent] of held.entries()) {
      const [reply] = await once(sent.end(JSON.stringify({ ...all[i][1], confirm: true })), 'response');
      expect(reply.resume().statusCode, JSON.stringify(all[i])).toBe(status);
    }
    expect(await (await site.store()).db.selectFrom('keygait_audit').selectAll().execute()).toEqual([]);
  });

  it('gives the new recovery codes to a program whose code was one of the last', async () => {
    const { site, admin, codes, owner } = await startWithOwner();
    const unlock = async (code) => {
      site.skip(STALE_MS);
      return (await admin.post('/admin/user/action', { id: owner.user.id, action: 'unlock', code }).expect(200)).body;
    };
    for (const code of codes.slice(0, 7)) expect(await unlock(code)).toEqual({ ok: true });
    await unlock((await unlock(codes[7])).recoveryCodes[0]);
  });
});

describe('a reset link', () => {
  it("takes a proof of the admin's own, works, and is not in the log", async () => {
    const { site, admin, codes, owner, read } = await startWithOwner();
    const ask = (code) => admin.post('/admin/user/reset-link', { id: owner.user.id, code });
    site.skip(STALE_MS);
    await ask().expect(403);
    await ask(owner.codes[0]).expect(401);
    const { link } = (await ask(codes[0]).expect(200)).body;
    expect(JSON.stringify(await read('/admin/audit'))).not.toContain(tokenOf(link));
    const reset = await browser(site).post('/reset', { token: tokenOf(link), password: NEW_PASSWORD });
    expect(reset.body.next).toBe('enrol');
  });

  it('outlasts a reload, for this account and a fresh session only', async () => {
    const { site, admin, adminId, owner, audited } = await startWithOwner();
    const made = await admin.form('/admin/user/reset-link', { id: owner.user.id, confirm: 'true' }).expect(303);
    const path = inAuth(made.headers.location);
    const shown = async () => /\/reset\?token=\w+/.exec((await admin.page(path).expect(200)).text)[0];
    const link = await shown();
    expect([await shown(), await audited()]).toEqual([link, 1]);
    expect(JSON.stringify(made.headers)).not.toContain(tokenOf(link));
    await admin.page(path.replace(owner.user.id, adminId)).expect(404);
    site.skip(STALE_MS);
    await admin.get(path).expect(403);
  });
});
