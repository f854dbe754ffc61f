import type { Db, PendingRow } from './tables.js';

export function findPending(db: Db, id: string, now: number): Promise<PendingRow | undefined> {
  return db
    .selectFrom('keygait_pending')
    .selectAll()
    .where('id', '=', id)
    .where('expiresAt', '>', now)
    .where('endsAt', '>', now)
    .executeTakeFirst();
}

export async function insertPending(db: Db, row: PendingRow): Promise<void> {
  await db.insertInto('keygait_pending').values(row).execute();
}

export async function updatePending(db: Db, id: string, changes: Partial<PendingRow>): Promise<void> {
  await db.updateTable('keygait_pending').set(changes).where('id', '=', id).execute();
}

export async function deletePending(db: Db, by: 'id' | 'accountId', value: string): Promise<void> {
  await db.deleteFrom('keygait_pending').where(by, '=', value).execute();
}
