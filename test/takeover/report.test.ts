import { describe, expect, it } from 'vitest';
import { fromBytes } from '../../src/factors/rhythm/templates.js';
import { startApp, tokenOf } from '../support/app.js';
import { browser, enrolAuthenticator, enrolText, NEW_PASSWORD, PASSWORD, signUp, thief } from '../support/people.js';
import {
  accountOf,
  bodyOf,
  confirmEmail,
  DAY,
  errorOf,
  FAR_AWAY,
  MINUTE,
  mailedCode,
  matchIn,
  miss,
  proveIn,
  report,
  STALE,
  signInOf,
  startWithOwner,
  templateReader,
} from './scenes.js';

const entriesOf = (stored) => fromBytes(Buffer.from(stored, 'base64')).template.entries;

async function addAuthenticator(site, client) {
  await client.post('/account/factors/add', { password: PASSWORD, factor: 'authenticator' }).expect(200);
  return enrolAuthenticator(site, client);
}

async function expectStopped(client, owner) {
  expect(await client.isSignedIn()).toBe(false);
  expect(await bodyOf(owner.signIn(client))).toMatchObject({ next: 'code', reason: 'reported' });
}

describe('an intruder who matched, once reported', () => {
  it('is out until the password is changed, whatever else the owner does', async () => {
    const { site, owner } = await startWithOwner();
    const intruder = await matchIn(browser(site, FAR_AWAY), owner);
    const done = await bodyOf(report(owner.client, await signInOf(intruder)));
    expect(done).toMatchObject({ next: 'done', changePassword: 'reported' });

    const laterDoings = [
      () => matchIn(owner.client, owner),
      () => proveIn(owner.client, owner),
      () => proveIn(browser(site), owner),
      () => owner.client.post('/account/was-me').expect(200),
      () => site.auth.accounts.unlock('owner'),
    ];
    for (const doing of laterDoings) {
      await doing();
      await expectStopped(intruder, owner);
    }

    await owner.client.post('/account/password', { password: PASSWORD, newPassword: NEW_PASSWORD }).expect(200);
    expect(await enrolText(owner.client, owner.type, NEW_PASSWORD)).not.toHaveProperty('changePassword');
    await owner.signIn(intruder).expect(401);
    const signIn = owner.signIn(browser(site), () => owner.type(NEW_PASSWORD), { password: NEW_PASSWORD });
    expect(await bodyOf(signIn)).toMatchObject({ next: 'done' });
  });

  it('cannot finish the sign-in that was reported while it was open', async () => {
    const { site, owner } = await startWithOwner();
    const intruder = browser(site, FAR_AWAY);
    await owner.signIn(intruder, null).expect(200);
    const [{ at }] = (await accountOf(owner.client)).signIns;
    await report(owner.client, at).expect(200);

    const retype = intruder.post('/verify', { text: PASSWORD, sample: owner.type(PASSWORD) });
    expect(await errorOf(retype)).toBe('step_expired');
    await expectStopped(intruder, owner);
  });

  it('cannot push the intrusion off the account page, or out of the warning', async () => {
    const { site, owner } = await startWithOwner();
    const intruder = await matchIn(browser(site, FAR_AWAY), owner);
    const intrusion = expect.objectContaining({ at: await signInOf(intruder), outcome: 'match' });
    await miss(intruder, owner, 2);
    for (let n = 0; n < 25; n++) await owner.signIn(intruder, null).expect(200);

    expect((await accountOf(owner.client)).signIns).toContainEqual(intrusion);
    const { otherSignIns, failedTries } = await bodyOf(owner.signIn(owner.client));
    expect(otherSignIns).toContainEqual(intrusion);
    expect(failedTries).toBe(2);
  });

  it('has taught the template nothing by signing in again and again', async () => {
    const { site, owner } = await startWithOwner();
    const [read, intruder] = [await templateReader(site, owner), browser(site, FAR_AWAY)];
    const before = await read();
    for (let n = 0; n < 70; n++) await matchIn(intruder, owner);
    await report(owner.client, await signInOf(intruder)).expect(200);
    expect(await read()).toBe(before);
    await expectStopped(intruder, owner);
    await matchIn(owner.client, owner);
  });
});

describe('an intruder at a known browser, once reported', () => {
  it('finds it new again, though it was remembered and the report came from it', async () => {
    const { site, owner } = await startWithOwner();
    await proveIn(owner.client, owner, { remember: true });
    site.skip(STALE);
    await owner.signIn(owner.client, thief()).expect(200);
    const at = await signInOf(owner.client);
    await owner.signIn(owner.client, null).expect(200);

    expect(await bodyOf(owner.client.get('/account/not-me').query({ at }))).toMatchObject({ signsOut: true });
    expect(await bodyOf(report(owner.client, at))).toMatchObject({ next: 'login' });
    await expectStopped(owner.client, owner);
  });

  it('loses all that the template learned since, and the owner keeps what it learned before', async () => {
    const { site, owner } = await startWithOwner();
    const [read, laptop] = [await templateReader(site, owner), await proveIn(browser(site), owner)];
    await matchIn(owner.client, owner);
    const before = entriesOf(await read());
    const at = await signInOf(await matchIn(laptop, owner));
    site.skip(MINUTE);
    await matchIn(laptop, owner);
    expect(entriesOf(await read())).toHaveLength(before.length + 2);

    await report(owner.client, at).expect(200);
    expect(entriesOf(await read())).toEqual(before);
    await expectStopped(laptop, owner);
  });

  it('loses the template too, if in time they replaced every entry of it', async () => {
    const { site, owner } = await startWithOwner({ session: { idleSeconds: 1e7, absoluteSeconds: 1e7 } });
    const [read, laptop] = [await templateReader(site, owner), await proveIn(browser(site), owner)];
    const at = await signInOf(await matchIn(laptop, owner));
    for (let day = 0; day < 30 && entriesOf(await read()).some(({ tag }) => tag < at); day++) {
      site.skip(DAY);
      for (let n = 0; n < 4; n++) await matchIn(laptop, owner);
    }
    await report(owner.client, at).expect(200);
    expect(await read()).toBeUndefined();
    expect(await bodyOf(owner.signIn(owner.client))).toMatchObject({ next: 'code', reason: 'no_template' });
  });
});

describe('an intruder who had a code, once reported', () => {
  async function intrude() {
    const { site, owner } = await startWithOwner({ mail: true });
    const intruder = await proveIn(browser(site, FAR_AWAY), owner, { remember: true });
    return { site, owner, intruder, at: await signInOf(intruder) };
  }

  it('loses the authenticator, codes, phrase, email and browsers that they added', async () => {
    const { site, owner, intruder, at } = await intrude();
    const authenticator = await addAuthenticator(site, intruder);
    const { phrase } = await bodyOf(intruder.post('/account/factors/add', { password: PASSWORD, factor: 'phrase' }));
    await enrolText(intruder, thief(), phrase);
    const { recoveryCodes } = await bodyOf(intruder.post('/account/codes', { password: PASSWORD }));
    await intruder.post('/continue', { saved: true }).expect(200);
    await intruder.post('/account/email', { password: PASSWORD, email: 'thief@example.org' }).expect(200);
    await confirmEmail(site, intruder);
    const second = await proveIn(browser(site, FAR_AWAY), { ...owner, codes: recoveryCodes });
    const theirCode = await mailedCode(site, second);

    await matchIn(owner.client, owner);
    const preview = await bodyOf(owner.client.get('/account/not-me').query({ at }));
    expect(preview.forgets).toHaveLength(2);
    expect(preview.changes.map(({ undone }) => undone)).toEqual([true, true, true, true]);
    await report(owner.client, at).expect(200);

    for (const client of [intruder, second]) await expectStopped(client, owner);
    for (const code of [authenticator.code(), recoveryCodes[0], theirCode]) {
      expect(await errorOf(intruder.post('/verify', { code }))).toBe('invalid_code');
    }
    expect(await accountOf(owner.client)).toMatchObject({
      user: { email: 'owner@example.org', emailVerified: true },
      credentials: [{ factor: 'password' }],
      browsers: [{ current: true }],
      report: { at },
    });
    const proved = await bodyOf(owner.client.post('/prove', { code: await mailedCode(site, owner.client) }));
    expect(proved.recoveryCodes).toHaveLength(10);
  });

  it('cannot confirm an email that they had asked for, or use a link that was sent to it', async () => {
    const { site, owner, intruder, at } = await intrude();
    const changeTo = (email) => intruder.post('/account/email', { password: PASSWORD, email }).expect(200);
    await changeTo('thief@example.org');
    await confirmEmail(site, intruder);
    await changeTo('thief2@example.org');
    await intruder.post('/forgot', { username: 'owner' }).expect(202);
    const [confirm, reset] = [await site.takeMail('confirm'), await site.takeMail('reset')];

    await report(await matchIn(owner.client, owner), at).expect(200);
    await intruder.post('/confirm', { token: tokenOf(confirm.link) }).expect(400);
    await intruder
      .get('/reset')
      .query({ token: tokenOf(reset.link) })
      .expect(400);
    expect((await accountOf(owner.client)).user.email).toBe('owner@example.org');
  });

  it('cannot keep their email by reporting their own first sign-in', async () => {
    const { site, owner, intruder, at } = await intrude();
    const moveEmail = async (email) => {
      await intruder.post('/account/email', { password: PASSWORD, email }).expect(200);
      await confirmEmail(site, intruder);
    };
    await moveEmail('thief@example.org');
    await owner.signIn(intruder, null).expect(200);
    await intruder.post('/prove', { code: owner.codes[0] }).expect(200);
    await moveEmail('thief2@example.org');
    await report(intruder, at).expect(200);

    await report(await matchIn(owner.client, owner), at).expect(200);
    expect((await accountOf(owner.client)).user.email).toBe('owner@example.org');
  });

  it('cannot hide a factor by first having their own browser forgotten', async () => {
    const { site, owner, intruder, at } = await intrude();
    site.skip(MINUTE);
    await owner.signIn(intruder, null).expect(200);
    await intruder.post('/prove', { code: owner.codes[0] }).expect(200);
    const { id } = (await accountOf(intruder)).browsers.find(({ current }) => current);
    await intruder.post('/account/browsers/forget', { id }).expect(200);
    await intruder.post('/account/email', { password: PASSWORD, email: 'thief@example.org' }).expect(200);
    await confirmEmail(site, intruder);
    await addAuthenticator(site, intruder);

    await report(await matchIn(owner.client, owner), at).expect(200);
    expect(await accountOf(owner.client)).toMatchObject({ authenticator: false, user: { email: 'owner@example.org' } });
  });

  it("loses what they added at the owner's own browser, and the owner is given new codes", async () => {
    const { site, owner } = await startWithOwner({ mail: true });
    const at = await signInOf(await proveIn(owner.client, owner));
    await addAuthenticator(site, owner.client);
    const theirs = await bodyOf(owner.client.post('/account/codes', { password: PASSWORD }));
    await owner.client.post('/continue', { saved: true }).expect(200);
    site.skip(STALE);

    await matchIn(owner.client, owner);
    const done = await bodyOf(report(owner.client, at, { code: await mailedCode(site, owner.client) }));
    expect(done.recoveryCodes).toHaveLength(10);
    expect((await accountOf(owner.client)).authenticator).toBe(false);
    await owner.client.post('/prove', { code: theirs.recoveryCodes[0] }).expect(401);
    await owner.client.post('/account/password', { password: PASSWORD, newPassword: NEW_PASSWORD }).expect(200);
    expect((await accountOf(owner.client)).browsers).toMatchObject([{ current: true }]);
  });

  it('leaves the owner what the owner added meanwhile, and shows it', async () => {
    const { site, owner, at } = await intrude();
    await owner.client.post('/prove', { code: owner.codes[0] }).expect(200);
    await addAuthenticator(site, owner.client);
    await report(await matchIn(owner.client, owner), at).expect(200);
    expect(await accountOf(owner.client)).toMatchObject({
      authenticator: true,
      recoveryCodesLeft: 8,
      report: { changes: [{ kind: 'added', factor: 'authenticator', undone: false }] },
    });
  });

  it('is put out in the same way by an admin', async () => {
    const { site, owner, intruder, at } = await intrude();
    const authenticator = await addAuthenticator(site, intruder);
    const admin = await signUp(site, { username: 'admin' });
    await site.auth.accounts.grant('admin', 'admin');
    await admin.client.post('/admin/user/label', { id: owner.user.id, at, label: 'impostor' }).expect(200);
    await expectStopped(intruder, owner);
    await intruder.post('/verify', { code: authenticator.code() }).expect(401);
    await matchIn(owner.client, owner);
  });
});

describe('a report', () => {
  it('does nothing until it is confirmed, and leaves an owner with no saved codes signed in', async () => {
    const site = await startApp();
    const owner = await signUp(site);
    site.skip(STALE);
    const intruder = await matchIn(browser(site, FAR_AWAY), owner);
    const at = await signInOf(intruder);
    expect(await errorOf(owner.client.post('/account/not-me', { at }))).toBe('confirmation_required');
    await owner.client.form('/account/not-me', { at });
    expect(await intruder.isSignedIn()).toBe(true);

    await report(owner.client, at).expect(200);
    expect([await intruder.isSignedIn(), await owner.client.isSignedIn()]).toEqual([false, true]);
    expect((await bodyOf(owner.signIn(owner.client))).recoveryCodes).toEqual(owner.codes);
  });

  it("by an intruder who matched takes nothing of the owner's, and puts the intruder out", async () => {
    const { site, owner } = await startWithOwner();
    const ownersMatch = await signInOf(await matchIn(browser(site), owner));
    const ownersAtHome = await signInOf(await matchIn(owner.client, owner));
    const intruder = await matchIn(browser(site, FAR_AWAY), owner);
    const enrolment = (await accountOf(intruder)).signIns.at(-1).at;
    for (const at of [ownersAtHome, enrolment]) expect(await errorOf(report(intruder, at))).toBe('proof_required');

    expect(await bodyOf(report(intruder, ownersMatch))).toMatchObject({ next: 'login' });
    await expectStopped(intruder, owner);
    await matchIn(owner.client, owner);
  });
});
