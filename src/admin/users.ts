import type { Services } from '../accounts/services.js';
import { siteStrictness } from '../accounts/strictness.js';
import { withAccount } from '../accounts/transaction.js';
import { NO_VISITOR } from '../accounts/visitor.js';
import { hasAuthenticator } from '../factors/authenticator/index.js';
import type { Text } from '../factors/factor.js';
import { recoveryCodesLeft } from '../factors/recovery-codes/index.js';
import { listTemplates, readTemplate } from '../factors/rhythm/templates.js';
import type { Device } from '../rhythm/index.js';
import { MAX_TRIES } from '../rhythm/index.js';
import { type Ranked, type Ranking, rankAccounts, searchAccounts } from '../store/admin-queries.js';
import { recentAttempts } from '../store/attempts.js';
import { nameKey } from '../store/name-key.js';
import type { Account, Attempt } from '../store/tables.js';
import { type AccountSummary, summarise } from './accounts-api.js';

const PAGE_SIZE = 50;

export interface UserRow extends AccountSummary, Partial<Pick<Ranked, 'attempts' | 'disowned' | 'latestAt'>> {
  /** Its rhythm tries are spent, so it takes a code. */
  locked: boolean;
  threshold: number | null;
  lastAttemptAt: number | null;
}

export interface UserQuery {
  list: 'all' | Ranking;
  q?: string | undefined;
  /** The `next` of the page before. */
  after?: string | undefined;
}

export interface UserPage {
  users: UserRow[];
  next: string | null;
}

function rowOf(account: Account): UserRow {
  const { tries, threshold, lastAttemptAt } = account;
  return { ...summarise(account), locked: tries >= MAX_TRIES, threshold, lastAttemptAt: lastAttemptAt || null };
}

async function rankedPage(
  { store }: Services,
  ranking: Ranking,
  after: string | undefined,
  size: number,
): Promise<UserPage> {
  const offset = /^\d{1,9}$/.test(after ?? '') ? Number(after) : 0;
  const found = await rankAccounts(store.reader, ranking, offset, size + 1);
  const users = found
    .slice(0, size)
    .map((each) => ({ ...rowOf(each), attempts: each.attempts, disowned: each.disowned, latestAt: each.latestAt }));
  return { users, next: found.length > size ? String(offset + size) : null };
}

/** A search is over all accounts, whichever list was asked for. */
export async function listUsers(
  services: Services,
  { list, q, after }: UserQuery,
  size = PAGE_SIZE,
): Promise<UserPage> {
  if (list !== 'all' && !q) return rankedPage(services, list, after, size);
  const text = q?.trim() ?? '';
  // PostgreSQL refuses a NUL, and no key has one.
  const from = Buffer.from(after ?? '', 'base64url')
    .toString()
    .replaceAll('\0', '');
  const found = await searchAccounts(services.store.reader, { text, key: nameKey(text), after: from, limit: size + 1 });
  const next = found.length > size ? Buffer.from(found[size - 1]!.usernameKey).toString('base64url') : null;
  return { users: found.slice(0, size).map(rowOf), next };
}

export type AttemptRow = Omit<
  Attempt,
  'accountId' | 'ip' | 'browserId' | 'newAccount' | 'monitor' | 'sampled' | 'matched'
> &
  Record<'monitor' | 'sampled' | 'matched', boolean> & { address: string };

export interface AttemptPage {
  attempts: AttemptRow[];
  /** The `before` of the next page. */
  next: number | null;
}

function attemptRowOf(attempt: Attempt): AttemptRow {
  const { at, outcome, device, text, tries, score, label, ip, agent, browser, strictness } = attempt;
  const flags = { monitor: !!attempt.monitor, sampled: !!attempt.sampled, matched: !!attempt.matched };
  // The last digits of a score are of no use to a reader, and would be to someone working back to the timings.
  const rounded = score === null ? null : Math.round(10 * score) / 10;
  return { at, outcome, device, text, tries, score: rounded, ...flags, label, address: ip, agent, browser, strictness };
}

export async function listAttempts(
  { store }: Services,
  id: string,
  before?: number,
  size = PAGE_SIZE,
): Promise<AttemptPage> {
  const found = await recentAttempts(store.reader, id, size + 1, before);
  return { attempts: found.slice(0, size).map(attemptRowOf), next: found.length > size ? found[size - 1]!.at : null };
}

export interface UserDetails extends AttemptPage {
  account: UserRow & { consentedAt: number | null; authenticator: boolean; recoveryCodesLeft: number };
  siteThreshold: number;
  /** Of a template, only its fitness is shown: the rest would tell the password's length and timings. */
  templates: { text: Text; device: Device; updatedAt: number; fitness: number[] }[];
}

export async function describeUser(services: Services, id: string, before?: number): Promise<UserDetails> {
  const details = await withAccount(services, id, NO_VISITOR, async (tx) => ({
    account: {
      ...rowOf(tx.account),
      consentedAt: tx.account.consentedAt,
      authenticator: hasAuthenticator(tx),
      recoveryCodesLeft: recoveryCodesLeft(tx),
    },
    siteThreshold: await siteStrictness(services, tx.db),
    templates: listTemplates(tx).map((listed) => ({
      ...listed,
      fitness: readTemplate(tx, listed.text, listed.device)?.template.fitness ?? [],
    })),
  }));
  return { ...details, ...(await listAttempts(services, id, before, 20)) };
}
