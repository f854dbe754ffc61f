import { enrol, simulateTypist, verify } from '../../src/rhythm/index.js';

export const times = (count, make) => Array.from({ length: count }, (_, i) => make(i));
export const share = (items, test) => items.filter(test).length / items.length;

/** A simulated owner with a template. */
export async function owner(seed, { length = 12, device, change = (sample) => sample, cohort } = {}) {
  const typist = simulateTypist(length, { seed, device });
  const type = () => change(typist());
  const samples = times(8, type);
  return { type, samples, template: await enrol(samples, { device, cohort }) };
}

export const owners = (count, options) => Promise.all(times(count, (i) => owner(i + 1, options)));

/** Whether any of three tries gets in. */
export function signsIn(template, type, options = { browser: 'known' }) {
  const tries = times(3, type);
  return tries.some((_, i) => verify(template, tries.slice(0, i + 1), options).accepted);
}

/** Rows of simulated people who all type one text: `{ typist, sitting, sample }`. */
export function simulateRows(people, entries, length = 10) {
  return times(people, (person) => {
    const type = simulateTypist(length, { seed: 100 + person });
    return times(entries, (i) => ({ typist: `p${person}`, sitting: `${1 + Math.floor(i / 10)}`, sample: type() }));
  }).flat();
}

export function simulateSet(people, entries) {
  const rows = simulateRows(people, entries);
  const all = times(people, (person) => rows.slice(person * entries, (person + 1) * entries));
  const samples = all.map((own) => own.map(({ sample }) => sample));
  const accounts = all.map((own, i) => ({
    typist: own[0].typist,
    label: 't',
    own: samples[i],
    sittings: own.map(({ sitting }) => sitting),
    others: samples.toSpliced(i, 1),
  }));
  return { name: 'simulated', device: 'keyboard', accounts };
}
