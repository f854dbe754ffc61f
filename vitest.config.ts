import { defineConfig } from 'vitest/config';
import { hasPostgres } from './test/support/servers.js';

const limits = { testTimeout: 60_000, hookTimeout: 120_000 };

const sqlite = { name: 'sqlite', include: ['test/**/*.test.ts'], env: { KEYGAIT_TEST_DATABASE: '' } };

/** The same tests again, on the server that KEYGAIT_TEST_DATABASE names or on a throwaway one. */
const postgres = {
  name: 'postgres',
  include: ['test/{flow,adoption,console,takeover}/**/*.test.ts', 'test/passkeys/{sign-in,enrolment}.test.ts'],
  globalSetup: 'test/support/postgres-project.ts',
  setupFiles: 'test/support/database.ts',
};

const canRunPostgres = hasPostgres || Boolean(process.env.KEYGAIT_TEST_DATABASE);
if (!canRunPostgres) console.warn('Skipping the "postgres" project: install PostgreSQL, or set KEYGAIT_TEST_DATABASE.');

export default defineConfig({
  test: {
    projects: (canRunPostgres ? [sqlite, postgres] : [sqlite]).map((each) => ({ test: { ...limits, ...each } })),
  },
});
