// PostgreSQL as production teams run it: a shared pool, PgBouncer, few rights, and other defaults.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import pg from 'pg';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { keygait } from '../../src/index.js';
import { openStore } from '../../src/store/index.js';
import { qualifyTables } from '../../src/store/postgres-schema.js';
import { runKeygait, startForCli } from '../adoption/host.js';
import { SECRET, startApp } from '../support/app.js';
import { tempFolder } from '../support/database.js';
import { browser, PASSWORD, signUp } from '../support/people.js';
import { hasPostgres, hasProgram, lacks, startPgBouncer, startPostgres } from '../support/servers.js';

const needs = { PostgreSQL: hasPostgres, PgBouncer: hasProgram('pgbouncer') };

function createPool(url, settings = {}) {
  const pool = new pg.Pool({ connectionString: url, ...settings }).on('error', () => {});
  onTestFinished(() => pool.end());
  return pool;
}

async function signInByCode(site, owner, code = owner.codes[0]) {
  const client = browser(site);
  await owner.signIn(client, null).expect(200);
  expect((await client.post('/verify', { code })).body.next).toBe('done');
  expect(await client.isSignedIn()).toBe(true);
  return client;
}

/** Signs up, signs in and opens the console, which between them touch every kind of statement. */
async function useSite(site) {
  const owner = await signUp(site);
  await site.auth.accounts.grant('owner', 'admin');
  const client = await signInByCode(site, owner);
  for (const page of ['/account', '/admin', '/admin/users', '/admin/users?q=own']) await client.page(page).expect(200);
  expect(site.errors).toEqual([]);
  return owner;
}

describe.skipIf(lacks('PostgreSQL in production', needs))('PostgreSQL', () => {
  let postgres: Awaited<ReturnType<typeof startPostgres>>;
  let databases = 0;
  beforeAll(async () => {
    postgres = await startPostgres();
  });
  afterAll(() => postgres?.remove());

  async function createDatabase(setting) {
    const [name, server] = [`app${++databases}`, createPool(postgres.url)];
    await server.query(`create database ${name}`);
    if (setting) await server.query(`alter database ${name} set ${setting}`);
    return postgres.url.replace(/postgres$/, name);
  }

  const schemasOfTables = async (pool) =>
    (await pool.query("select distinct schemaname from pg_tables where tablename like 'keygait%' order by 1")).rows.map(
      (row) => row.schemaname,
    );

  it("borrows from the app's pool of one connection, and leaves it as it was", async () => {
    const pool = createPool(await createDatabase(), { max: 1 });
    async function describeConnection() {
      const client = await pool.connect();
      const { rows } = await client.query(`select pg_backend_pid(), 1::bigint as big,
        (select string_agg(name || setting, ',' order by name) from pg_settings where source = 'session') as settings`);
      client.release();
      return [rows, client.listenerCount('error'), pool.eventNames(), { ...pool.options }];
    }
    const before = await describeConnection();
    const site = await startApp({ database: pool, schema: 'auth' });
    await useSite(site);
    await site.close();
    expect(await describeConnection()).toEqual(before);
    expect(await schemasOfTables(pool)).toEqual(['auth']);
  });

  it("pings, and gives up on an app's pool that has no connection free", async () => {
    const pool = createPool(await createDatabase(), { max: 1, query_timeout: 2000 });
    const store = await openStore(pool, [SECRET]);
    const held = await pool.connect();
    await expect(store.ping()).rejects.toMatchObject({ code: 'database_unavailable' });
    held.release();
    await store.ping();
  });

  it('keeps two sites in two schemas behind PgBouncer in transaction mode, the command line included', async () => {
    const direct = await createDatabase();
    const bouncer = await startPgBouncer(direct);
    onTestFinished(bouncer.remove);
    const schemas = ['Shop-1', 'keygait_blog'];
    const sites = await Promise.all(schemas.map((schema) => startForCli({ database: bouncer.url, schema })));
    await Promise.all(sites.map(useSite));

    const env = { KEYGAIT_DATABASE: bouncer.url };
    expect((await runKeygait(['users', 'disable', 'owner', '--schema', schemas[0]], { env })).code).toBe(0);
    expect((await runKeygait(['migrate', '--reseal'], { env: { ...env, KEYGAIT_SCHEMA: schemas[1] } })).code).toBe(0);
    expect((await runKeygait(['users', 'list'], { env })).stderr).toContain('There is no keygait database');
    const owners = await Promise.all(sites.map(({ auth }) => auth.accounts.find('owner')));
    expect(owners.map(({ disabled }) => disabled)).toEqual([true, false]);
    expect(await schemasOfTables(createPool(direct))).toEqual(schemas);
  });

  it('has triggers that work for a caller whose search_path lacks the schema', async () => {
    const database = await createDatabase();
    const pool = createPool(database);
    await pool.query('create schema auth');
    await signUp(await startApp({ database: `${database}?options=-c%20search_path%3Dauth` }));
    await pool.query('delete from auth.keygait_accounts');
    expect((await pool.query('select 1 from auth.keygait_changes where sign = -1')).rowCount).toBeGreaterThan(0);
  });

  it('mends the triggers of format 1, which named no schema', async () => {
    const database = await createDatabase();
    const fixture = (name) => readFileSync(new URL(`../fixtures/postgres-1.${name}`, import.meta.url), 'utf8');
    const pool = createPool(database, { max: 1 });
    await pool.query(`${fixture('sql')}; alter schema public rename to auth`);
    const deleteAccounts = () => pool.query('delete from auth.keygait_accounts');
    await expect(deleteAccounts()).rejects.toThrow('"keygait_changes" does not exist');
    await (await openStore(database, [JSON.parse(fixture('json')).secret], 'auth')).close();
    expect((await deleteAccounts()).rowCount).toBeGreaterThan(0);
  });

  it('runs a migrated database with a role that can only read and write', async () => {
    const database = await createDatabase();
    await (await openStore(database, [SECRET], 'auth')).close();
    // The grants of docs/guides/deploying.md.
    await createPool(database).query(`create role app login;
      grant usage on schema auth to app;
      grant select, insert, update, delete on all tables in schema auth to app;
      grant usage on all sequences in schema auth to app`);
    const site = await startApp({ database: database.replace('keygait@', 'app@'), schema: 'auth' });
    await useSite(site);
    await site.auth.accounts.delete('owner');
  });

  it.each(['repeatable read', 'serializable'])('serves concurrent requests where the default is %s', async (level) => {
    const database = await createDatabase(`default_transaction_isolation = '${level}'`);
    const [site] = await Promise.all([startApp({ database }), startApp({ database })]);
    const owners = await Promise.all([1, 2, 3, 4].map((seed) => signUp(site, { username: `user${seed}`, seed })));
    const signIns = owners.flatMap(({ user }) =>
      [1, 2, 3, 4, 5].map(() => browser(site).post('/login', { username: user.username, password: PASSWORD })),
    );
    expect((await Promise.all(signIns)).map(({ status }) => status)).toEqual(Array(20).fill(200));

    // Statements outside a transaction, all on one row.
    const { db } = await site.store();
    const count = db
      .insertInto('keygait_refusals')
      .values({ day: 0, reason: 'test', count: 1 })
      .onConflict((conflict) =>
        conflict.columns(['day', 'reason']).doUpdateSet((eb) => ({ count: eb('keygait_refusals.count', '+', 1) })),
      )
      .returning('count');
    const counts = await Promise.all(Array.from({ length: 100 }, () => count.executeTakeFirst()));
    expect(counts.map((row) => row.count).sort((a, b) => a - b)).toEqual(Array.from({ length: 100 }, (_, i) => i + 1));
    expect(site.errors).toEqual([]);
  });

  it('is restored by the commands that keygait backup prints', async () => {
    const [database, restored] = [await createDatabase(), await createDatabase()];
    const owner = await signUp(await startApp({ database, schema: 'auth' }));
    const { stderr } = await runKeygait([
      'backup',
      join(tempFolder(), 'x'),
      '--database',
      database,
      '--schema',
      'auth',
    ]);
    const script = stderr
      .match(/^ {2}pg_.*$/gm)
      .join(' &&')
      .replace('NEW_DATABASE_URL', restored);
    execFileSync('sh', ['-c', script], { cwd: tempFolder(), env: { ...process.env, KEYGAIT_DATABASE: database } });
    await signInByCode(await startApp({ database: restored, schema: 'auth' }), owner);
  });
});

it.each([
  ['select "keygait_a"."x", "keygait_b".* from "keygait_a" join keygait_b', 2],
  ['insert into keygait_a values (1) on conflict do update set n = keygait_a.n + 1', 1],
  ['delete from keygait_a using keygait_b, "keygait_c" where true', 3],
  ['update\n  keygait_a set n = 1', 1],
  ['select 1 from "keygait_schema".keygait_a for update of keygait_a', 0],
])('names the schema of each table in %j', (statement, tables) => {
  const qualified = qualifyTables(statement, 's');
  expect(qualified.split('"s".')).toHaveLength(tables + 1);
  expect(qualified.replaceAll('"s".', '')).toBe(statement);
});

it('refuses a single client for a pool, a schema that is no name, and a schema on SQLite', async () => {
  expect(() => keygait({ secret: SECRET, database: new pg.Client() })).toThrow('pg.Pool');
  expect(() => keygait({ secret: SECRET, database: ':memory:', schema: 'a"b' })).toThrow('"schema"');
  await expect(openStore(':memory:', [SECRET], 'auth')).rejects.toThrow('SQLite has no schemas');
});
