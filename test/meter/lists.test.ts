import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { readEntries } from '../../src/meter/train/entries.js';

const folder = mkdtempSync(join(tmpdir(), 'keygait-lists-'));
afterAll(() => rmSync(folder, { recursive: true }));

async function read(content, options = {}) {
  const file = join(folder, 'list.txt');
  writeFileSync(file, content);
  return (await readEntries({ file, ...options })).entries;
}

test.each([
  ['uniq -c', '   1200 password\n     30 a,b c\n      7\n      2 123456\n'],
  ['count, tab, password', '30\ta,b c\n1200\tpassword\n2\t123456'],
  ['password:count', 'password:1200\na,b c:30\n123456:2\n'],
  ['CSV without a header', 'password,1200\n"a,b c",30\n123456,2\n'],
  ['CSV with a header', 'count,password\n1200,password\n30,"a,b c"\n2,123456\n'],
  [
    'a spreadsheet',
    '\ufeffOur list;;\r\n;;\r\nRank;Password;Count\r\n1;password;1.200\r\n2;a,b c;30\r\n;;\r\n3;123456;2\r\n',
  ],
  ['a title and old line ends', 'Most used\r1200 password\r30 a,b c\r2 123456\r'],
  ['a padded table with a total', 'password, count\npassword, 1200\n"a,b c", 30\n123456 , 2\nTotal, 1232\n'],
  ['hex', '1000 password\n200 Password\n30 $HEX[612c622063]\n2 123456\n'],
  ['repeated lines', `${'123456\n'.repeat(2)}${'password\n'.repeat(1200)}\n${'a,b c\n'.repeat(30)}`],
])('reads %s', async (_, content) => {
  expect(await read(content)).toEqual([
    ['password', 1200],
    ['a,b c', 30],
    ['123456', 2],
  ]);
});

test('takes a plain list as ranked, unless it is in alphabetical order', async () => {
  const [first, second] = await read('zebra\notter\nvole\nbadger\n');
  expect([first[0], second[0]]).toEqual(['zebra', 'otter']);
  expect(first[1]).toBeGreaterThan(second[1]);
  expect(await read('badger\notter\n')).toEqual([
    ['badger', 1],
    ['otter', 1],
  ]);
});

test('keeps only the passwords of address:password lines', async () => {
  expect(await read('a@example.org:ot:ter\nb@example.org:ot:ter\n')).toEqual([['ot:ter', 2]]);
});

test('reads lines whose ends and characters straddle the blocks of a large file', async () => {
  expect(await read('пароль1\r\n'.repeat(50_000))).toEqual([['пароль1', 50_000]]);
});

test('takes the encoding and the layout from the operator', async () => {
  expect(await read(Buffer.from('grüße\n', 'latin1'), { encoding: 'latin1' })).toEqual([['grusse', 1]]);
  expect(await read('12 34\n', { format: 'count-last' })).toEqual([['12', 34]]);
  expect(await read('otter:12\n', { format: 'plain' })).toEqual([['otter:12', 1]]);
});

test.each([
  ['nothing', '\n\n', /no passwords/],
  ['hashes', `${'5BAA61E4C9B93F3F0682250B6CF8331B7EE68FD8:3\n'.repeat(5)}`, /hashes/],
  ['numbers at both ends', '12 3456\n7 890123\n', /--format/],
  ['a line that does not fit', `${'5 otter\n'.repeat(30)}vole\n`, /line 31/],
  ['a bad count', 'password,count\notter,5\nvole,many\n', /line 3/],
  ['an unquoted separator', 'count,password\n5,otter\n3,vo,le\n', /line 3/],
  ['Latin-1', Buffer.from('grüße\n', 'latin1'), /--encoding/],
  ['UTF-16', Buffer.from('otter\n', 'utf16le'), /utf-16le/],
  ['no line ends', 'x'.repeat(1_200_000), /line 1 is over/],
])('names the cause for %s', async (_, content, message) => {
  await expect(read(content)).rejects.toMatchObject({ code: 'invalid_file', message: expect.stringMatching(message) });
});
