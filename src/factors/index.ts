import type { AccountTransaction } from '../accounts/transaction.js';
import { authenticator } from './authenticator/index.js';
import type { Enrolment, Factor, StrongProof } from './factor.js';
import { mailedCode } from './mailed-code/index.js';
import { passkey } from './passkey/index.js';
import { recoveryCodes } from './recovery-codes/index.js';
import { passwordRhythm, phraseRhythm } from './rhythm/index.js';

/** Every factor, in the order in which they are offered. */
const REGISTERED = [passkey, passwordRhythm, phraseRhythm, authenticator, mailedCode, recoveryCodes];

type NameOfThoseWith<Part> = Extract<(typeof REGISTERED)[number], Part>['name'];

/** The factors that people set up themselves. */
export type SecondFactorName = NameOfThoseWith<{ enrolment: object }>;
export type ProofName = NameOfThoseWith<{ proof: object }>;

export type SecondFactor = Factor<SecondFactorName> & { enrolment: Enrolment };
export type ProofFactor = Factor<ProofName> & { proof: StrongProof };

export const FACTORS: Factor[] = REGISTERED;
export const SECOND_FACTORS: SecondFactor[] = FACTORS.filter((each): each is SecondFactor => 'enrolment' in each);
export const PROOF_FACTORS: ProofFactor[] = FACTORS.filter((each): each is ProofFactor => 'proof' in each);

export const secondFactorNamed = (name: SecondFactorName): SecondFactor =>
  SECOND_FACTORS.find((factor) => factor.name === name)!;

export const hasSecondFactor = (tx: AccountTransaction): boolean =>
  SECOND_FACTORS.some((factor) => factor.list(tx).length > 0);
