import type { Services } from '../accounts/services.js';
import { siteStrictness } from '../accounts/strictness.js';
import { noAccount, withAccount } from '../accounts/transaction.js';
import { NO_VISITOR } from '../accounts/visitor.js';
import { hasAuthenticator } from '../factors/authenticator/index.js';
import type { Text } from '../factors/factor.js';
import { PROOF_FACTORS } from '../factors/index.js';
import { recoveryCodesLeft } from '../factors/recovery-codes/index.js';
import { listTemplates, readTemplate } from '../factors/rhythm/templates.js';
import { findSignIn } from '../flow/report.js';
import { type Device, MAX_TRIES, thresholdOf } from '../rhythm/index.js';
import { findLocks, findStates, type Lock, listInState, STATES, type State } from '../store/account-states.js';
import { findAccount } from '../store/accounts.js';
import {
  countTouchRejections,
  type Ranked,
  type Ranking,
  rankAccounts,
  searchAccounts,
} from '../store/admin-queries.js';
import { recentAttempts } from '../store/attempts.js';
import { listBrowsers } from '../store/browsers.js';
import { nameKey } from '../store/name-key.js';
import type { Account, Attempt } from '../store/tables.js';
import { type AccountSummary, summarise } from './accounts-api.js';
import { failed, KINDS } from './rates/sign-ins.js';
import { stateRulesOf } from './states.js';

const PAGE_SIZE = 50;
const ATTEMPTS_ON_USER_PAGE = 20;
/** An owner is often rejected if this many of their latest sign-ins were. */
const OFTEN_REJECTED = { rejections: 3, latest: 20 };

export const LISTS = ['all', ...STATES, 'rejected', 'suspect'] as const;

export interface UserRow extends AccountSummary, Partial<Pick<Ranked, 'attempts' | 'disowned' | 'latestAt'>> {
  /** The most urgent first. */
  states: State[];
  /** Unlocking would help it: it is `locked`, or has its `triesSpent`. */
  locked: boolean;
  /** Its own strictness. */
  threshold: number | null;
  lastAttemptAt: number | null;
  /** In the list `rejected`: how many of its `attempts` were on touch screens. */
  onTouch?: number;
}

export interface UserQuery {
  list: (typeof LISTS)[number];
  q?: string | undefined;
  /** The `next` of the page before. */
  after?: string | undefined;
}

export interface UserPage {
  users: UserRow[];
  next: string | null;
}

async function rowsOf(services: Services, accounts: Account[]): Promise<UserRow[]> {
  const ids = accounts.map(({ id }) => id);
  const statesOf = await findStates(services.store.reader, stateRulesOf(services), ids);
  return accounts.map((account) => {
    const { id, threshold, lastAttemptAt } = account;
    const states = statesOf(id);
    const locked = states.includes('locked') || states.includes('triesSpent');
    return { ...summarise(account), states, locked, threshold, lastAttemptAt: lastAttemptAt || null };
  });
}

async function rankedPage(services: Services, ranking: Ranking, after: string, size: number): Promise<UserPage> {
  const offset = /^\d{1,9}$/.test(after) ? Number(after) : 0;
  const { reader } = services.store;
  const found = await rankAccounts(reader, stateRulesOf(services), ranking, { offset, limit: size + 1 });
  const rows = await rowsOf(services, found.slice(0, size));
  const ids = rows.map(({ id }) => id);
  const onTouch = ranking === 'rejected' ? await countTouchRejections(reader, ids) : undefined;
  const users = rows.map((row, i) => {
    const { attempts, disowned, latestAt } = found[i]!;
    return { ...row, attempts, disowned, latestAt, ...(onTouch && { onTouch: onTouch(row.id) }) };
  });
  return { users, next: found.length > size ? String(offset + size) : null };
}

/** A search is over all accounts, whichever list was asked for. */
export async function listUsers(services: Services, query: UserQuery, size = PAGE_SIZE): Promise<UserPage> {
  const { q = '', after = '' } = query;
  const list = q ? 'all' : query.list;
  if (list === 'rejected' || list === 'suspect') return rankedPage(services, list, after, size);

  const { reader } = services.store;
  // PostgreSQL refuses a NUL, and no key has one.
  const page = { after: Buffer.from(after, 'base64url').toString().replaceAll('\0', ''), limit: size + 1 };
  const found =
    list === 'all'
      ? await searchAccounts(reader, { text: q.trim(), key: nameKey(q.trim()), ...page })
      : await listInState(reader, stateRulesOf(services), list, page);
  const next = found.length > size ? Buffer.from(found[size - 1]!.usernameKey).toString('base64url') : null;
  return { users: await rowsOf(services, found.slice(0, size)), next };
}

export async function findUser({ store }: Services, id: string): Promise<AccountSummary> {
  const account = await findAccount(store.reader, id);
  if (!account) throw noAccount();
  return summarise(account);
}

type AttemptFlag = 'monitor' | 'sampled' | 'matched';

export interface AttemptRow
  extends Omit<Attempt, 'accountId' | 'ip' | 'browserId' | 'newAccount' | AttemptFlag>,
    Record<AttemptFlag, boolean> {
  /** The IP address. */
  address: string;
  /** The score that would have passed. Null with no try, and for a sign-in of format 1. */
  needed: number | null;
}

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
  const needed = browser && strictness !== null ? thresholdOf(strictness, browser) : null;
  return {
    at,
    outcome,
    device,
    text,
    tries,
    score: rounded,
    needed,
    ...flags,
    label,
    address: ip,
    agent,
    browser,
    strictness,
  };
}

export const findAttemptRow = (services: Services, id: string, at: number): Promise<AttemptRow> =>
  withAccount(services, id, NO_VISITOR, async (tx) => attemptRowOf(await findSignIn(tx, at)));

export async function listAttempts(
  { store }: Services,
  id: string,
  before: number | undefined,
  size: number,
): Promise<AttemptPage> {
  const found = await recentAttempts(store.reader, id, size + 1, before);
  return { attempts: found.slice(0, size).map(attemptRowOf), next: found.length > size ? found[size - 1]!.at : null };
}

export interface UserDetails extends AttemptPage {
  account: UserRow & {
    consentedAt: number | null;
    /** The earliest sign-in with the present password that was reported as someone else's. */
    reportedAt: number | null;
    locks: Lock[];
    /** Where no rhythm try is left: in new browsers, and in how many known ones. */
    triesSpent: { newBrowsers: boolean; knownBrowsers: number };
    /** Of the owner's latest sign-ins that rhythm judged. Null unless it rejected several. */
    oftenRejected: Record<'rejections' | 'signIns' | 'onTouch', number> | null;
    /** The strong proofs that it has. */
    proofs: string[];
    authenticator: boolean;
    recoveryCodesLeft: number;
  };
  siteThreshold: number;
  /** Of a template, only its fitness is shown: the rest would tell the password's length and timings. */
  templates: { text: Text; device: Device; updatedAt: number; fitness: number[] }[];
}

async function findOftenRejected({ store }: Services, id: string): Promise<UserDetails['account']['oftenRejected']> {
  const judged = (await recentAttempts(store.reader, id, OFTEN_REJECTED.latest)).filter(KINDS.judged);
  const rejected = judged.filter(failed);
  if (rejected.length < OFTEN_REJECTED.rejections) return null;
  const onTouch = rejected.filter(({ device }) => device === 'touch').length;
  return { rejections: rejected.length, signIns: judged.length, onTouch };
}

export async function describeUser(services: Services, id: string, before?: number): Promise<UserDetails> {
  const { reader } = services.store;
  const { account, factors, templates } = await withAccount(services, id, NO_VISITOR, async (tx) => ({
    account: tx.account,
    factors: {
      proofs: PROOF_FACTORS.filter(({ proof }) => proof.isAvailable(tx)).map(({ name }) => name),
      authenticator: hasAuthenticator(tx),
      recoveryCodesLeft: recoveryCodesLeft(tx),
    },
    templates: listTemplates(tx).map((listed) => ({
      ...listed,
      fitness: readTemplate(tx, listed.text, listed.device)?.template.fitness ?? [],
    })),
  }));
  const [[row], locks, browsers, siteThreshold, attempts, oftenRejected] = await Promise.all([
    rowsOf(services, [account]),
    findLocks(reader, stateRulesOf(services), id),
    listBrowsers(reader, id),
    siteStrictness(services, reader),
    listAttempts(services, id, before, ATTEMPTS_ON_USER_PAGE),
    findOftenRejected(services, id),
  ]);
  const isSpent = ({ tries }: { tries: number }): boolean => tries >= MAX_TRIES;
  const triesSpent = { newBrowsers: isSpent(account), knownBrowsers: browsers.filter(isSpent).length };
  const { consentedAt, reportedAt } = account;
  return {
    account: { ...row!, consentedAt, reportedAt, locks, triesSpent, oftenRejected, ...factors },
    siteThreshold,
    templates,
    ...attempts,
  };
}
