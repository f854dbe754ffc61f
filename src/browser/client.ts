import type { User } from '../accounts/user.js';
import type { SecondFactorName as Factor } from '../factors/index.js';
import type { Mailed, Overview, Step } from '../flow/steps/types.js';
import type { Device, Sample } from '../rhythm/index.js';
import { listSupport } from './passkeys/support.js';
import type { Entry } from './recorder.js';
import type { Strength } from './request.js';
import { request } from './request.js';

/** Whichever the site signs in with. */
type SignInName = { username: string } | { email: string };

/** One method for each route of the sign-in flow. Each rejects with a `RequestError`. */
export interface Client {
  /** Without a trailing slash. */
  readonly baseUrl: string;
  register(body: {
    /** Left out under `signInWith: 'email'`. */
    username?: string;
    password: string;
    email?: string;
    invite?: string;
    device?: Device;
    /** The password was pasted or filled in, so a passkey suits better than rhythm. */
    filled?: boolean;
    [ownField: string]: unknown;
  }): Promise<Step>;
  strength(body: { password: string; username?: string; email?: string }): Promise<Strength>;
  login(body: SignInName & { password: string; sample?: Sample; device?: Device }): Promise<Step>;
  verify(body: Entry | { code: string; remember?: boolean; typedByMe?: boolean }): Promise<Step>;
  /** Makes the session fresh with a strong proof, after a `proof_required`. */
  prove(body: { code: string }): Promise<Step>;
  mailCode(): Promise<Mailed>;
  /** Switches the factor that is being enrolled, or takes up one of a `done` step's `offers`. */
  startEnrol(body: { factor: Factor; device?: Device }): Promise<Step>;
  /** Gives an authenticator's first code, a new passkey, or consent alone. For entries, see `createEnrolment`. */
  enrol(body: { code: string; name?: string } | ({ consent: boolean } & Partial<Entry>)): Promise<Step>;
  /** Leaves a `done` step. Its recovery codes count as saved, unless `saved` is false: then they are offered again. */
  continue(body?: { saved?: boolean }): Promise<Step>;
  state(): Promise<Step>;
  me(): Promise<User>;
  logout(): Promise<Step>;
  forgot(body: SignInName): Promise<Step>;
  reset(body: { token: string; password: string; code?: string; device?: Device }): Promise<Step>;
  account(): Promise<Overview>;
  /** Any other route, by its path under the base URL. */
  get<Reply = unknown>(path: string): Promise<Reply>;
  post<Reply = Step>(path: string, body?: object): Promise<Reply>;
}

/**
 * A client for keygait's JSON routes. `baseUrl` may be on another origin, if that server lists this one in
 * `trustedOrigins`; cookies are sent either way. With `passkeys`, steps offer a passkey wherever this browser could
 * make one, so the app must be ready to show that.
 *
 * @example
 * const client = createClient({ baseUrl: 'https://api.example.com/auth' });
 * const step = await client.state();
 * if (step.next === 'done') console.log(step.user.username);
 */
export function createClient(options: { baseUrl?: string; passkeys?: boolean } = {}): Client {
  const baseUrl = (options.baseUrl ?? '/auth').replace(/\/+$/, '');
  const send = async <Reply>(path: string, body?: object): Promise<Reply> =>
    request(baseUrl + path, body, options.passkeys ? { 'keygait-supports': await listSupport() } : {});
  const get = <Reply>(path: string): Promise<Reply> => send(path);
  const post = <Reply>(path: string, body: object = {}): Promise<Reply> => send(path, body);

  return {
    baseUrl,
    register: (body) => post('/register', body),
    strength: (body) => post('/strength', body),
    login: (body) => post('/login', body),
    verify: (body) => post('/verify', body),
    prove: (body) => post('/prove', body),
    mailCode: () => post('/code/mail'),
    startEnrol: (body) => post('/enrol/start', body),
    enrol: (body) => post('/enrol', body),
    continue: (body) => post('/continue', { saved: body?.saved }),
    state: () => get('/state'),
    me: () => get('/me'),
    logout: () => post('/logout'),
    forgot: (body) => post('/forgot', body),
    reset: (body) => post('/reset', body),
    account: () => get('/account'),
    get,
    post,
  };
}
