import { readFileSync } from 'node:fs';
import { DatabaseSync } from '@photostructure/sqlite';
import { TOTP } from 'otpauth';
import pg from 'pg';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { FORMAT } from '../../src/store/migrations/index.js';
import { startApp } from '../support/app.js';
import { freshDatabase } from '../support/database.js';
import { browser } from '../support/people.js';
import { hasPostgres, lacks, startPostgres } from '../support/servers.js';

const FORMATS = Array.from({ length: FORMAT }, (_, i) => i + 1);
const YEAR_MS = 365 * 86_400_000;

const fixtureFile = (name) => readFileSync(new URL(`../fixtures/${name}`, import.meta.url), 'utf8');

async function intoSqlite(dump) {
  const database = await freshDatabase('');
  const file = new DatabaseSync(database);
  file.exec(dump);
  file.close();
  return database;
}

async function intoPostgres(dump, url) {
  const client = new pg.Client(url);
  await client.connect();
  await client.query(`drop schema public cascade; create schema public; ${dump}`).finally(() => client.end());
  return url;
}

function opensEveryFormat(engine, load) {
  async function open(format, laterMs) {
    const facts = JSON.parse(fixtureFile(`${engine}-${format}.json`));
    const database = await load(fixtureFile(`${engine}-${format}.sql`));
    const clock = () => facts.madeAt + laterMs;
    const site = await startApp({ database, secret: facts.secret, clock, hasher: undefined });
    const logIn = (client, more) => client.post('/login', { username: 'owner', password: facts.password, ...more });
    return { site, facts, logIn, now: clock() };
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
    await browser(site).get('/me').set('Cookie', facts.sessionCookie).expect(200, facts.user);
    expect((await logIn(browser(site)).set('Cookie', facts.browserCookie)).body.next).toBe('done');
    const { password, invite, samples } = facts;
    await browser(site).post('/register', { username: 'invited', password, invite }).expect(201);
    expect((await site.auth.accounts.find('invited')).roles).toEqual(['editor']);
    expect((await logIn(browser(site), { username: 'hunted', sample: samples.stranger })).body.triesLeft).toBe(1);
    expect(site.errors).toEqual([]);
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
