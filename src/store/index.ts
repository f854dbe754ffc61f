import { CompiledQuery } from 'kysely';
import { migrate } from './migrations/index.js';
import { createSealer, type Sealer } from './sealer.js';
import { settle } from './settings.js';
import type { Connection, Db } from './tables.js';

export interface Store extends Connection {
  sealer: Sealer;
  close(): Promise<void>;
}

export const sealCanary = (sealer: Sealer): string => sealer.seal('canary', Buffer.from('keygait')).toString('base64');

/** Opens and migrates the database, and refuses one that was sealed with other secrets. */
export async function openStore(database: string, secrets: readonly string[]): Promise<Store> {
  const { connect } = /^postgres(ql)?:\/\//.test(database)
    ? await import('./postgres.js')
    : await import('./sqlite.js');
  const connection = await connect(database);
  const close = async (): Promise<void> => {
    for (const db of new Set([connection.reader, connection.db])) await db.destroy();
  };
  try {
    const sealer = createSealer(secrets);
    await migrate(connection);
    sealer.open('canary', Buffer.from(await settle(connection.db, 'canary', sealCanary(sealer)), 'base64'));
    return { ...connection, sealer, close };
  } catch (error) {
    await close();
    throw error;
  }
}

/**
 * A transaction for what a power cut may lose without harm: a throttle's count, or a session's contents. On SQLite it
 * skips the sync to disk, which holds the event loop. It still survives the death of the process.
 */
export function unsynced<T>({ db, engine }: Connection, work: (tx: Db) => Promise<T>): Promise<T> {
  if (engine === 'postgres') return db.transaction().execute(work);
  return db.connection().execute(async (connection) => {
    await connection.executeQuery(CompiledQuery.raw('pragma synchronous = normal'));
    try {
      return await connection.transaction().execute(work);
    } finally {
      await connection.executeQuery(CompiledQuery.raw('pragma synchronous = full'));
    }
  });
}
