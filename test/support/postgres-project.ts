import { startPostgres } from './servers.js';

/** One server for the whole `postgres` project. Each test makes a schema of its own in it. */
export default async function setup(project) {
  const given = process.env.KEYGAIT_TEST_DATABASE;
  const server = given ? undefined : await startPostgres();
  project.provide('postgresUrl', given || server.url);
  return () => server?.remove();
}
