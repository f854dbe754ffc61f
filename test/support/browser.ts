import { existsSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { delimiter, join } from 'node:path';
import { type Browser, type BrowserContextOptions, type CDPSession, chromium, type Page } from 'playwright-core';
import { afterAll, beforeAll, describe, expect, onTestFinished } from 'vitest';

const NAMES = ['chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable'];

const chromiumPath =
  process.env.CHROMIUM_PATH ||
  (process.env.PATH ?? '')
    .split(delimiter)
    .flatMap((directory) => NAMES.map((name) => join(directory, name)))
    .find((path) => existsSync(path));

function launchChromium(): Promise<Browser> {
  return chromium.launch({ executablePath: chromiumPath, args: ['--disable-gpu', '--disable-quic'] });
}

export const PHONE = { viewport: { width: 360, height: 740 }, isMobile: true, hasTouch: true };

export type NewPage = (options?: BrowserContextOptions) => Promise<Page>;

/**
 * A `describe` that shares one Chromium, or is skipped aloud without one. `newPage` gives a page with cookies of its
 * own. It is closed with the test, which fails if a script threw or the content security policy blocked something.
 */
export function describeInChromium(name: string, body: (newPage: NewPage) => void): void {
  if (!chromiumPath) console.warn(`Skipping "${name}": put Chromium on PATH, or set CHROMIUM_PATH.`);

  describe.skipIf(!chromiumPath)(name, { timeout: 180_000 }, () => {
    let browser: Browser;
    beforeAll(async () => {
      browser = await launchChromium();
    });
    afterAll(() => browser?.close());

    body(async (options) => {
      const page = await browser.newPage(options);
      const faults: string[] = [];
      page.setDefaultTimeout(20_000);
      page.on('pageerror', (error) => faults.push(String(error)));
      page.on('console', (message) => /Content.Security.Policy/.test(message.text()) && faults.push(message.text()));
      onTestFinished(async () => {
        await page.close();
        expect(faults).toEqual([]);
      });
      return page;
    });
  });
}

/** Milliseconds: how long each key is held, and the time from each press to the next. */
export interface Rhythm {
  hold: (number | null)[];
  gap: (number | null)[];
}

/** A key going down or up, `at` milliseconds into a burst. With `text`, going down also types it. */
export interface KeyEvent {
  at: number;
  type: 'down' | 'up';
  key: string;
  code: string;
  text?: string;
  keyCode?: number;
  repeat?: boolean;
}

const KEY_CODES = { Backspace: 8, Tab: 9, Enter: 13, Shift: 16, End: 35, Home: 36, ArrowLeft: 37, ArrowRight: 39 };

function codeOf(key: string): string {
  if (key === 'Shift') return 'ShiftLeft';
  if (/^[a-z]$/i.test(key)) return `Key${key.toUpperCase()}`;
  if (/^\d$/.test(key)) return `Digit${key}`;
  return [...key].length > 1 ? key : ({ ' ': 'Space', '-': 'Minus', '.': 'Period' }[key] ?? 'Slash');
}

/** The press and release of a character, or of a named key such as Backspace. */
export function stroke(key: string, at: number, hold = 80, code = codeOf(key)): [KeyEvent, KeyEvent] {
  const text = key === 'Enter' ? '\r' : [...key].length === 1 ? key : undefined;
  const common = { key, code, keyCode: KEY_CODES[key] };
  return [
    { ...common, type: 'down', at, text },
    { ...common, type: 'up', at: at + hold },
  ];
}

const keyboards = new WeakMap<Page, { session: CDPSession; clock: number }>();

/** The page's DevTools session, for input that Playwright has no method for. */
export async function sessionOf(page: Page): Promise<CDPSession> {
  if (!keyboards.has(page)) keyboards.set(page, { session: await page.context().newCDPSession(page), clock: 0 });
  return keyboards.get(page)!.session;
}

/**
 * Sends real key events to whatever has the focus. Each carries its own timestamp, so the page sees exact timings
 * however busy the machine is, and nothing has to wait for them. A burst begins where the one before it ended.
 */
export async function sendKeys(page: Page, events: KeyEvent[]): Promise<void> {
  const session = await sessionOf(page);
  const keyboard = keyboards.get(page)!;
  const start = Math.max(Date.now(), keyboard.clock);
  const ordered = events.toSorted((a, b) => a.at - b.at);
  keyboard.clock = start + ordered.at(-1)!.at;
  await Promise.all(
    ordered.map(({ at, type, key, code, text, keyCode, repeat }) =>
      session.send('Input.dispatchKeyEvent', {
        type: type === 'up' ? 'keyUp' : text ? 'keyDown' : 'rawKeyDown',
        timestamp: (start + at) / 1000,
        windowsVirtualKeyCode: keyCode,
        autoRepeat: repeat,
        key,
        code,
        text,
      }),
    ),
  );
}

/** The key events of a text in a rhythm. Keys overlap where a hold outlasts its gap. */
export function keysOf(text: string, rhythm: Rhythm): KeyEvent[] {
  const keys = [...text];
  let at = 0;
  return keys.flatMap((key, i) => {
    if (i > 0) at += rhythm.gap[i - 1] ?? 200;
    // One key cannot go down again before it is up.
    const longest = keys[i + 1] === key ? (rhythm.gap[i] ?? 200) - 1 : Infinity;
    return stroke(key, at, Math.min(rhythm.hold[i] ?? 80, longest));
  });
}

/** Types a text into the focused field in a rhythm. */
export function typeText(page: Page, text: string, rhythm: Rhythm): Promise<void> {
  return sendKeys(page, keysOf(text, rhythm));
}

/** A simulated person: each call gives the same pattern for a text, with a little fresh unsteadiness. */
export function typist(habit: { seed: number; hold: number; gap: number }): (text: string) => Rhythm {
  const noise = (n: number): number => ((Math.abs(Math.sin(n * 12.9898 + habit.seed * 78.233)) * 43_758.5) % 1) - 0.5;
  let draws = 1000;
  const timings = (count: number, usual: number, range: number): number[] =>
    Array.from({ length: count }, (_, i) =>
      Math.round(usual * Math.exp(range * noise(i + usual) + noise(draws++) / 4)),
    );
  return (text) => {
    const { length } = [...text];
    return { hold: timings(length, habit.hold, 0.6), gap: timings(length - 1, habit.gap, 1.2) };
  };
}

/** What axe-core finds wrong with the page as it stands, one line for each element. */
export async function accessibilityFaults(page: Page): Promise<string[]> {
  if (!(await page.evaluate("'axe' in window"))) {
    await page.evaluate(readFileSync(createRequire(import.meta.url).resolve('axe-core/axe.min.js'), 'utf8'));
  }
  return page.evaluate(`axe.run({ resultTypes: ['violations'], preload: false }).then(({ violations }) =>
    violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => id + ': ' + html)))`);
}
