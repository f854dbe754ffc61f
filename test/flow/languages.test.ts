import { on, once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import express from 'express';
import request from 'supertest';
import { describe, expect, it, onTestFinished } from 'vitest';
import WebSocket from 'ws';
import { keygait, passwordPolicy } from '../../src/index.js';
import { SECRET, startApp, tokenOf } from '../support/app.js';
import { browser, enrolText, FORGIVING, PASSWORD, thief, typist } from '../support/people.js';

function speaking(site, language, client = browser(site)) {
  client.agent.set('Accept-Language', language);
  return client;
}

const langOf = (reply) => reply.text.match(/<html lang="(.*?)"/)[1];
const loginPage = (site, language) => speaking(site, language).page('/login');
const wrongLogin = (client) => client.post('/login', { username: 'nobody', password: 'wrong' });
const start = (options) => () => keygait({ secret: SECRET, database: ':memory:', ...options }).close();

function templates(files) {
  const directory = mkdtempSync(join(tmpdir(), 'keygait-languages-'));
  onTestFinished(() => rmSync(directory, { recursive: true }));
  for (const [name, text] of Object.entries(files)) writeFileSync(join(directory, name), text);
  return { directory };
}

describe('the language of a request', () => {
  it('follows Accept-Language, with regions and weights', async () => {
    const site = await startApp();
    const cases = {
      'de-AT': 'de',
      'it, es-MX;q=0.8, fr;q=0.9': 'fr',
      'de;q=0, es;q=0.1': 'es',
      ja: 'en',
      ';;q=,': 'en',
    };
    for (const [header, language] of Object.entries(cases)) {
      const reply = await loginPage(site, header);
      expect([langOf(reply), reply.headers.vary]).toEqual([language, expect.stringContaining('Accept-Language')]);
    }
    expect((await loginPage(site, 'de')).text).toContain('Passwort vergessen?');
  });

  it("is one of the site's, its own by default, or the one that the app picks", async () => {
    const pickLanguage = (req) => (req.query.lang === 'throw' ? req.no.such : req.query.lang);
    const site = await startApp({ languages: ['fr', 'de-CH'], pickLanguage });
    expect(langOf(await browser(site).page('/login'))).toBe('fr');
    expect(langOf(await loginPage(site, 'en, es'))).toBe('fr');
    expect(langOf(await speaking(site, 'fr').page('/login?lang=de_DE'))).toBe('de-CH');
    expect(langOf(await speaking(site, 'de').page('/login?lang=es'))).toBe('de-CH');
    expect(site.errors).toEqual([]);
    expect(langOf(await speaking(site, 'de').page('/login?lang=throw'))).toBe('de-CH');
    expect(site.errors[0].message).toContain('pickLanguage');
  });

  it("words errors, waits and the meter's reasons", async () => {
    const site = await startApp({ password: { minLength: 14 }, limits: { failuresPerAddress: 1 } });
    const client = speaking(site, 'de');
    const { body } = await client.post('/strength', { password: 'abc' });
    expect(body.label).toBe('Sehr schwach');
    expect(body.reasons[0].advice).toContain('mindestens 14 Zeichen');
    expect((await wrongLogin(client)).body.error.message).toBe('Benutzername oder Passwort stimmt nicht.');
    expect((await wrongLogin(client)).body.error.message).toMatch(/in \d+ (Minuten|Sekunden) noch einmal/);
    const { error } = (await client.post('/enrol/start', { factor: 'none' })).body;
    expect(error).toMatchObject({
      message: expect.stringContaining('ungültig'),
      hint: expect.stringContaining('factor'),
    });
  });

  it('keeps the English of an error that is meant for programmers to its hint', async () => {
    const site = await startApp();
    const unreadable = await speaking(site, 'de').agent.post('/auth/login').type('json').send('{');
    expect(unreadable.body.error).toMatchObject({
      message: expect.stringContaining('ungültig'),
      hint: 'The body of the request could not be read.',
    });
    const overHttp = await startApp({ origin: 'https://example.com' });
    expect((await wrongLogin(speaking(overHttp, 'de'))).body.error).toMatchObject({
      code: 'insecure_connection',
      message: 'Bei uns ist etwas schiefgegangen.',
      hint: expect.stringContaining('trust proxy'),
    });
  });

  it('reaches the socket, though the app picks it from what an upgrade lacks', async () => {
    const site = await startApp({ pickLanguage: (req) => req.session && 'es' });
    const { ticket } = (await browser(site).post('/register', { username: 'owner', password: PASSWORD })).body;
    const socket = new WebSocket(`${site.url.replace('http', 'ws')}/auth/socket`);
    onTestFinished(() => socket.terminate());
    const replies = on(socket, 'message');
    await once(socket, 'open');
    socket.send(JSON.stringify({ type: 'ticket', ticket }));
    socket.send(JSON.stringify({ type: 'entry', consent: true, text: 'typo', sample: typist(1)('typo') }));
    await replies.next();
    expect(JSON.parse((await replies.next()).value[0]).error.message).toBe('Había una errata. Vuelve a escribirlo.');
  });

  it('names browsers in it, but leaves the console in English', async () => {
    const site = await startApp();
    const client = speaking(site, 'de');
    client.agent.set('User-Agent', 'Mozilla/5.0 (X11; Linux x86_64; rv:130.0) Gecko/20100101 Firefox/130.0');
    await client.post('/register', { username: 'owner', password: PASSWORD });
    await enrolText(client, typist(1), PASSWORD);
    await site.auth.accounts.grant('owner', 'admin');
    expect((await client.page('/account')).text).toContain('Firefox unter Linux');
    const users = await client.page('/admin/users').expect(200);
    expect(langOf(users)).toBe('en');
    expect(users.text).toContain('Sign out');
  });

  it('serves passwordPolicy too', async () => {
    const policy = passwordPolicy({ minLength: 15 });
    const app = express().use('/meter', policy.widget).post('/signup', policy);
    const send = (path) => request(app).post(path).set('Accept-Language', 'fr-CA').send({ password: 'abc' });
    const refusal = await send('/signup').expect(422).expect('Vary', 'Accept-Language');
    expect(refusal.body.error.message).toBe('Ce mot de passe est trop facile à deviner.');
    expect(refusal.body.error.reasons[0].advice).toContain('au moins 15 caractères');
    expect((await send('/meter/strength')).body.label).toBe('Très faible');
  });
});

describe('an app with words of its own', () => {
  it('stays in English until it lists its languages, and then has its messages in the first alone', async () => {
    const messages = { 'login.title': 'Welcome back' };
    for (const options of [{ messages }, { pages: templates({}) }])
      expect(langOf(await loginPage(await startApp(options), 'de'))).toBe('en');
    const site = await startApp({ messages, languages: ['en', 'de'] });
    expect((await loginPage(site, 'en')).text).toContain('Welcome back');
    expect((await loginPage(site, 'de')).text).not.toContain('Welcome back');
  });

  it('has the gaps in its own translation filled from that language', async () => {
    const german = { 'page.lang': 'de', 'login.title': 'Herein' };
    const site = await startApp({ messages: (req) => (req.acceptsLanguages('en', 'de') === 'de' ? german : {}) });
    expect((await loginPage(site, 'de')).text).toMatch(/lang="de".*Herein.*Passwort vergessen/s);
    expect(langOf(await loginPage(site, 'fr'))).toBe('en');
  });

  it('can add a language, for mail too', async () => {
    const dutch = { 'login.title': 'Inloggen', 'mail.invite.subject': 'Welkom bij {site}' };
    const messages = (_req, language) => (language === 'nl' ? dutch : {});
    const site = await startApp({ mail: true, siteName: 'Acme', languages: ['en', 'nl'], messages });
    expect((await loginPage(site, 'nl-BE')).text).toMatch(/lang="nl".*Inloggen/s);
    await site.auth.accounts.invite({ email: 'new@example.org', language: 'nl' });
    expect(await site.takeMail('invite')).toMatchObject({ language: 'nl', subject: 'Welkom bij Acme' });
    expect(start({ languages: ['en', 'nl'] })).toThrow(/"languages".*no messages in "nl"/);
    expect(start({ languages: ['German'] })).toThrow(/"languages.0".*language tag/);
  });

  it('has its placeholders filled', async () => {
    const messages = { 'error.too_many_requests': '{retryAfter} s', 'reason.too_short.message': '{minLength}+' };
    const site = await startApp({ messages, password: { minLength: 14 }, limits: { failuresPerAddress: 1 } });
    const client = browser(site);
    expect((await client.post('/strength', { password: 'abc' })).body.reasons[0].message).toBe('14+');
    await wrongLogin(client);
    const { error } = (await wrongLogin(client)).body;
    expect(error.message).toBe(`${error.retryAfter} s`);
  });

  it('is told of a misspelt key, and of the nearest real one', async () => {
    const messages = { 'login.titel': 'Hello' };
    const fault = /no key "login.titel". The nearest is "login.title"/;
    expect(start({ messages })).toThrow(fault);
    expect(start({ messages, pages: templates({}) })).toThrow(fault);
    expect(() => passwordPolicy({ messages: { 'reason.tooshort.advice': '' } })).toThrow(/"reason.too_short.advice"/);

    const site = await startApp({ messages: () => ({ ...messages }) });
    for (const language of ['en', 'de']) await loginPage(site, language).expect(200);
    expect(site.errors.map(({ message }) => message)).toEqual([expect.stringMatching(fault)]);
  });

  it('can start a translation from a copy of a shipped file', async () => {
    const messages = { ...JSON.parse(readFileSync('config/languages/de.json', 'utf8')), 'page.lang': 'nl' };
    expect(langOf(await loginPage(await startApp({ messages }), 'de'))).toBe('nl');
  });

  it('may have keys of its own for its templates', async () => {
    const pages = templates({ 'login.eta': "<%= it.t('field.role') %> <%= it.t('plan.' + 'gold') %>" });
    const site = await startApp({ pages, messages: { 'field.role': 'Role', 'plan.gold': 'Gold' } });
    expect((await browser(site).page('/login')).text).toBe('Role Gold');
  });
});

describe('mail', () => {
  async function resetMail(site, username = 'owner') {
    await speaking(site, 'es').post('/forgot', { username }).expect(202);
    return site.takeMail('reset');
  }

  it("is in the language of the sign-up, and then of the owner's own sign-ins alone", async () => {
    const site = await startApp({ mail: true, siteName: 'Acme', ...FORGIVING });
    const [owner, type] = [speaking(site, 'de-AT'), typist(1)];
    const signIn = (from, typing) =>
      from.post('/login', { username: 'owner', password: PASSWORD, sample: typing(PASSWORD) });
    await owner.post('/register', { username: 'owner', password: PASSWORD, email: 'owner@example.org' });
    const confirm = await site.takeMail('confirm');
    expect(confirm).toMatchObject({ language: 'de', subject: 'Bestätigen Sie Ihre E-Mail-Adresse für Acme' });
    await enrolText(owner, type, PASSWORD);
    await speaking(site, 'es')
      .post('/confirm', { token: tokenOf(confirm.link) })
      .expect(200);

    // A match in a new browser may be a false accept.
    expect((await signIn(speaking(site, 'es'), type)).body.next).toBe('done');
    await signIn(speaking(site, 'es'), thief());
    for (let sent = 0; sent < 2; sent++) expect((await site.takeMail('new_browser')).language).toBe('de');
    expect((await resetMail(site)).language).toBe('de');

    for (const asked of ['fr', '*', 'ja']) {
      await owner.post('/logout');
      expect((await signIn(speaking(site, asked, owner), type)).body.next).toBe('done');
      expect((await resetMail(site)).language).toBe('fr');
    }
  });

  it("is in the language that the app gives, or else the site's", async () => {
    const site = await startApp({ mail: true, languages: ['de', 'fr', 'es'] });
    const create = (username, language) =>
      site.auth.accounts.create({
        username,
        language,
        password: PASSWORD,
        email: `${username}@example.org`,
        emailVerified: true,
      });
    for (const [username, given, sent] of [
      ['ann', 'fr_CA', 'fr'],
      ['bob', 'ja', 'de'],
      ['cy', undefined, 'de'],
    ]) {
      await create(username, given);
      expect((await resetMail(site, username)).language).toBe(sent);
    }
    await expect(create('dee', 'French!')).rejects.toMatchObject({ code: 'invalid_request' });
  });

  it("keeps to the language of the app's own user, whatever their browser asks for", async () => {
    const user = { id: 7, email: 'owner@example.org', emailVerified: true, password: PASSWORD, language: 'fr' };
    const after = (app, auth) => app.post('/own', (req, res) => auth.secondFactor(req, res, user));
    const site = await startApp({ mail: true }, { after });
    const owner = speaking(site, 'de');
    await owner.agent.post('/own').expect(200);
    await enrolText(owner, typist(1), PASSWORD);
    await site.auth.secondFactor.passwordChanged(7);
    expect((await site.takeMail('password_changed')).language).toBe('fr');
  });

  it("goes to a sign-up by email in the request's language, and to a taken email in its holder's", async () => {
    const site = await startApp({ mail: true, signInWith: 'email' });
    await site.auth.accounts.create({
      email: 'old@example.org',
      emailVerified: true,
      password: PASSWORD,
      language: 'de',
    });
    for (const email of ['new@example.org', 'old@example.org'])
      await speaking(site, 'es').post('/register', { email, password: PASSWORD });
    expect((await site.takeMail('confirm')).language).toBe('es');
    expect((await site.takeMail('already_registered')).language).toBe('de');
  });
});

describe('the phrase', () => {
  const register = async (site, client = browser(site), username = 'first') =>
    (await client.post('/register', { username, password: PASSWORD })).body.phrase;

  it("is in the site's language, also where something English started first, and then stays", async () => {
    const { database, close } = await startApp();
    await close();
    const german = await startApp({ database, languages: ['de'] });
    const phrase = await register(german);
    expect(phrase).toMatch(/^der \w+ [A-Z]/);
    await german.close();
    expect(await register(await startApp({ database }), undefined, 'second')).toBe(phrase);
  });

  it('stays English once someone has enrolled it', async () => {
    const site = await startApp();
    const client = browser(site);
    const phrase = await register(site, client);
    await enrolText(client, typist(1), phrase);
    await site.close();
    expect(await register(await startApp({ database: site.database, languages: ['de'] }), undefined, 'second')).toBe(
      phrase,
    );
  });
});
