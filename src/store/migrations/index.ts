import { sql } from 'kysely';
import { KeygaitError } from '../../errors.js';
import { readSetting, writeSetting } from '../settings.js';
import type { Connection, Db, Engine } from '../tables.js';
import { toFormat1 } from './format-1.js';

/** Entry `n` takes a database from format `n` to format `n + 1`. A released entry never changes. */
const MIGRATIONS: ((tx: Db, engine: Engine) => Promise<void>)[] = [toFormat1];

export const FORMAT: number = MIGRATIONS.length;

/** Brings the database to this release's format, all or nothing. Instances that start together take turns. */
export function migrate({ db, engine }: Connection): Promise<void> {
  return db.transaction().execute(async (tx) => {
    if (engine === 'postgres') await sql`select pg_advisory_xact_lock(hashtext('keygait_migrate'))`.execute(tx);
    await sql`create table if not exists keygait_settings (name text primary key, value text not null)`.execute(tx);
    const found = Number((await readSetting(tx, 'format')) ?? 0);
    if (found === FORMAT) return;
    if (!(found < FORMAT)) {
      throw new KeygaitError(
        'newer_database',
        `The database has format ${found}, and this release reads up to ${FORMAT}. Upgrade keygait.`,
      );
    }
    for (const migration of MIGRATIONS.slice(found)) await migration(tx, engine);
    await writeSetting(tx, 'format', String(FORMAT));
  });
}
