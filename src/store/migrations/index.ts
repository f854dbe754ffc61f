import { sql } from 'kysely';
import { KeygaitError } from '../../errors.js';
import { enterSchema, qualifyTriggers } from '../postgres-schema.js';
import { readSetting, writeSetting } from '../settings.js';
import type { Connection, Db, Engine } from '../tables.js';
import { toFormat1 } from './format-1.js';
import { toFormat2 } from './format-2.js';

/** Entry `n` takes a database from format `n` to format `n + 1`. A released entry never changes. */
const MIGRATIONS: ((tx: Db, engine: Engine) => Promise<void>)[] = [toFormat1, toFormat2];

export const FORMAT: number = MIGRATIONS.length;

/** The format of keygait's tables, or 0 where there are none. It only reads. */
export async function storedFormat({ db, engine }: Connection, schema?: string): Promise<number> {
  const settingsTable =
    engine === 'postgres'
      ? sql`select 1 where to_regclass(concat(quote_ident(${schema ?? null}) || '.', 'keygait_settings')) is not null`
      : sql`select 1 from sqlite_master where name = 'keygait_settings'`;
  const { rows } = await settingsTable.execute(db);
  return rows.length ? Number((await readSetting(db, 'format')) ?? 0) : 0;
}

function refuseNewer(found: number): void {
  if (found <= FORMAT) return;
  throw new KeygaitError(
    'newer_database',
    `The database has format ${found}, and this release reads up to ${FORMAT}. Upgrade keygait.`,
  );
}

/**
 * Brings the database to this release's format, all or nothing. Instances that start together take turns.
 * A database that is current is only read, so a role that cannot change tables can run it.
 */
export async function migrate(connection: Connection, schema?: string): Promise<void> {
  const { migrator, engine } = connection;
  const stored = await storedFormat(connection, schema);
  refuseNewer(stored);
  if (stored === FORMAT) return;
  await migrator.transaction().execute(async (tx) => {
    if (engine === 'postgres') await sql`select pg_advisory_xact_lock(hashtext('keygait_migrate'))`.execute(tx);
    if (schema) await enterSchema(tx, schema);
    await sql`create table if not exists keygait_settings (name text primary key, value text not null)`.execute(tx);
    // Another instance may have migrated while this one waited for the lock.
    const found = Number((await readSetting(tx, 'format')) ?? 0);
    refuseNewer(found);
    if (found === FORMAT) return;
    for (const migration of MIGRATIONS.slice(found)) await migration(tx, engine);
    if (engine === 'postgres') await qualifyTriggers(tx);
    await writeSetting(tx, 'format', String(FORMAT));
  });
}
