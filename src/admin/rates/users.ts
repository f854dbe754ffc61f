import { siteThreshold } from '../../accounts/admin.js';
import { hasAuthenticator, recoveryCodesLeft } from '../../accounts/codes.js';
import type { Core } from '../../accounts/core.js';
import { type AccountSummary, summarise } from '../../accounts/directory.js';
import { nameKey } from '../../accounts/names.js';
import type { Text } from '../../accounts/steps.js';
import { listTemplates, readTemplate } from '../../accounts/templates.js';
import { MAX_TRIES } from '../../accounts/tries.js';
import { NOBODY, withAccount } from '../../accounts/work.js';
import type { Device } from '../../rhythm/index.js';
import { recentAttempts } from '../../store/attempts.js';
import { type Ranked, type Ranking, rankAccounts, searchAccounts } from '../../store/census.js';
import type { Account, Attempt } from '../../store/tables.js';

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
  { store }: Core,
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
export async function listUsers(core: Core, { list, q, after }: UserQuery, size = PAGE_SIZE): Promise<UserPage> {
  if (list !== 'all' && !q) return rankedPage(core, list, after, size);
  const text = q?.trim() ?? '';
  // PostgreSQL refuses a NUL, and no key has one.
  const from = Buffer.from(after ?? '', 'base64url')
    .toString()
    .replaceAll('\0', '');
  const found = await searchAccounts(core.store.reader, { text, key: nameKey(text), after: from, limit: size + 1 });
  const next = found.length > size ? Buffer.from(found[size - 1]!.usernameKey).toString('base64url') : null;
  return { users: found.slice(0, size).map(rowOf), next };
}

export type AttemptRow = Omit<Attempt, 'accountId' | 'monitor' | 'sampled' | 'matched'> &
  Record<'monitor' | 'sampled' | 'matched', boolean>;

export interface AttemptPage {
  attempts: AttemptRow[];
  /** The `before` of the next page. */
  next: number | null;
}

function attemptRowOf(attempt: Attempt): AttemptRow {
  const { at, outcome, device, text, tries, score, label, address, agent } = attempt;
  const flags = { monitor: !!attempt.monitor, sampled: !!attempt.sampled, matched: !!attempt.matched };
  // The last digits of a score are of no use to a reader, and would be to someone working back to the timings.
  const rounded = score === null ? null : Math.round(10 * score) / 10;
  return { at, outcome, device, text, tries, score: rounded, ...flags, label, address, agent };
}

export async function listAttempts(
  { store }: Core,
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

export async function describeUser(core: Core, id: string, before?: number): Promise<UserDetails> {
  const details = await withAccount(core, id, NOBODY, async (work) => ({
    account: {
      ...rowOf(work.account),
      consentedAt: work.account.consentedAt,
      authenticator: hasAuthenticator(work),
      recoveryCodesLeft: recoveryCodesLeft(work),
    },
    siteThreshold: await siteThreshold(core, work.db),
    templates: listTemplates(work).map((listed) => ({
      ...listed,
      fitness: readTemplate(work, listed.text, listed.device)?.template.fitness ?? [],
    })),
  }));
  return { ...details, ...(await listAttempts(core, id, before, 20)) };
}
