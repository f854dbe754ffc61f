import { TOTP } from 'otpauth';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { FORMAT } from '../../src/store/migrations/index.js';
import { createSealer } from '../../src/store/sealer.js';
import { startApp } from '../support/app.js';
import { browser, NEW_PASSWORD, thief } from '../support/people.js';
import { hasPostgres, lacks, startPostgres } from '../support/servers.js';
import { accountOf, bodyOf, errorOf, report } from '../takeover/scenes.js';
import { intoPostgres, intoSqlite, readFixture } from './stored-databases.js';

const FORMATS = Array.from({ length: FORMAT }, (_, i) => i + 1);
const YEAR_MS = 365 * 86_400_000;

function opensEveryFormat(engine, load) {
  /** `more` is SQL that adds to the stored database. */
  async function open(format, laterMs, more = '') {
    const { dump, facts } = readFixture(engine, format);
    const database = await load(`${dump}${engine === 'postgres' ? 'set search_path = public;' : ''}${more}`);
    const clock = () => facts.madeAt + laterMs;
    const start = () => startApp({ database, secret: facts.secret, clock, hasher: undefined });
    // Instances that start together must migrate once.
    const [site] = await Promise.all([start(), start(), start()]);
    const logIn = (client, fields) => client.post('/login', { username: 'owner', password: facts.password, ...fields });

    /** A browser that signed the owner in under format 1. */
    const seen = createSealer([facts.secret]).seal(`seen\n${facts.user.id}`, Buffer.alloc(0)).toString('base64url');
    function seenBrowser() {
      const client = browser(site);
      client.agent.jar.setCookie(`keygait.seen=${seen}`);
      return client;
    }
    const kindOf = async (client, fields) => (await bodyOf(logIn(client, fields))).browser;
    return { site, facts, logIn, seenBrowser, kindOf, now: clock() };
  }

  it.for(FORMATS)('format %i signs its owner in by each factor, a year on', async (format) => {
    const { site, facts, logIn, now } = await open(format, YEAR_MS);
    const done = { next: 'done', user: facts.user };
    async function verify(body) {
      const client = browser(site);
      await logIn(client).expect(200);
      return (await client.post('/verify', body)).body;
    }

    expect((await logIn(browser(site), { sample: facts.samples.password })).body).toMatchObject(done);
    expect(await verify({ text: facts.phrase, sample: facts.samples.phrase })).toMatchObject(done);
    expect(await verify({ text: facts.password, sample: facts.samples.stranger })).toMatchObject({ next: 'retype' });
    const code = new TOTP({ secret: facts.authenticatorSecret }).generate({ timestamp: now });
    expect(await verify({ code })).toMatchObject(done);
    expect(await verify({ code: facts.spentCode })).toMatchObject({ error: { code: 'invalid_code' } });
    expect(await verify({ code: facts.recoveryCode })).toMatchObject(done);
    expect(site.errors).toEqual([]);
  });

  it.for(FORMATS)('format %i keeps its session, remembered browser, invitation and failed try', async (format) => {
    const { site, facts, logIn } = await open(format, 60_000);
    expect(await bodyOf(browser(site).get('/me').set('Cookie', facts.sessionCookie))).toMatchObject(facts.user);
    const remembered = browser(site);
    expect((await logIn(remembered).set('Cookie', facts.browserCookie)).body.next).toBe('done');
    const factors = (await accountOf(remembered)).credentials.map(({ factor }) => factor);
    expect(factors).toEqual([...(format > 1 ? ['passkey'] : []), 'password', 'phrase', 'authenticator']);
    const { password, invite, samples } = facts;
    await browser(site).post('/register', { username: 'invited', password, invite }).expect(201);
    expect((await site.auth.accounts.find('invited')).roles).toEqual(['editor']);
    expect((await logIn(browser(site), { username: 'hunted', sample: samples.stranger })).body.triesLeft).toBe(1);
    expect(site.errors).toEqual([]);
  });

  it("format 1's browsers are known until a new password, and its sessions are not fresh", async () => {
    const { site, facts, logIn, seenBrowser, kindOf } = await open(1, 60_000);
    const [client, change] = [seenBrowser(), { password: facts.password, newPassword: NEW_PASSWORD }];
    expect([await kindOf(client), await kindOf(client, { username: 'hunted' })]).toEqual(['known', 'new']);
    const inOldSession = (body) => browser(site).post('/account/password', body).set('Cookie', facts.sessionCookie);
    expect(await errorOf(inOldSession(change))).toBe('proof_required');

    await inOldSession({ ...change, code: facts.recoveryCode }).expect(200);
    await logIn(client).expect(401);
    expect(await kindOf(client, { password: NEW_PASSWORD })).toBe('new');
  });

  it("format 1's browsers are known until a report", async () => {
    const { site, facts, logIn, seenBrowser, kindOf } = await open(1, 60_000);
    const [intruder, owner] = [seenBrowser(), browser(site)];
    await logIn(intruder, { sample: facts.samples.password }).expect(200);
    await logIn(owner).expect(200);
    await owner.post('/verify', { code: facts.recoveryCode }).expect(200);
    await report(owner, (await accountOf(owner)).signIns[1].at).expect(200);
    expect([await intruder.isSignedIn(), await kindOf(intruder)]).toEqual([false, 'new']);
  });

  it('a browser of format 1 has 3 tries, and its old cookie is nothing once it has given a proof', async () => {
    const { facts, logIn, seenBrowser, kindOf } = await open(1, 60_000);
    const [typing, left] = [thief(), []];
    for (let n = 0; n < 4; n++)
      left.push((await bodyOf(logIn(seenBrowser(), { sample: typing(facts.password) }))).triesLeft);
    expect(left).toEqual([2, 1, 0, 0]);

    const client = seenBrowser();
    await logIn(client).expect(200);
    await client.post('/verify', { code: facts.recoveryCode }).expect(200);
    expect([await kindOf(client), await kindOf(seenBrowser())]).toEqual(['known', 'new']);
  });

  it('names of format 1 that are one name today each keep their account, and no third joins them', async () => {
    const names = ['owner\u2800', 'ismail', 'İsmail', 'İpek', 'bob\u2800', 'bob\u2800\u2800'];
    const add = (
      name,
      n,
    ) => `insert into keygait_accounts select 'id${n}', '${name}', '${name.toLowerCase()}', null, 0, null,
      "passwordHash", '[]', 'register', 0, 0, 0, null, 0, null, ${n}, 0 from keygait_accounts where username = 'owner';`;
    const { site, facts, logIn } = await open(1, 60_000, names.map(add).join(''));
    for (const username of ['owner', ...names]) {
      expect(await bodyOf(logIn(browser(site), { username }))).toMatchObject({ username });
    }
    for (const username of ['ipek', 'bob', 'ısmail']) {
      expect(await errorOf(browser(site).post('/register', { username, password: facts.password }))).toBe(
        'username_taken',
      );
    }
  });
}

describe('a stored SQLite database', () => opensEveryFormat('sqlite', intoSqlite));

describe.skipIf(lacks('a stored PostgreSQL database', { PostgreSQL: hasPostgres }))(
  'a stored PostgreSQL database',
  () => {
    let postgres: Awaited<ReturnType<typeof startPostgres>>;
    beforeAll(async () => {
      postgres = await startPostgres();
    });
    afterAll(() => postgres?.remove());
    opensEveryFormat('postgres', (dump) => intoPostgres(dump, postgres.url));
  },
);
