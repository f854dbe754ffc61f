import type { Page } from 'playwright-core';
import { expect, test } from 'vitest';
import type { Entry } from '../../src/browser/index.js';
import { describeInChromium, type KeyEvent, PHONE, sendKeys, sessionOf, stroke, typeText } from '../support/browser.js';
import { LIBRARY } from './library.js';

/** Keys 200 ms apart, the first held 50 ms and each next 10 ms longer, so that a hold tells which press it came from. */
const steady = (...keys: string[]) => keys.flatMap((key, i) => stroke(key, i * 200, 50 + i * 10));
const read = (page: Page) => page.evaluate<Entry>('recorder.read()');

describeInChromium('the recorder', (newPage) => {
  async function open(options = {}, type = 'password') {
    const page = await newPage(options);
    await page.setContent(`<form><input id="field" type="${type}"><button>Go</button></form>`);
    await page.evaluate(`${LIBRARY}
      window.recorder = keygait.createRecorder(field);
      field.form.onsubmit = (event) => { event.preventDefault(); window.sent = recorder.read(); };
      field.focus();`);
    return page;
  }

  async function sampleAfter(events: KeyEvent[], text: string) {
    const page = await open();
    await sendKeys(page, events);
    const entry = await read(page);
    expect(entry.text).toBe(text);
    return entry.sample;
  }

  test('times each hold and gap, with keys that overlap', async () => {
    const page = await open();
    const rhythm = { hold: [150, 70, 220, 90], gap: [60, 310, 45] };
    await typeText(page, 'a1 z', rhythm);
    expect(await read(page)).toEqual({ text: 'a1 z', sample: rhythm, device: 'keyboard' });
  });

  test('pairs a press with its release when Shift is let go in between', async () => {
    const [down, up] = stroke('B', 200, 90);
    const events = [...stroke('a', 0, 60), ...stroke('Shift', 120, 110), down, { ...up, key: 'b' }];
    expect(await sampleAfter(events, 'aB')).toEqual({ hold: [60, 90], gap: [200] });
  });

  test.each(['CapsLock', 'AltGraph', 'Dead'])('counts %s as part of the next character', async (key) => {
    expect(await sampleAfter(steady('a', key, 'é', 'b'), 'aéb')).toEqual({ hold: [50, 70, 80], gap: [400, 200] });
  });

  test('keeps the rest when a dead key does not combine', async () => {
    const [down, up] = stroke('s', 400, 70);
    const events = [...steady('i', 'Dead'), { ...down, text: "'s" }, up];
    expect((await sampleAfter(events, "i's"))?.hold).toEqual([50, null, 70]);
  });

  test('takes an accent that is composed in the field as one character', async () => {
    const page = await open({}, 'text');
    const session = await sessionOf(page);
    const [accent, letter] = [stroke('Dead', 100, 0, 'Equal'), stroke('e', 100, 0)];
    await sendKeys(page, [...stroke('a', 0, 60), accent[0]]);
    await session.send('Input.imeSetComposition', { text: '´', selectionStart: 1, selectionEnd: 1 });
    await sendKeys(page, [
      { ...accent[1], at: 50 },
      { ...letter[0], text: undefined, keyCode: 229 },
    ]);
    await session.send('Input.insertText', { text: 'é' });
    await sendKeys(page, [{ ...letter[1], at: 70 }, ...stroke('b', 150, 90)]);
    const { text, sample } = await read(page);
    expect(text).toBe('aéb');
    expect(sample).toEqual({ hold: [60, expect.any(Number), 90], gap: [expect.any(Number), expect.any(Number)] });
  });

  test('gives one timing for each code point', async () => {
    expect(await sampleAfter(steady('a', '😀', 'b'), 'a😀b')).toEqual({ hold: [50, 60, 70], gap: [200, 200] });
  });

  test('does not time a key that repeats', async () => {
    const [down, up] = stroke('b', 200, 700);
    const events = [...stroke('a', 0, 60), down, { ...down, at: 700, repeat: true }, up, ...stroke('c', 1000, 70)];
    expect(await sampleAfter(events, 'abbc')).toEqual({ hold: [60, null, null, 70], gap: [200, null, null] });
  });

  test('loses one gap to a typo fixed with Backspace', async () => {
    const sample = await sampleAfter(steady('a', 'b', 'x', 'Backspace', 'c', 'd'), 'abcd');
    expect(sample).toEqual({ hold: [50, 60, 90, 100], gap: [200, null, 200] });
  });

  test('follows a moved caret, among equal letters too', async () => {
    const sample = await sampleAfter(steady('a', 'a', 'b', 'Home', 'a', 'End', 'c'), 'aaabc');
    expect(sample).toEqual({ hold: [90, 50, 60, 70, 110], gap: [null, 200, 200, null] });
  });

  test('drops the gap across a deleted character or an arrow key', async () => {
    const sample = await sampleAfter(steady('a', 'x', 'b', 'ArrowLeft', 'Backspace', 'ArrowRight', 'c', 'd'), 'abcd');
    expect(sample).toEqual({ hold: [50, 70, 110, 120], gap: [null, null, 200] });
  });

  test('starts afresh after select-all, even on the same first letter', async () => {
    const page = await open();
    await sendKeys(page, steady('a', 'b', 'x'));
    await page.keyboard.press('ControlOrMeta+a');
    await typeText(page, 'ab', { hold: [111, 99], gap: [333] });
    expect((await read(page)).sample).toEqual({ hold: [111, 99], gap: [333] });
  });

  test('has no last hold when Enter comes before the release', async () => {
    const page = await open();
    await sendKeys(page, [...stroke('a', 0, 60), ...stroke('b', 200, 150), ...stroke('Enter', 270)]);
    expect(await page.evaluate('sent.sample')).toEqual({ hold: [60, null], gap: [200] });
  });

  test('hears a release after Tab has moved the focus', async () => {
    const events = [...stroke('a', 0, 60), ...stroke('b', 200, 150), ...stroke('Tab', 270)];
    expect(await sampleAfter(events, 'ab')).toEqual({ hold: [60, 150], gap: [200] });
  });

  test('has no hold for a key that was down under Cmd', async () => {
    const events = [...stroke('a', 0, 60), ...stroke('b', 200, 900), ...stroke('Meta', 250)];
    expect((await sampleAfter(events, 'ab'))?.hold).toEqual([60, null]);
  });

  test('drops a pause over 30 seconds, and gives no sample past 256 characters', async () => {
    const page = await open();
    await typeText(page, 'abc', { hold: [60, 60, 60], gap: [30_001, 200] });
    expect((await read(page)).sample?.gap).toEqual([null, 200]);
    await typeText(page, 'a'.repeat(253), { hold: [], gap: [] });
    expect((await read(page)).sample?.hold).toHaveLength(256);
    await sendKeys(page, steady('a'));
    expect((await read(page)).sample).toBeUndefined();
  });

  test('lets a paste through and gives no sample, until the text is typed again', async () => {
    const page = await open({}, 'text');
    await sendKeys(page, steady('a', 'b'));
    for (const key of ['a', 'c', 'v']) await page.keyboard.press(`ControlOrMeta+${key}`);
    expect(await read(page)).toEqual({ text: 'ab', device: 'keyboard' });
    await sendKeys(page, steady('Backspace', 'Backspace', 'a', 'b'));
    expect((await read(page)).sample).toEqual({ hold: [70, 80], gap: [200] });
  });

  test.each(
    Object.entries({
      'sets the value': "field.value = 'ab'",
      'fires key events without a key': `field.dispatchEvent(new Event('keydown')); field.value = 'ab';
      for (const type of ['input', 'keyup']) field.dispatchEvent(new Event(type, { bubbles: true }))`,
      'acts out each key': `field.select(); for (const key of 'ab') {
      field.dispatchEvent(new KeyboardEvent('keydown', { key, code: 'KeyA' }));
      document.execCommand('insertText', false, key);
      field.dispatchEvent(new KeyboardEvent('keyup', { key, code: 'KeyA' })); }`,
    }),
  )('gives no sample when a password manager %s', async (_, fill) => {
    const page = await open();
    await sendKeys(page, steady('x', 'y'));
    await page.evaluate(fill);
    expect(await read(page)).toEqual({ text: 'ab', device: 'keyboard' });
  });

  test('gives no sample for a word that is swiped or corrected', async () => {
    const page = await open(PHONE, 'text');
    await tap(page, 'a');
    await tap(page, 'whole word');
    expect(await read(page)).toEqual({ text: 'awhole word', device: 'touch' });
  });

  test('times an Android keyboard by its input events, even on a laptop', async () => {
    const page = await open();
    for (const letter of 'abc') await tap(page, letter);
    const sample = { hold: [null, null, null], gap: [expect.any(Number), expect.any(Number)] };
    expect(await read(page)).toEqual({ text: 'abc', sample, device: 'touch' });
  });

  test('takes named keys with no code for an on-screen keyboard only if they are let go at once', async () => {
    const page = await open();
    const type = (hold) =>
      sendKeys(
        page,
        [...'паро'].flatMap((key, i) => stroke(key, i * 200, hold, '')),
      );
    await type(3);
    expect(await read(page)).toMatchObject({ device: 'touch', sample: { gap: [200, 200, 200] } });
    await page.evaluate("field.value = ''");
    await type(80);
    expect(await read(page)).toMatchObject({ device: 'keyboard', sample: { hold: [80, 80, 80, 80] } });
  });

  test('follows a word that an Android keyboard composes letter by letter', async () => {
    const page = await open(PHONE, 'text');
    const session = await sessionOf(page);
    for (const text of ['a', 'al', 'all']) {
      await sendKeys(page, [UNNAMED_KEY]);
      await session.send('Input.imeSetComposition', { text, selectionStart: text.length, selectionEnd: text.length });
    }
    await session.send('Input.insertText', { text: 'all' });
    await tap(page, ' ');
    const { text, sample } = await read(page);
    expect(text).toBe('all ');
    expect(sample?.gap).toEqual([expect.any(Number), expect.any(Number), expect.any(Number)]);
  });

  test('tells a tablet’s own keys from a keyboard that is plugged into it', async () => {
    const page = await open(PHONE);
    expect((await read(page)).device).toBe('touch');
    await typeText(page, 'abc', { hold: [4, 6, 5], gap: [210, 190] });
    expect(await read(page)).toMatchObject({ device: 'touch', sample: { hold: [null, null, null], gap: [210, 190] } });
    await page.evaluate("field.value = ''");
    await typeText(page, 'abc', { hold: [80, 90, 70], gap: [210, 190] });
    expect(await read(page)).toMatchObject({ device: 'keyboard', sample: { hold: [80, 90, 70] } });
  });

  test('forgets on reset, and hears nothing once stopped', async () => {
    const page = await open();
    await sendKeys(page, steady('a', 'b'));
    await page.evaluate('recorder.reset()');
    expect((await read(page)).sample).toBeUndefined();
    await page.evaluate("field.value = ''; recorder.stop()");
    await sendKeys(page, steady('a', 'b'));
    expect(await read(page)).toEqual({ text: 'ab', device: 'keyboard' });
  });
});

const UNNAMED_KEY: KeyEvent = { at: 0, type: 'down', key: 'Unidentified', code: '', keyCode: 229 };

/** What an Android keyboard sends: a key that it does not name, and then the text. */
async function tap(page: Page, text: string) {
  await sendKeys(page, [UNNAMED_KEY]);
  await page.keyboard.insertText(text);
  await sendKeys(page, [{ ...UNNAMED_KEY, type: 'up' }]);
}

test('the library can be imported where there is no DOM', async () => {
  expect(Object.keys(await import('../../src/browser/index.js'))).toContain('createRecorder');
});
