import { KeygaitError } from '../errors.js';
import { type Store, sealCanary } from './index.js';
import { associatedDataOf } from './secrets.js';
import { writeSetting } from './settings.js';
import type { Secret } from './tables.js';

const BATCH = 500;

export interface Resealed {
  resealed: number;
  /** Values that no given secret opens. They are left as they were. */
  unreadable: { accountId: string; name: string }[];
}

/** Seals every lasting value again with the newest secret. It is safe beside a running site, and can be run again. */
export async function reseal({ db, sealer }: Store): Promise<Resealed> {
  const result: Resealed = { resealed: 0, unreadable: [] };
  const sealAgain = ({ accountId, name, sealed }: Secret): Buffer | undefined => {
    try {
      return sealer.seal(associatedDataOf(accountId, name), sealer.open(associatedDataOf(accountId, name), sealed));
    } catch (error) {
      if (!(error instanceof KeygaitError)) throw error;
      result.unreadable.push({ accountId, name });
      return undefined;
    }
  };

  for (let last: Pick<Secret, 'accountId' | 'name'> | undefined = { accountId: '', name: '' }; last;) {
    const { accountId, name } = last;
    const rows: Secret[] = await db
      .selectFrom('keygait_secrets')
      .selectAll()
      .where((eb) => eb(eb.refTuple('accountId', 'name'), '>', eb.tuple(accountId, name)))
      .orderBy('accountId')
      .orderBy('name')
      .limit(BATCH)
      .execute();
    await db.transaction().execute(async (tx) => {
      for (const row of rows) {
        const sealed = sealer.isCurrent(row.sealed) ? undefined : sealAgain(row);
        if (!sealed) continue;
        // Matching the old bytes leaves alone a value that a sign-in has rewritten meanwhile.
        const { numUpdatedRows } = await tx
          .updateTable('keygait_secrets')
          .set({ sealed })
          .where('accountId', '=', row.accountId)
          .where('name', '=', row.name)
          .where('sealed', '=', row.sealed)
          .executeTakeFirst();
        result.resealed += Number(numUpdatedRows);
      }
    });
    last = rows.at(-1);
  }
  await writeSetting(db, 'canary', sealCanary(sealer));
  return result;
}
