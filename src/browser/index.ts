export type { User } from '../accounts/user.js';
export type { ProofName as CodeKind, SecondFactorName as Factor } from '../factors/index.js';
export type {
  ConfirmStep,
  DoneStep,
  EnrolStep,
  LoginStep,
  Overview,
  Step,
  VerifyStep,
} from '../flow/steps/types.js';
export type { Device, Sample } from '../rhythm/index.js';
export { type Client, createClient } from './client.js';
export { createEnrolment, type Enrolment, type EnrolmentOptions } from './enrolment.js';
export { attachMeter, type MeterOptions, type WatchOptions, watchStrength } from './meter.js';
export { createPasskey, PasskeyError } from './passkeys/prompts.js';
export { type PasskeySignInOptions, passkeyCode, signInWithPasskey } from './passkeys/sign-in.js';
export { canUsePasskeys } from './passkeys/support.js';
export { createRecorder, type Entry, type Recorder } from './recorder.js';
export type { Strength } from './request.js';
export { type Reason, RequestError } from './request.js';
export { guessDevice } from './strokes.js';
