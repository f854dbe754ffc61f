import type { Sealer } from './sealer.js';
import type { Db, Secret } from './tables.js';
import type { Write, WriteBatch } from './write-batch.js';

export const associatedDataOf = (accountId: string, name: string): string => `${accountId}\n${name}`;

/** One account's sealed values, by name. Each is opened when it is first read. */
export interface Secrets {
  names(): string[];
  updatedAt(name: string): number | undefined;
  read(name: string): Buffer | undefined;
  write(name: string, plain: Uint8Array, now: number): Promise<void>;
  remove(names: string[]): Promise<void>;
}

/** With a `batch`, writes wait in it. */
export async function loadSecrets(db: Db, sealer: Sealer, accountId: string, batch?: WriteBatch): Promise<Secrets> {
  const store = async (name: string, write: Write): Promise<void> =>
    void (batch ? batch.add(`secret ${name}`, write) : await db.executeQuery(write));
  const found = await db.selectFrom('keygait_secrets').selectAll().where('accountId', '=', accountId).execute();
  const rows = new Map<string, Secret & { opened?: Buffer }>(found.map((row) => [row.name, row]));

  return {
    names: () => [...rows.keys()],
    updatedAt: (name) => rows.get(name)?.updatedAt,
    read(name) {
      const row = rows.get(name);
      if (row) row.opened ??= sealer.open(associatedDataOf(accountId, name), row.sealed);
      return row?.opened;
    },
    async write(name, plain, now) {
      const row = { accountId, name, sealed: sealer.seal(associatedDataOf(accountId, name), plain), updatedAt: now };
      const upsert = db
        .insertInto('keygait_secrets')
        .values(row)
        .onConflict((conflict) =>
          conflict
            .columns(['accountId', 'name'])
            .doUpdateSet((eb) => ({ sealed: eb.ref('excluded.sealed'), updatedAt: now })),
        );
      await store(name, upsert);
      rows.set(name, row);
    },
    async remove(names) {
      for (const name of names.filter((present) => rows.delete(present))) {
        await store(name, db.deleteFrom('keygait_secrets').where('accountId', '=', accountId).where('name', '=', name));
      }
    },
  };
}

/** The oldest `limit` values of one name, across accounts. */
export function oldestSecrets(db: Db, name: string, limit: number): Promise<Secret[]> {
  return db
    .selectFrom('keygait_secrets')
    .selectAll()
    .where('name', '=', name)
    .orderBy('updatedAt')
    .limit(limit)
    .execute();
}

/** How many accounts have a value of this name, counting no further than `limit`. */
export async function countSecrets(db: Db, name: string, limit: number): Promise<number> {
  const some = db.selectFrom('keygait_secrets').select('name').where('name', '=', name).limit(limit);
  const { count } = await db
    .selectFrom(some.as('some'))
    .select((eb) => eb.fn.countAll<number>().as('count'))
    .executeTakeFirstOrThrow();
  return count;
}
