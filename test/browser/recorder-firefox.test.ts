import { expect, test } from 'vitest';
import type { Entry } from '../../src/browser/index.js';
import { isTyped } from '../../src/rhythm/index.js';
import { type Desktop, describeInFirefox } from '../support/firefox.js';
import { LIBRARY } from './library.js';

/** The X keycode of the acute accent on a German keyboard. */
const ACUTE = '21';
const TIMED = expect.any(Number);

/** Presses keys in a new password field, and gives the recorder's entry once the last of them is up. */
async function record({ page, click, press, switchLayout }: Desktop, layout: string, keys: string[]): Promise<Entry> {
  await switchLayout(layout);
  await page.goto('data:text/html,<input id="field" type="password" style="width: 95vw; height: 95vh">');
  await page.evaluate(`${LIBRARY}
    window.recorder = keygait.createRecorder(field);
    addEventListener('keyup', ({ key }) => { if (key === 'Pause') window.entry = recorder.read(); });`);
  await click();
  await page.waitForFunction('document.hasFocus() && document.activeElement === field');
  await press([...keys, 'Pause']);
  return (await page.waitForFunction('window.entry')).jsonValue() as Promise<Entry>;
}

for (const resists of [false, true]) {
  const name = `the recorder in Firefox${resists ? ' with resistFingerprinting' : ''}`;
  describeInFirefox(name, { 'privacy.resistFingerprinting': resists }, (desktop) => {
    test('times capitals, and loses one gap to a typo', async () => {
      expect(await record(desktop, 'us', ['a', 'B', 'x', 'BackSpace', '7', 'd'])).toEqual({
        text: 'aB7d',
        device: 'keyboard',
        sample: { hold: [TIMED, TIMED, TIMED, TIMED], gap: [TIMED, null, TIMED] },
      });
    });

    test('counts a dead key as part of its letter', async () => {
      const { text, sample } = await record(desktop, 'de', ['a', ACUTE, 'e', ACUTE, 'E', 'b']);
      expect([text, sample]).toEqual(['aéÉb', { hold: [TIMED, TIMED, TIMED, TIMED], gap: [TIMED, TIMED, TIMED] }]);
    });

    test('keeps the rest when a dead key does not combine, or is taken back', async () => {
      const { text, sample } = await record(desktop, 'de', ['a', ACUTE, 't', 'b', ACUTE, 'BackSpace', 'c']);
      expect([text, sample?.gap]).toEqual(['a´tbc', [null, null, TIMED, null]]);
    });

    test('takes Cyrillic for a keyboard, with its holds', async () => {
      const keys = ['Cyrillic_pe', 'Cyrillic_a', 'Cyrillic_ER', 'Cyrillic_o'];
      expect(await record(desktop, 'ru', keys)).toEqual({
        text: 'паРо',
        device: 'keyboard',
        sample: { hold: [TIMED, TIMED, TIMED, TIMED], gap: [TIMED, TIMED, TIMED] },
      });
    });
  });
}

const COARSE_TIMER = { 'privacy.resistFingerprinting.reduceTimerPrecision.microseconds': 100_000 };

describeInFirefox('the recorder in Firefox with a timer of 100 ms', COARSE_TIMER, (desktop) => {
  test('gives a sample that is not judged', async () => {
    const { sample } = await record(desktop, 'us', [...'password']);
    expect(sample?.gap).toHaveLength(7);
    expect(isTyped(sample!)).toBe(false);
  });
});
