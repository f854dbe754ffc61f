import type { NextFunction, Request, RequestHandler, Response } from 'express';
import * as z from 'zod';
import { weakPassword } from '../accounts/passwords/strength.js';
import { KeygaitError } from '../errors.js';
import { checkMeterOptions, loadMeter, type Meter, type MeterOptions, type Verdict } from '../meter/index.js';
import { resolvePolicy } from '../meter/options.js';
import { packageFile } from '../package-file.js';
import { callback } from './callback-option.js';
import { createLanguages, type LanguageOptions, languageOptions } from './languages.js';
import { asError, errorBody } from './pages/failures.js';
import { parseInput, readBody } from './request/body.js';
import { password } from './routes/fields.js';
import { describeVerdict } from './strength.js';

type Details = (string | null | undefined)[];

export interface PasswordPolicyOptions extends MeterOptions, LanguageOptions {
  /** The body's field that holds the new password. Default: `password`. */
  field?: string | undefined;
  /** Fields of the body and of `req.user` that the password must not be made of. Default: `username`, `email`, `name`. */
  contextFields?: string[] | undefined;
  /** Gives any other details of the user that it must not be made of. */
  context?: ((req: Request) => Details | Promise<Details>) | undefined;
  /** Return true to let a request through unchecked, such as a sign-up with no password. `req.body` has been read. */
  skip?: ((req: Request) => boolean | Promise<boolean>) | undefined;
  /** Answers in place of the 422, for example by showing the app's form again. `req.body` is intact. */
  onRefusal?: ((req: Request, res: Response, verdict: Verdict) => unknown) | undefined;
}

export interface PasswordPolicy extends RequestHandler {
  /** Serves the live meter where it is mounted: `POST /strength` and `/assets/meter.js`. */
  widget: RequestHandler;
  /** Rejects if the model cannot be loaded. Requests are then refused. */
  ready: Promise<void>;
}

/** A body that the app has parsed, a form with a file say, is the app's to limit. */
async function readBodyOnce(req: Request, res: Response): Promise<void> {
  if (!req.readableEnded || !req.body) req.body = await readBody(req, res);
}

const ownOptions = z.object({
  field: z.string().min(1).default('password'),
  contextFields: z.array(z.string()).default(['username', 'email', 'name']),
  context: callback<PasswordPolicyOptions['context']>().optional(),
  skip: callback<PasswordPolicyOptions['skip']>().optional(),
  onRefusal: callback<PasswordPolicyOptions['onRefusal']>().optional(),
  ...languageOptions,
});

/**
 * The meter alone, guarding the app's own route. It needs no database, secret or native module.
 *
 * @example
 * app.post('/signup', passwordPolicy({ siteWords: ['Acme'] }), createUser);
 */
export function passwordPolicy(options: PasswordPolicyOptions = {}): PasswordPolicy {
  const own = ownOptions.safeParse(options);
  if (!own.success) {
    const { path, message } = own.error.issues[0]!;
    throw new KeygaitError('invalid_option', `passwordPolicy option "${path.join('.')}": ${message}`);
  }
  const { field, contextFields, context, skip, onRefusal } = own.data;
  const meterOptions = checkMeterOptions(
    Object.fromEntries(Object.entries(options).filter(([name]) => !Object.hasOwn(ownOptions.shape, name))),
  );
  const { minLength, maxLength } = resolvePolicy(meterOptions);
  const { wordingFor } = createLanguages({
    ...own.data,
    owner: 'passwordPolicy',
    common: { minLength, maxLength },
    report: (error) => process.emitWarning(error),
  });

  let loading: Promise<Meter> | undefined;
  const meter = (): Promise<Meter> => {
    loading ??= loadMeter(meterOptions).catch((error) => {
      loading = undefined;
      throw error;
    });
    return loading;
  };

  async function detailsOf(req: Request): Promise<string[]> {
    const names = [...new Set([...contextFields, 'username', 'email'])];
    const fields = [req.body, req.user].flatMap((source) => names.map((name) => source?.[name]));
    const details = [...fields, ...((await context?.(req)) ?? [])];
    return details.filter((value) => typeof value === 'string').map((text) => text.slice(0, 512));
  }

  function rater(name: string): (req: Request) => Promise<Verdict> {
    const schema = z.looseObject({ [name]: password });
    return async (req) => {
      const given = parseInput(schema, req.body)[name] as string;
      return describeVerdict(wordingFor(req), (await meter()).check(given, { context: await detailsOf(req) }));
    };
  }
  const [rateForm, rateDraft] = [rater(field), rater('password')];

  function fail(req: Request, res: Response, next: NextFunction, error: unknown): void {
    if (!(error instanceof KeygaitError) || error.status >= 500) {
      next(asError(error));
      return;
    }
    const body = errorBody(wordingFor(req), error);
    const lines = [body.message, ...(body.reasons ?? []).map(({ message, advice }) => `${message} ${advice}`)];
    res.status(error.status);
    if (req.accepts(['json', 'html']) === 'html') res.type('text').send(lines.join('\n'));
    else res.json({ error: body });
  }

  async function check(req: Request, res: Response, next: NextFunction): Promise<unknown> {
    await readBodyOnce(req, res);
    if ((await skip?.(req)) === true) return next();
    const verdict = await rateForm(req);
    if (verdict.acceptable) return next();
    if (!onRefusal) throw weakPassword(verdict);
    return onRefusal(req, res.status(422), verdict);
  }

  const guard: RequestHandler = (req, res, next) => {
    check(req, res, next).catch((error) => fail(req, res, next, error));
  };
  const widget: RequestHandler = (req, res, next) => {
    if (req.method === 'GET' && req.path === '/assets/meter.js')
      return res.sendFile('meter.js', { root: packageFile('public') });
    if (req.method !== 'POST' || req.path !== '/strength') return next();
    readBodyOnce(req, res)
      .then(() => rateDraft(req))
      .then(
        (verdict) => res.set('Cache-Control', 'no-store').json(verdict),
        (error) => fail(req, res, next, error),
      );
  };
  const ready = meter().then(() => {});
  ready.catch(() => {});
  return Object.assign(guard, { widget, ready });
}
