import { findByEmail } from '../accounts/mail/email-address.js';
import { inspectLink, invalidLink, isLinkLive, issueLink, spendLink } from '../accounts/mail/links.js';
import { mailThrottle, nameForUnconfirmed, recipientThrottle, sendMail } from '../accounts/mail/send.js';
import { requireStrongPassword } from '../accounts/passwords/strength.js';
import { policyFor } from '../accounts/policy.js';
import type { Services } from '../accounts/services.js';
import { endOwnSession } from '../accounts/sessions/logins.js';
import { countUse, enforceLimit } from '../accounts/throttles.js';
import { type AccountTransaction, withAccount } from '../accounts/transaction.js';
import { userOf } from '../accounts/user.js';
import type { Visitor } from '../accounts/visitor.js';
import { KeygaitError } from '../errors.js';
import type { ProofName } from '../factors/index.js';
import { availableProofs, type FirstFactor, spendProof } from '../factors/strong-proof.js';
import type { Device } from '../rhythm/index.js';
import { findAccountByName } from '../store/accounts.js';
import type { Account, Token } from '../store/tables.js';
import { listTokens } from '../store/tokens.js';
import { MINUTE_MS } from '../time.js';
import { hashIfNew, replacePassword, samePassword } from './account/new-password.js';
import { needsClaim, reserveEnrolment, startAfresh } from './sign-in/claim.js';
import { finishWithProof, trustBrowser } from './sign-in/complete-sign-in.js';
import { openSignIn } from './sign-in/open-sign-in.js';
import { startSecondFactor } from './sign-in/sign-in.js';
import { withVisitor } from './steps/pending.js';
import type { Step, StepResult } from './steps/types.js';

const ACCOUNTS_PER_EMAIL = 5;
/** A link with less time left than this is of little use to someone who has just asked for one. */
const USEFUL_MS = 10 * MINUTE_MS;
/** A reset begins with the mailbox, so a mailed code adds nothing to it. */
const BY_LINK: FirstFactor = { passwordChecked: false };

/** An unverified email will do for an account that nobody has signed in to yet: an import, or an unfinished sign-up. */
function canBeResetByMail({
  email,
  emailVerified,
  passwordHash,
  disabled,
  enrolled,
  source,
  unfinished,
}: Account): boolean {
  const isUnused = !enrolled && (source === 'import' || unfinished === 1);
  return Boolean(email && passwordHash) && !disabled && (emailVerified === 1 || isUnused);
}

/** Strangers can use up the allowance, so past it a link is still sent whenever the owner has no useful one. */
async function mayMailLink({ services, db, account, browser, now }: AccountTransaction): Promise<boolean> {
  // Anyone can begin a sign-up in another person's name. An imported email is the app's word.
  if (!account.emailVerified && account.source !== 'import')
    return !(await countUse(services, db, [recipientThrottle(account.email!)]));
  if (!(await countUse(services, db, [mailThrottle('reset', account.id, browser?.id)]))) return true;
  return !(await listTokens(db, 'reset', account.id, now + USEFUL_MS)).some((token) => isLinkLive(token, account));
}

async function mailResetLink(tx: AccountTransaction): Promise<void> {
  const { services, account } = tx;
  if (!canBeResetByMail(account) || !(await mayMailLink(tx))) return;
  const to = account.email!;
  const username = account.emailVerified ? account.username : nameForUnconfirmed(account.username, to);
  const link = await issueLink(services, tx.db, 'reset', account);
  tx.afterCommit(() => sendMail(services, { kind: 'reset', to, username, link, language: account.language }));
}

async function mailResetLinks(services: Services, visitor: Visitor, nameOrEmail: string): Promise<void> {
  const { reader } = services.store;
  const named = await findAccountByName(reader, nameOrEmail);
  const accounts = [...(named ? [named] : []), ...(await findByEmail(reader, nameOrEmail, ACCOUNTS_PER_EMAIL))];
  for (const id of new Set(accounts.map((account) => account.id)))
    await withAccount(services, id, visitor, mailResetLink);
}

/** Answers before looking, so that neither the reply nor its time tells whether the account exists. */
export async function requestReset(services: Services, visitor: Visitor, nameOrEmail: string): Promise<void> {
  if (!services.settings.sendMail) {
    throw new KeygaitError(
      'mail_unavailable',
      "This site sends no mail. Ask the site's administrators for a reset link.",
      { details: { problem: 'no_mail' } },
    );
  }
  await enforceLimit(services, { limit: 'resetRequestsPerAddress', subject: visitor.ip });
  setImmediate(() => mailResetLinks(services, visitor, nameOrEmail).catch((error) => services.emit('error', error)));
}

/** The link is enough from an admin, in a known browser, and for an account that has never had a second factor. */
const needsProofBeside = (tx: AccountTransaction, link: Token): boolean =>
  link.kind === 'reset' && !tx.browser && tx.account.enrolled === 1;

/** What the page of a reset link needs. */
export interface ResetFacts {
  username: string;
  /** For the meter, which must know what the server will. */
  email: string | null;
  needsCode: boolean;
  /** The strong proofs that would do, if one is needed. */
  codes: ProofName[];
  /** The account has passkeys, which the new password will leave working. */
  keepsPasskeys: boolean;
  /** False where the app checks the password itself, so that an admin's link resets the second factor alone. */
  ownsPassword: boolean;
}

export async function describeReset(services: Services, visitor: Visitor, value: string): Promise<ResetFacts> {
  const { token, account } = await inspectLink(services, ['reset', 'rescue'], value);
  const describe = async (tx: AccountTransaction): Promise<ResetFacts> => {
    const needsCode = needsProofBeside(tx, token);
    const proofs = availableProofs(tx, BY_LINK).map(({ name }) => name);
    const codes = needsCode ? proofs : [];
    const keepsPasskeys = token.kind === 'reset' && proofs.includes('passkey');
    const { username, email } = account;
    return { username, email, needsCode, codes, keepsPasskeys, ownsPassword: account.passwordHash !== null };
  };
  return withAccount(services, account.id, visitor, describe, invalidLink);
}

export interface ResetRequest {
  token: string;
  password: string;
  code?: string | undefined;
  device?: Device | undefined;
}

const missingProof = (): KeygaitError =>
  new KeygaitError(
    'invalid_code',
    'In this browser the link is not enough. Give a code too, or open it in your usual browser.',
    { details: { problem: 'missing' } },
  );

export async function resetPassword(services: Services, visitor: Visitor, request: ResetRequest): Promise<StepResult> {
  const { password, code, device } = request;
  const { token, account } = await inspectLink(services, ['reset', 'rescue'], request.token);
  if (!account.passwordHash) throw invalidLink();
  await requireStrongPassword(services, password, account);
  await enforceLimit(services, { limit: 'entriesPerAccount', subject: `reset\n${token.hash}` });
  const passwordHash = await hashIfNew(services, password, account.passwordHash);
  const policy = await policyFor(services, userOf(account));

  const reset = async (tx: AccountTransaction): Promise<Step> => {
    if (!isLinkLive(token, tx.account)) throw invalidLink();
    if (needsProofBeside(tx, token) && !code) throw missingProof();
    if (needsProofBeside(tx, token)) await spendProof(tx, code!, BY_LINK);
    // Only after the proof, or the link alone would test guesses at the password.
    if (!passwordHash) throw samePassword();
    await spendLink(tx, token);
    endOwnSession(tx);

    const isRescue = token.kind === 'rescue';
    const isProved = !isRescue && tx.account.enrolled === 1;
    if (isRescue) await startAfresh(tx);
    else tx.account.emailVerified = 1;
    if (isProved) await trustBrowser(tx);
    await replacePassword(tx, passwordHash);
    if (isProved) return finishWithProof(tx, await openSignIn(tx, { policy, passwordHash, device }));
    if (isRescue || needsClaim(tx) || tx.account.unfinished) await reserveEnrolment(tx);
    return startSecondFactor(tx, { policy, passwordHash, device });
  };
  return withAccount(services, account.id, visitor, withVisitor(reset), invalidLink);
}
