import { readFileSync } from 'node:fs';
import { DatabaseSync } from 'node:sqlite';
import pg from 'pg';
import { freshDatabase } from '../support/database.js';

const fixtureFile = (name) => readFileSync(new URL(`../fixtures/${name}`, import.meta.url), 'utf8');

/** A stored database as SQL, and what a test needs to use it. */
export const readFixture = (engine, format) => ({
  dump: fixtureFile(`${engine}-${format}.sql`),
  facts: JSON.parse(fixtureFile(`${engine}-${format}.json`)),
});

export async function intoSqlite(dump) {
  const database = await freshDatabase('');
  const file = new DatabaseSync(database);
  file.exec(`begin; ${dump} commit;`);
  file.close();
  return database;
}

export async function intoPostgres(dump, url) {
  const client = new pg.Client(url);
  await client.connect();
  await client.query(`drop schema public cascade; create schema public; ${dump}`).finally(() => client.end());
  return url;
}
