import { randomBytes } from 'node:crypto';
import { Secret, TOTP } from 'otpauth';
import { type AccountTransaction, withAccount } from '../accounts/transaction.js';
import type { User } from '../accounts/user.js';
import { NO_VISITOR } from '../accounts/visitor.js';
import { type AccountSummary, lookUp, type Who } from '../admin/accounts-api.js';
import { KeygaitError } from '../errors.js';
import { addRecoveryCode, markRecoveryCodesSaved, offerRecoveryCodes } from '../factors/recovery-codes/index.js';
import type { NewAccount } from '../flow/sign-up/add-account.js';
import type { EnrolStep, Overview, Step, VerifyStep } from '../flow/steps/types.js';
import { contextOf, type Keygait } from '../keygait.js';
import { forgetProofs } from '../store/logins.js';
import { clearCounts } from '../store/throttles.js';
import { callRoute, KEEP_COOKIES, type TestClient } from './client.js';

export type { TestClient };

export interface TestUser extends AccountSummary {
  password: string;
}

/** The password, with the name or the email that the site signs in with. */
export type Credentials = { password: string } & ({ username: string } | { email: string });

export interface SignInOptions {
  /** Whether the session passes `auth.requireFresh`. Default: false, as after a sign-in by rhythm. */
  fresh?: boolean | undefined;
}

export interface TestUsersOptions {
  /** Where keygait's routes are, as the client reaches them. Default: the mount point and `basePath`, such as `/auth`. */
  baseUrl?: string | undefined;
}

export interface TestUsers {
  /** Makes an account that has a second factor. A name and a password are made up unless given. */
  create(account?: Partial<NewAccount>): Promise<TestUser>;
  /** Signs the client in through keygait's own routes. */
  signIn(client: TestClient, user: Credentials, options?: SignInOptions): Promise<User>;
  /** Finishes a sign-in whose password the client has given already, to the app's own form or to keygait's. */
  passSecondFactor(client: TestClient, who: Who, options?: SignInOptions): Promise<User>;
  /** Gives a strong proof, so that the client's session passes `auth.requireFresh` for 10 minutes. */
  makeFresh(client: TestClient): Promise<void>;
  /** Gives a code that works once, for a test that fills in the form itself. */
  code(who: Who): Promise<string>;
}

/**
 * Users for an app's own tests. It makes accounts and codes through `auth`, and signs in over HTTP as a person would.
 * It adds nothing to the running app.
 *
 * @example
 * const users = testUsers(auth);
 * const agent = request.agent(app);
 * await users.signIn(agent, await users.create({ roles: ['admin'] }));
 * await agent.get('/reports').expect(200);
 */
export function testUsers(auth: Keygait, { baseUrl }: TestUsersOptions = {}): TestUsers {
  const http = contextOf(auth);
  if (!http) {
    throw new KeygaitError(
      'invalid_option',
      'testUsers takes what keygait() gave. After jest.resetModules(), require keygait/testing again too.',
    );
  }
  const call = <Reply = Step>(client: TestClient, path: string, body?: object): Promise<Reply> =>
    callRoute(client, (baseUrl?.replace(/\/$/, '') ?? http.mountPath + http.options.basePath) + path, body);

  const change = async <T>(who: Who, apply: (tx: AccountTransaction) => Promise<T>): Promise<T> => {
    const services = await http.started();
    const account = await lookUp(services, who);
    const name = JSON.stringify(typeof who === 'string' ? who : { id: who.id });
    if (account) return withAccount(services, account.id, NO_VISITOR, apply);
    throw new KeygaitError('not_found', `There is no account ${name}. An app's own users are found by { id }.`);
  };

  /** A suite signs one user in far more often than the limits let a person. */
  const code = (who: Who): Promise<string> =>
    change(who, (tx) => clearCounts(tx.db, tx.account.id).then(() => addRecoveryCode(tx)));

  const enrol = async (client: TestClient, step: EnrolStep): Promise<Step> => {
    if (step.monitor) return call(client, '/enrol', { consent: false });
    const { authenticator } = await call<EnrolStep>(client, '/enrol/start', { factor: 'authenticator' });
    const totp = new TOTP({ secret: authenticator!.secret });
    return call(client, '/enrol', { code: totp.generate({ timestamp: http.options.now() }) });
  };

  async function makeFresh(client: TestClient): Promise<void> {
    await call(client, '/prove', { code: await code(await call<User>(client, '/me')) });
  }

  async function makeStale(client: TestClient): Promise<void> {
    const { user, browsers } = await call<Overview>(client, '/account');
    // Only a proof makes a session fresh, and that makes its browser known too.
    const own = browsers.find(({ current }) => current);
    if (own) await change(user, (tx) => forgetProofs(tx.db, user.id, own.id));
  }

  async function passSecondFactor(client: TestClient, who: Who, { fresh }: SignInOptions = {}): Promise<User> {
    let step = await call(client, '/state');
    if (step.next === 'login') {
      throw new Error(
        `keygait/testing: this client has no sign-in under way. Check that its password was taken. ${KEEP_COOKIES}`,
      );
    }
    if ('triesLeft' in step) step = await call(client, '/verify', { code: await code(who) });
    if (step.next === 'enrol') await enrol(client, step);
    await call(client, '/continue', { saved: true });
    await (fresh ? makeFresh : makeStale)(client);
    return call<User>(client, '/me');
  }

  return {
    async create(given = {}) {
      const name = `user-${randomBytes(6).toString('hex')}`;
      const { password = randomBytes(18).toString('base64url') } = given;
      const account = await auth.accounts.create({
        ...(http.options.signInWith === 'email' ? { email: `${name}@example.com` } : { username: name }),
        authenticatorSecret: new Secret().base32,
        ...given,
        password,
      });
      await change(account, (tx) => offerRecoveryCodes(tx).then(() => markRecoveryCodesSaved(tx)));
      return { ...account, password };
    },
    async signIn(client, user, options) {
      if (http.options.secondFactor.signInUrl) {
        throw new KeygaitError(
          'invalid_option',
          "This app checks passwords itself. Post to the app's sign-in form, then call passSecondFactor.",
        );
      }
      const { username, email, password }: Partial<TestUser> = user;
      const step = await call(client, '/login', { username, email, password });
      return passSecondFactor(client, step.next === 'done' ? step.user : (step as VerifyStep).username, options);
    },
    passSecondFactor,
    makeFresh,
    code,
  };
}
