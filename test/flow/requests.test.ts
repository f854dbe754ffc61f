import { describe, expect, it } from 'vitest';
import { startApp } from '../support/app.js';
import { browser, PASSWORD, signUp, typist } from '../support/people.js';

describe('bad input', () => {
  it('gets a 4xx with a code, and changes nothing', async () => {
    const site = await startApp();
    await signUp(site);
    const { db } = await site.store();
    const tables = () =>
      Promise.all(
        ['accounts', 'secrets', 'attempts', 'throttles'].map((name) =>
          db.selectFrom(`keygait_${name}`).selectAll().execute(),
        ),
      );
    const before = await tables();

    const good = { username: 'owner', password: PASSWORD };
    const sample = typist(1)(PASSWORD);
    const withHold = (ms) => ({ ...good, sample: { ...sample, hold: sample.hold.with(0, ms) } });
    const client = browser(site);
    const raw = (type, body) => client.agent.post('/auth/login').type(type).send(body);
    for (const [send, status, code] of [
      [() => client.post('/login', {}), 400, 'invalid_request'],
      [() => client.post('/login', [good]), 400, 'invalid_request'],
      [() => client.post('/login', { ...good, password: { $ne: '' } }), 400, 'invalid_request'],
      [() => client.post('/login', { ...good, username: ['owner'] }), 400, 'invalid_request'],
      [() => client.post('/login', { ...good, username: 'own\0er' }), 400, 'invalid_request'],
      [() => client.post('/login', { ...good, password: `${PASSWORD}\ud800` }), 400, 'invalid_request'],
      [() => client.post('/login', { ...good, device: 'piano' }), 400, 'invalid_request'],
      [() => client.post(`/login?username=owner&password=${encodeURIComponent(PASSWORD)}`), 400, 'invalid_request'],
      [() => client.post('/login', { ...good, sample: typist(1)('short') }), 400, 'invalid_sample'],
      [() => client.post('/login', { ...good, sample: 'junk' }), 400, 'invalid_sample'],
      [() => client.post('/login', withHold(-1)), 400, 'invalid_sample'],
      [() => client.post('/login', withHold(1e12)), 400, 'invalid_sample'],
      [() => client.post('/login', withHold('80')), 400, 'invalid_sample'],
      [() => client.post('/login', { ...good, padding: 'x'.repeat(40_000) }), 413, 'body_too_large'],
      [() => client.post('/register', { username: '  ', password: PASSWORD }), 400, 'invalid_request'],
      [() => client.post('/verify', {}), 400, 'invalid_request'],
      [() => raw('json', `{"password": ${PASSWORD}`), 400, 'invalid_request'],
      [() => raw('text', JSON.stringify(good)), 415, 'unsupported_media_type'],
    ]) {
      const reply = await send();
      expect([reply.status, reply.body.error?.code], String(send)).toEqual([status, code]);
      expect(reply.text).not.toContain('Quartz');
    }
    expect(await tables()).toEqual(before);
    expect(site.errors).toEqual([]);
  });

  it('takes the longest password with the longest timings, as a form', async () => {
    const site = await startApp();
    const password = Array.from({ length: 256 }, (_, i) =>
      String.fromCodePoint(0x20000 + ((i * i * 7919 + i) % 40_000)),
    ).join('');
    const { type } = await signUp(site, { password });
    const { hold, gap } = type(password);
    const sample = JSON.stringify({ hold: hold.map((ms) => ms + 1 / 3), gap: gap.map((ms) => ms + 1 / 3) });
    await browser(site).form('/login', { username: 'owner', password, sample }).expect(303).expect('Location', '/');
  });
});

describe('throttles', () => {
  it('stops guesses at one account from one address, and no longer than 15 minutes', async () => {
    const site = await startApp();
    const owner = await signUp(site);
    const guesser = browser(site, '198.51.100.7');
    for (let n = 0; n < 10; n++)
      await guesser.post('/login', { username: 'owner', password: `guess ${n}` }).expect(401);
    await owner.signIn(guesser).expect(429).expect('Retry-After', /^\d+$/);
    await owner.signIn(browser(site, '203.0.113.5')).expect(200);
    site.skip(900_000);
    await owner.signIn(guesser).expect(200);
  });

  it('does not count right passwords', async () => {
    const site = await startApp({ limits: { failuresPerAddress: 2, failuresPerAccountAndAddress: 2 } });
    const owner = await signUp(site);
    for (let n = 0; n < 5; n++) await owner.signIn(browser(site), null).expect(200);
  });

  it('answers 503 when the queue of hashes is full', async () => {
    let release = () => {};
    const held = new Promise((resolve) => {
      release = resolve;
    });
    const hasher = { hash: async () => 'hash', verify: () => held.then(() => false) };
    const site = await startApp({ hasher, limits: { hashesAtOnce: 1, hashQueue: 2 } });
    const replies = [1, 2, 3, 4].map((n) =>
      browser(site)
        .post('/login', { username: `u${n}`, password: 'x' })
        .then((reply) => reply),
    );
    expect(await Promise.race(replies)).toMatchObject({ status: 503, headers: { 'retry-after': '5' } });
    release();
    expect((await Promise.all(replies)).map(({ status }) => status).sort()).toEqual([401, 401, 401, 503]);
  });
});

describe('pages', () => {
  it('signs in by forms alone, and returns to the page that was asked for', async () => {
    const site = await startApp();
    const owner = await signUp(site);
    const client = browser(site);
    const { headers } = await client.agent.get('/private?tab=2').accept('html').expect(302);
    expect(headers.location).toBe('/auth/login?returnTo=%2Fprivate%3Ftab%3D2');
    await client.agent.get(headers.location).accept('html').expect(200).expect('Cache-Control', 'no-store');
    await client
      .form('/login', { username: 'owner', password: PASSWORD, sample: '', device: '' })
      .expect(303)
      .expect('Location', '/auth/verify');
    await client.page('/enrol').expect(303).expect('Location', '/auth/verify');
    expect((await client.form('/verify', { code: 'wrong' }).expect(401)).text).toContain('name="code"');
    await client.form('/verify', { code: owner.codes[0], remember: 'on' }).expect('Location', '/auth/done');
    await client.page('/done').expect(200);
    await client.form('/continue').expect(303).expect('Location', '/private?tab=2');
  });

  it('shows a failed form again with its text escaped, and without the password', async () => {
    const client = browser(await startApp());
    const { text, headers } = await client
      .form('/register', { username: '"><script>x</script>', password: 'letmein12345' })
      .expect(422);
    expect(text).toContain('&quot;&gt;&lt;script&gt;');
    expect(text).not.toMatch(/<script>x|letmein12345/);
    expect(headers['content-security-policy']).toContain("default-src 'self'");
  });

  it("leaves the app's own routes and headers alone", async () => {
    const site = await startApp({}, { after: (app) => app.get('/auth/google', (_req, res) => res.send('mine')) });
    const { text, headers } = await browser(site).page('/google');
    expect([text, headers['content-security-policy'], headers['set-cookie']]).toEqual(['mine', undefined, undefined]);
  });

  it('answers only JSON when pages are off', async () => {
    const site = await startApp({ pages: false });
    await browser(site).page('/login').expect('Content-Type', /json/);
    await browser(site).agent.get('/private').accept('html').expect(401);
  });
});
