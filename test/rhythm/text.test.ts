import { expect, test } from 'vitest';
import { enrol, verify, verifyTries } from '../../src/rhythm/index.js';
import { shippedModel } from '../../src/rhythm/model.js';
import { normal, seeded } from '../../src/rhythm/random.js';
import { mean } from '../../src/rhythm/statistics.js';
import { fromLog, sampleOf } from '../../src/rhythm/timings.js';
import { estimateTypical } from '../../src/rhythm/typical.js';
import { owner, owners, times } from './typists.js';

const TEXT = 'the 4 Zebras';

test('what everyone does on a text earns less in a new browser once the text is known', async () => {
  const { centre } = estimateTypical(shippedModel().text, [...TEXT], TEXT.length, 'keyboard');
  const random = seeded(1);
  const blur = (logs, by) => logs.map((log, j) => log + by * (j % 2 ? 1.6 : 1) * normal(random));
  const gains = { script: [], owner: [] };
  for (let person = 0; person < 30; person++) {
    const habit = blur(centre, 0.1);
    const type = () => sampleOf(blur(habit, 0.1).map(fromLog));
    const template = await enrol(times(8, type));
    const gain = (sample) => verify(template, [sample], { text: TEXT }).score - verify(template, [sample]).score;
    gains.script.push(gain(sampleOf(centre.map(fromLog))));
    gains.owner.push(gain(type()));
  }
  expect(mean(gains.script)).toBeLessThan(Math.min(0, mean(gains.owner)) - 0.3);
});

test("a known browser's score tells nothing of the text", async () => {
  const { template, type } = await owner(1);
  const tries = times(2, type);
  const verdict = (text) => verify(template, tries, { browser: 'known', text });
  expect([verdict(TEXT), verdict('914193776100')]).toEqual([verdict(undefined), verdict(undefined)]);
});

test('every spelling of a text scores alike, and one that cannot be used scores as none', async () => {
  const { template, type } = await owner(1);
  const tries = [type()];
  const score = (text) => verify(template, tries, { text }).score;
  expect(score('ｔｈｅ ４ Ｚｅｂｒａｓ')).toBe(score(TEXT));
  expect(score('the 4 Ze\u0301bras')).toBe(score('the 4 Z\u00e9bras'));
  expect(score(TEXT)).not.toBe(score(undefined));
  expect([score('шестьпаролей'), score('too short')]).toEqual([score(undefined), score(undefined)]);
  expect(() => score(12)).toThrow(expect.objectContaining({ code: 'invalid_option' }));
});

test('an earlier try without its text can lower a score, and never raise it', async () => {
  const [first, second] = await owners(2);
  const weak = { template: second.template, sample: first.type(), text: TEXT };
  const good = { template: second.template, sample: second.type(), text: TEXT };
  const [strongEarlier, weakEarlier] = [first, second].map(({ type }) => ({
    template: first.template,
    sample: type(),
  }));
  expect(verifyTries([strongEarlier]).score).toBeGreaterThan(verifyTries([weak]).score);
  expect(verifyTries([strongEarlier, weak])).toEqual(verifyTries([weak]));
  expect(verifyTries([weakEarlier, good]).score).toBeLessThan(verifyTries([good]).score);
  // On the same template, the text that is given serves for both.
  expect(verifyTries([{ ...weak, text: undefined }, good])).toEqual(verifyTries([weak, good]));
});
