import { describe, expect, it } from 'vitest';
import { keygait } from '../../src/index.js';
import { SECRET, startApp, tokenOf } from '../support/app.js';
import { browser, enrolText, NEW_PASSWORD, PASSWORD, signUp, typist } from '../support/people.js';
import { startSmtp } from '../support/smtp.js';

const EMAIL = 'pat@example.org';

const startSite = (options) => startApp({ mail: true, signInWith: 'email', ...options });
const linkToken = async (site) => tokenOf((await site.takeMail('confirm')).link);

async function join(site, email = EMAIL, more = {}) {
  const [client, type] = [browser(site), typist(1)];
  await client.post('/register', { email, password: PASSWORD, ...more }).expect(201);
  await client.post('/confirm', { token: await linkToken(site) }).expect(200);
  const { user } = await enrolText(client, type, PASSWORD);
  const signIn = (as) => browser(site).post('/login', { email: as, password: PASSWORD, sample: type(PASSWORD) });
  return { client, user, signIn };
}

describe('signing up by email', () => {
  it('has no account until the link is used, and then says that the email is verified', async () => {
    const site = await startSite();
    const client = browser(site);
    const { body } = await client.post('/register', { email: EMAIL, password: PASSWORD }).expect(201);
    expect(body).toEqual({ next: 'confirm', email: EMAIL });
    await client.post('/login', { email: EMAIL, password: PASSWORD }).expect(401);

    const token = await linkToken(site);
    await client.page(`/confirm?token=${token}`).expect(200);
    expect(await site.auth.accounts.find(EMAIL)).toBeUndefined();
    expect((await client.post('/confirm', { token })).body.next).toBe('enrol');
    await client.post('/confirm', { token }).expect(400);
    await enrolText(client, typist(1), PASSWORD);
    expect((await client.agent.get('/private')).body).toMatchObject({ email: EMAIL, emailVerified: true });
  });

  it('answers alike for an email that is taken, and tells only its reader', async () => {
    const site = await startSite();
    const owner = await join(site);
    const replies = [];
    for (const email of ['PAT@example.org', 'free@example.org']) {
      const { status, body, headers } = await browser(site).post('/register', { email, password: NEW_PASSWORD });
      replies.push([status, body.next, Object.keys(headers)]);
    }
    expect(replies[0]).toEqual(replies[1]);
    expect((await site.takeMail('already_registered')).text).not.toContain('token');
    expect(site.mails.filter(({ kind }) => kind === 'confirm').map(({ to }) => to)).toEqual(['free@example.org']);
    expect((await owner.signIn(EMAIL)).body.next).toBe('done');
  });

  it("gives a stranger nothing for signing up with someone's email, even if they click the link", async () => {
    const site = await startSite();
    const [stranger, reader] = [browser(site), browser(site)];
    await stranger.post('/register', { email: EMAIL, password: NEW_PASSWORD });
    const token = await linkToken(site);
    expect((await reader.get(`/confirm?token=${token}`)).body.signUp).toEqual({ email: EMAIL, needsPassword: true });
    await reader.post('/confirm', { token }).expect(401);
    await stranger.post('/login', { email: EMAIL, password: NEW_PASSWORD }).expect(401);

    const owner = await join(site);
    await stranger.post('/confirm', { token }).expect(400);
    expect((await owner.signIn(EMAIL)).body.next).toBe('done');
  });

  it('goes on in another browser with the password', async () => {
    const site = await startSite();
    await browser(site)
      .form('/register', { email: EMAIL, password: PASSWORD })
      .expect('Location', /register\/sent\?email=/);
    const [phone, token] = [browser(site), await linkToken(site)];
    expect((await phone.form('/confirm', { token, password: 'a typo' }).expect(401)).text).toContain('name="password"');
    expect((await phone.post('/confirm', { token, password: PASSWORD })).body.next).toBe('enrol');
  });

  it("lets a mistyped password be chosen again, and keeps the invitation's roles", async () => {
    const site = await startSite();
    const invite = tokenOf(await site.auth.accounts.invite({ roles: ['editor'] }));
    const first = browser(site);
    await first.post('/register', { email: EMAIL, password: 'vexing-Quartz 71 lampp', invite });
    await first.post('/confirm', { token: await linkToken(site) }).expect(200);
    expect((await first.post('/register', { email: EMAIL, password: NEW_PASSWORD })).body.next).toBe('enrol');
    expect((await join(site)).user.roles).toEqual(['editor']);
  });

  it('names the missing field, and needs sendMail', async () => {
    const client = browser(await startSite());
    for (const path of ['/register', '/login'])
      await client.post(path, { username: 'pat', password: PASSWORD }).expect(400);
    expect(() => keygait({ secret: SECRET, signInWith: 'email' })).toThrow(/"sendMail"/);
  });
});

describe('changing the email that signs in', () => {
  it('moves the sign-in to the new one once it is confirmed, and frees the old', async () => {
    const site = await startSite();
    const owner = await join(site);
    await owner.client.post('/account/email', { password: PASSWORD, email: 'new@example.org' }).expect(200);
    await owner.signIn('new@example.org').expect(401);
    await owner.client.post('/confirm', { token: await linkToken(site) }).expect(200);
    expect((await owner.signIn('New@Example.org')).body.user).toMatchObject({
      id: owner.user.id,
      email: 'new@example.org',
    });
    await owner.signIn(EMAIL).expect(401);
    expect((await join(site)).user.id).not.toBe(owner.user.id);
  });

  it("cannot take another account's, and does not say so", async () => {
    const site = await startSite();
    const [owner, other] = [await join(site), await join(site, 'other@example.org')];
    const change = (email) => other.client.post('/account/email', { password: PASSWORD, email });
    expect((await change(EMAIL)).body).toMatchObject({ next: 'done', mail: 'sent' });
    expect((await site.takeMail('already_registered')).to).toBe(EMAIL);

    await change('late@example.org').expect(200);
    const token = await linkToken(site);
    await join(site, 'late@example.org');
    await other.client.post('/confirm', { token }).expect(400);
    expect((await owner.signIn(EMAIL)).body.user.id).toBe(owner.user.id);
  });
});

it('finds an account from before by its verified email', async () => {
  const before = await startApp({ mail: true });
  const owner = await signUp(before, { email: EMAIL });
  await owner.client.post('/confirm', { token: await linkToken(before) });
  await before.close();

  const site = await startSite({ database: before.database });
  const reply = await browser(site).post('/login', { email: EMAIL, password: PASSWORD, sample: owner.type(PASSWORD) });
  expect(reply.body.user.id).toBe(owner.user.id);
  await browser(site).post('/register', { email: EMAIL, password: NEW_PASSWORD }).expect(201);
  await site.takeMail('already_registered');
});

it('signs up, resets and mails a code through a real SMTP server, for an international domain', async () => {
  const smtp = await startSmtp();
  const site = await startSite({ sendMail: smtp.sendMail });
  const [client, type] = [browser(site), typist(1)];
  await client.post('/register', { email: 'pat@München.example', password: PASSWORD }).expect(201);
  const confirmation = await smtp.take(/Confirm/);
  expect(confirmation.to).toEqual(['pat@münchen.example']);
  await client.post('/confirm', { token: tokenOf(confirmation.link) }).expect(200);
  await enrolText(client, type, PASSWORD);

  await client.post('/forgot', { email: 'pat@xn--mnchen-3ya.example' }).expect(202);
  await client.post('/reset', { token: tokenOf((await smtp.take(/Reset/)).link), password: NEW_PASSWORD }).expect(200);

  const phone = browser(site);
  await phone.post('/login', { email: 'pat@xn--mnchen-3ya.example', password: NEW_PASSWORD }).expect(200);
  for (const _ of [1, 2]) await phone.post('/code/mail').expect(200);
  const [firstCode] = /\b\d{8}\b/.exec((await smtp.take(/Your code/)).text);
  await phone.post('/verify', { code: firstCode }).expect(200);
  expect((await phone.get('/me')).body.email).toBe('pat@münchen.example');
});
