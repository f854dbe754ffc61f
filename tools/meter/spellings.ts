// The ways in which people type a language on a Latin keyboard. Each function gives a word's folded spellings.
import { convertHangulToQwerty, romanize } from 'es-hangul';
import iuliia from 'iuliia';
import { pinyin } from 'pinyin-pro';
import { pinyinToZhuyin } from 'pinyin-zhuyin';
import { fold } from '../../src/meter/text.js';
import { toKey } from './files.js';

export type Spell = (word: string) => string[];
type Habit = readonly [pattern: RegExp, ...replacements: string[]];

/** Each habit is followed all through a word or not at all, in every mix with the others. */
function vary(spellings: string[], habits: readonly Habit[]): string[] {
  let varied = spellings;
  for (const [pattern, ...replacements] of habits) {
    varied = [...new Set(varied.flatMap((word) => [word, ...replacements.map((by) => word.replace(pattern, by))]))];
  }
  return varied.map(toKey);
}

const withHabits =
  (...habits: Habit[]): Spell =>
  (word) =>
    vary([word], habits);

/** German may write an umlaut as an e. */
export const asWritten: Spell = withHabits([/ä/g, 'ae'], [/ö/g, 'oe'], [/ü/g, 'ue']);

/** What comes out when a word is typed with the keyboard left on the US layout. */
function onUsKeys(letters: string, keys: string): Spell {
  const keyOf = new Map([...letters].map((letter, i) => [letter, keys[i]!]));
  return (word) => {
    const typed = [...word].map((letter) => keyOf.get(letter) ?? keyOf.get(fold(letter)));
    return typed.includes(undefined) ? [] : [typed.join('')];
  };
}

const US_KEYS = "qwertyuiop[]asdfghjkl;'zxcvbnm,./`";
export const cyrillicKeys: Spell = onUsKeys('йцукенгшщзхъфывапролджэячсмитьбю.ёіїє', `${US_KEYS}s]'`);
export const arabicKeys: Spell = onUsKeys('ضصثقفغعهخحجدشسيبلاتنمكطئءؤر ىةوزظذأإ', `${US_KEYS}hy`);
export const hebrewKeys: Spell = onUsKeys('  קראטוןםפ  שדגכעיחלךף זסבהנמצתץ', US_KEYS);
export const greekKeys: Spell = onUsKeys(' ςερτυθιοπ  ασδφγηξκλ  ζχψωβνμ', US_KEYS);
export const koreanKeys: Spell = (word) => [convertHangulToQwerty(word).toLowerCase()];

export const koreanLatin: Spell = (word) => [toKey(romanize(word))];

export const cyrillicLatin: Spell = (word) => {
  const russian = word.replace(/[ії]/g, 'и').replaceAll('є', 'е');
  const standards = [iuliia.WIKIPEDIA, iuliia.TELEGRAM].map((schema) => iuliia.translate(russian, schema));
  return vary(standards, [
    [/kh/g, 'h'],
    [/y([au])/g, 'j$1'],
    [/ts/g, 'c'],
    [/([yi])i$/, '$1y', '$1j'],
  ]);
};

/** A character can be read one way in a word and another way alone, and people type both. */
function readChinese(word: string): string[][] {
  const options = { toneType: 'num', type: 'array', toneSandhi: false } as const;
  if (word.length === 1)
    return pinyin(word, { ...options, multiple: true })
      .slice(0, 2)
      .map((reading) => [reading]);
  return [pinyin(word, options), [...word].flatMap((character) => pinyin(character, options))];
}

export const chinesePinyin: Spell = (word) =>
  readChinese(word).map((syllables) => toKey(syllables.join('').replace(/\d/g, '').replaceAll('ü', 'v')));

const zhuyinOnUsKeys = onUsKeys(
  'ㄅㄉˇˋㄓˊ˙ㄚㄞㄢㄦㄆㄊㄍㄐㄔㄗㄧㄛㄟㄣㄇㄋㄎㄑㄕㄘㄨㄜㄠㄤㄈㄌㄏㄒㄖㄙㄩㄝㄡㄥ ',
  '1234567890-qwertyuiopasdfghjkl;zxcvbnm,./ ',
);

/** The first tone is the space bar, which some leave out of a password. */
export const zhuyinKeys: Spell = (word) =>
  readChinese(word)
    .map((syllables) => syllables.map((each) => pinyinToZhuyin(each) + (each.endsWith('1') ? ' ' : '')).join(''))
    .flatMap(zhuyinOnUsKeys)
    .flatMap((keys) => [keys, keys.replaceAll(' ', '')]);

export const japaneseLatin: Spell = (word) => [
  ...vary(
    [word],
    [
      [/ou|oo/g, 'o'],
      [/uu/g, 'u'],
      [/n([bp])/g, 'm$1'],
      [/o$/, 'ou'],
    ],
  ),
  // The Kunrei system, which is also the shortest to type.
  toKey(word.replace(/shi|chi|tsu|fu|ji|sh|ch/g, (sound) => KUNREI[sound]!)),
];
const KUNREI: Record<string, string> = { shi: 'si', chi: 'ti', tsu: 'tu', fu: 'hu', ji: 'zi', sh: 'sy', ch: 'ty' };

export const hindiLatin: Spell = withHabits(
  [/aa/g, 'a'],
  [/ee/g, 'i'],
  [/oo/g, 'u'],
  [/w/g, 'v'],
  [/v/g, 'w'],
  [/z/g, 'j'],
);
export const tamilLatin: Spell = withHabits([/aa/g, 'a'], [/dh/g, 'th', 'd'], [/zh/g, 'l'], [/th/g, 't'], [/kk/g, 'k']);
export const arabicLatin: Spell = withHabits(
  [/7/g, 'h'],
  [/[23]/g, '', 'a'],
  [/ee/g, 'i'],
  [/oo|ou/g, 'u'],
  [/e(?!e)/g, 'i'],
  [/i/g, 'e'],
  [/i$/, 'y'],
  [/y$/, 'i'],
);
