// The modules read *folded* text: lower case, without accents or width variants, one UTF-16 unit a character.

const INVISIBLE = /\p{Default_Ignorable_Code_Point}|[\u0300-\u036f]/gu;
/** Letters that Unicode does not decompose, and typographic punctuation. */
const RESPELLED: Record<string, string> = {
  ß: 'ss',
  æ: 'ae',
  Æ: 'Ae',
  œ: 'oe',
  Œ: 'Oe',
  ø: 'o',
  Ø: 'O',
  ł: 'l',
  Ł: 'L',
  đ: 'd',
  Đ: 'D',
  ı: 'i',
  ς: 'σ',
  Σ: 'σ',
  '’': "'",
  '‘': "'",
  '–': '-',
  '—': '-',
  '\t': ' ',
};
const CONTROL_PICTURES = 0x2400;
const PRIVATE_USE = 0xe000;
const PRIVATE_USE_SIZE = 0x1900;

/** Whether text is all printable ASCII, which normalising leaves alone. */
export function isPrintableAscii(text: string): boolean {
  return !/[^ -~]/.test(text);
}

function foldCharacter(character: string): string {
  const bare = character.normalize('NFKD').replace(INVISIBLE, '').normalize('NFC');
  // A few signs decompose into whole sentences, which would pass for length.
  const simple = RESPELLED[bare] ?? (bare.length > 3 ? character : bare);
  const code = simple.codePointAt(0) ?? 0x20;
  // Control codes are kept for the chains' markers.
  if (code < 0x20) return String.fromCharCode(CONTROL_PICTURES + code);
  return code > 0xffff ? String.fromCharCode(PRIVATE_USE + (code % PRIVATE_USE_SIZE)) : simple;
}

/** Folds everything but case. */
export function foldExceptCase(text: string): string {
  return isPrintableAscii(text) ? text : text.normalize('NFC').replace(/[^ -~]/gu, foldCharacter);
}

export function fold(text: string): string {
  return foldExceptCase(text).toLowerCase();
}

export const LETTER = 0;
const DIGIT = 1;
export const SPECIAL = 2;

const CLASSES = new Uint8Array(0x10000)
  .fill(SPECIAL, 0, 0xc0)
  .fill(SPECIAL, 0x2000, 0x3040)
  .fill(SPECIAL, PRIVATE_USE)
  .fill(DIGIT, 0x30, 0x3a)
  .fill(LETTER, 0x61, 0x7b);

/** The class of a folded character. */
export function classOf(code: number): number {
  return CLASSES[code]!;
}

export function countCodePoints(text: string): number {
  let count = 0;
  for (let i = 0; i < text.length; i += text.codePointAt(i)! > 0xffff ? 2 : 1) count++;
  return count;
}

export function listCodes(text: string): number[] {
  const codes: number[] = [];
  for (let i = 0; i < text.length; i++) codes.push(text.charCodeAt(i));
  return codes;
}

/** Where the run of letters, digits or specials that includes `start` ends. */
export function findRunEnd(text: string, start: number): number {
  const kind = classOf(text.charCodeAt(start));
  let end = start + 1;
  while (end < text.length && classOf(text.charCodeAt(end)) === kind) end++;
  return end;
}

/** Folded text without its specials: the form in which words and phrases are stored. */
export function removeSpecials(folded: string): string {
  return folded.replace(/[^a-z0-9\u00c0-\u1fff\u3040-\udfff]+/g, '');
}

/** In hundredths. Each range runs on to the next. */
const COSTS = new Uint16Array(0x10000)
  .fill(160) // ASCII specials
  .fill(100, 0x30, 0x3a)
  .fill(135, 0x61, 0x7b)
  .fill(135, 0x80) // Greek, Cyrillic, Armenian, Hebrew, Arabic
  .fill(150, 0x900) // the scripts of South and South-East Asia, Georgian, Ethiopic
  .fill(200, 0x2000) // signs
  .fill(165, 0x3040) // kana
  .fill(300, 0x3400) // Han
  .fill(240, 0xac00) // Hangul
  .fill(200, PRIVATE_USE); // emoji
for (const favourite of ' !.@_-*#$') COSTS[favourite.charCodeAt(0)] = 110;

/** The cost of a character that nothing predicts: about the logarithm of how many like it are in everyday use. */
export function priceCharacter(code: number): number {
  return 0.01 * COSTS[code]!;
}

function logChoices(n: number, k: number): number {
  let sum = 0;
  for (let i = 1; i <= Math.min(k, n - k); i++) sum += Math.log10((n - i + 1) / i);
  return sum;
}

/** The cost of guessing which letters are capitals, once the folded text is known. */
export function priceCapitals(withCase: string, folded: string): number {
  if (withCase === folded) return 0;
  let letters = 0;
  let capitals = 0;
  let switches = 0;
  let doubled = 0;
  let startsCapital = false;
  let previous = false;
  for (let i = 0; i < folded.length; i++) {
    if (classOf(folded.charCodeAt(i)) !== LETTER) continue;
    const capital = withCase.charCodeAt(i) !== folded.charCodeAt(i);
    if (letters === 0) startsCapital = capital;
    else if (capital !== previous) switches++;
    else if (capital) doubled++;
    letters++;
    if (capital) capitals++;
    previous = capital;
  }
  if (capitals === 1 && startsCapital) return 0.8;
  if (capitals === letters) return 1.2;
  const scattered = 1.3 + Math.min(logChoices(letters, capitals), logChoices(letters - 1, switches));
  // One doubled capital is a word such as "I" or "A".
  const likeTitle = doubled <= 1 && 3 * (capitals - doubled) <= letters + 1 - 2 * doubled;
  return likeTitle ? Math.min(scattered, (startsCapital ? 1 : 1.5) + 0.15 * Math.min(capitals, 3)) : scattered;
}
