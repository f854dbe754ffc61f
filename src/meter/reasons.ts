import { KIND, type Kind } from './model/model.js';
import type { Split } from './modules/split.js';
import type { Policy } from './options.js';

/**
 * Every reason for a refusal. Codes are stable, so an app can translate by them; the wording is not.
 * A `{placeholder}` names a field of the meter's policy.
 */
export const REASONS = {
  too_short: {
    message: 'This password is too short.',
    advice: 'Use at least {minLength} characters. A few unrelated words are easy to remember.',
  },
  too_long: { message: 'This password is too long.', advice: 'Use at most {maxLength} characters.' },
  banned_word: {
    message: 'It contains a word that this site does not allow.',
    advice: 'Leave that word out, in any spelling.',
  },
  common_password: {
    message: 'This is a commonly used password, or very close to one.',
    advice: 'Start again with something new. Guessers try small changes too.',
  },
  breached: {
    message: 'This password has appeared in a data breach.',
    advice: 'Choose one that you have never used anywhere. Guessers try leaked passwords first.',
  },
  personal_details: {
    message: 'It is built on your own details.',
    advice: 'Leave out your name, username and email. A guesser knows them.',
  },
  site_word: {
    message: "It is built on this site's name or on words that it shows.",
    advice: 'Leave out the name of the site and any text on its pages. Anyone can read those.',
  },
  common_parts: {
    message: 'It is built on commonly used passwords.',
    advice: 'Swap those parts for words that you pick at random.',
  },
  stock_phrase: {
    message: 'It is built on a well-known phrase.',
    advice: 'Avoid sayings, titles and lyrics. Use words that do not belong together.',
  },
  common_words: {
    message: 'Its words are too few or too common.',
    advice: 'Use four or more unrelated words, some of them unusual.',
  },
  common_ending: {
    message: 'It is a word or name with a common ending.',
    advice: 'Guessers add 123, the year and a symbol to every word. Add unrelated words instead.',
  },
  name: { message: 'It is built on a name.', advice: 'Names are guessed early. Use unrelated words instead.' },
  email_or_url: {
    message: 'It is an email or web address.',
    advice: 'Addresses are public, and guessers have lists of them. Use unrelated words instead.',
  },
  repeat: { message: 'It repeats itself.', advice: 'Replace the repeats with something new.' },
  sequence: { message: 'It follows a sequence.', advice: 'Avoid counting through letters, numbers, days or months.' },
  keyboard_walk: {
    message: 'It follows a pattern on the keyboard.',
    advice: 'Avoid rows, columns and paths of neighbouring keys.',
  },
  date: {
    message: 'It contains a date or a year.',
    advice: 'Dates are few and soon tried. Add an unrelated word instead.',
  },
  disguised_word: {
    message: 'It contains a thinly disguised word.',
    advice: 'Look-alike characters, misspelling and reversal fool no guesser. Add unrelated words instead.',
  },
  brute_force: { message: 'It is short enough to find by trying every combination.', advice: 'Add more characters.' },
  predictable: {
    message: 'This password would be guessed too soon.',
    advice: 'Add a few unrelated words, or let a password manager make one.',
  },
} as const satisfies Record<string, { message: string; advice: string }>;

export type ReasonCode = keyof typeof REASONS;

/** Why a password was refused. It never quotes the password. */
export interface Reason {
  readonly code: ReasonCode;
  readonly message: string;
  readonly advice: string;
}

/**
 * A reason in English, with its placeholders filled in from the policy.
 *
 * @example
 * const reason = makeReason('breached', meter.policy);
 */
export function makeReason(code: ReasonCode, policy: Policy): Reason {
  const { message, advice } = REASONS[code];
  return { code, message, advice: advice.replace(/\{(\w+)\}/g, (_, field: keyof Policy) => String(policy[field])) };
}

const CODES: readonly (readonly [Kind, ReasonCode])[] = [
  [KIND.personal, 'personal_details'],
  [KIND.site, 'site_word'],
  [KIND.repeat, 'repeat'],
  [KIND.phrase, 'stock_phrase'],
  [KIND.sequence, 'sequence'],
  [KIND.walk, 'keyboard_walk'],
  [KIND.disguise, 'disguised_word'],
  [KIND.password, 'common_parts'],
  [KIND.name, 'name'],
  [KIND.word, 'common_words'],
  [KIND.sentence, 'common_words'],
  [KIND.date, 'date'],
];
/** A kind of piece that covers less of a password than this is not worth the user's attention. */
const MIN_SHARE = 0.25;

/** The reasons that a split shows, the most telling first. That a common password is made of words goes unsaid. */
export function explainSplit({ coverage, length }: Split, isCommon: boolean): ReasonCode[] {
  const codes: ReasonCode[] = isCommon ? ['common_password'] : [];
  for (const [kind, code] of CODES) {
    const isImplied = isCommon && (code === 'common_parts' || code === 'common_words');
    if (coverage[kind]! >= MIN_SHARE * Math.max(length, 1) && !isImplied && !codes.includes(code)) codes.push(code);
  }
  return codes;
}
