import express from 'express';
import { expect, it } from 'vitest';
import { startApp } from '../support/app.js';
import { browser, enrolText, PASSWORD, signUp, thief, typist } from '../support/people.js';

it('throws out an intruder who matched and then disowns the owner, and lets the owner back', async () => {
  const site = await startApp();
  const [owner, intruder] = [await signUp(site), browser(site, '203.0.113.7')];
  await owner.signIn(intruder);
  const { at } = (await intruder.get('/account')).body.signIns.find(({ current }) => !current);
  await intruder.post('/account/not-me', { at }).expect(200);

  expect((await owner.signIn(owner.client)).body.next).toBe('code');
  await intruder.post('/account/not-me', { at }).expect(401);
  expect((await owner.signIn(intruder)).body.next).toBe('code');
  expect((await owner.client.post('/verify', { code: owner.codes[0] })).body.next).toBe('done');
});

it("leaves the owner a way in when a thief at the owner's address spends every try", async () => {
  const site = await startApp();
  const [owner, neighbour] = [await signUp(site), browser(site)];
  for (let n = 0; n < 20; n++) {
    site.skip(86_400_000);
    await owner.signIn(neighbour, thief());
    await neighbour.post('/verify', { code: 'a guess' }).expect(401);
  }

  site.skip(15 * 60_000);
  await owner.signIn(neighbour, thief());
  await neighbour.post('/verify', { code: 'a guess' }).expect(429);
  expect((await owner.signIn(owner.client)).body.next).toBe('code');
  expect((await owner.client.post('/verify', { code: owner.codes[0] })).body.next).toBe('done');
});

it("gives no fresh rhythm tries for a reset of the app's own password", async () => {
  const after = (app, auth) =>
    app.post('/auth/app', express.json(), (req, res) => auth.secondFactor(req, res, { id: 7, password: PASSWORD }));
  const site = await startApp({}, { after });
  const [owner, stranger, type] = [browser(site), browser(site, '203.0.113.7'), thief()];
  const { phrase } = (await owner.post('/app').expect(200)).body;
  await enrolText(owner, typist(1), phrase);
  await stranger.post('/app').expect(200);
  for (let n = 0; n < 3; n++) await stranger.post('/verify', { text: phrase, sample: type(phrase) }).expect(200);

  await site.auth.secondFactor.passwordChanged(7);
  expect((await stranger.post('/app')).body).toMatchObject({ next: 'code', reason: 'tries_spent' });
});

it('does not share an enrolment with a copy of the session that was taken before the code', async () => {
  const site = await startApp();
  const [owner, client] = [await signUp(site), browser(site)];
  const copy = (await owner.signIn(client)).headers['set-cookie'].map((each) => each.split(';')[0]).join('; ');
  await browser(site).get('/me').set('Cookie', copy).expect(200);

  await client.post('/account/factors/add', { password: PASSWORD, code: owner.codes[0], factor: 'phrase' }).expect(200);
  await browser(site).post('/enrol/start', { factor: 'authenticator' }).set('Cookie', copy).expect(401);
});

it('never lets abandoned enrolments use up the last recovery code', async () => {
  const site = await startApp();
  const owner = await signUp(site);
  await site.auth.accounts.reenrol('owner');
  let { codes } = owner;
  for (let n = 0; n < 12; n++) {
    const client = browser(site);
    await owner.signIn(client);
    codes = (await client.post('/verify', { code: codes.pop() }).expect(200)).body.recoveryCodes ?? codes;
    expect(codes.length).toBeGreaterThan(0);
  }
});

it("gives no fresh code tries to an admin's session that came by rhythm", async () => {
  const frozen = Date.now();
  const site = await startApp({ clock: () => frozen });
  const [admin, intruder] = [await signUp(site), browser(site, '203.0.113.7')];
  const { id } = admin.user;
  await site.auth.accounts.grant('owner', 'admin');
  await admin.signIn(intruder);
  const guess = () => intruder.post('/admin/user/reset-link', { id, code: '000000' });
  for (let n = 0; n < 5; n++) await guess().expect(401);

  await intruder.post('/admin/user/action', { id, action: 'unlock' });
  await guess().expect(429);
});

it('does not let an old session, which may be stolen, keep throwing the owner out', async () => {
  const site = await startApp();
  const owner = await signUp(site);
  const [stolen, client] = [owner.client, browser(site)];
  site.skip(3_600_000);
  await owner.signIn(client);
  const { at } = (await stolen.get('/account')).body.signIns.find(({ current }) => !current);
  await stolen.post('/account/not-me', { at }).expect(200);

  await owner.signIn(client);
  await stolen.post('/account/not-me', { at }).expect(401);
  expect((await client.post('/verify', { code: owner.codes[0] })).body.next).toBe('done');
});
