import type { Services } from '../accounts/services.js';
import { IDLE_MS } from '../flow/steps/pending.js';
import type { StateRules } from '../store/account-states.js';
import { DAY_MS } from '../time.js';

const ATTACK_LASTS_MS = 7 * DAY_MS;

export function stateRulesOf({ settings }: Services): StateRules {
  const { failuresPerAccount, failuresPerAccountAndAddress, signInsPerAccount, entriesPerAccount } = settings.limits;
  return {
    now: settings.now(),
    limits: { failuresPerAccount, failuresPerAccountAndAddress, signInsPerAccount, entriesPerAccount },
    underWayMs: IDLE_MS.verify,
    attackLastsMs: ATTACK_LASTS_MS,
  };
}
