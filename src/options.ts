import { availableParallelism } from 'node:os';
import type { Request } from 'express';
import type { CookieOptions, Store as SessionStore } from 'express-session';
import * as z from 'zod';
import { type BreachCheckOption, checkBreachOptions } from './accounts/passwords/breach-check.js';
import type { Hasher } from './accounts/passwords/hashing.js';
import type { Limits, Mode, SendMail, Settings } from './accounts/settings.js';
import type { User } from './accounts/user.js';
import { KeygaitError } from './errors.js';
import { callback, isFunction } from './http/callback-option.js';
import type { PassportInstance, ResolvedOptions } from './http/context.js';
import { type LanguageOptions, languageOptions } from './http/languages.js';
import type { Links } from './http/urls.js';
import { checkMeterOptions, type MeterOptions } from './meter/index.js';
import { SCORE_RANGE, type Strictness, TOUCH_BY_DEFAULT } from './rhythm/index.js';
import { type Database, isDatabase } from './store/location.js';

/** docs/reference/options.md gives each default. */
export interface KeygaitOptions extends LanguageOptions {
  /** At least 32 random characters, or a list for rotation, newest first. Default: `KEYGAIT_SECRET`. */
  secret?: string | string[] | undefined;
  /** A SQLite path, a `postgres://` URL or the app's own `pg.Pool`. Default: `KEYGAIT_DATABASE`, or `keygait.sqlite`. */
  database?: Database | undefined;
  /** The PostgreSQL schema that holds keygait's tables. Default: `KEYGAIT_SCHEMA`, or the connection's own. */
  schema?: string | undefined;
  basePath?: string | undefined;
  /** The app's public URL. Mailed links are built from it. Default: `KEYGAIT_ORIGIN`. */
  origin?: string | undefined;
  /** Other origins whose pages may call the routes, open the socket and be returned to. */
  trustedOrigins?: string[] | undefined;
  siteName?: string | undefined;
  /** With `'email'`, people sign up and in by a confirmed email. It needs `sendMail`. */
  signInWith?: Settings['signInWith'] | undefined;
  /** The site's own help: a path, a URL or a `mailto:`. Pages link to it wherever someone could be stuck. */
  helpUrl?: string | undefined;
  registration?: Settings['registration'] | undefined;
  /** Return a message to refuse the registration. */
  beforeRegister?: Settings['beforeRegister'];
  /** `store` and `cookie` are for keygait's own session, which it supplies when the app has none. */
  session?:
    | { idleSeconds?: number; absoluteSeconds?: number; store?: SessionStore; cookie?: SessionCookie }
    | undefined;
  password?: (MeterOptions & { breachCheck?: BreachCheckOption | undefined }) | undefined;
  /** Return true for a user who must give a passkey or a code at every sign-in, such as an admin. */
  requireStrongProof?: Settings['requireStrongProof'];
  rhythm?:
    | {
        mode?: Mode | ((user: User) => Mode | Promise<Mode>);
        strictness?: Strictness;
        touch?: boolean;
        phrase?: string;
      }
    | undefined;
  limits?: Partial<Limits> | undefined;
  keepAttemptsDays?: number | undefined;
  hasher?: Hasher | undefined;
  sendMail?: SendMail | undefined;
  passport?: PassportInstance | undefined;
  /** Gives the app's own user for `req.user`. With none, the request is not signed in. */
  loadUser?: ((user: User, req: Request) => unknown) | undefined;
  /** Decides who has the `admin` role, in place of the roles that keygait stores. */
  isAdmin?: ((user: User, req: Request) => boolean | Promise<boolean>) | undefined;
  /** For an app that checks passwords itself. `signInUrl` turns keygait's own password routes off. */
  secondFactor?:
    | { signInUrl?: string; changePasswordUrl?: string; onSignIn?: (req: Request, user: User) => unknown }
    | undefined;
  pages?: false | { directory?: string; stylesheet?: string } | undefined;
  /** The app's own pages for mailed links and invitations, in place of keygait's. The token is added as a query. */
  links?: Links | undefined;
  /** The time in milliseconds since 1970, for tests. */
  clock?: (() => number) | undefined;
}

type SessionCookie = Pick<CookieOptions, 'domain' | 'secure'> & { sameSite?: 'lax' | 'strict' | 'none' };

const MAKE_SECRET = `Make one with: node -p "crypto.randomBytes(32).toString('base64url')"`;
const DAY_SECONDS = 86_400;

/** Names the known keys when it meets an unknown one. */
function group<Shape extends z.ZodRawShape>(shape: Shape): z.ZodObject<Shape, z.core.$strict> {
  const known = Object.keys(shape).join(', ');
  return z.strictObject(shape, {
    error: (issue) =>
      issue.code === 'unrecognized_keys'
        ? `there is no "${issue.keys[0]}". Use one of ${known}`
        : `give an object with any of ${known}`,
  });
}

const having = <T>(methods: string[], what: string): z.ZodType<T> =>
  z.custom<T>((value) => methods.every((name) => typeof Object(value)[name] === 'function'), `give ${what}`);
const positive = (standard: number): z.ZodDefault<z.ZodInt> =>
  z.int('give a whole number').min(1, 'give 1 or more').default(standard);
const webUrl = z.url({ protocol: /^https?$/, error: "give a URL such as 'https://example.com'" });
const appPage = z
  .string()
  .regex(/^(\/(?!\/)|https?:\/\/)\S*$/, "give a path such as '/confirm', or a full URL")
  .optional();
const secretText = z.string().min(32, `give at least 32 random characters. ${MAKE_SECRET}`);

/** More than the cores would starve the event loop; one less than libuv's threads leaves the app's file reads a place. */
const hashesAtOnce = (): number =>
  Math.max(1, Math.min(availableParallelism(), (Number(process.env.UV_THREADPOOL_SIZE) || 4) - 1));

const schema = group({
  secret: z.preprocess(
    (value) => (typeof value === 'string' ? [value] : value),
    z.array(secretText, `set this option or KEYGAIT_SECRET. ${MAKE_SECRET}`).min(1, 'give at least one secret'),
  ),
  database: z.custom<Database>(isDatabase, 'give a SQLite path or a postgres:// URL, or a pg.Pool'),
  schema: z
    .string()
    .regex(/^[a-z_][\w-]{0,62}$/i, "give a name such as 'auth'")
    .optional(),
  basePath: z
    .string()
    .regex(/^(\/[\w.~-]+)+$/, "give a path such as '/auth', with no slash at the end")
    .default('/auth'),
  origin: webUrl.optional(),
  trustedOrigins: z
    .array(
      webUrl
        .refine((value) => !value.includes('*'), 'give each origin in full')
        .transform((url) => new URL(url).origin),
    )
    .default([]),
  siteName: z
    .string()
    .regex(/^[^\p{Cc}]{1,100}$/u, 'give a name of one line')
    .optional(),
  signInWith: z.enum(['username', 'email']).default('username'),
  helpUrl: z
    .string()
    .regex(/^(\/(?!\/)|https?:\/\/|mailto:)/, "give a page such as '/help', or 'mailto:help@example.com'")
    .optional(),
  registration: z.enum(['open', 'invite', 'closed']).default('open'),
  beforeRegister: callback<Settings['beforeRegister']>().optional(),
  session: group({
    idleSeconds: positive(DAY_SECONDS),
    absoluteSeconds: positive(14 * DAY_SECONDS),
    store: having<SessionStore>(['get', 'set', 'destroy'], 'an express-session store').optional(),
    cookie: group({
      domain: z.string().optional(),
      secure: z.literal([true, false, 'auto'], "give true, false or 'auto'").optional(),
      sameSite: z.enum(['lax', 'strict', 'none']).optional(),
    }).optional(),
  }).prefault({}),
  password: z.looseObject({}, "give an object of the meter's options").optional(),
  requireStrongProof: callback<Settings['requireStrongProof']>().optional(),
  rhythm: group({
    mode: z
      .custom<Settings['rhythm']['mode']>(
        (value) => value === 'enforce' || value === 'monitor' || isFunction(value),
        "give 'enforce', 'monitor' or a function",
      )
      .default('enforce'),
    strictness: z
      .union(
        [z.enum(['relaxed', 'balanced', 'strict']), z.number().gt(SCORE_RANGE.min).max(SCORE_RANGE.max)],
        "give 'relaxed', 'balanced', 'strict' or a threshold",
      )
      .default('balanced'),
    touch: z.boolean().default(TOUCH_BY_DEFAULT),
    phrase: z
      .string()
      .normalize()
      .regex(/^\S[^\p{Cc}]{18,62}\S$/u, 'give 20 to 64 plain characters')
      .optional(),
  }).prefault({}),
  limits: group({
    failuresPerAddress: positive(100),
    failuresPerAccountAndAddress: positive(10),
    failuresPerAccount: positive(100),
    signInsPerAccount: positive(120),
    registrationsPerAddress: positive(100),
    resetRequestsPerAddress: positive(30),
    mailsPerAccount: positive(5),
    entriesPerAccount: positive(100),
    hashesAtOnce: positive(hashesAtOnce()),
    hashQueue: positive(256),
    sockets: positive(1000),
    socketsPerAddress: positive(20),
  }).prefault({}),
  keepAttemptsDays: positive(90),
  hasher: having<Hasher>(['hash', 'verify'], 'an object with hash and verify, such as @node-rs/argon2').optional(),
  sendMail: callback<SendMail>().optional(),
  passport: having<PassportInstance>(['initialize'], "the app's Passport instance").optional(),
  loadUser: callback<ResolvedOptions['loadUser']>().optional(),
  isAdmin: callback<ResolvedOptions['isAdmin']>().optional(),
  secondFactor: group({
    signInUrl: z
      .string()
      .regex(/^(\/(?!\/)|https?:\/\/)/, "give the app's sign-in page, such as '/login'")
      .optional(),
    changePasswordUrl: z
      .string()
      .regex(/^(\/(?!\/)|https?:\/\/)/, "give the app's page for a new password, such as '/settings/password'")
      .optional(),
    onSignIn: callback<ResolvedOptions['secondFactor']['onSignIn']>().optional(),
  }).prefault({}),
  pages: z
    .union(
      [z.literal(false), group({ directory: z.string().optional(), stylesheet: z.string().optional() })],
      'give false, or an object with directory or stylesheet',
    )
    .default({}),
  links: group({
    register: appPage,
    confirm: appPage,
    claim: appPage,
    forgot: appPage,
    reset: appPage,
    account: appPage,
  }).prefault({}),
  ...languageOptions,
  clock: callback<() => number>().optional(),
})
  .refine(({ signInWith, sendMail }) => signInWith !== 'email' || sendMail, {
    path: ['sendMail'],
    error: "signInWith: 'email' needs it, since an email counts only once it is confirmed",
  })
  .refine(({ sendMail, origin }) => !sendMail || origin, {
    path: ['origin'],
    error:
      "sendMail needs it, since a link must never be built from a request. Give a URL such as 'https://example.com'",
  });

/** Checks the options once, and fills in the defaults. */
export function resolveOptions(options: KeygaitOptions = {}): ResolvedOptions {
  const { KEYGAIT_SECRET, KEYGAIT_DATABASE, KEYGAIT_SCHEMA, KEYGAIT_ORIGIN } = process.env;
  const result = schema.safeParse({
    ...options,
    secret: options.secret ?? KEYGAIT_SECRET?.split(',').map((secret) => secret.trim()),
    database: options.database ?? (KEYGAIT_DATABASE || 'keygait.sqlite'),
    schema: options.schema ?? (KEYGAIT_SCHEMA || undefined),
    origin: options.origin ?? (KEYGAIT_ORIGIN || undefined),
  });
  if (!result.success) {
    const { path, message } = result.error.issues[0]!;
    throw new KeygaitError('invalid_option', `keygait option${path.length ? ` "${path.join('.')}"` : 's'}: ${message}`);
  }
  const { clock, siteName, password, ...rest } = result.data;
  const { breachCheck, ...meterOptions } = password ?? {};
  return {
    ...rest,
    password: checkMeterOptions(meterOptions),
    breachCheck: checkBreachOptions(breachCheck),
    siteName: siteName ?? (rest.origin ? new URL(rest.origin).hostname : 'keygait'),
    now: clock ?? ((): number => Date.now()),
  };
}
