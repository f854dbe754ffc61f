import type { Request, RequestHandler } from 'express';
import type { CookieOptions, Store as SessionStore } from 'express-session';
import { createEvents, type Emit, type On, type OnAny } from '../accounts/events.js';
import type { Services } from '../accounts/services.js';
import type { User } from '../accounts/user.js';
import { KeygaitError } from '../errors.js';
import { type RunningServices, type StartSettings, startServices } from '../flow/start.js';
import { resolvePolicy } from '../meter/options.js';
import { createLanguages, type LanguageOptions, type Languages } from './languages.js';
import { appLinkTo, baseFor, type Links } from './urls.js';

export interface PassportInstance {
  initialize(): RequestHandler;
}

/** The options, checked and with defaults filled in. */
export interface ResolvedOptions extends Omit<StartSettings, 'siteLanguage' | 'wordingIn' | 'linkTo'>, LanguageOptions {
  basePath: string;
  links: Links;
  session: StartSettings['session'] & { store?: SessionStore | undefined; cookie?: CookieOptions | undefined };
  passport?: PassportInstance | undefined;
  loadUser?: ((user: User, req: Request) => unknown) | undefined;
  isAdmin?: ((user: User, req: Request) => boolean | Promise<boolean>) | undefined;
  helpUrl?: string | undefined;
  secondFactor: {
    signInUrl?: string | undefined;
    changePasswordUrl?: string | undefined;
    onSignIn?: ((req: Request, user: User) => unknown) | undefined;
  };
  pages: false | { directory?: string | undefined; stylesheet?: string | undefined };
}

/** One keygait, as the HTTP layer sees it. */
export interface HttpContext {
  options: ResolvedOptions;
  emit: Emit;
  on: On;
  onAny: OnAny;
  /** Where the app mounted the middleware, as last seen. */
  mountPath: string;
  /** Waits for start-up. After a failure the next call tries again, so a database that was down needs no restart. */
  started(): Promise<Services>;
  languages: Languages;
  close(): Promise<void>;
}

export function createHttpContext(options: ResolvedOptions): HttpContext {
  const { emit, on, onAny } = createEvents();
  const { minLength, maxLength } = resolvePolicy(options.password);
  const languages = createLanguages({
    ...options,
    owner: 'keygait',
    templateDirectory: options.pages ? options.pages.directory : undefined,
    common: { site: options.siteName, minLength, maxLength },
    report: (error) => emit('error', error),
  });
  let starting: Promise<RunningServices> | undefined;
  let closed = false;

  const http: HttpContext = {
    options,
    emit,
    on,
    onAny,
    mountPath: '',
    started() {
      if (closed) return Promise.reject(new KeygaitError('database_unavailable', 'keygait has been closed.'));
      starting ??= startServices(settings, emit).catch((error) => {
        starting = undefined;
        throw error;
      });
      return starting;
    },
    languages,
    async close() {
      const stopping = starting;
      closed = true;
      starting = undefined;
      await (await stopping?.catch(() => undefined))?.close();
    },
  };
  const settings: StartSettings = {
    ...options,
    siteLanguage: languages.siteLanguage,
    wordingIn: languages.wordingIn,
    linkTo: (path) =>
      appLinkTo(options, path) ??
      (options.origin ? new URL(options.origin).origin : '') + baseFor(options, http.mountPath) + path,
  };
  return http;
}
