import { readdirSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { tokenOf } from '../support/app.js';
import { freshDatabase, tempFolder } from '../support/database.js';
import { browser, PASSWORD, signUp, thief } from '../support/people.js';
import { freePort } from '../support/servers.js';
import { runKeygait, startForCli } from './host.js';

const [OLD_SECRET, NEW_SECRET] = ['old', 'new'].map((age) => `the ${age} secret of a test of rotation`);

async function startWithCli(options) {
  const site = await startForCli(options);
  const users = (...args) => runKeygait(['users', ...args], { env: { KEYGAIT_DATABASE: site.database } });
  return { site, users };
}

describe('keygait users', () => {
  it('lists accounts, with text that a spreadsheet will not run', async () => {
    const { site, users } = await startWithCli();
    const { user } = await signUp(site, { username: '=1+1, "x"', email: 'x@example.com' });
    await site.auth.accounts.grant(user, 'admin');
    await site.auth.accounts.grant(user, 'editor');
    expect((await users('list', '--format', 'csv')).stdout.split('\n')).toEqual([
      'id,username,email,emailVerified,roles,disabled,enrolled,createdAt',
      expect.stringContaining(`${user.id},"'=1+1, ""x""",x@example.com,false,admin editor,false,true,2`),
      '',
    ]);
    expect(JSON.parse((await users('list', '--format', 'jsonl')).stdout)).toMatchObject({
      ...user,
      roles: ['admin', 'editor'],
    });
    expect((await users('list')).stdout).toMatch(/^id\tusername\t/);
  });

  it('invites, with a link under the origin and the base path', async () => {
    const site = await startForCli({ registration: 'invite', basePath: '/id' });
    const args = ['users', 'invite', '--role', 'admin', '--base-path', '/id', '--database', site.database];
    const { stdout } = await runKeygait(args, { env: { KEYGAIT_ORIGIN: 'https://example.com' } });
    expect(stdout).toMatch(/^https:\/\/example\.com\/id\/register\?invite=\S+\n$/);
    expect((await signUp(site, { invite: tokenOf(stdout.trim()) })).user.roles).toEqual(['admin']);
  });

  it('grants and revokes on a running site, by name or by id', async () => {
    const { site, users } = await startWithCli();
    const { client, user } = await signUp(site);
    expect((await users('grant', 'OWNER', 'admin')).stdout).toBe('owner: enabled; roles: admin\n');
    expect((await client.get('/me')).body.roles).toEqual(['admin']);
    expect(await users('revoke', user.id, 'admin')).toMatchObject({ code: 1, stderr: expect.stringContaining('--id') });
    expect((await users('revoke', '--id', user.id, 'admin')).code).toBe(0);
    expect((await client.get('/me')).body.roles).toEqual([]);
  });

  it('disables, enables and unlocks', async () => {
    const { site, users } = await startWithCli();
    const owner = await signUp(site);
    for (const seed of [97, 98, 99]) await owner.signIn(browser(site), thief(seed));
    await users('disable', 'owner');
    expect(await owner.client.isSignedIn()).toBe(false);
    await owner.signIn(browser(site)).expect(403);
    await users('enable', 'owner');
    expect((await owner.signIn(browser(site))).body.next).toBe('code');
    await users('unlock', 'owner');
    expect((await owner.signIn(browser(site))).body.next).toBe('done');
  });

  it('deletes only when told twice', async () => {
    const { site, users } = await startWithCli();
    const { client } = await signUp(site);
    expect(await users('delete', 'owner')).toMatchObject({ code: 1, stderr: expect.stringContaining('--yes') });
    expect(await client.isSignedIn()).toBe(true);
    expect((await users('delete', 'owner', '--yes')).stdout).toBe('owner: deleted\n');
    await client.post('/login', { username: 'owner', password: PASSWORD }).expect(401);
  });

  it.each([
    [undefined, 'KEYGAIT_SECRET'],
    [NEW_SECRET, 'another secret'],
  ])('says what is wrong with the secret %j', async (secret, fault) => {
    const { database } = await startForCli();
    const result = await runKeygait(['users', 'list', '--database', database], { env: { KEYGAIT_SECRET: secret } });
    expect(result).toEqual({ code: 1, stdout: '', stderr: expect.stringContaining(fault) });
  });
});

describe('a wrong database', () => {
  it.each(['users list', 'users invite', 'users import -', 'migrate --reseal'])(
    'is not made by %s',
    async (command) => {
      const [cwd, database] = [tempFolder(), await freshDatabase()];
      for (const where of [[], ['--database', database]]) {
        const result = await runKeygait([...command.split(' '), ...where], { cwd });
        expect(result).toMatchObject({ code: 1, stderr: expect.stringContaining('There is no keygait database at') });
      }
      expect(readdirSync(cwd)).toEqual([]);
    },
  );

  it('is explained without its password', async () => {
    const associatedData = `127.0.0.1:${await freePort()}/shop`;
    const { code, stderr } = await runKeygait(['migrate', '--database', `postgres://app:hunter2@${associatedData}`]);
    expect([code, stderr]).toEqual([
      1,
      expect.stringContaining(`postgres://${associatedData} cannot be used: connect ECONNREFUSED`),
    ]);
    expect(stderr).not.toContain('hunter2');
  });
});

describe('keygait migrate', () => {
  it('says when it makes a database, and can be run again or twice at once', async () => {
    const args = ['migrate', '--database', await freshDatabase()];
    const both = await Promise.all([runKeygait(args), runKeygait(args)]);
    expect(both).toMatchObject([{ code: 0 }, { code: 0 }]);
    expect(both.map(({ stdout }) => stdout).join()).toContain('Made a new, empty keygait database');
    expect((await runKeygait(args)).stdout).toContain('already');
  });

  it('reseals, after which the old secret can go', async () => {
    const old = await startForCli({ secret: OLD_SECRET });
    const { database } = old;
    const owner = await signUp(old);
    await old.close();
    const reseal = (...secrets) =>
      runKeygait(['migrate', '--reseal', '--database', database], { env: { KEYGAIT_SECRET: secrets.join() } });
    expect((await reseal(NEW_SECRET)).code).toBe(1);
    expect(await reseal(NEW_SECRET, OLD_SECRET)).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(/secret: [1-9]/),
    });
    expect((await reseal(NEW_SECRET)).stdout).toContain('secret: 0.');
    expect((await owner.signIn(browser(await startForCli({ database, secret: NEW_SECRET })))).body.next).toBe('done');
  });

  it('takes a secret with a comma in it as a list, and says that a part is too short', async () => {
    const env = { KEYGAIT_SECRET: `${NEW_SECRET},short` };
    const result = await runKeygait(['migrate', '--database', await freshDatabase()], { env });
    expect(result).toMatchObject({ code: 1, stderr: expect.stringContaining('at least 32') });
  });
});
