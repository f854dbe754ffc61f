import { blankAccount } from '../store/accounts.js';
import { nameKey } from '../store/name-key.js';
import type { Account, Db } from '../store/tables.js';

/** Rows in one statement. SQLite takes 32,766 values, and an account has 17. */
const BATCH = 1000;

/** A user of the app's, checked and ready to store. */
export interface ImportedUser extends Pick<Account, 'id' | 'username' | 'email' | 'passwordHash'> {
  /** Where the file has this user, counting from 1. */
  line: number;
  emailVerified: boolean;
  disabled: boolean;
  roles: string[];
}

export interface RowFault {
  line: number;
  message: string;
}

interface Row {
  line: number;
  account: Account;
}

function rowOf(user: ImportedUser, createdAt: number): Row {
  const account = blankAccount({
    id: user.id,
    username: user.username,
    usernameKey: nameKey(user.username),
    email: user.email,
    emailVerified: user.emailVerified && user.email ? 1 : 0,
    passwordHash: user.passwordHash,
    disabled: user.disabled ? 1 : 0,
    roles: JSON.stringify(user.roles),
    source: 'import',
    createdAt,
  });
  return { line: user.line, account };
}

function* batchesOf(rows: Row[]): Generator<Row[]> {
  for (let start = 0; start < rows.length; start += BATCH) yield rows.slice(start, start + BATCH);
}

const UNIQUE = ['id', 'usernameKey'] as const;

const describe = (column: (typeof UNIQUE)[number], { id, username }: Account): string =>
  column === 'id' ? `the id ${JSON.stringify(id)}` : `the name ${JSON.stringify(username)}`;

function findRepeats(rows: Row[]): RowFault[] {
  return UNIQUE.flatMap((column) => {
    const firstLines = new Map<string, number>();
    const aside = column === 'id' ? '' : ' (names ignore letter case)';
    return rows.flatMap(({ line, account }) => {
      const first = firstLines.get(account[column]);
      if (first) return { line, message: `${describe(column, account)} is on line ${first} too${aside}` };
      firstLines.set(account[column], line);
      return [];
    });
  });
}

async function findTaken(db: Db, rows: Row[]): Promise<RowFault[]> {
  const faults = new Map<number, RowFault>();
  for (const column of UNIQUE) {
    for (const batch of batchesOf(rows)) {
      const values = batch.map(({ account }) => account[column]);
      const found = await db.selectFrom('keygait_accounts').select(column).where(column, 'in', values).execute();
      const taken = new Set(found.map((row) => row[column]));
      for (const { line, account } of batch) {
        if (taken.has(account[column]) && !faults.has(line))
          faults.set(line, { line, message: `${describe(column, account)} belongs to an account already` });
      }
    }
  }
  return [...faults.values()];
}

/** False, with nothing stored, if an id or a name is taken. */
async function insertAll(db: Db, rows: Row[]): Promise<boolean> {
  const clash = new Error('An id or a name is taken.');
  try {
    await db.transaction().execute(async (tx) => {
      for (const batch of batchesOf(rows)) {
        const { numInsertedOrUpdatedRows } = await tx
          .insertInto('keygait_accounts')
          .values(batch.map(({ account }) => account))
          .onConflict((conflict) => conflict.doNothing())
          .executeTakeFirst();
        if (numInsertedOrUpdatedRows !== BigInt(batch.length)) throw clash;
      }
    });
    return true;
  } catch (error) {
    if (error === clash) return false;
    throw error;
  }
}

/** Stores every user, or none and gives the reasons. A dry run gives the same reasons and takes no lock. */
export async function importUsers(
  db: Db,
  users: ImportedUser[],
  { now, dryRun }: { now: number; dryRun: boolean },
): Promise<RowFault[]> {
  const rows = users.map((user) => rowOf(user, now));
  const repeats = findRepeats(rows);
  if (dryRun || repeats.length) return [...repeats, ...(await findTaken(db, rows))];
  // Goes round again only if the account in the way was deleted meanwhile.
  while (!(await insertAll(db, rows))) {
    const taken = await findTaken(db, rows);
    if (taken.length) return taken;
  }
  return [];
}
