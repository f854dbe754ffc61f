import type { Request, Response } from 'express';
import * as z from 'zod';
import { NO_VISITOR } from '../accounts/visitor.js';
import { KeygaitError } from '../errors.js';
import {
  type AppUser,
  admitAppUser,
  appPasswordChanged,
  appUserRemoved,
  appUserUpdated,
  importAuthenticator,
  signInAppUser,
} from '../flow/sign-in/app-users.js';
import type { StepResult } from '../flow/steps/types.js';
import { languageTag } from '../languages/tags.js';
import type { HttpContext } from './context.js';
import { sendFailure } from './pages/failures.js';
import { parseInput } from './request/body.js';
import { sendAnswer } from './request/dispatch.js';
import { explain } from './request/explain.js';
import { saveAndAnswer, saveVisitor } from './routes/answers.js';
import { accountId, device, email, line, password, sample, sampleFits } from './routes/fields.js';
import type { Call } from './routes/route.js';
import { dropAppLogin, identityOf } from './session/identity.js';
import { takeReturnUrl } from './session/return-url.js';
import { visitorOf } from './session/visitor.js';

export interface SecondFactorUser extends Omit<AppUser, 'id'> {
  /** The app's own id for the user. */
  id: string | number;
}

/**
 * The second factor for an app that checks passwords itself. Both ways in answer the request, and never reject.
 *
 * @example
 * app.post('/login', passport.authenticate('local', { session: false }), (req, res) =>
 *   auth.secondFactor(req, res, { id: req.user.id, username: req.user.name, password: req.body.password }),
 * );
 */
export interface SecondFactor {
  /** Reads `sample` and `device` from the body. Without `password`, as after another strategy, it asks for the phrase. */
  (req: Request, res: Response, user: SecondFactorUser & { password?: string | undefined }): Promise<void>;
  /** Signs the user in with no second factor, because the way they came is enough for the app. */
  admit(req: Request, res: Response, user: SecondFactorUser): Promise<void>;
  /** Removes the old password's templates and ends the user's sessions, but for that of the request in `keep`. */
  passwordChanged(id: string | number, options?: { keep?: Request | undefined }): Promise<void>;
  /** After a change of name or email. What is left out stays as it is, but a new email is unverified unless it says so. */
  userUpdated(user: SecondFactorUser): Promise<void>;
  /**
   * Gives a user the authenticator that they set up in the app, from its secret in base 32 or its `otpauth://` URI.
   * False, with nothing changed, if they have ever had a second factor in keygait.
   */
  importAuthenticator(user: SecondFactorUser, secret: string): Promise<boolean>;
  userRemoved(id: string | number): Promise<void>;
}

/** A name or an email that keygait could not use must not lock its owner out. */
const appUser = z.object({
  id: accountId,
  username: line(254).optional().catch(undefined),
  email: email.nullish().catch(null),
  language: languageTag.nullish().catch(null),
  // A database may give 0 and 1, or null.
  emailVerified: z
    .unknown()
    .transform((value) => value === true || value === 1)
    .optional(),
});
const entry = z.object({ password: password.optional(), sample, device }).check(sampleFits('password'));

function checked<T>(schema: z.ZodType<T>, value: unknown): T {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  throw new KeygaitError('invalid_option', "secondFactor needs the user's id, as a string or a whole number.");
}

export function createSecondFactor(http: HttpContext): SecondFactor {
  async function respond(
    req: Request,
    res: Response,
    step: (call: Omit<Call, 'input'>) => Promise<StepResult>,
  ): Promise<void> {
    try {
      if (!req.session)
        throw new KeygaitError('invalid_option', 'Call app.use(auth) before the route that calls auth.secondFactor.');
      res.set('Cache-Control', 'no-store');
      await dropAppLogin(req);
      const call = { http, services: await http.started(), req, res, visitor: visitorOf(http, req) };
      const result = await step(call);
      takeReturnUrl(http.options, req, res);
      sendAnswer(http, req, res, await saveAndAnswer(call, result));
    } catch (error) {
      await sendFailure(http, req, res, explain(http, req, error)).catch(() => res.destroy());
    }
  }

  const start = (
    req: Request,
    res: Response,
    user: SecondFactorUser & { password?: string | undefined },
  ): Promise<void> =>
    respond(req, res, ({ services, visitor }) => {
      const known = checked(appUser, user);
      const timings = user.password === undefined ? undefined : req.body?.sample;
      const given = parseInput(entry, { password: user.password, sample: timings, device: req.body?.device });
      return signInAppUser(services, visitor, known, {
        text: given.password,
        sample: given.sample,
        device: given.device,
      });
    });

  async function passwordChanged(userId: string | number, options?: { keep?: Request | undefined }): Promise<void> {
    const [id, services, req] = [checked(accountId, userId), await http.started(), options?.keep];
    // An admin who sets someone else's password has no session of that user's to keep.
    if (!req?.res || identityOf(req)?.user.id !== id) return void (await appPasswordChanged(services, id, NO_VISITOR));
    const visitor = visitorOf(http, req);
    const kept = await appPasswordChanged(services, id, visitor);
    if (kept) await saveVisitor({ http, services, req, res: req.res, visitor }, { visitor: kept });
  }

  return Object.assign(start, {
    admit: (req: Request, res: Response, user: SecondFactorUser): Promise<void> =>
      respond(req, res, ({ services, visitor }) => admitAppUser(services, visitor, checked(appUser, user))),
    passwordChanged,
    userUpdated: async (user: SecondFactorUser): Promise<void> =>
      appUserUpdated(await http.started(), checked(appUser, user)),
    importAuthenticator: async (user: SecondFactorUser, secret: string): Promise<boolean> =>
      importAuthenticator(await http.started(), checked(appUser, user), secret),
    userRemoved: async (userId: string | number): Promise<void> =>
      appUserRemoved(await http.started(), checked(accountId, userId)),
  });
}
