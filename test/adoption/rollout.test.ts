import express from 'express';
import { describe, expect, it } from 'vitest';
import { startApp } from '../support/app.js';
import { browser, enrolAuthenticator, PASSWORD, signUp, thief, typist } from '../support/people.js';
import { startOwnUsersApp } from './host.js';

/** A site whose mode is `enforce` for the names in `pilot`, and `monitor` for the rest. */
async function startRollout() {
  const pilot = new Set();
  const site = await startOwnUsersApp(express, {
    rhythm: { mode: async ({ username }) => (pilot.has(username) ? 'enforce' : 'monitor') },
  });
  const next = async (type, name = 'ada') => (await site.signIn(browser(site), type, name).expect(200)).body.next;

  /** A first sign-in under monitor, which gives the recovery codes. */
  async function answer(consent, name = 'ada') {
    const client = browser(site);
    expect((await site.signIn(client, null, name)).body).toMatchObject({ next: 'enrol', monitor: true });
    const { recoveryCodes } = (await client.post('/enrol', { consent })).body;
    expect(recoveryCodes).toHaveLength(10);
    expect(await client.isSignedIn()).toBe(true);
    return { client, codes: recoveryCodes };
  }
  async function signInOften(type, times, name = 'ada') {
    for (let i = 0; i < times; i++) expect(await next(type, name)).toBe('done');
  }
  const { db } = await site.store();
  const rhythmData = () =>
    db
      .selectFrom('keygait_secrets')
      .select(['name', 'sealed'])
      .where('name', 'like', '%keyboard')
      .orderBy('name')
      .execute();
  return { ...site, pilot, next, answer, signInOften, db, rhythmData };
}

describe('from monitor to enforce', () => {
  it('enrols from ordinary sign-ins, then enforces for the pilot group alone', async () => {
    const site = await startRollout();
    const [ada, grace] = [typist(1), typist(2)];
    for (const [type, name, id] of [
      [ada, 'ada', 7],
      [grace, 'grace', 8],
    ]) {
      await site.answer(true, name);
      await site.signInOften(type, 7, name);
      expect((await site.auth.accounts.find({ id })).enrolled).toBe(false);
      await site.signInOften(type, 1, name);
      expect((await site.auth.accounts.find({ id })).enrolled).toBe(true);
    }

    site.pilot.add('ada');
    expect(await site.next(ada)).toBe('done');
    expect(await site.next(thief())).toBe('retype');
    expect(await site.next(thief(), 'grace')).toBe('done');
    site.pilot.add('grace');
    expect(await site.next(grace, 'grace')).toBe('done');
    expect(await site.next(thief(98), 'grace')).toBe('retype');
  });

  it('records a mismatch, lets it in, spends no try and learns nothing from it', async () => {
    const site = await startRollout();
    await site.answer(true);
    await site.signInOften(typist(1), 8);
    const before = await site.rhythmData();
    expect(before).not.toEqual([]);
    await site.signInOften(thief(), 4);
    expect(await site.rhythmData()).toEqual(before);
    const last = await site.db.selectFrom('keygait_attempts').selectAll().orderBy('at', 'desc').executeTakeFirst();
    expect(last).toMatchObject({ outcome: 'monitored', monitor: 1, matched: 0, score: expect.any(Number) });
    site.pilot.add('ada');
    expect((await site.signIn(browser(site), null)).body.triesLeft).toBe(3);
  });

  it('keeps no timings of someone who declines, and enrols them at enforce', async () => {
    const site = await startRollout();
    const [type, client] = [typist(1), browser(site)];
    await site.answer(false);
    await site.signInOften(type, 9);
    expect(await site.rhythmData()).toEqual([]);
    site.pilot.add('ada');
    expect((await site.signIn(client, type)).body).toMatchObject({ next: 'enrol', monitor: false });
    await enrolAuthenticator(site, client);
    expect(await client.isSignedIn()).toBe(true);
  });

  it('takes those with too few sign-ins, or none, through enrolment at enforce', async () => {
    const site = await startRollout();
    await site.answer(true);
    await site.signInOften(typist(1), 3);
    site.pilot.add('ada').add('grace');
    for (const name of ['ada', 'grace']) expect((await site.enrol(name)).codes).toHaveLength(10);
  });

  it('honours the codes that monitor handed out', async () => {
    const site = await startRollout();
    const [{ codes }, client] = [await site.answer(true), browser(site)];
    await site.signInOften(typist(1), 8);
    site.pilot.add('ada');
    await site.signIn(client, null);
    expect((await client.post('/verify', { code: codes[0] })).body.next).toBe('done');
  });

  it('can go back to monitor, which still asks for an authenticator that is set', async () => {
    const site = await startRollout();
    site.pilot.add('ada').add('grace');
    const { code } = await enrolAuthenticator(site, (await site.enrol()).client);
    await site.enrol('grace', 2);
    site.pilot.clear();
    expect(await site.next(thief(), 'grace')).toBe('done');
    const client = browser(site);
    expect((await site.signIn(client, typist(1))).body.next).toBe('code');
    expect((await client.post('/verify', { code: code() })).body.next).toBe('done');
  });

  it("monitors keygait's own accounts too", async () => {
    const site = await startApp({ rhythm: { mode: 'monitor' } });
    const [client, type] = [browser(site), typist(1)];
    await client.post('/register', { username: 'owner', password: PASSWORD }).expect(201);
    await client.post('/enrol', { consent: true }).expect(200);
    const signIn = (at, typing) =>
      browser(at).post('/login', { username: 'owner', password: PASSWORD, sample: typing(PASSWORD) });
    for (let i = 0; i < 8; i++) await signIn(site, type).expect(200);
    const enforcing = await startApp({ database: site.database });
    expect((await signIn(enforcing, type)).body.next).toBe('done');
    expect((await signIn(enforcing, thief())).body.next).toBe('retype');
  });

  it('enforces when the function gives nonsense, and refuses when it fails', async () => {
    let mode = () => 'enforce';
    const site = await startApp({ rhythm: { mode: () => mode() } });
    const owner = await signUp(site);
    mode = () => undefined;
    expect((await owner.signIn(browser(site), thief())).body.next).toBe('retype');
    mode = () => Promise.reject(new Error('The flag service is down.'));
    await owner.signIn(browser(site)).expect(500);
  });
});
