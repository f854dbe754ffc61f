import { readFileSync } from 'node:fs';
import { KeygaitError } from '../errors.js';
import { packageFile } from '../package-file.js';

export const PRESETS = ['default', 'nist', 'paper'] as const;
export type Preset = (typeof PRESETS)[number];

export interface MeterOptions {
  /** The policy that the other options change. */
  preset?: Preset | undefined;
  /** In code points, after NFC. */
  minLength?: number | undefined;
  maxLength?: number | undefined;
  /** A password must outlast 10 to this power guesses. */
  minGuessesLog10?: number | undefined;
  /** A password that contains one of these, however disguised, is refused. */
  bannedWords?: readonly string[] | undefined;
  /** Words that a guesser would try on this site, such as its name. They add next to no strength. */
  siteWords?: readonly string[] | undefined;
  /** The path of a model that `keygait train` wrote. */
  model?: string | undefined;
}

export interface Policy {
  readonly preset: Preset;
  /** `paper` fuses the paper's four modules alone. */
  readonly fusion: 'full' | 'paper';
  readonly minLength: number;
  readonly maxLength: number;
  readonly minGuessesLog10: number;
}

/** The top of the scale. It is far beyond any attack, so higher estimates are reported as this. */
export const MAX_GUESSES_LOG10 = 30;
const MAX_LENGTH = 4096;
const MAX_WORD_LENGTH = 256;

const isLength = (value: unknown): boolean =>
  Number.isInteger(value) && Number(value) >= 1 && Number(value) <= MAX_LENGTH;
const isWord = (value: unknown): boolean =>
  typeof value === 'string' && value.trim() !== '' && value.length <= MAX_WORD_LENGTH;
const isWordList = (value: unknown): boolean => Array.isArray(value) && [...value].every(isWord);
const LENGTH = `a whole number from 1 to ${MAX_LENGTH}`;
const WORDS = `a list of words such as ['acme'], none empty or longer than ${MAX_WORD_LENGTH} characters`;

// Checked by hand, so that `keygait/meter` imports no other package.
const RULES: Record<keyof MeterOptions, [holds: (value: unknown) => boolean, wanted: string]> = {
  preset: [(value) => PRESETS.includes(value as Preset), `one of ${PRESETS.map((name) => `'${name}'`).join(', ')}`],
  minLength: [isLength, LENGTH],
  maxLength: [isLength, LENGTH],
  minGuessesLog10: [
    (value) => typeof value === 'number' && value >= 0 && value <= MAX_GUESSES_LOG10,
    `a number from 0 to ${MAX_GUESSES_LOG10}. It is a power of ten: 10 stands for ten billion guesses`,
  ],
  bannedWords: [isWordList, WORDS],
  siteWords: [isWordList, WORDS],
  model: [(value) => typeof value === 'string' && value !== '', 'the path of a file that "keygait train" wrote'],
};

function refuse(message: string): never {
  throw new KeygaitError('invalid_option', message);
}

function readPreset(preset: Preset): Omit<Policy, 'preset'> {
  return JSON.parse(readFileSync(packageFile(`config/${preset}.json`), 'utf8'));
}

/** The preset, with the options laid over it. */
export function resolvePolicy(options: MeterOptions): Policy {
  const preset = options.preset ?? 'default';
  const base = readPreset(preset);
  const { minLength = base.minLength, maxLength = base.maxLength, minGuessesLog10 = base.minGuessesLog10 } = options;
  if (minLength > maxLength) {
    refuse(`No password can have minLength ${minLength} and maxLength ${maxLength}. Lower the one or raise the other.`);
  }
  if (base.fusion === 'paper' && options.siteWords?.length) {
    refuse("The 'paper' preset has no module for siteWords. Use bannedWords, or the 'default' preset.");
  }
  return Object.freeze({ preset, fusion: base.fusion, minLength, maxLength, minGuessesLog10 });
}

/**
 * Checks a meter's options without loading a model, and throws `invalid_option` with the fix.
 *
 * @example
 * const options = checkMeterOptions(JSON.parse(process.env.PASSWORD_POLICY ?? '{}'));
 */
export function checkMeterOptions(options: unknown = {}): MeterOptions {
  if (typeof options !== 'object' || options === null || Array.isArray(options)) {
    refuse("The password options must be an object, such as { preset: 'nist' }.");
  }
  for (const [name, value] of Object.entries(options)) {
    if (!Object.hasOwn(RULES, name)) {
      refuse(`There is no password option "${name}". The options are ${Object.keys(RULES).join(', ')}.`);
    }
    const [holds, wanted] = RULES[name as keyof MeterOptions];
    if (value !== undefined && !holds(value)) refuse(`The password option "${name}" must be ${wanted}.`);
  }
  const checked: MeterOptions = structuredClone({ ...options });
  resolvePolicy(checked);
  return checked;
}
