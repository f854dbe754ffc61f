import express from 'express';
import { expect } from 'vitest';
import { loadSecrets } from '../../src/store/secrets.js';
import { startApp, tokenOf } from '../support/app.js';
import { browser, enrolText, PASSWORD, signUp, thief, typist } from '../support/people.js';

export const MINUTE = 60_000;
export const DAY = 86_400_000;
/** Long enough for a fresh session to stop being so. */
export const STALE = 11 * MINUTE;
export const FAR_AWAY = '203.0.113.7';

export const bodyOf = async (request) => (await request).body;
export const errorOf = async (request) => (await request).body.error?.code;

/** An owner who has saved their codes, and confirmed their email if they gave one. The session is still fresh. */
export async function settle(site, fields = {}) {
  const owner = await signUp(site, fields);
  await owner.client.post('/continue', { saved: true }).expect(200);
  if (fields.email) await confirmEmail(site, owner.client);
  return owner;
}

export async function confirmEmail(site, client) {
  await client.post('/confirm', { token: tokenOf((await site.takeMail('confirm')).link) }).expect(200);
}

/** An app, and an owner who signed up a while ago. With `mail`, they have a verified email. */
export async function startWithOwner(options = {}, setup = {}) {
  const site = await startApp(options, setup);
  const owner = await settle(site, options.mail ? { email: 'owner@example.org' } : {});
  site.skip(STALE);
  return { site, owner };
}

/** The false accept: someone with the password who happens to type as the owner does. */
export async function matchIn(client, owner) {
  expect(await bodyOf(owner.signIn(client))).toMatchObject({ next: 'done' });
  return client;
}

/** Signs in with a filled-in password and a recovery code, which makes the browser known. */
export async function proveIn(client, owner, more = {}) {
  await owner.signIn(client, null).expect(200);
  await client.post('/verify', { code: owner.codes.pop(), ...more }).expect(200);
  return client;
}

/** Spends tries in one sign-in, and gives the last reply's body. */
export async function miss(client, owner, times, typing = thief()) {
  let reply = await owner.signIn(client, typing).expect(200);
  for (let n = 1; n < times; n++) {
    reply = await client.post('/verify', { text: owner.password, sample: typing(owner.password) }).expect(200);
  }
  return reply.body;
}

export const accountOf = (client) => bodyOf(client.get('/account').expect(200));

/** The id of the sign-in that a browser is using. */
export const signInOf = async (client) => (await accountOf(client)).signIns.find(({ current }) => current).at;

export const report = (client, at, more = {}) => client.post('/account/not-me', { at, confirm: true, ...more });

export async function mailedCode(site, client) {
  await client.post('/code/mail').expect(200);
  return (await site.takeMail('code')).code;
}

export async function resetToken(site, username = 'owner') {
  await browser(site, FAR_AWAY).post('/forgot', { username }).expect(202);
  return tokenOf((await site.takeMail('reset')).link);
}

/** Another browser, with those of this one's cookies whose names match. */
export function copyOf(site, client, names = /./) {
  const copy = browser(site, FAR_AWAY);
  const cookies = client.agent.jar.getCookies({ domain: new URL(site.url).hostname, path: '/' });
  copy.agent.jar.setCookies(cookies.filter(({ name }) => names.test(name)).map((cookie) => cookie.toValueString()));
  return copy;
}

/** Gives a function that reads the owner's password template, as it is stored. */
export async function templateReader(site, { user }) {
  const { db, sealer } = await site.store();
  return async () => (await loadSecrets(db, sealer, user.id)).read('template:password:keyboard')?.toString('base64');
}

/**
 * Routes of an app that checks passwords itself. `/app/login` takes whatever password the app now
 * holds, `/app/link` is its magic link, and `/app/admit` skips the second factor.
 */
export function addAppRoutes(app, auth, passwords) {
  const userOf = (name) => ({ id: name, username: name, email: `${name}@example.org`, emailVerified: true });
  app.use('/auth/app', express.json(), (req, res, next) =>
    passwords.has(req.body.username) ? next() : res.status(401).json({}),
  );
  app.post('/auth/app/login', (req, res) => {
    const { username, password } = req.body;
    if (passwords.get(username) !== password) return res.status(401).json({});
    return auth.secondFactor(req, res, { ...userOf(username), password });
  });
  app.post('/auth/app/link', (req, res) => auth.secondFactor(req, res, userOf(req.body.username)));
  app.post('/auth/app/admit', (req, res) => auth.secondFactor.admit(req, res, userOf(req.body.username)));
}

/** Enrols one of the app's own users, as `settle` does one of keygait's. */
export async function settleAppUser(site, passwords, username = 'owner') {
  const [client, type] = [browser(site), typist(1)];
  passwords.set(username, PASSWORD);
  const signIn = (from, typing = type, { password = PASSWORD } = {}) =>
    from.post('/app/login', { username, password, sample: typing?.(password) });
  await signIn(client).expect(200);
  const { recoveryCodes, user } = await enrolText(client, type, PASSWORD);
  return { client, type, username, password: PASSWORD, user, codes: recoveryCodes, signIn };
}
