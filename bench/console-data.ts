// Fills a database with a large simulated site, for bench/console.ts.
import { randomUUID } from 'node:crypto';
import { sql } from 'kysely';
import { groupName } from '../src/factors/rhythm/cohort.js';
import { packSample } from '../src/factors/rhythm/packing.js';
import { templateName, toBytes } from '../src/factors/rhythm/templates.js';
import { enrol, simulateTypist, thresholdOf } from '../src/rhythm/index.js';
import { normal, seeded } from '../src/rhythm/random.js';
import { blankAccount } from '../src/store/accounts.js';
import { clusterOf, foldChanges } from '../src/store/daily-stats.js';
import type { Store } from '../src/store/index.js';
import { associatedDataOf } from '../src/store/secrets.js';
import type { Account, Db, Secret } from '../src/store/tables.js';
import { DAY_MS } from '../src/time.js';

const DAYS = 90;
const KINDS = 4999;
const ACCOUNTS_AT_ONCE = 10_000;
const ROWS_AT_ONCE = 500;
const PHRASE_LENGTH = 31;

function* batches<T>(rows: T[]): Generator<T[]> {
  for (let i = 0; i < rows.length; i += ROWS_AT_ONCE) yield rows.slice(i, i + ROWS_AT_ONCE);
}

/** Attempts of every kind, in likely shares, for the accounts to draw from. */
function kindsOfAttempt(): (string | number | null)[][] {
  const random = seeded(1);
  return Array.from({ length: KINDS }, (_, kind) => {
    const draw = random();
    const monitor = draw < 0.08;
    const outcome = monitor
      ? 'monitored'
      : draw < 0.12
        ? 'code'
        : draw < 0.14
          ? 'open'
          : draw < 0.2
            ? 'remembered'
            : 'match';
    const tries = { monitored: 1, code: 3, open: kind % 4, remembered: 0, match: random() < 0.9 ? 1 : 2 }[outcome];
    const matched = outcome === 'match' || (monitor && random() < 0.9);
    const browser = random() < 0.85 ? 'known' : 'new';
    const newAccount = random() < 0.05;
    const score = thresholdOf('balanced', browser) + Math.abs(normal(random)) * (matched ? 4 : -5);
    const text = random() < 0.75 ? 'password' : 'phrase';
    const device = random() < 0.7 ? 'keyboard' : 'touch';
    const label = random() < 0.001 ? 'impostor' : outcome === 'open' && random() < 0.3 ? 'retried' : null;
    const ofTry = tries ? [text, score, 0] : [null, null, null];
    return [kind, outcome, +monitor, device, tries, +matched, label, browser, +newAccount, ...ofTry];
  });
}

async function insertRows(db: Db, table: string, rows: (string | number | null)[][]): Promise<void> {
  for (const batch of batches(rows)) {
    await sql`insert into ${sql.table(table)} values ${sql.join(batch.map((row) => sql`(${sql.join(row)})`))}`.execute(
      db,
    );
  }
}

async function templatesOf(length: number): Promise<Buffer[]> {
  const enrolOne = async (_: unknown, seed: number): Promise<Buffer> =>
    toBytes({ template: await enrol(Array.from({ length: 30 }, simulateTypist(length, { seed }))), cohort: 0 });
  return Promise.all(Array.from({ length: 10 }, enrolOne));
}

/** Each account has a password template, every fourth a phrase template too, and 50 attempts over 90 days. */
export async function fillSite({ db, sealer, engine }: Store, size: number): Promise<void> {
  const now = Date.now();
  const [passwords, phrases] = [await templatesOf(12), await templatesOf(PHRASE_LENGTH)];
  const secret = (accountId: string, name: string, plain: Uint8Array): Secret => ({
    accountId,
    name,
    updatedAt: now,
    sealed: sealer.seal(associatedDataOf(accountId, name), plain),
  });
  const secretsOf = ({ id }: Account, n: number): Secret[] => {
    const own = [secret(id, templateName('password', 'keyboard'), passwords[n % 10]!)];
    if (n % 4 === 0) own.push(secret(id, templateName('phrase', 'keyboard'), phrases[n % 10]!));
    if (n >= 200) return own;
    const lent = Array.from({ length: 3 }, simulateTypist(PHRASE_LENGTH, { seed: 100 + n })).map(packSample);
    return [...own, secret(id, groupName('probes', 'keyboard'), Buffer.from(JSON.stringify(lent)))];
  };

  await sql.raw(engine === 'sqlite' ? 'pragma synchronous = off' : 'set synchronous_commit = off').execute(db);
  if (engine === 'sqlite') await sql`pragma cache_size = -500000`.execute(db);
  await sql`create table bench_people (n bigint, id text, cluster smallint)`.execute(db);
  await sql`create table bench_kinds (kind integer primary key, outcome text, monitor smallint, device text,
    tries integer, matched smallint, label text, browser text, "newAccount" smallint, text text,
    score double precision, strictness double precision)`.execute(db);
  await insertRows(db, 'bench_kinds', kindsOfAttempt());

  // Ids ascend only so that filling is quick. Names are in another order, as on a real site.
  const ids = Array.from({ length: size }, () => randomUUID()).sort();
  for (let first = 0; first < size; first += ACCOUNTS_AT_ONCE) {
    const accounts = ids.slice(first, first + ACCOUNTS_AT_ONCE).map((id) => {
      const username = `simulated-${id.slice(-12)}`;
      const names = { id, username, usernameKey: username, email: `${username}@example.org` };
      const createdAt = now - DAYS * DAY_MS;
      const state = { enrolled: 1, consentedAt: createdAt, createdAt, passwordHash: '!'.repeat(97) } as const;
      return blankAccount({ ...names, ...state, source: 'register' });
    });
    await db.transaction().execute(async (tx) => {
      for (const batch of batches(accounts)) await tx.insertInto('keygait_accounts').values(batch).execute();
      const secrets = accounts.flatMap((account, i) => secretsOf(account, first + i));
      for (const batch of batches(secrets)) await tx.insertInto('keygait_secrets').values(batch).execute();
      await sql`delete from bench_people`.execute(tx);
      const people = accounts.map(({ id }, i) => [first + i, id, clusterOf(id)]);
      await insertRows(tx, 'bench_people', people);
      for (let day = 0; day < DAYS; day++) {
        // Slightly short days keep the oldest attempts from being pruned during the run.
        const start = sql.lit(now - Math.round(((day + 1) * DAY_MS * 23.5) / 24));
        await sql`insert into keygait_attempts
          ("accountId", at, cluster, outcome, monitor, device, text, sampled, tries, score, matched, label, ip, agent,
            browser, "newAccount", strictness)
          select id, ${start} + n * ${sql.lit(Math.floor((0.97 * DAY_MS) / size))}, cluster, outcome, monitor, device, text,
            1, tries, score, matched, label, '192.0.2.1', 'Simulated typist', browser, "newAccount", strictness
          from bench_people join bench_kinds on kind = (n * 7919 + ${sql.lit(day * 104_729)}) % ${sql.lit(KINDS)}
          where (n + ${sql.lit(day)}) % 9 < 5`.execute(tx);
      }
    });
    await foldChanges(db);
    console.error(`${first + accounts.length} accounts`);
  }
  for (const table of ['bench_people', 'bench_kinds']) await sql`drop table ${sql.table(table)}`.execute(db);
  // Autovacuum would have got here in time.
  if (engine === 'postgres') await sql`vacuum analyze`.execute(db);
}
