import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { readUserFile } from '../../src/cli/users/import-file.js';
import { tempFolder } from '../support/database.js';

const BCRYPT = `$2b$10$${'a'.repeat(53)}`;
const ARGON2 = `$argon2id$v=19$m=65536,t=3,p=4$${'A'.repeat(22)}$${'B'.repeat(43)}`;
const HEADER = 'id,username,email,password_hash';
const CLEAN = `${HEADER}\n1,ada,ada@example.com,${BCRYPT}\n002,José,,"${ARGON2}"\n`;
const USERS = [
  { id: '1', username: 'ada', email: 'ada@example.com', passwordHash: BCRYPT },
  { id: '002', username: 'José', email: null, passwordHash: ARGON2 },
];

function read(content, encoding = 'utf-8') {
  const file = join(tempFolder(), 'users');
  writeFileSync(file, content);
  return readUserFile(file, { encoding });
}

const separatedBy = (mark) => [HEADER.split(','), ...USERS.map(Object.values)].map((row) => row.join(mark)).join('\n');
const jsonLines = (...rows) => rows.map((row) => JSON.stringify(row)).join('\n');

describe('a file of users', () => {
  it.each([
    ['clean', CLEAN],
    ['from Windows', `\ufeff${CLEAN.replaceAll('\n', '\r\n')}`],
    ['with old line ends', CLEAN.replaceAll('\n', '\r')],
    ['with semicolons', `sep=;\n${separatedBy(';')}`],
    ['with tabs', separatedBy('\t')],
    ['with bars and spaces', separatedBy(' | ')],
    ['with a title and empty rows', `Our "users", exported\n\n${CLEAN.replace('\n', '\n,,,\n\n')},,,\n`],
    ['with other headings', CLEAN.replace(HEADER, '"User ID","Login","E-Mail","Encrypted Password"')],
    ['with NULL for nothing', CLEAN.replace(',,', ',NULL,')],
    ['as JSON Lines', `${jsonLines(...USERS)}\r\n\r\n`],
    ['from mongoexport', jsonLines(...USERS.map(({ id, ...rest }) => ({ _id: { $oid: id }, ...rest, __v: 0 })))],
  ])('%s gives the same users', async (_how, content) => {
    expect(await read(content)).toMatchObject({ users: USERS, faults: [] });
  });

  it.each([
    ['latin1', 'windows-1252'],
    ['utf16le', 'utf-16le'],
  ])('in %s is refused until its encoding is named', async (written, encoding) => {
    await expect(read(Buffer.from(CLEAN, written))).rejects.toThrow('--encoding');
    expect((await read(Buffer.from(CLEAN, written), encoding)).users).toMatchObject(USERS);
  });

  it('reads roles and flags, takes an address for a missing name, and lists what it ignores', async () => {
    const { users, ignored } = await read(
      `id,email,password,roles,email_verified,is_active,plan\n1,a@example.com,${BCRYPT},"{admin,editor}",t,f,gold\n2,b@example.com,,,,TRUE,`,
    );
    expect(users).toMatchObject([
      { username: 'a@example.com', roles: ['admin', 'editor'], emailVerified: true, disabled: true },
      { username: 'b@example.com', roles: [], emailVerified: false, disabled: false, passwordHash: null },
    ]);
    expect([...ignored]).toEqual(['plan']);
  });

  it('names each bad row by its line, and never quotes a password', async () => {
    const rows = [
      `1,ada,,${BCRYPT},"a note\nof two lines"`,
      `,nobody,,${BCRYPT}`,
      `1.23457E+11,big,,${BCRYPT}`,
      '',
      `4,ben,ben at example,${BCRYPT}`,
      '5,cy,,hunter2',
      `6,di,,${ARGON2}`,
      '7,ed',
    ];
    const { users, faults } = await read(`Title\n${HEADER},note\n${rows.join('\n')}`);
    expect(users).toHaveLength(1);
    expect(faults.map(({ line, message }) => `${line}: ${message}`)).toEqual([
      '5: there is no id',
      expect.stringMatching(/^6: .*spreadsheet/),
      '8: "ben at example" is not a mail address',
      '9: the password hash is not Argon2, bcrypt, scrypt or PBKDF2 in a known layout',
      expect.stringMatching(/^10: .*in quotes/),
      '11: the header has 5 columns, and this row has 2',
    ]);
  });

  it('names each bad line of JSON Lines', async () => {
    const lines = [
      '{"id":9007199254740993,"username":"a","hash":null}',
      '{"id":2,"password":hunter2}',
      '{"id":3,"username":"c"}',
      '7',
    ];
    expect((await read(lines.join('\n'))).faults.map(({ line, message }) => `${line}: ${message}`)).toEqual([
      '1: the id cannot be read exactly: put it in quotes',
      '2: it is not JSON. Put one whole user on each line',
      expect.stringMatching(/^3: there is no "password_hash"/),
      '4: it is not a JSON object',
    ]);
  });

  it.each([
    ['', 'holds no users'],
    [HEADER, 'holds no users'],
    [CLEAN.slice(HEADER.length), 'CSV header'],
    [CLEAN.replace('email', 'user_id'), '"id" and "user_id" mean the same'],
    [`${CLEAN}3,"open`, 'quotation mark is out of place after line 3'],
    [JSON.stringify(USERS), 'one JSON array'],
  ])('is refused whole, naming the cause (%#)', async (content, cause) => {
    await expect(read(content)).rejects.toThrow(cause);
  });
});
