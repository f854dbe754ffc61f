type Verifier = (password: string) => Promise<boolean>;

const BCRYPT = /^\$2[aby]\$\d\d\$[./A-Za-z0-9]{53}$/;

/** A verifier for a hash that another library made, or `undefined` if it is the hasher's to check. */
export function foreignVerifier(hash: string): Verifier | undefined {
  if (!BCRYPT.test(hash)) return undefined;
  // PHP's `$2y$` is the same algorithm as `$2b$`.
  return async (password) => (await import('bcrypt')).compare(password, hash.replace('$2y$', '$2b$'));
}
