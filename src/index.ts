// Passport's types declare `req.user`. Without this line, an app that lists its `types` would not get them.
/// <reference types="passport" preserve="true" />
import type { User as KeygaitUser } from './accounts/user.js';
import { createHttpContext } from './http/context.js';
import { assemble, type Keygait } from './keygait.js';
import { type KeygaitOptions, resolveOptions } from './options.js';

export type { Hasher } from './accounts/passwords/hashing.js';
export type { Limits, Mail, MailKind, Mode, Registration, SendMail } from './accounts/settings.js';
export type { User } from './accounts/user.js';
export type { AccountSummary, Accounts, Who } from './admin/accounts-api.js';
export { ERROR_STATUS, type ErrorCode, KeygaitError } from './errors.js';
export type { SecondFactorName as Factor } from './factors/index.js';
export type { NewAccount } from './flow/sign-up/add-account.js';
export type { ConfirmStep, DoneStep, EnrolStep, LoginStep, Overview, Step, VerifyStep } from './flow/steps/types.js';
export { type PasswordPolicy, type PasswordPolicyOptions, passwordPolicy } from './http/password-policy.js';
export type { SecondFactor, SecondFactorUser } from './http/second-factor.js';
export type { Events, Health } from './keygait.js';
export type { Messages } from './languages/catalogue.js';
export type { Keygait, KeygaitOptions };

/**
 * An app whose `req.user` is its own says so here.
 *
 * @example
 * declare module 'keygait' {
 *   interface Register {
 *     user: AppUser;
 *   }
 * }
 */
// biome-ignore lint/suspicious/noEmptyInterface: apps add to it
export interface Register {}

type RequestUser = Register extends { user: infer Own extends object } ? Own : KeygaitUser;

declare global {
  namespace Express {
    interface User extends RequestUser {}
  }
}

/**
 * Sign-up, enrolment, sign-in, an account page and an admin console, as one middleware.
 *
 * @example
 * const auth = keygait();
 * app.use(auth);
 * app.get('/account', auth.required, (req, res) => res.json(req.user));
 */
export function keygait(options?: KeygaitOptions): Keygait {
  return assemble(createHttpContext(resolveOptions(options)));
}
