import { compiledLookup } from './compiled.js';
import type { Db } from './tables.js';
import { digest } from './tokens.js';

const lookUp = compiledLookup((db) =>
  db.selectFrom('keygait_sessions').select(['data', 'expiresAt']).where('hash', '=', ''),
);

export async function readSession(db: Db, id: string, now: number): Promise<string | undefined> {
  const row = await lookUp(db, digest(id));
  return row && row.expiresAt > now ? row.data : undefined;
}

export async function writeSession(db: Db, id: string, data: string, expiresAt: number): Promise<void> {
  await db
    .insertInto('keygait_sessions')
    .values({ hash: digest(id), data, expiresAt })
    .onConflict((conflict) => conflict.column('hash').doUpdateSet({ data, expiresAt }))
    .execute();
}

export async function deleteSession(db: Db, id: string): Promise<void> {
  await db.deleteFrom('keygait_sessions').where('hash', '=', digest(id)).execute();
}
