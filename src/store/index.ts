import { KeygaitError } from '../errors.js';
import { type Database, isPostgres } from './location.js';
import { migrate } from './migrations/index.js';
import { createSealer, type Sealer } from './sealer.js';
import { readSetting, settle } from './settings.js';
import type { Connection } from './tables.js';

export interface Store extends Connection {
  sealer: Sealer;
  /** Reads one row now. Rejects with `database_unavailable` if the database cannot answer. */
  ping(): Promise<void>;
  close(): Promise<void>;
}

export const sealCanary = (sealer: Sealer): string => sealer.seal('canary', Buffer.from('keygait')).toString('base64');

/** Connects, and creates no table. Only the driver in use is loaded, so PostgreSQL needs no SQLite binary. */
export async function connect(database: Database, schema?: string): Promise<Connection> {
  if (isPostgres(database)) return (await import('./postgres.js')).connectPostgres(database, schema);
  if (schema) throw new KeygaitError('invalid_option', 'keygait option "schema": SQLite has no schemas. Leave it out.');
  return (await import('./sqlite.js')).connectSqlite(database as string);
}

export async function disconnect({ db, reader }: Connection): Promise<void> {
  for (const each of new Set([reader, db])) await each.destroy();
}

/** Opens and migrates the database, and refuses one that was sealed with other secrets. */
export async function openStore(database: Database, secrets: readonly string[], schema?: string): Promise<Store> {
  const connection = await connect(database, schema);
  const close = (): Promise<void> => disconnect(connection);
  const ping = async (): Promise<void> => void (await readSetting(connection.reader, 'format'));
  try {
    const sealer = createSealer(secrets);
    await migrate(connection, schema);
    sealer.open('canary', Buffer.from(await settle(connection.db, 'canary', sealCanary(sealer)), 'base64'));
    return { ...connection, sealer, ping, close };
  } catch (error) {
    await close();
    throw error;
  }
}
