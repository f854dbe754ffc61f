import { randomInt } from 'node:crypto';
import { recordChange } from '../../accounts/change-log.js';
import type { AccountTransaction } from '../../accounts/transaction.js';
import { MINUTE_MS } from '../../time.js';
import { codeField, hashCode, tidyCode } from '../codes.js';
import type { Credential, Factor, StrongProof } from '../factor.js';

const SET_SIZE = 10;
/** With this few left, a new set is offered. */
const RENEW_AT = 2;
/** Crockford's base 32, which has no look-alikes. 16 characters are 80 bits. */
const ALPHABET = '0123456789abcdefghjkmnpqrstvwxyz';
const GROUPS = 4;
const GROUP_LENGTH = 4;
/** These codes are too long to guess, so a guesser must not keep the owner from using one. */
const LONGEST_DELAY_MS = 15 * MINUTE_MS;

/** A set that the owner has yet to save. Its codes are kept as they are, sealed, so that they can be shown again. */
export interface Offer {
  id: string;
  codes: string[];
  /** The sign-in and the browser that it was made for. */
  signInAt: number | undefined;
  browserId: string | undefined;
}

/** Hashes of the saved set's unused codes. */
const saved = codeField<string[]>('recovery');
/** The two sets take turns with the ids `a` and `b`, so that a report can tell which one an intruder made. */
const savedId = codeField<string>('recoveryId');
const offer = codeField<Offer>('recoveryOffer');

const idOfSaved = (tx: AccountTransaction): string => savedId.read(tx) ?? 'a';
const savedHashes = (tx: AccountTransaction): string[] => saved.read(tx) ?? [];

export const recoveryCodesLeft = (tx: AccountTransaction): number =>
  savedHashes(tx).length || (offer.read(tx)?.codes.length ?? 0);

function makeCode(): string {
  const group = (): string => Array.from({ length: GROUP_LENGTH }, () => ALPHABET[randomInt(ALPHABET.length)]).join('');
  return Array.from({ length: GROUPS }, group).join('-');
}

/** Makes a new set. The saved one works until the owner says that this one is saved, or uses a code of it. */
export async function offerRecoveryCodes(tx: AccountTransaction): Promise<string[]> {
  const id = idOfSaved(tx) === 'a' ? 'b' : 'a';
  const codes = Array.from({ length: SET_SIZE }, makeCode);
  await offer.write(tx, { id, codes, signInAt: tx.login?.at, browserId: tx.browser?.id });
  await recordChange(tx, { kind: 'added', factor: recoveryCodes.name, id });
  return codes;
}

/** The session must be fresh. */
export async function offerRecoveryCodesIfShort(tx: AccountTransaction): Promise<void> {
  if (isShortOfRecoveryCodes(tx) && !offer.read(tx)) await offerRecoveryCodes(tx);
}

/** The set on offer, whoever is asking. The flow decides who may see it. */
export const recoveryOffer = (tx: AccountTransaction): Offer | undefined => offer.read(tx);

export const hasSavedRecoveryCodes = (tx: AccountTransaction): boolean => saved.read(tx) !== undefined;

export const isShortOfRecoveryCodes = (tx: AccountTransaction): boolean => savedHashes(tx).length <= RENEW_AT;

/** The set on offer takes the place of the saved one. */
export async function markRecoveryCodesSaved(tx: AccountTransaction): Promise<void> {
  const { id, codes } = offer.read(tx)!;
  await saved.write(
    tx,
    codes.map((code) => hashCode(tx, code)),
  );
  await savedId.write(tx, id);
  await offer.write(tx, undefined);
}

/** Adds one code to the saved set, and gives it. */
export async function addRecoveryCode(tx: AccountTransaction): Promise<string> {
  const code = makeCode();
  await saved.write(tx, [...savedHashes(tx), hashCode(tx, code)]);
  return code;
}

const proof: StrongProof = {
  isAvailable: (tx) => recoveryCodesLeft(tx) > 0,
  longestDelayMs: (code) => (tidyCode(code).length === GROUPS * GROUP_LENGTH ? LONGEST_DELAY_MS : undefined),
  async check(tx, code) {
    const hash = hashCode(tx, code);
    const isOffered = offer.read(tx)?.codes.some((offered) => hashCode(tx, offered) === hash);
    if (!isOffered && !savedHashes(tx).includes(hash)) return undefined;
    return async () => {
      if (isOffered) await markRecoveryCodesSaved(tx);
      await saved.write(
        tx,
        savedHashes(tx).filter((other) => other !== hash),
      );
    };
  },
};

function listSets(tx: AccountTransaction): Credential[] {
  const ids = [savedHashes(tx).length ? idOfSaved(tx) : undefined, offer.read(tx)?.id];
  return ids.flatMap((id) => (id ? { id } : []));
}

/** Codes to keep on paper. Each works once. */
export const recoveryCodes = {
  name: 'recovery',
  list: listSets,
  remove: (tx: AccountTransaction, id: string): Promise<void> =>
    (id === idOfSaved(tx) ? saved : offer).write(tx, undefined),
  proof,
} as const satisfies Factor;
