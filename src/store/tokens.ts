import { hash as hashOnce, randomBytes } from 'node:crypto';
import type { Db, Token } from './tables.js';

const RANDOM_BYTES = 24;

export const randomId = (): string => randomBytes(RANDOM_BYTES).toString('base64url');

/** For random values only, which are too long to guess from a fast hash. */
export const digest = (value: string): string => hashOnce('sha256', value, 'base64url');

/** False if it is stored already. */
export async function storeToken(db: Db, token: Token): Promise<boolean> {
  const insert = db
    .insertInto('keygait_tokens')
    .values(token)
    .onConflict((conflict) => conflict.doNothing());
  return (await insert.executeTakeFirst()).numInsertedOrUpdatedRows === 1n;
}

/** Gives the token itself; only its hash is kept. It is in hex, since mail clients drop a `-` or `_` that ends a link. */
export async function issueToken(db: Db, token: Omit<Token, 'hash'>): Promise<string> {
  const value = randomBytes(RANDOM_BYTES).toString('hex');
  await storeToken(db, { ...token, hash: digest(value) });
  return value;
}

export function findToken(db: Db, kinds: Token['kind'][], hash: string, now: number): Promise<Token | undefined> {
  return db
    .selectFrom('keygait_tokens')
    .selectAll()
    .where('hash', '=', hash)
    .where('kind', 'in', kinds)
    .where('expiresAt', '>', now)
    .executeTakeFirst();
}

/** True for exactly one of any number of callers. */
export async function spendToken(db: Db, token: Pick<Token, 'hash'>): Promise<boolean> {
  const { numDeletedRows } = await db.deleteFrom('keygait_tokens').where('hash', '=', token.hash).executeTakeFirst();
  return numDeletedRows === 1n;
}

export function listTokens(db: Db, kind: Token['kind'], accountId: string, now: number): Promise<Token[]> {
  return db
    .selectFrom('keygait_tokens')
    .selectAll()
    .where('accountId', '=', accountId)
    .where('kind', '=', kind)
    .where('expiresAt', '>', now)
    .orderBy('expiresAt', 'desc')
    .execute();
}
