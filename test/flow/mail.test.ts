import { describe, expect, it } from 'vitest';
import { startApp, tokenOf } from '../support/app.js';
import { browser, enrolAuthenticator, enrolText, NEW_PASSWORD, PASSWORD, signUp, thief } from '../support/people.js';

const open = async (site, kind) => tokenOf((await site.takeMail(kind)).link);

async function verifiedOwner() {
  const site = await startApp({ mail: true });
  const owner = await signUp(site, { email: 'Owner@example.org' });
  await browser(site)
    .post('/confirm', { token: await open(site, 'confirm') })
    .expect(200);
  return { site, owner };
}

async function resetToken(site, username = 'owner') {
  await browser(site).post('/forgot', { username }).expect(202);
  return open(site, 'reset');
}

describe('addresses', () => {
  it('is not verified by opening the link, as a mail scanner does', async () => {
    const site = await startApp({ mail: true });
    const owner = await signUp(site, { email: 'owner@example.org' });
    const token = await open(site, 'confirm');
    await browser(site).page(`/confirm?token=${token}`).expect(200);
    expect((await owner.client.get('/account')).body.emailVerified).toBe(false);
    await browser(site).post('/confirm', { token }).expect(200);
    await browser(site).post('/confirm', { token }).expect(400);
    expect((await owner.client.get('/account')).body.emailVerified).toBe(true);
  });

  it('keeps the old address until the new is confirmed, and tells the old', async () => {
    const { site, owner } = await verifiedOwner();
    await owner.client
      .post('/account/email', { password: PASSWORD, code: owner.codes[0], email: 'new@example.org' })
      .expect(200);
    expect((await site.takeMail('email_changed')).to).toBe('Owner@example.org');
    expect((await owner.client.get('/me')).body.email).toBe('Owner@example.org');
    const sentToOld = await resetToken(site);
    await browser(site)
      .post('/confirm', { token: await open(site, 'confirm') })
      .expect(200);
    expect((await owner.client.get('/me')).body.email).toBe('new@example.org');
    await browser(site).post('/reset', { token: sentToOld, password: NEW_PASSWORD, code: owner.codes[1] }).expect(400);
  });

  it('says when mail fails, and loses nothing', async () => {
    const sent = [];
    let broken = true;
    const sendMail = async (mail) => (broken ? Promise.reject(new Error('no route to the relay')) : sent.push(mail));
    const site = await startApp({ mail: true, sendMail });
    const client = browser(site);
    const { body } = await client
      .post('/register', { username: 'owner', password: PASSWORD, email: 'owner@example.org' })
      .expect(201);
    expect(body).toMatchObject({ next: 'enrol', mail: 'failed' });
    expect(site.errors).toMatchObject([{ code: 'mail_failed' }]);
    await enrolAuthenticator(site, client);
    expect((await client.post('/account/email/resend').expect(502)).body.error.code).toBe('mail_failed');
    broken = false;
    await client.post('/account/email/resend').expect(200);
    await client.post('/confirm', { token: tokenOf(sent[0].link) }).expect(200);
  });

  it('tells the owner of spent tries and of a new factor', async () => {
    const { site, owner } = await verifiedOwner();
    for (const n of [1, 2, 3]) await owner.signIn(browser(site), thief(n));
    expect((await site.takeMail('failed_tries')).to).toBe('Owner@example.org');
    await enrolAuthenticator(site, owner.client);
    expect((await site.takeMail('factor_added')).text).toContain(`${site.url}/auth/account`);
  });

  it("takes the app's wording, and puts none of a user's text in a stranger's mail", async () => {
    const site = await startApp({ mail: true, messages: { 'mail.confirm.text': '{username}: {link}' } });
    await browser(site)
      .post('/register', { username: '{link}', password: PASSWORD, email: 'a@example.org\r\nBcc: b@example.org' })
      .expect(400);
    await browser(site)
      .post('/register', { username: '{link}', password: PASSWORD, email: 'a@example.org' })
      .expect(201);
    const { text, link } = await site.takeMail('confirm');
    expect(text).toBe(`a@example.org: ${link}`);
  });
});

describe('a forgotten password', () => {
  it('mails only a verified address, and answers the same for anyone', async () => {
    const { site } = await verifiedOwner();
    await signUp(site, { username: 'unverified', email: 'other@example.org' });
    for (const username of ['nobody', 'unverified', 'other@example.org', 'OWNER@example.org']) {
      expect((await browser(site).post('/forgot', { username }).expect(202)).body).toEqual({ ok: true });
    }
    expect((await site.takeMail('reset')).username).toBe('owner');
    expect(site.mails.filter(({ kind }) => kind === 'reset')).toEqual([]);
  });

  it('changes nothing for someone who has only the mailbox', async () => {
    const { site, owner } = await verifiedOwner();
    await owner.client.post('/code/mail').expect(200);
    const { code: mailed } = await site.takeMail('code');
    const [client, token] = [browser(site, '198.51.100.7'), await resetToken(site)];
    for (const code of [undefined, '000000', mailed])
      await client.post('/reset', { token, password: NEW_PASSWORD, code }).expect(401);
    await client.post('/claim', { token }).expect(400);
    expect([await client.isSignedIn(), await owner.client.isSignedIn()]).toEqual([false, true]);
    expect((await owner.signIn(browser(site))).body.next).toBe('done');
  });

  it('takes the link and a code, once, and then a new template', async () => {
    const { site, owner } = await verifiedOwner();
    const [client, token, spare] = [browser(site), await resetToken(site), await resetToken(site)];
    const [code] = owner.codes;
    await client.post('/reset', { token, password: 'password123', code }).expect(422);
    expect((await client.post('/reset', { token, password: NEW_PASSWORD, code })).body.next).toBe('enrol');
    expect(await owner.client.isSignedIn()).toBe(false);
    await enrolText(client, owner.type, NEW_PASSWORD);
    expect(await client.isSignedIn()).toBe(true);
    await site.takeMail('password_changed');
    for (const used of [token, spare])
      await browser(site).post('/reset', { token: used, password: PASSWORD, code: owner.codes[1] }).expect(400);
  });

  it('lets a link lapse after 30 minutes', async () => {
    const { site, owner } = await verifiedOwner();
    const token = await resetToken(site);
    site.skip(1_800_001);
    const { body } = await browser(site).post('/reset', { token, password: NEW_PASSWORD, code: owner.codes[0] });
    expect(body.error.code).toBe('invalid_link');
  });

  it("starts afresh from an admin's link, which the password alone cannot pick up", async () => {
    const site = await startApp();
    const owner = await signUp(site);
    const { code } = await enrolAuthenticator(site, owner.client);
    const [client, token] = [browser(site), tokenOf(await site.auth.accounts.reset('owner'))];
    expect((await client.get(`/reset?token=${token}`)).body).toMatchObject({ username: 'owner', needsCode: false });
    expect((await client.post('/reset', { token, password: NEW_PASSWORD })).body.next).toBe('enrol');

    const other = browser(site);
    expect((await other.post('/login', { username: 'owner', password: NEW_PASSWORD })).body.next).toBe('code');
    for (const old of [code(), owner.codes[0]]) await other.post('/verify', { code: old }).expect(401);
    expect((await enrolText(client, thief(4), NEW_PASSWORD)).recoveryCodes).toHaveLength(10);
  });
});
