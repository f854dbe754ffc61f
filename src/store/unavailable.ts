import { KeygaitError } from '../errors.js';

/** Turns a driver's failure into one error, whose message tells a client nothing of the database. */
export function unavailable(cause: unknown): never {
  throw new KeygaitError('database_unavailable', 'The account database cannot be used just now. Try again shortly.', {
    cause,
    details: { retryAfter: 5 },
  });
}
