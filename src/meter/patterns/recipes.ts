/** A well-known way to make a password out of shorter texts, such as an email out of a name and a domain. */
export interface Recipe {
  readonly reason: 'email_or_url' | 'date' | 'common_ending' | 'name' | 'repeat' | 'disguised_word';
  /** The cost of guessing the recipe, with all that it adds to the parts. */
  readonly cost: number;
  readonly parts: readonly Part[];
}

interface Part {
  /** With its capitals. */
  readonly text: string;
  /** Below 1 where a guesser has a better list for this place than for passwords at large. */
  readonly weight: number;
  /** How much of the part's cost the recipe's own cost already covers. */
  readonly prepaid?: number;
}

/** No recipe is sought in a longer password, which bounds the time that the patterns below can take. */
const MAX_LENGTH = 128;

const TOP_DOMAIN = String.raw`(?:\.(?:com?|org|net|ac|edu|gov|ne|or))?\.(com|org|net|edu|gov|mil|info|biz|app|dev|[a-z]{2})`;
const EMAIL = new RegExp(String.raw`^([^@\s]+)@([a-z\d.-]+?)${TOP_DOMAIN}([^a-z]*)$`, 'i');
const WEB_URL = new RegExp(String.raw`^(https?:?\/*)?(www\.?)?([a-z\d.-]+?)${TOP_DOMAIN}(\/.*|[^a-z]*)$`, 'i');
/** Emails and URLs are public, so a guesser takes them from lists and need not spell them out. */
const PUBLIC_WEIGHT = 0.65;
/** A mail provider's name costs up to this much as a password, and next to nothing after an @. */
const PROVIDER_COST = 5;

function readEmail(text: string): Recipe | undefined {
  const [, mailbox, domain, top, rest] = (text.includes('@') && EMAIL.exec(text)) || [];
  // Random text can have this shape too, but nobody writes a domain with scattered capitals.
  if (!mailbox || (/[a-z]/.test(domain! + top) && /[A-Z]/.test(domain!.slice(1) + top))) return undefined;
  const parts = [
    { text: mailbox.replace(/[._-]/g, ''), weight: PUBLIC_WEIGHT },
    { text: domain!, weight: PUBLIC_WEIGHT, prepaid: PROVIDER_COST },
    { text: rest!, weight: 1 },
  ];
  return { reason: 'email_or_url', cost: 1.5, parts };
}

function readUrl(text: string): Recipe | undefined {
  const [, scheme, www, host, top, rest] = (text.includes('.') && WEB_URL.exec(text)) || [];
  if (!host) return undefined;
  // Any two letters after a dot pass for a country's domain, so alone they show little.
  const weight = scheme || www || top!.length > 2 ? PUBLIC_WEIGHT : 1;
  const path = rest!.replace(/\.(html?|php|aspx?)$|^\/|\/$/gi, '');
  const parts = [...host.split('.'), ...path.split('/')].map((part) => ({ text: part, weight }));
  return { reason: 'email_or_url', cost: 2, parts };
}

/** Seasons and months in English, German, French, Spanish, Portuguese, Italian and Dutch. */
const TIMES_OF_YEAR = `
  spring summer autumn fall winter fruhling fruehling fruhjahr sommer herbst printemps automne hiver primavera verano
  otono invierno verao outono inverno estate autunno lente zomer herfst
  january february march april may june july august september october november december
  januar februar marz maerz juni juli oktober dezember januari februari maart augustus
  janvier fevrier mars avril juin juillet aout septembre octobre novembre decembre
  enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre
  janeiro fevereiro marco maio junho julho setembro outubro novembro dezembro
  gennaio febbraio aprile maggio giugno luglio settembre ottobre dicembre`
  .trim()
  .split(/\s+/)
  .sort((a, b) => b.length - a.length);
/** Short forms turn up inside other words, so they count only right before the year. */
const SHORT_TIMES = '(?:jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec|q[1-4])(?=[^a-z\\d]?20[1-3]\\d)';
const TIME_OF_YEAR = new RegExp(`${TIMES_OF_YEAR.join('|')}|${SHORT_TIMES}`, 'gi');
// Fixed, so that a verdict does not change with the clock.
const RECENT_YEAR = /20[1-3]\d|(?<!\d)[1-3]\d(?!\d)/;
const SPECIALS = /[^\p{L}\p{M}\d]/gu;
const MAX_SPECIALS = 6;

/** What people choose when they must change a password often: `AcmeSummer2026!`. */
function readSeasonAndYear(text: string): Recipe | undefined {
  const time = RECENT_YEAR.test(text) && [...text.matchAll(TIME_OF_YEAR)].at(-1);
  if (!time) return undefined;
  const rest = `${text.slice(0, time.index)} ${text.slice(time.index + time[0].length)}`;
  const specials = text.match(SPECIALS) ?? [];
  if (!RECENT_YEAR.test(rest) || specials.length > MAX_SPECIALS) return undefined;
  const part = { text: rest.replace(RECENT_YEAR, '').replace(SPECIALS, ''), weight: 0.8 };
  return { reason: 'date', cost: 2.5 + 0.3 * new Set(specials).size + 0.1 * specials.length, parts: [part] };
}

const WORD_AND_STOCK_ENDING = /^([a-z]+)[-_.@#!$*]?(?:123(?:4|45|456)?|20[23]\d)[.@#!$*]{0,2}$/i;

/** The first thing that people try when a site demands a capital, a digit and a special: `Otter123!`. */
function readStockEnding(text: string): Recipe | undefined {
  const word = WORD_AND_STOCK_ENDING.exec(text)?.[1];
  if (!word) return undefined;
  const part = { text: word[0]!.toLowerCase() + word.slice(1), weight: 1 };
  return { reason: 'common_ending', cost: 2.5, parts: [part] };
}

const MONTH = '(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}';
const WRITTEN_DATE = new RegExp(
  [
    String.raw`[0-3]?\d([-./ _])[0-3]?\d\1(?:19|20)?\d\d`,
    String.raw`(?:19|20)\d\d([-./ _])[01]?\d\2[0-3]?\d`,
    String.raw`[0-3]?\d[-./ ]?${MONTH}[-./ ]?(?:19|20)\d\d`,
  ]
    .map((date) => String.raw`[-./ _]?(?<!\d)${date}(?!\d)[-./ _]?`)
    .join('|'),
  'i',
);

/** A date with separators or a month's name, before or after some text: `Ada.1985.12.10`. */
function readWrittenDate(text: string): Recipe | undefined {
  const date = WRITTEN_DATE.exec(text);
  if (!date) return undefined;
  const parts = [text.slice(0, date.index), text.slice(date.index + date[0].length)];
  return { reason: 'date', cost: 5.5, parts: parts.map((part) => ({ text: part, weight: 1 })) };
}

const DEAR_ONES = 'love|baby|boy|girl|son|daughter|wife|husband|mom|mum|dad|dog|puppy|cat|kitty|horse|pet|car';
const BEFORE_A_NAME = new RegExp(
  `^(?:(?:ilove)?my(?:${DEAR_ONES})(?:s?nameis|is)?|ilove|imiss|ihate|mynameis|welcometo|teamo|jetaime|ichliebe)`,
  'i',
);

/** A stock opening, and then the name of whom it is about: `my cat Tibbles 2019`. */
function readOpeningAndName(text: string): Recipe | undefined {
  const joined = text.replaceAll(' ', '');
  const opening = BEFORE_A_NAME.exec(joined)?.[0];
  if (!opening || opening === joined) return undefined;
  const [, name, ending] = /^([a-z]*)(.*)$/is.exec(joined.slice(opening.length))!;
  return { reason: 'name', cost: 2.5, parts: [name!, ending!].map((part) => ({ text: part, weight: 0.85 })) };
}

/** A word said twice, in any capitals: `otter!OTTER`. */
function readDoubledWord(text: string): Recipe | undefined {
  const [, before, word, between, after] = /^([^a-z]{0,4})([a-z]{4,})([^a-z]{0,4})\2([^a-z]*)$/i.exec(text) ?? [];
  if (!word) return undefined;
  const parts = [word, before!, between!, after === between ? '' : after!].map((part) => ({ text: part, weight: 1 }));
  return { reason: 'repeat', cost: 2, parts };
}

/** Two texts typed in turns, one of letters and one of digits or specials: `o1t2t3e4r5`. */
function readInterleaved(text: string): Recipe | undefined {
  const turns = /(?:[a-z][^a-z]){3,}[a-z]?/i.exec(text)?.[0];
  if (!turns || turns.length < Math.max(7, text.length / 2)) return undefined;
  const parts = [/[^a-z]/gi, /[a-z]/gi].map((others) => ({ text: text.replace(others, ''), weight: 1 }));
  return { reason: 'disguised_word', cost: turns.length >= text.length - 1 ? 1.5 : 3, parts };
}

const READERS = [
  readEmail,
  readUrl,
  readSeasonAndYear,
  readStockEnding,
  readWrittenDate,
  readOpeningAndName,
  readDoubledWord,
  readInterleaved,
];

/** The recipes that could have made a text, which is folded but for its capitals. */
export function findRecipes(text: string): Recipe[] {
  if (text.length > MAX_LENGTH) return [];
  return READERS.map((read) => read(text)).filter((recipe) => recipe !== undefined);
}
