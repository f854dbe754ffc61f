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

  it('reads the letters that windows-1252 has and Latin-1 lacks', async () => {
    const content = Buffer.from(`id,username,password\n1,\x8aimon O\x92Brien,`, 'latin1');
    expect((await read(content, 'windows-1252')).users).toMatchObject([{ username: 'Šimon O’Brien' }]);
  });

  const OBJECT_ID = '64b7f0c2a1d3e4f5a6b7c8d9';
  const [disabled, enabled] = [{ disabled: true }, { disabled: false }];
  const [verified, unverified] = [{ emailVerified: true }, { emailVerified: false }];
  const readRow = (row) => {
    const cells = { id: '1', email: 'a@example.com', password: BCRYPT, ...row };
    const line = (values) => values.map((value) => `"${value.replaceAll('"', '""')}"`).join();
    return read(`${line(Object.keys(cells))}\n${line(Object.values(cells))}`);
  };

  it.each([
    [{ blocked: 'true' }, disabled],
    [{ isSuspended: '1' }, disabled],
    [{ banned: 'f', deleted_at: '2024-05-06 07:08:09' }, disabled],
    [{ locked_at: '6/5/2024 7:08' }, disabled],
    [{ deleted_at: '0000-00-00 00:00:00', banned: 'NULL', LockoutEnabled: 'true' }, enabled],
    [{ banned_until: '2999-01-01 00:00:00+00' }, disabled],
    [{ LockoutEnd: '2999-01-01T00:00:00.000000+02' }, disabled],
    [{ banned_until: '1/2/2999' }, disabled],
    [{ banned_until: '1.2.2020' }, enabled],
    [{ banned_until: 'infinity' }, disabled],
    [{ suspended_until: '32472144000' }, disabled],
    [{ banned_until: '2020-01-01 00:00:00+00' }, enabled],
    [{ status: 'BANNED' }, disabled],
    [{ status: 'Active' }, enabled],
    [{ state: 'ldap_blocked' }, disabled],
    [{ state: 'Ohio' }, enabled],
    [{ emailVerified: '2024-05-06 07:08:09.000' }, verified],
    [{ email_verified_at: '1714979289' }, verified],
    [{ confirmed_at: 'May 6, 2024' }, verified],
    [{ email_confirmed_at: '', phone_confirmed_at: '2024-05-06', confirmed_at: '2024-05-06' }, unverified],
    [{ id: `ObjectId(${OBJECT_ID})` }, { id: OBJECT_ID }],
    [{ id: `ObjectId("${OBJECT_ID}")` }, { id: OBJECT_ID }],
    [{ id: `{"$oid":"${OBJECT_ID}"}` }, { id: OBJECT_ID }],
    [{ username: '\\N' }, { username: 'a@example.com' }],
    [{ username: 'NULL' }, { username: 'a@example.com' }],
    [{ username: 'Null' }, { username: 'Null' }],
    [{ role: 'ADMIN Editor admin' }, { roles: ['admin', 'editor'] }],
    [{ email: 'a@xn--mller-kva.example' }, { email: 'a@müller.example' }],
    [{ password: `!${'x7'.repeat(20)}` }, { passwordHash: null }],
    [{ salt: BCRYPT.slice(0, 29) }, { passwordHash: BCRYPT }],
  ])('reads %j as %j', async (row, user) => {
    expect(await readRow(row)).toMatchObject({ users: [user], faults: [] });
  });

  it.each([
    [{ status: '1' }, '"status" is "1", which may or may not sign in'],
    [{ banned: 'perhaps' }, '"banned" is "perhaps"'],
    [{ banned_until: '1/2/30' }, 'give a time such as'],
    [{ salt: 'pepper' }, 'separate salt'],
    [{ password: '!hunter2' }, 'is not Argon2'],
  ])('does not guess at %j', async (row, fault) => {
    expect((await readRow(row)).faults).toEqual([{ line: 2, message: expect.stringContaining(fault) }]);
  });

  it("reads mongoexport's times and long numbers", async () => {
    const row = { _id: { $numberLong: '9007199254740993' }, email: 'a@example.com', password: null };
    const times = {
      emailVerified: { $date: '2024-05-06T07:08:09Z' },
      deletedAt: { $date: { $numberLong: '1714979289000' } },
    };
    expect((await read(jsonLines({ ...row, ...times }))).users).toMatchObject([
      { id: '9007199254740993', ...verified, ...disabled },
    ]);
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
