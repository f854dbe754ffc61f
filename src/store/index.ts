import { migrate } from './migrations.js';
import { createSealer, type Sealer } from './sealer.js';
import { settle } from './settings.js';
import type { Connection } from './tables.js';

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
