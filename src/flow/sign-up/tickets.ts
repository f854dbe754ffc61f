import type { Services } from '../../accounts/services.js';
import type { Visitor } from '../../accounts/visitor.js';
import { digest, storeToken } from '../../store/tokens.js';
import { CLOCK_SKEW_MS, isRecent, MINUTE_MS } from '../../time.js';
import { stepExpired } from '../steps/pending.js';

const LASTS_MS = 2 * MINUTE_MS;
const ASSOCIATED_DATA = 'ticket';

type TicketFacts = Pick<Visitor, 'pendingId' | 'loginId' | 'language'>;

/**
 * An upgrade request passes through no middleware, so the socket learns whose it is from a ticket. Most tickets are
 * never used, so one is sealed rather than stored.
 */
export function issueTicket({ store, settings }: Services, { pendingId, loginId, language }: TicketFacts): string {
  const contents = JSON.stringify({ pendingId, loginId, language, issuedAt: settings.now() });
  return store.sealer.seal(ASSOCIATED_DATA, Buffer.from(contents)).toString('base64url');
}

function openTicket({ store }: Services, sealed: Buffer): TicketFacts & { issuedAt: number } {
  try {
    return JSON.parse(store.sealer.open(ASSOCIATED_DATA, sealed).toString());
  } catch {
    throw stepExpired();
  }
}

/** Gives what the ticket holds, once. */
export async function redeemTicket(services: Services, ticket: string): Promise<TicketFacts> {
  const sealed = Buffer.from(ticket, 'base64url');
  const { issuedAt, ...facts } = openTicket(services, sealed);
  if (!isRecent(issuedAt, LASTS_MS, services.settings.now())) throw stepExpired();
  const isFirstUse = await storeToken(services.store.db, {
    // Of the bytes, since several texts decode to the same ones.
    hash: digest(sealed.toString('base64url')),
    kind: 'answered',
    accountId: null,
    credentialVersion: null,
    data: '',
    expiresAt: issuedAt + LASTS_MS + CLOCK_SKEW_MS,
  });
  if (!isFirstUse) throw stepExpired();
  return facts;
}
