import { hash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { inspect } from 'node:util';
import express from 'express';
import { Secret } from 'otpauth';
import { expect, it, onTestFinished, vi } from 'vitest';
import { packSample } from '../../src/factors/rhythm/packing.js';
import { nameKey } from '../../src/store/name-key.js';
import { SECRET, startApp, tokenOf } from '../support/app.js';
import {
  browser,
  enrolAuthenticator,
  enrolText,
  NEW_PASSWORD,
  PASSWORD,
  signUp,
  thief,
  typist,
} from '../support/people.js';

const MISTYPED = 'vexing-Quartz 71 lamb';

/** Goes through everything that handles a secret, and gives each secret as text. */
async function liveThroughIt(site) {
  const samples = [];
  const noting = (type) => (text) => samples[samples.push(type(text)) - 1];
  const invite = tokenOf(await site.auth.accounts.invite());
  const owner = await signUp(site, { email: 'owner@example.org', invite, again: PASSWORD, repeatPassword: MISTYPED });
  const type = noting(owner.type);
  const confirm = tokenOf((await site.takeMail('confirm')).link);
  await owner.client.post('/confirm', { token: confirm }).expect(200);
  const authenticator = await enrolAuthenticator(site, owner.client);

  const client = browser(site);
  await client.post('/register', { username: 'weak', password: 'password1234' }).expect(422);
  await client.post('/strength', { password: MISTYPED }).expect(200);
  await client.post('/login', { username: PASSWORD, password: MISTYPED }).expect(401);
  await client.post('/login').type('json').send(`{"username":"owner","password":"${PASSWORD}",}`).expect(400);
  await owner.signIn(client, type).expect(200);
  await owner.signIn(client, noting(thief())).expect(200);
  await client.post('/code/mail').expect(200);
  const { code } = await site.takeMail('code');
  const { headers } = await client.post('/verify', { code, remember: true }).expect(200);
  const cookies = headers['set-cookie'].map((each) => /=(?:s%3A)?([\w-]+)/.exec(each)[1]);

  await client.post('/prove', { code: owner.codes[2] }).expect(200);
  const offered = (await client.post('/account/codes', { password: PASSWORD }).expect(200)).body.recoveryCodes;
  const { at } = (await client.get('/account')).body.signIns.find(({ outcome }) => outcome === 'match');
  await client.post('/account/not-me', { at, confirm: true }).expect(200);

  await client.post('/forgot', { username: 'owner' }).expect(202);
  const reset = tokenOf((await site.takeMail('reset')).link);
  const elsewhere = browser(site);
  const { body } = await elsewhere
    .post('/reset', { token: reset, password: NEW_PASSWORD, code: owner.codes[0] })
    .expect(200);
  await elsewhere.post('/account/factors/add', { password: NEW_PASSWORD, factor: 'password' }).expect(200);
  await enrolText(elsewhere, type, NEW_PASSWORD);
  const rescue = tokenOf(await site.auth.accounts.reset('owner'));
  await browser(site).post('/claim', { token: rescue }).expect(200);
  const { ticket } = (await browser(site).post('/register', { username: 'new', password: PASSWORD })).body;

  const typedAsName = ['failuresPerAccount\n\nname ', ''].map((prefix) =>
    hash('sha256', prefix + nameKey(PASSWORD), 'base64url'),
  );
  const timings = samples.flatMap((sample) => [
    sample.hold.slice(0, 6).join(),
    sample.gap.slice(0, 6).join(),
    packSample(sample).slice(0, 24),
    Buffer.from(packSample(sample), 'base64').toString('latin1', 2, 18),
  ]);
  return [
    ...[SECRET, PASSWORD, NEW_PASSWORD, MISTYPED, 'password1234', nameKey(PASSWORD), ...typedAsName, ...timings],
    ...[...owner.codes, ...offered].flatMap((each) => [each, each.replaceAll('-', '')]),
    ...[authenticator.secret, Secret.fromBase32(authenticator.secret).latin1, code],
    ...[invite, confirm, reset, rescue, ticket, body.ticket ?? ticket, ...cookies],
  ];
}

it('puts no password, timing, code or token in the database file, a log, an event or a session', async () => {
  const [logged, events, sessions] = [[], [], []];
  for (const level of ['log', 'info', 'warn', 'error', 'debug']) {
    vi.spyOn(console, level).mockImplementation((...parts) => logged.push(inspect(parts, { depth: null })));
  }
  onTestFinished(() => vi.restoreAllMocks());
  const watchSession = (req, res, next) => {
    res.on('finish', () => sessions.push(JSON.stringify(req.session)));
    next();
  };
  // Outside its test mode, Express logs each error that reaches it, such as its parser's with the whole body.
  const site = await startApp(
    { mail: true },
    { before: (app) => app.set('env', 'production').use(express.json(), watchSession) },
  );
  site.auth.onAny((_name, event) => events.push(inspect(event, { depth: null })));
  site.auth.on('error', (error) => events.push(inspect(error)));

  const secrets = await liveThroughIt(site);
  // The write-ahead log still holds the rows that have been changed or deleted.
  const files = ['', '-wal'].map((suffix) => readFileSync(site.database + suffix, 'latin1')).join();
  const places = { files, logged: logged.join(), events: events.join(), sessions: sessions.join() };

  expect(files).toContain('owner@example.org');
  expect(places.events).toContain('owner@example.org');
  expect(places.sessions).toContain('loginId');
  for (const [place, text] of Object.entries(places)) {
    expect(
      secrets.filter((secret) => text.includes(secret)),
      place,
    ).toEqual([]);
  }
});

it("stores values of the same sizes whatever the password's length", async () => {
  const site = await startApp();
  const { db } = await site.store();
  const long = Array.from({ length: 7 }, (_, n) => hash('sha256', String(n), 'base64url')).join('');

  async function sizesFor(password, username) {
    const sizes = [];
    async function measure() {
      const { id } = await site.auth.accounts.find(username);
      const rows = (table) => db.selectFrom(table).select('sealed').where('accountId', '=', id).execute();
      const all = [...(await rows('keygait_secrets')), ...(await rows('keygait_pending'))];
      sizes.push(all.map(({ sealed }) => sealed.length).sort());
    }
    const [client, type] = [browser(site), thief()];
    await client.post('/register', { username, password }).expect(201);
    for (let next = 'enrol'; next === 'enrol';) {
      const entry = { consent: true, text: password, sample: type(password) };
      ({ next } = (await client.post('/enrol', entry).expect(200)).body);
      await measure();
    }
    expect((await client.post('/login', { username, password, sample: type(password) })).body.next).toBe('done');
    await measure();
    const other = typist(1, { hold: 50, gap: 100 })(password);
    expect((await client.post('/login', { username, password, sample: other })).body.next).toBe('retype');
    await db.deleteFrom('keygait_pending').execute();
    await measure();
    return sizes;
  }

  const short = await sizesFor(long.slice(0, 14), 'ann');
  expect(await sizesFor(long.slice(0, 40), 'bea')).toEqual(short);
  expect(await sizesFor(long.slice(0, 256), 'cat')).toEqual(short);
});
