import { spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { loadMeter } from '../../src/meter/index.js';

const folder = mkdtempSync(join(tmpdir(), 'keygait-commands-'));
afterAll(() => rmSync(folder, { recursive: true }));
const main = resolve('dist/cli/main.js');
const run = (line, input = '', cwd = folder) =>
  spawnSync(process.execPath, [main, ...line.split(' ')], { cwd, input, encoding: 'utf8' });
const parseLines = (text) =>
  text
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));

describe('keygait score', () => {
  test('gives password<TAB>strength for standard input and for a file', () => {
    const list = 'password\r\n\r\n copper lantern mosaic drift ';
    writeFileSync(join(folder, 'two.txt'), list);
    expect(run('score', list).stdout).toMatch(/^password\t0\.\d\d\n copper lantern mosaic drift \t(\d|10)\.\d\d\n$/);
    expect(run('score two.txt').stdout).toBe(run('score -', list).stdout);
  });

  test('gives whole verdicts as JSON, under the policy asked for', () => {
    const { stdout } = run(
      'score --json --preset nist --context tobias.krellner --banned-word mosaic',
      'TobiasKrellner84\nx4Rt9pWq2LmZ\ncopper lantern mosaic drift\n',
    );
    expect(parseLines(stdout).map(({ reasons }) => reasons[0].code)).toEqual([
      'personal_details',
      'too_short',
      'banned_word',
    ]);
  });

  test('fails in one line for a missing file', () => {
    expect(run('score none.txt')).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(/^keygait: .*none\.txt.*\n$/),
    });
  });
});

describe('keygait train', () => {
  const favourites = Array.from({ length: 400 }, (_, i) => `Zorvblat#${(i * 37) % 1000}qx`).join('\n');
  const unseen = 'Zorvblat#520qx';

  test("makes a site's favourite pattern weak, and keeps what the shipped model knew", async () => {
    expect(favourites).not.toContain(unseen);
    expect((await loadMeter()).check(unseen).acceptable).toBe(true);
    expect(run('train - -o blend.bin', favourites).stdout).toContain('400 distinct passwords and the shipped model');
    const meter = await loadMeter({ model: join(folder, 'blend.bin') });
    const verdicts = [unseen, 'Sonnenschein1', 'copper lantern mosaic drift'].map(
      (password) => meter.check(password).acceptable,
    );
    expect(verdicts).toEqual([false, false, true]);
  });

  test("alone, takes the paper's parameters", () => {
    expect(
      run('train - --alone -o alone.bin --memory 2 --safe-lengths 20,20,20,20 --blocklist-size 0', favourites).status,
    ).toBe(0);
    const [verdict] = parseLines(run('score --json --model alone.bin --preset paper', 'Zorvblat#0qx').stdout);
    expect(verdict.modules).toMatchObject({ blocklist: 10, bruteForce: 0 });
  });

  test.each([
    ['--memory 0', /--memory must be/],
    ['--weights 1,1,1', /add up to 1/],
    ['--share 1', /--alone/],
    ['-o own.txt', /not a model/],
  ])('refuses %s, and loses nothing', (flags, message) => {
    writeFileSync(join(folder, 'own.txt'), favourites);
    expect(run(`train own.txt ${flags}`)).toMatchObject({ status: 1, stderr: expect.stringMatching(message) });
    expect(readFileSync(join(folder, 'own.txt'), 'utf8')).toBe(favourites);
  });
});

describe('keygait evaluate meter', () => {
  const list =
    'guesses,password\n10,abc\n20,basketball\n5000,Basketball12!\n1e14,x4Rt9pWq2LmZ\n1e15,vbnqhzkdwpxmrtlg\n';

  test('groups by attack, draws, and includes zxcvbn only where it is installed', () => {
    writeFileSync(join(folder, 'words.txt'), 'basketball\n');
    const report = JSON.parse(run('evaluate meter - --json --word-list words.txt --picture scores.svg', list).stdout);
    expect(report.sizes).toEqual({ bruteForce: 1, wordList: 1, rules: 1, unbroken: 2 });
    expect(report.results.map(({ name }) => name)).toEqual(['keygait', 'keygait, paper preset', 'NIST SP 800-63-2']);
    expect(report.results[0].accuracy).toMatchObject({ weakAccepted: 0, strongAccepted: 1 });
    expect(readFileSync(join(folder, 'scores.svg'), 'utf8')).toContain('unbroken (2)');
    expect(run('evaluate meter - --modules', list, process.cwd()).stdout).toMatch(/zxcvbn-ts[\s\S]*without walks/);
  });
});
