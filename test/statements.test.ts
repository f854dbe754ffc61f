import pg from 'pg';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { startApp } from './support/app.js';
import { browser, signUp } from './support/people.js';
import { hasPostgres, lacks, startPostgres } from './support/servers.js';

describe.skipIf(lacks('the statements that PostgreSQL gets', { PostgreSQL: hasPostgres }))('PostgreSQL', () => {
  let postgres: Awaited<ReturnType<typeof startPostgres>>;
  beforeAll(async () => {
    postgres = await startPostgres();
  });
  afterAll(() => postgres?.remove());

  it('gets at most 60 statements for a sign-up with its enrolment, and 12 for a sign-in', async () => {
    const pool = new pg.Pool({ connectionString: postgres.url });
    onTestFinished(() => pool.end());
    const sent = [];
    pool.on('connect', (client) => {
      const query = client.query.bind(client);
      client.query = (config) => sent.push(config.text) && query(config);
    });
    const site = await startApp({ database: pool });
    async function expectAtMost(most, work) {
      sent.length = 0;
      const result = await work();
      expect(sent.length, sent.join('\n')).toBeLessThanOrEqual(most);
      expect(sent).toContain('commit');
      return result;
    }

    const owner = await expectAtMost(60, () => signUp(site));
    await owner.client.post('/continue');
    const other = browser(site);
    for (const client of [owner.client, other, other]) {
      await client.post('/logout');
      expect((await expectAtMost(12, () => owner.signIn(client))).body.next).toBe('done');
    }
  });
});
