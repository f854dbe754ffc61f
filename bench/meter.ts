// Times the built meter beside @zxcvbn-ts/core. Usage: tsx bench/meter.ts LIST, after `npm run build`.
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { findZxcvbn } from '../src/evaluate/meter/estimators.js';
import { formatTable } from '../src/evaluate/meter/tables.js';
import { readList } from '../src/meter/lists/list.js';

type Check = (password: string) => unknown;

const ENTRY = new URL('../dist/meter/index.js', import.meta.url).href;
const ROUNDS = 5;
const PRINTABLE = Array.from({ length: 95 }, (_, i) => String.fromCharCode(32 + i));

function median(values: number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1]!;
}

/** Microseconds of processor time a password: the median of rounds that each take their own share of the list. */
function time(check: Check, passwords: string[]): number {
  const rounds = Array.from({ length: ROUNDS }, (_, round) => passwords.filter((_, i) => i % ROUNDS === round));
  return median(
    rounds.map((share) => {
      const before = process.cpuUsage();
      for (const password of share) check(password);
      const { user, system } = process.cpuUsage(before);
      return (user + system) / share.length;
    }),
  );
}

/** Seeded texts of `length` characters, joined from random parts. */
function draw(count: number, length: number, parts: string[]): string[] {
  return Array.from({ length: count }, (_, seed) => {
    const bytes = createHash('shake256', { outputLength: 4 * length })
      .update(String(seed))
      .digest();
    const text = Array.from({ length }, (_, i) => parts[bytes.readUInt32LE(4 * i) % parts.length]).join('');
    return [...text].slice(0, length).join('');
  });
}

/** Imports and loads in a fresh process, and gives milliseconds and megabytes. */
function measureLoad(): [number, number] {
  const script = `const rss = process.memoryUsage.rss(), start = performance.now();
    await (await import('${ENTRY}')).loadMeter();
    console.log(JSON.stringify([performance.now() - start, (process.memoryUsage.rss() - rss) / 1e6]));`;
  return JSON.parse(execFileSync(process.execPath, ['--input-type=module', '-e', script], { encoding: 'utf8' }));
}

const file = process.argv[2];
if (!file) throw new Error('Give a list of passwords: tsx bench/meter.ts LIST');
const listed: string[] = [];
await readList({ file }, ({ password }) => listed.push(password));

const { loadMeter }: typeof import('../src/meter/index.js') = await import(ENTRY);
const meter = await loadMeter();
const peer = findZxcvbn()!;
const inputs = {
  'the list': listed.slice(0, 10_000),
  '16 random characters': draw(2000, 16, PRINTABLE),
  '64 random characters': draw(200, 64, PRINTABLE),
  '256 random characters': draw(50, 256, PRINTABLE),
  '256 characters of passwords': draw(50, 256, listed),
  '256 characters of one repeat': draw(50, 256, ['password']),
};
const rows = Object.entries(inputs).map(([name, passwords]) => {
  for (const check of [meter.check, peer.estimate]) time(check, passwords.slice(0, 2000));
  const [ours, theirs] = [time(meter.check, passwords), time(peer.estimate, passwords)];
  return [name, ours.toFixed(1), theirs.toFixed(0), (theirs / ours).toFixed(0)];
});
console.log(formatTable(['Input', 'keygait, µs', 'zxcvbn-ts, µs', 'Times as fast'], rows));

const loads = Array.from({ length: 9 }, measureLoad);
const [milliseconds, megabytes] = [0, 1].map((i) => median(loads.map((load) => load[i]!)).toFixed(0));
console.log(`\nImport and load: ${milliseconds} ms, ${megabytes} MB`);
