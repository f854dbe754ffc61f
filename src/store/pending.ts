import type { Db, PendingRow } from './tables.js';

export function findPending(db: Db, id: string, now: number): Promise<PendingRow | undefined> {
  return db
    .selectFrom('keygait_pending')
    .selectAll()
    .where('id', '=', id)
    .where('expiresAt', '>', now)
    .executeTakeFirst();
}

export async function insertPending(db: Db, row: PendingRow): Promise<void> {
  await db.insertInto('keygait_pending').values(row).execute();
}

export async function updatePending(db: Db, id: string, sealed: Uint8Array): Promise<void> {
  await db.updateTable('keygait_pending').set({ sealed }).where('id', '=', id).execute();
}

export async function deletePending(db: Db, by: 'id' | 'accountId', value: string): Promise<void> {
  await db.deleteFrom('keygait_pending').where(by, '=', value).execute();
}
