import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { Option } from 'commander';
import { sql } from 'kysely';
import { KeygaitError } from '../errors.js';
import { readSetting } from '../store/settings.js';

const isPostgres = (database: string): boolean => /^postgres(ql)?:\/\//.test(database);

export const databaseOption = (): Option =>
  new Option('--database <path or URL>', 'a SQLite path or a postgres:// URL')
    .env('KEYGAIT_DATABASE')
    .default('keygait.sqlite');

/** Leaves out a URL's password. */
export function describeDatabase(database: string): string {
  if (!isPostgres(database)) return resolve(database);
  return URL.canParse(database) ? `postgres://${new URL(database).host}${new URL(database).pathname}` : 'PostgreSQL';
}

/** The format of keygait's tables, or 0 where there are none. It creates nothing. */
export async function storedFormat(database: string): Promise<number> {
  if (!isPostgres(database) && !existsSync(database)) return 0;
  const { connect } = isPostgres(database) ? await import('../store/postgres.js') : await import('../store/sqlite.js');
  const { db, reader, engine } = await connect(database);
  try {
    const table =
      engine === 'postgres'
        ? sql`select 1 where to_regclass('keygait_settings') is not null`
        : sql`select 1 from sqlite_master where name = 'keygait_settings'`;
    return (await table.execute(db)).rows.length && Number(await readSetting(db, 'format'));
  } finally {
    for (const each of new Set([reader, db])) await each.destroy();
  }
}

/** A mistyped path or URL must not be taken for a site with no users. */
export async function requireDatabase(database: string): Promise<void> {
  if (await storedFormat(database)) return;
  throw new KeygaitError(
    'not_found',
    `There is no keygait database at ${describeDatabase(database)}. Check --database, or make one with "keygait migrate".`,
  );
}

/** A client is never told why the database failed, but its operator is. */
export async function explainingFailures(database: string, work: () => Promise<void>): Promise<void> {
  try {
    await work();
  } catch (error) {
    if (!(error instanceof KeygaitError && error.code === 'database_unavailable' && error.cause)) throw error;
    const { message, code } = error.cause as NodeJS.ErrnoException;
    throw new KeygaitError(error.code, `${describeDatabase(database)} cannot be used: ${message || code}`);
  }
}
