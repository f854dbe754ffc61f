import type { AuditEntry, Db } from './tables.js';

export interface Audited extends Omit<AuditEntry, 'details'> {
  id: number;
  /** Of the account that was acted on, while it exists. */
  username: string | null;
  details: Record<string, unknown>;
}

export async function writeAudit(db: Db, entry: Omit<Audited, 'id' | 'username'>): Promise<void> {
  await db
    .insertInto('keygait_audit')
    .values({ ...entry, details: JSON.stringify(entry.details) })
    .execute();
}

/** Newest first, starting below the id `before`. */
export async function readAudit(db: Db, limit: number, before: number = Number.MAX_SAFE_INTEGER): Promise<Audited[]> {
  const rows = await db
    .selectFrom('keygait_audit as entry')
    .leftJoin('keygait_accounts as account', 'account.id', 'entry.accountId')
    .select(['entry.id', 'at', 'admin', 'action', 'accountId', 'username', 'details'])
    .where('entry.id', '<', before)
    .orderBy('entry.id', 'desc')
    .limit(limit)
    .execute();
  return rows.map((row) => ({ ...row, details: JSON.parse(row.details) }));
}

/** When an admin last did one of these things, if ever. */
export async function lastAuditedAt(db: Db, actions: string[]): Promise<number | undefined> {
  const entries = db.selectFrom('keygait_audit').select('at').where('action', 'in', actions);
  return (await entries.orderBy('id', 'desc').limit(1).executeTakeFirst())?.at;
}
