import type { Services } from './services.js';
import type { Mode } from './settings.js';
import type { User } from './user.js';

/** What the app has decided for one user's sign-ins. */
export interface SignInPolicy {
  mode: Mode;
  /** Neither rhythm nor a remembered browser will do. */
  strongProofOnly: boolean;
}

/** Call it outside any transaction, since the app's functions may be slow. An unclear answer is the strict one. */
export async function policyFor({ settings }: Services, user: User): Promise<SignInPolicy> {
  if (await settings.requireStrongProof?.(user)) return { mode: 'enforce', strongProofOnly: true };
  const { mode } = settings.rhythm;
  const chosen = typeof mode === 'function' ? await mode(user) : mode;
  return { mode: chosen === 'monitor' ? 'monitor' : 'enforce', strongProofOnly: false };
}
