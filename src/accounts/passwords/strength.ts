import { KeygaitError } from '../../errors.js';
import { makeReason, type Verdict } from '../../meter/index.js';
import { countRefusal } from '../../store/attempts.js';
import type { Services } from '../services.js';
import { isBreached } from './breach-check.js';

/** What a guesser knows of the user. */
export interface UserDetails {
  username?: string | undefined;
  email?: string | null | undefined;
}

/** The meter's verdict, with the user's details, the site's name and its public phrase counted as known. */
export function ratePassword({ meter, settings, phrase }: Services, password: string, user: UserDetails): Verdict {
  return meter.check(password, { context: [user.username, user.email], siteWords: [settings.siteName, phrase] });
}

export function weakPassword({ reasons }: Pick<Verdict, 'reasons'>): KeygaitError {
  return new KeygaitError('weak_password', 'That password is too easy to guess.', { details: { reasons } });
}

/** A look-up that fails is reported, and refuses nothing. */
async function isKnownBreached({ settings, emit }: Services, password: string): Promise<boolean> {
  if (!settings.breachCheck) return false;
  return isBreached(password, settings.breachCheck).catch((error) => {
    emit('error', error);
    return false;
  });
}

/** Refuses a new password that is weak, or that is in a known breach. */
export async function requireStrongPassword(services: Services, password: string, user: UserDetails): Promise<void> {
  const verdict = ratePassword(services, password, user);
  if (verdict.acceptable && !(await isKnownBreached(services, password))) return;
  const reasons = verdict.acceptable ? [makeReason('breached', services.meter.policy)] : verdict.reasons;
  const codes = reasons.map(({ code }) => code);
  await countRefusal(services.store.db, codes, services.settings.now());
  throw weakPassword({ reasons });
}
