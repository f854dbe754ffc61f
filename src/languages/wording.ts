import { catalogueOf, type Messages } from './catalogue.js';
import { cleanTag, shippedFor } from './tags.js';

export type Placeholders = Record<string, unknown>;

/** Every message, in one language. The app's own come first, then the shipped translation, then English. */
export interface Wording {
  language: string;
  /** The message of the first of `keys` that has one. Any of the app's comes before any that is shipped. */
  find(keys: string[], values?: Placeholders): string | undefined;
  /** A key with no message is given back as it is. */
  text(key: string, values?: Placeholders): string;
}

/** Fills each `{name}` once, so that braces in a value stay text. */
function fillPlaceholders(message: string, values: Placeholders): string {
  return message.replace(/\{(\w+)\}/g, (whole, name: string) =>
    Object.hasOwn(values, name) ? String(values[name]) : whole,
  );
}

/** `page.lang` among the app's messages says what language they are in. `common` fills every message. */
export function createWording(wanted: string, own: Messages, common: Placeholders): Wording {
  const language = cleanTag(own['page.lang']) ?? wanted;
  const sources = [own, { 'page.lang': language }, catalogueOf(shippedFor(language) ?? 'en'), catalogueOf('en')];

  function find(keys: string[], values: Placeholders = {}): string | undefined {
    for (const source of sources) {
      const key = keys.find((each) => Object.hasOwn(source, each) && typeof source[each] === 'string');
      if (key !== undefined) return fillPlaceholders(source[key]!, { ...common, ...values });
    }
    return undefined;
  }
  return { language, find, text: (key, values) => find([key], values) ?? key };
}

/** Browsers are stored by their English name, such as "Firefox on Linux". */
export function nameBrowser(wording: Wording, agent: string): string {
  const [browser, system] = agent.split(' on ');
  return system ? wording.text('browser.name', { browser, system }) : agent;
}

/** A longer wait is given in minutes. */
const MOST_SECONDS = 90;

/** Such as "1 second" or "5 Minuten". */
export function describeWait({ language }: Wording, seconds: number): string {
  const [count, unit] = seconds > MOST_SECONDS ? [Math.ceil(seconds / 60), 'minute'] : [seconds, 'second'];
  return count.toLocaleString(language, { style: 'unit', unit, unitDisplay: 'long' });
}
