import { randomBytes } from 'node:crypto';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import pg from 'pg';
import { inject, onTestFinished } from 'vitest';

/** Set by the `postgres` project in vitest.config.ts, which runs the same tests on PostgreSQL. */
export const POSTGRES_URL = inject('postgresUrl');
if (POSTGRES_URL) process.env.KEYGAIT_TEST_DATABASE = POSTGRES_URL;

export function tempFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'keygait-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

async function administer(url, statement) {
  const client = new pg.Client(url);
  await client.connect();
  await client.query(statement).finally(() => client.end());
}

/** An empty database for the `database` option, removed when the test ends. On PostgreSQL it is a schema. */
export async function freshDatabase(serverUrl = POSTGRES_URL) {
  if (!serverUrl) return join(tempFolder(), 'keygait.sqlite');
  const schema = `test_${randomBytes(8).toString('hex')}`;
  await administer(serverUrl, `create schema ${schema}`);
  onTestFinished(() => administer(serverUrl, `drop schema ${schema} cascade`));
  const url = new URL(serverUrl);
  url.searchParams.set('options', `-c search_path=${schema}`);
  return url.href;
}

/** Sets fields of an account behind keygait's back. */
export const updateAccount = (db, id, fields) =>
  db.updateTable('keygait_accounts').set(fields).where('id', '=', id).execute();
