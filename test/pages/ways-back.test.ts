import express from 'express';
import request from 'supertest';
import { describe, expect, it } from 'vitest';
import { startOwnUsersApp } from '../adoption/host.js';
import { startApp, tokenOf } from '../support/app.js';
import { browser, enrolText, FORGIVING, NEW_PASSWORD, PASSWORD, signUp, thief, typist } from '../support/people.js';
import { follow, read } from './read.js';

const MINUTE = 60_000;

async function signUpWithMail(site) {
  const owner = await signUp(site, { email: 'owner@example.com' });
  await owner.client.post('/continue');
  await owner.client.post('/confirm', { token: tokenOf((await site.takeMail('confirm')).link) });
  return owner;
}

describe('a step that is gone', () => {
  it('is explained, and the sign-in still returns to the page that was asked for', async () => {
    const site = await startApp();
    const client = browser(site);
    await client.form('/register', { username: 'ada', password: PASSWORD, returnTo: '/private' });
    site.skip(31 * MINUTE);
    const { text } = await follow(client, client.page('/enrol'));
    expect(text).toContain('That took too long');
    expect(text).toContain('name="returnTo" value="/private"');
  });

  it('is explained where the sign-in page is the app’s', async () => {
    const site = await startOwnUsersApp(express);
    const client = browser(site);
    await site.signIn(client, typist(1));
    site.skip(31 * MINUTE);
    const { text } = await client.page('/enrol').expect(200);
    expect(text).toContain('That took too long');
    expect(text).toContain('href="/login"');
  });

  it('is put down to cookies in a browser that keeps none', async () => {
    const client = { agent: request((await startApp()).url) };
    const form = client.agent.post('/auth/register').accept('html').type('form');
    expect(await read(client, form.send({ username: 'ada', password: PASSWORD }))).toContain('Allow cookies');
  });
});

it('leads from a failed sign-in back to an unfinished sign-up, in its own browser alone', async () => {
  const site = await startApp({ registration: 'invite' });
  const [client, other] = [browser(site), browser(site)];
  const invite = tokenOf(await site.auth.accounts.invite());
  await client.form('/register', { username: 'ada', password: NEW_PASSWORD, invite });
  site.skip(120 * MINUTE);
  const signIn = (from) => read(from, from.form('/login', { username: 'ada', password: PASSWORD }));
  expect(await signIn(other)).not.toContain('Choose the password again');
  await other.page('/register?username=ada').expect(403);
  expect(await signIn(client)).toContain('Choose the password again');
  await client.page('/register?username=ada').expect(200);
  await client.form('/register', { username: 'ada', password: PASSWORD }).expect(303);
  expect((await enrolText(client, typist(1), PASSWORD)).next).toBe('done');
});

it('keeps the old codes working while the new ones are put off', async () => {
  const site = await startApp();
  const { client, codes, signIn } = await signUp(site);
  await client.post('/continue');
  expect(await read(client, client.form('/account/codes', { password: PASSWORD }))).toContain(
    'Save your recovery codes',
  );
  expect(await read(client, client.form('/continue', { saved: 'false' }))).toContain('not saved yet');
  const other = browser(site);
  await signIn(other, null);
  await other.post('/verify', { code: codes[0] }).expect(200);
});

it('shows new codes even while a report asks for a new password', async () => {
  const site = await startApp();
  const { client, signIn } = await signUp(site);
  await client.post('/continue');
  await signIn(browser(site), thief());
  const [{ at }] = (await client.get('/account')).body.signIns;
  await client.post('/account/not-me', { at, confirm: true }).expect(200);
  const words = await read(client, client.form('/account/codes', { password: PASSWORD }));
  expect(words).toMatch(/Choose a new password.*Save your recovery codes/);
});

it('does not ask someone who withdrew consent for their rhythm, even after an admin’s link', async () => {
  const site = await startApp();
  const { client } = await signUp(site);
  await client.post('/account/rhythm/delete', { password: PASSWORD });
  const change = client.form('/account/password', { password: PASSWORD, newPassword: NEW_PASSWORD });
  expect(await read(client, change)).toContain('Set up an authenticator');
  const token = tokenOf(await site.auth.accounts.reset('owner'));
  expect(await read(client, client.form('/reset', { token, password: PASSWORD }))).toContain('Set up an authenticator');
});

describe('an email', () => {
  it('that is unconfirmed is given as the reason why no code can be mailed', async () => {
    const site = await startApp({ mail: true });
    const [owner, client] = [await signUp(site, { email: 'owner@example.com' }), browser(site)];
    await owner.signIn(client, null);
    const words = await read(client, client.page('/verify?use=code'));
    expect(words).toContain('once your email address is confirmed');
    expect(words).not.toContain('Email me a code');
  });

  it('that is confirmed under another account is said to be that account’s', async () => {
    const site = await startApp({ mail: true });
    await signUp(site, { email: 'owner@example.com' });
    const token = tokenOf((await site.takeMail('confirm')).link);
    const { client } = await signUp(site, { username: 'other', email: 'other@example.com' });
    const words = await read(client, client.form('/confirm', { token }));
    expect(words).toContain('of another account');
    expect(words).not.toContain('Your email address is confirmed');
  });

  it('that is confirmed in the middle of a sign-up leads back to it', async () => {
    const site = await startApp({ mail: true });
    const client = browser(site);
    await client.post('/register', { username: 'ada', password: PASSWORD, email: 'ada@example.com' });
    const token = tokenOf((await site.takeMail('confirm')).link);
    expect(await read(client, client.form('/confirm', { token }))).toMatch(/Teach us.*address is confirmed/);
  });

  it('that was mistyped can be cancelled, which ends its link', async () => {
    const site = await startApp({ mail: true });
    const { client } = await signUpWithMail(site);
    const change = client.form('/account/email', { password: PASSWORD, email: 'owner@exmaple.com' });
    expect(await read(client, change)).toContain('Cancel the change');
    expect(await read(client, client.form('/account/email/cancel'))).not.toContain('exmaple');
    await client.post('/confirm', { token: tokenOf((await site.takeMail('confirm')).link) }).expect(400);
  });

  it('counts against a password in the meter of its signed-in owner', async () => {
    const site = await startApp();
    const { client } = await signUp(site, { email: 'zorbulax.quintrell@example.com' });
    const isAccepted = async (from) =>
      (await from.post('/strength', { password: 'zorbulax.quintrell' })).body.acceptable;
    expect([await isAccepted(browser(site)), await isAccepted(client)]).toEqual([true, false]);
  });
});

it('shows a refusal to mail a code on the page that asked, and keeps where that page leads', async () => {
  const site = await startApp({ mail: true, limits: { mailsPerAccount: 1 } });
  const { client } = await signUpWithMail(site);
  site.skip(11 * MINUTE);
  const ask = () => follow(client, client.form('/code/mail', { back: '/prove?returnTo=%2Fprivate' }));
  expect((await ask()).text).toContain('even if you ask for another');
  const { status, text } = await ask();
  expect(status).toBe(429);
  expect(text).toMatch(/Confirm that it is you.*Too many tries.*name="returnTo" value="\/private"/s);
});

it('links to the site’s help where someone could be stuck', async () => {
  const site = await startApp({ helpUrl: 'mailto:help@example.com' });
  const [owner, client] = [await signUp(site), browser(site)];
  await owner.signIn(client, null);
  site.skip(MINUTE);
  for (const path of ['/verify?use=code', '/forgot', '/reset?token=spent']) {
    const { text } = await client.page(path);
    expect(text, path).toContain('href="mailto:help@example.com"');
    expect(text, path).not.toContain('administrator');
  }
});

describe('the account page', () => {
  it('gives back the tries that new browsers spent', async () => {
    const site = await startApp(FORGIVING);
    const owner = await signUp(site);
    for (const seed of [97, 98, 99]) await owner.signIn(browser(site), thief(seed));
    expect(await read(owner.client, owner.client.page('/account'))).toContain('allow new tries');
    expect(await read(owner.client, owner.client.form('/account/was-me'))).not.toContain('allow new tries');
    expect((await owner.signIn(browser(site))).body.next).toBe('done');
  });

  it('leads to older sign-ins', async () => {
    const site = await startApp();
    const owner = await signUp(site);
    for (let i = 0; i < 20; i++) await owner.signIn(owner.client);
    const { text } = await owner.client.page('/account');
    expect(text).not.toContain('Set up a second factor');
    expect((await owner.client.page(text.match(/\/account\?before=\d+/)[0])).text).toContain('Set up a second factor');
  });

  it('says before each change which sessions and browsers it ends', async () => {
    const site = await startApp();
    const [{ client, codes, signIn }, other] = [await signUp(site), browser(site)];
    await signIn(other, null);
    await other.post('/verify', { code: codes[0], remember: true });
    const wordsAt = (path) => read(client, client.page(`/account/${path}`));
    for (const path of ['codes', 'factors/add'])
      expect(await wordsAt(path)).toContain('You stay signed in everywhere.');
    for (const path of ['password', 'email', 'factors/remove', 'rhythm/delete'])
      expect(await wordsAt(path)).toMatch(/signed out everywhere else.*No longer remembered/);
    expect(await wordsAt('delete')).toContain('every browser is forgotten');
  });
});

it.each([
  ['its page', { changePasswordUrl: '/settings' }, /href="\/settings">Change your password/],
  ['its settings', {}, /in this site’s own settings/],
])('leads to %s for a stronger password, where the app owns it', async (_where, secondFactor, expected) => {
  const site = await startApp(
    { secondFactor: { signInUrl: '/login', ...secondFactor } },
    {
      after: (app, auth) =>
        app.post('/login', express.json(), (req, res) =>
          auth.secondFactor(req, res, { id: 1, password: 'password123' }),
        ),
    },
  );
  const [client, type] = [browser(site), typist(1)];
  await client.agent.post('/login').send({});
  await enrolText(client, type, 'password123');
  await client.post('/continue');
  const { text } = await follow(
    client,
    client.agent
      .post('/login')
      .accept('html')
      .send({ sample: type('password123') }),
  );
  expect(text).toContain('Choose a stronger password');
  expect(text).toMatch(expected);
});
