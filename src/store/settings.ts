import type { Db } from './tables.js';

/** Values that every instance shares. `canary` is a sealed constant, which shows a wrong secret at start-up. */
export type SettingName = 'format' | 'canary' | 'phrase' | 'threshold';

export async function readSetting(db: Db, name: SettingName): Promise<string | undefined> {
  const row = await db.selectFrom('keygait_settings').select('value').where('name', '=', name).executeTakeFirst();
  return row?.value;
}

/** `undefined` removes the setting. */
export async function writeSetting(db: Db, name: SettingName, value: string | undefined): Promise<void> {
  if (value === undefined) {
    await db.deleteFrom('keygait_settings').where('name', '=', name).execute();
    return;
  }
  await db
    .insertInto('keygait_settings')
    .values({ name, value })
    .onConflict((conflict) => conflict.column('name').doUpdateSet({ value }))
    .execute();
}

/** Stores `value` unless another instance was first, and gives whichever stands. */
export async function settle(db: Db, name: SettingName, value: string): Promise<string> {
  await db
    .insertInto('keygait_settings')
    .values({ name, value })
    .onConflict((conflict) => conflict.doNothing())
    .execute();
  return (await readSetting(db, name))!;
}
