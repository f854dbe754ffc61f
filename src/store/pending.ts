import type { Db, PendingRow } from './tables.js';
import type { Write } from './write-batch.js';

export function findPending(db: Db, id: string, now: number): Promise<PendingRow | undefined> {
  return db
    .selectFrom('keygait_pending')
    .selectAll()
    .where('id', '=', id)
    .where('expiresAt', '>', now)
    .where('endsAt', '>', now)
    .executeTakeFirst();
}

export const pendingInsert = (db: Db, row: PendingRow): Write => db.insertInto('keygait_pending').values(row);

export const pendingUpdate = (db: Db, id: string, changes: Partial<PendingRow>): Write =>
  db.updateTable('keygait_pending').set(changes).where('id', '=', id);

export const pendingDelete = (db: Db, id: string): Write => db.deleteFrom('keygait_pending').where('id', '=', id);

export async function deleteAllPending(db: Db, accountId: string): Promise<void> {
  await db.deleteFrom('keygait_pending').where('accountId', '=', accountId).execute();
}
