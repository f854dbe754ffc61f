import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';
import { hasPostgres } from './test/support/servers.js';

const limits = { testTimeout: 60_000, hookTimeout: 120_000 };
const onSqlite = { env: { KEYGAIT_TEST_DATABASE: '' } };

/** For everyday work: these need no build, browser or server. */
const QUICK = [
  'test/{layering,docs}.test.ts',
  'test/{flow,takeover,pages,languages}/*.test.ts',
  'test/passkeys/{sign-in,enrolment}.test.ts',
  'test/meter/{policy,verdicts}.test.ts',
  'test/rhythm/{entries,lifecycle,verify}.test.ts',
];

/** Its files share their modules, since loading those again for each would be most of its time. */
const quick = { ...onSqlite, name: 'quick', include: QUICK, isolate: false };
const slow = {
  ...onSqlite,
  name: 'slow',
  include: ['test/**/*.test.ts'],
  exclude: [...QUICK, 'test/package/project/**'],
};

/** The tests that touch the database again, on the server that KEYGAIT_TEST_DATABASE names or on a throwaway one. */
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
    maxWorkers: availableParallelism(),
    projects: [quick, slow, ...(canRunPostgres ? [postgres] : [])].map((each) => ({ test: { ...limits, ...each } })),
  },
});
