import { globSync, readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { makePhrase } from '../../src/factors/rhythm/phrase.js';
import { phraseWords } from '../../src/factors/rhythm/phrase-words.js';
import { catalogueOf } from '../../src/languages/catalogue.js';
import { createKeyCheck } from '../../src/languages/keys.js';
import { SHIPPED_LANGUAGES } from '../../src/languages/tags.js';
import { createWording, describeWait } from '../../src/languages/wording.js';

const ENGLISH_ONLY = /^(admin\.|demo\.|notice\.admin_)/;
const english = Object.entries(catalogueOf('en')).filter(([key]) => !ENGLISH_ONLY.test(key));

const placeholdersByKey = (entries) =>
  Object.fromEntries(entries.map(([key, text]) => [key, [...new Set(text.match(/\{\w*\}?|\}|^\s*$/g))].sort()]));

describe.each(SHIPPED_LANGUAGES.slice(1))('config/languages/%s.json', (language) => {
  it('has the keys of the English, no others, and the same placeholders', () => {
    expect(placeholdersByKey(Object.entries(catalogueOf(language)))).toEqual(placeholdersByKey(english));
  });

  it('keeps each mailed link on a line of its own', () => {
    const withLinks = Object.values(catalogueOf(language)).filter((text) => text.includes('{link}'));
    expect(withLinks.length).toBeGreaterThan(0);
    for (const text of withLinks) expect(text).toMatch(/^\{link\}$/m);
  });
});

it("has no word in a user's template that is not from a message", () => {
  const templates = globSync('templates/**/*.eta', { exclude: ['templates/admin/**'] });
  const wordsIn = (file) =>
    readFileSync(file, 'utf8')
      .replace(/<%.*?%>/gs, '')
      .replace(/<[^>]*?(?:\b(?:alt|title|placeholder|aria-label)="([^"]*)"[^>]*)?>/g, ' $1 ')
      .match(/\p{L}+/gu) ?? [];
  expect(templates.length).toBeGreaterThan(50);
  expect(templates.flatMap(wordsIn)).toEqual([]);
});

it('falls back to English for a key that a language lacks', () => {
  expect(createWording('de', {}, {}).text('admin.overview')).toBe('Overview');
});

it('words a wait by the plural rules of its language', () => {
  const waits = (language) => [1, 90, 91].map((seconds) => describeWait(createWording(language, {}, {}), seconds));
  expect(waits('en')).toEqual(['1 second', '90 seconds', '2 minutes']);
  expect(waits('de')).toEqual(['1 Sekunde', '90 Sekunden', '2 Minuten']);
});

it('accepts every key of 0.1.0; one that is dropped belongs in config/retired-message-keys.json', () => {
  const keys = readFileSync('test/fixtures/message-keys-0.1.0.txt', 'utf8').trim().split('\n');
  expect(createKeyCheck()(keys)).toEqual([]);
});

it.each(SHIPPED_LANGUAGES)('has over 300,000 phrases in %s, of about 30 plain letters and spaces', (language) => {
  const lists = phraseWords(language);
  const lengthBy = (pick) => lists.reduce((sum, list) => sum + pick(list.map((word) => word.length)) + 1, -1);
  expect(lists.reduce((count, list) => count * new Set(list).size, 1)).toBeGreaterThan(300_000);
  expect(lists.flat().join(' ')).toMatch(language === 'de' ? /^[A-Za-z ]+$/ : /^[a-z ]+$/);
  expect(lengthBy((lengths) => Math.min(...lengths))).toBeGreaterThanOrEqual(20);
  expect(Math.abs(lengthBy((lengths) => lengths.reduce((a, b) => a + b) / lengths.length) - 30)).toBeLessThan(7);
  expect(makePhrase(language)).toMatch(new RegExp(`^${lists.map((list) => `(${list.join('|')})`).join(' ')}$`));
});
