import * as z from 'zod';
import { ERROR_STATUS, type ErrorCode } from '../../src/errors.js';
import type { Overview, Step } from '../../src/flow/steps/types.js';
import { factor, proofName } from '../../src/http/routes/fields.js';

const device = z.enum(['keyboard', 'touch']);
const codes = z.array(proofName);
const time = z.int().describe('Milliseconds since 1970');
const fitness = z.array(z.number()).exactOptional().describe('The best fitness in each generation');
const mail = z
  .enum(['sent', 'failed'])
  .exactOptional()
  .describe('After `failed`, the rest of the request still went through');
const newDevice = z.literal(true).exactOptional().describe('The rhythm is known only on the other kind of device');
const reasons = z.array(z.object({ code: z.string(), message: z.string(), advice: z.string() }));
const user = z.strictObject({
  id: z.string(),
  username: z.string(),
  email: z.string().nullable(),
  emailVerified: z.boolean(),
  roles: z.array(z.string()),
});
const rate = z.looseObject({ rate: z.number().nullable(), count: z.int(), low: z.number(), high: z.number() });

const browser = z.enum(['known', 'new']);
const signIn = z.strictObject({
  at: time,
  outcome: z.enum(['open', 'match', 'code', 'passkey', 'remembered', 'enrolled', 'monitored', 'admitted']),
  device,
  address: z.string().describe('The IP address'),
  agent: z.string(),
  browser: browser.nullable(),
  current: z.boolean(),
  disowned: z.boolean(),
  confirmed: z.boolean(),
});
const knownBrowser = z.strictObject({
  id: z.string(),
  agent: z.string(),
  lastUsedAt: time,
  remembered: z.boolean(),
  expiresAt: time.describe('When it stops being remembered, or else known'),
  current: z.boolean(),
});
const changes = z.array(
  z.strictObject({
    kind: z.enum(['password', 'email', 'added', 'removed']),
    factor: z.string().exactOptional(),
    at: time,
    undone: z.boolean(),
  }),
);

const creationOptions = z
  .object({
    challenge: z.string(),
    rp: z.looseObject({ name: z.string() }),
    user: z.object({ id: z.string(), name: z.string(), displayName: z.string() }),
    pubKeyCredParams: z.array(z.object({ type: z.literal('public-key'), alg: z.int() })),
  })
  .loose();

const step = z.discriminatedUnion('next', [
  z.strictObject({
    next: z.literal('enrol'),
    username: z.string(),
    factor,
    factors: z.array(factor).describe('What /enrol/start could switch to'),
    device,
    touch: z.boolean().describe('Whether this site keeps templates for touch screens'),
    phrase: z.string(),
    total: z.int(),
    remaining: z.int(),
    problem: z.literal('unsteady').exactOptional().describe('The entries were too unlike each other, and start again'),
    optional: z.boolean().describe('The visitor is signed in already, and /continue gives the enrolment up'),
    monitor: z.boolean().describe('Only consent is asked for, and it may be refused'),
    canChooseAgain: z.literal(true).exactOptional().describe('/register takes this name again, with another password'),
    ticket: z.string().exactOptional().describe('Opens the socket once, within 2 minutes'),
    fitness,
    authenticator: z
      .strictObject({ secret: z.string(), uri: z.string(), qr: z.string().describe('A data URL') })
      .exactOptional(),
    passkey: creationOptions.exactOptional().describe('The options for `navigator.credentials.create`'),
    mail,
  }),
  z.strictObject({
    next: z.enum(['retype', 'phrase', 'code']),
    username: z.string(),
    reason: z.enum([
      'no_sample',
      'no_match',
      'no_template',
      'tries_spent',
      'reported',
      'weak_password',
      'proof_required',
    ]),
    triesLeft: z.int(),
    phrase: z.string().exactOptional().describe('Present when the phrase would be taken'),
    codes: codes.describe('A code is taken at any of the three steps'),
    browser,
    passwordChecked: z.boolean(),
    canLearnMisses: z.boolean().describe('Offer `typedByMe` with the code'),
    newDevice,
    emailUnconfirmed: z.literal(true).exactOptional().describe('No code can be mailed until the email is confirmed'),
    mail,
  }),
  z.strictObject({
    next: z.literal('done'),
    user,
    recoveryCodes: z
      .array(z.string())
      .exactOptional()
      .describe('A new set. Show it: /continue says that it is saved, and voids the old one'),
    otherSignIns: z
      .array(signIn)
      .exactOptional()
      .describe('Sign-ins with the right password that may not be the owner’s'),
    changePassword: z.enum(['reported', 'weak']).exactOptional().describe('Why the owner should choose a new password'),
    failedTries: z.int().exactOptional().describe('The rhythm tries that failed in otherSignIns'),
    offers: z.array(factor).exactOptional().describe('What /enrol/start would add without another code'),
    device: device.exactOptional(),
    newDevice,
    fitness,
    returnTo: z.string().exactOptional(),
    mail,
  }),
  z.strictObject({ next: z.literal('login'), lapsed: z.literal(true).exactOptional(), mail }),
  z.strictObject({ next: z.literal('confirm'), email: z.string(), mail }),
]) satisfies z.ZodType<Step>;

const overview = z.object({
  user,
  emailVerified: z.boolean(),
  newEmail: z.string().nullable().describe('An email that waits for its link'),
  ownsPassword: z.boolean().describe('False where the app checks the password itself'),
  canMail: z.boolean(),
  touch: z.boolean(),
  consentedAt: time.nullable(),
  credentials: z.array(
    z.strictObject({
      factor,
      id: z.string(),
      device: device.exactOptional(),
      name: z.string().exactOptional(),
      updatedAt: time.exactOptional(),
      lastUsedAt: time.exactOptional(),
    }),
  ),
  canAdd: z.array(factor).describe('What /account/factors/add could start here'),
  templates: z.array(z.strictObject({ text: z.enum(['password', 'phrase']), device, updatedAt: time })),
  authenticator: z.boolean(),
  recoveryCodesLeft: z.int(),
  codes,
  recoveryCodesUnsaved: z.boolean(),
  needsProof: z.boolean().describe('A change would first take a strong proof'),
  newBrowserTriesLeft: z.int(),
  browsers: z.array(knownBrowser),
  signIns: z.array(signIn),
  olderSignIns: time.nullable(),
  report: z.strictObject({ at: time, changes }).nullable(),
}) satisfies z.ZodType<Overview>;

const ok = z.strictObject({ ok: z.literal(true) });

const siteFacts = z.strictObject({
  signInWith: z.enum(['username', 'email']),
  registration: z.enum(['open', 'invite', 'closed']),
  canMail: z.boolean(),
  minLength: z.int(),
  maxLength: z.int(),
});

/** The replies that routes name. Only the OpenAPI file and the tests load them. */
export const REPLIES: Record<string, z.ZodType> = {
  Step: step,
  User: user,
  Overview: overview,
  SiteFacts: siteFacts,
  ResetFacts: siteFacts.extend({
    username: z.string(),
    email: z.string().nullable(),
    needsCode: z.boolean(),
    codes,
    keepsPasskeys: z.boolean(),
    ownsPassword: z.boolean(),
  }),
  ProofFacts: z.strictObject({ username: z.string(), fresh: z.boolean(), codes, canEnrol: z.boolean() }),
  ReportPreview: z.strictObject({ signIn, forgets: z.array(knownBrowser), changes, signsOut: z.boolean(), codes }),
  Strength: z.strictObject({
    acceptable: z.boolean(),
    score: z.number().min(0).max(10),
    level: z.enum(['very weak', 'weak', 'fair', 'strong', 'very strong']),
    label: z.string().describe("The level, in the site's wording"),
    guessesLog10: z.number(),
    reasons,
    modules: z.looseObject({}),
  }),
  Rates: z.looseObject({
    frr: z.looseObject({ observed: rate }),
    far: z.looseObject({ measured: rate, modelled: rate }),
  }),
  Ok: ok,
  OkOrStep: z.union([ok, step]),
  ConfirmFacts: ok.extend({ signUp: z.strictObject({ email: z.string(), needsPassword: z.boolean() }).optional() }),
  Error: z.strictObject({
    error: z.looseObject({
      code: z.enum(Object.keys(ERROR_STATUS) as ErrorCode[]),
      message: z.string(),
      field: z.string().optional().describe('The field that could not be used'),
      problem: z.string().optional().describe('Which case of the code it is'),
      reasons: reasons.optional(),
      retryAfter: z.int().optional().describe('Seconds'),
    }),
  }),
};
