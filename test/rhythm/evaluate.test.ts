import { spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { afterAll, describe, expect, test } from 'vitest';
import { evaluate } from '../../src/evaluate/rhythm/evaluate.js';
import { renderPage } from '../../src/evaluate/rhythm/page.js';
import { equalErrorRate } from '../../src/evaluate/rhythm/rates.js';
import { readRecordings } from '../../src/evaluate/rhythm/read-recordings.js';
import { shippedModel } from '../../src/rhythm/model.js';
import { readFolder } from '../../tools/crowd/read-folder.js';
import { simulateRows, simulateSet, times } from './typists.js';

const folder = mkdtempSync(join(tmpdir(), 'keygait-rhythm-'));
afterAll(() => rmSync(folder, { recursive: true }));

function save(content, name = 'typing.csv', within = folder) {
  writeFileSync(join(within, name), content);
  return join(within, name);
}

const rows = simulateRows(12, 14);
const lists = [
  'text,typist,sitting,hold,gap',
  ...rows.map(
    ({ typist, sitting, sample }) => `t,${typist},${sitting},${sample.hold.join(' ')},${sample.gap.join(' ')}`,
  ),
].join('\n');
const keyByKey = (hold, gap) => times(19, (j) => (j % 2 ? gap(j >> 1) : hold(j >> 1)));
const columns = [
  [
    'subject',
    'sessionIndex',
    'rep',
    ...keyByKey(
      (i) => `H.k${i}`,
      (i) => `DD.k${i}.k${i + 1}`,
    ),
  ],
  ...rows.map(({ typist, sitting, sample }) => [
    typist,
    sitting,
    1,
    ...keyByKey(
      (i) => sample.hold[i] / 1000,
      (i) => sample.gap[i] / 1000,
    ),
  ]),
].join('\n');
const accountsIn = (content) => readRecordings(save(content), 'keyboard').accounts;

describe('reading recordings', () => {
  test.each([
    ['lists', lists],
    ['columns', columns],
    ['semicolons and decimal commas', columns.replaceAll(',', ';').replace(/(\d)\.(\d)/g, '$1,$2')],
    ['tabs, CRLF and a byte order mark', `\uFEFF${lists.replaceAll(',', '\t').replaceAll('\n', '\r\n')}`],
    [
      'a title, capitals and empty rows',
      `Typing study\n\n${lists.replace(/.*/, (head) => head.toUpperCase())}\n,,,,\n\n`,
    ],
    ['columns in reverse', columns.replace(/.+/g, (line) => line.split(',').reverse().join())],
    ['units and a total', `${columns.replace('\n', '\n,,,s,s\n')}\nTotal,3,1,20.5`],
    ['UTF-16', Buffer.from(`\uFEFF${lists}`, 'utf16le')],
  ])('%s', (_, content) => {
    const withoutLabel = ({ label, ...rest }) => rest;
    expect(accountsIn(content).map(withoutLabel)).toEqual(simulateSet(12, 14).accounts.map(withoutLabel));
  });

  test('a text or a typist is the same in any letter case', () => {
    let row = 0;
    const mixed = lists.replace(/^t,p/gm, (start) => (row++ % 5 === 4 ? start.toUpperCase() : start));
    // An account is named as its first row spells it.
    const accounts = accountsIn(mixed).map((account) => ({ ...account, typist: account.typist.toLowerCase() }));
    expect(accounts).toEqual(accountsIn(lists));
  });

  test.each(['mean', 'Sum', 'total'])('a typist or a text may be called %s', (name) => {
    const entries = (content) => accountsIn(content).map(({ own }) => own.length);
    expect(entries(columns.replace(/^p(3|11),/gm, (_, n) => `${name}${n === '3' ? 's' : ''},`))).toEqual(
      entries(columns),
    );
    expect(entries(lists.replace(/^t,/gm, `${name},`))).toEqual(entries(lists));
  });

  test('a text column with one character for each key gives the text', () => {
    expect(accountsIn(lists.replace(/^t,/gm, 'sunflower7,'))[0].text).toBe('sunflower7');
    expect(accountsIn(lists)[0].text).toBeUndefined();
  });

  test('unnamed typists only attack, and missing or negative timings are null', () => {
    const [account, ...rest] = accountsIn('typist,hold,gap\nann,80 NA 90,150 -4\n,70 70 70,200 200');
    expect(rest).toEqual([]);
    expect(account.own).toEqual([{ hold: [80, null, 90], gap: [150, null] }]);
    expect(account.others).toEqual([[{ hold: [70, 70, 70], gap: [200, 200] }]]);
  });

  test.each([
    ['', /no header/],
    ['name,age\nann,3', /no header/],
    ['typist,hold,gap\nann,80 90,150\nbob,80 x,150', /line 3: "x" is not a timing/],
    ['typist,hold,gap\nann,80 90,150\nbob,80 90 70,150 150', /line 3: A sample needs/],
    ['typist;hold;gap\nann;80 90;1,250', /line 2: "1,250"/],
    ['typist,hold,gap\nann,0.08 0.09,0.15\nbob,0.08 0.09,0.15', /milliseconds/],
    ['typist,hold,gap\nann,80 90,150', /someone else/],
    ['subject,H.a,H.b,DD.a.c\nann,0.1,0.1,0.2', /typing order/],
    ['typist,hold,gap\nann,"80 90,150', /Quote/],
  ])('%j is refused with its cause', (content, message) => {
    expect(() => accountsIn(content)).toThrow(
      expect.objectContaining({ code: 'invalid_file', message: expect.stringMatching(message) }),
    );
  });

  test('a folder gives each data set once, with its device', () => {
    const within = mkdtempSync(join(folder, 'sets-'));
    save(lists, 'a.csv', within);
    save(columns, 'a-in-columns.csv', within);
    save('typist,hold,gap\nann,80 90,150\nbob,70 90,250', 'touch.csv', within);
    save('text,typist,hold,gap\nan_,ann,80 90 70,150 120', 'words.csv', within);
    save('{ "a": { "t": "sunflower7" } }', 'texts.json', within);
    const { sets, words } = readFolder(within);
    expect(sets.map(({ name, device }) => `${name} ${device}`)).toEqual(['a keyboard', 'touch touch']);
    expect([sets[0].accounts[0].text, words[0].text]).toEqual(['sunflower7', 'an_']);
  });
});

test.each([
  [[3, 4], [1, 2], 0],
  [[1, 2], [3, 4], 1],
  [[1, 1], [1, 1], 0.5],
  [[2, 4, 5, 6], [0, 1, 1.5, 3], 0.25],
])('the EER of owners %j and impostors %j is %d', (owners, impostors, eer) => {
  expect(equalErrorRate({ owners, impostors })).toBeCloseTo(eer, 12);
});

test('the stress report covers each attack, and the page keeps a name as text', async () => {
  const set = { ...simulateSet(20, 14), name: '<script>x</script>' };
  const evaluation = await evaluate(set, {
    model: shippedModel(),
    method: 'keygait',
    protocols: ['sign-ins'],
    stress: true,
  });
  expect(evaluation.stress['replays let in, exact']).toEqual({ share: 0, count: 60 });
  expect(Object.keys(evaluation.stress).join()).toMatch(/blanking.*typo.*intruders.*timers.*tuned/);
  expect(renderPage(evaluation)).toContain('&lt;script&gt;x');
  expect(renderPage(evaluation)).not.toContain('<script');
});

describe('keygait evaluate rhythm', () => {
  const main = fileURLToPath(new URL('../../dist/cli/main.js', import.meta.url));
  const run = (...flags) => spawnSync(process.execPath, [main, 'evaluate', 'rhythm', ...flags], { encoding: 'utf8' });

  test('prints JSON and writes a page', () => {
    const page = join(folder, 'page.html');
    const { protocols } = JSON.parse(run(save(lists), '--json', '--genes', '--html', page).stdout);
    expect(protocols.map(({ protocol, ownerAttempts }) => [protocol, ownerAttempts])).toEqual([
      ['sign-ins', 36],
      ['phrase', 60],
    ]);
    const [keygait, ...peers] = protocols[0].matchers;
    expect(keygait.eer).toBeLessThan(0.1);
    expect(keygait.presets.strict.impostorsLetIn).toBeLessThanOrEqual(keygait.presets.relaxed.impostorsLetIn);
    expect(peers.map(({ name }) => name)).toEqual([
      'keygait, known browser',
      'keygait, neutral genes',
      'scaled Manhattan',
    ]);
    expect(readFileSync(page, 'utf8').match(/<figure>/g)).toHaveLength(4);
  });

  test("prints a table of the paper's method", () => {
    expect(run(save(columns), '--method', 'paper').stdout).toMatch(/paper, evolved +\d+\.\d\d%.*static rule/s);
  });

  test.each([
    [['--protocol', 'published'], /published needs a typist with 100 entries/],
    [['--text', 'short'], /one character for each/],
    [['--html', join(folder, 'typing.csv')], /would overwrite/],
  ])('refuses %j in one line', (flags, message) => {
    const { status, stderr } = run(save(lists), ...flags);
    expect([status, stderr.trim().split('\n').length]).toEqual([1, 1]);
    expect(stderr).toMatch(message);
  });
});
