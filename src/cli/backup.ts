import { existsSync } from 'node:fs';
import { open, rename, rm, writeFile } from 'node:fs/promises';
import { resolve } from 'node:path';
import type { Command } from 'commander';
import { sql } from 'kysely';
import { KeygaitError } from '../errors.js';
import { connect, disconnect } from '../store/index.js';
import { isPostgres } from '../store/location.js';
import { type DatabaseOptions, databaseCommand, describeDatabase, requireDatabase } from './database.js';

function pointToPgDump(schema: string | undefined): never {
  const selection = schema ? `--schema='"${schema}"'` : '--schema=public';
  throw new KeygaitError(
    'invalid_option',
    'This command copies SQLite files. PostgreSQL has its own, which are safe beside a running site:\n' +
      `  pg_dump --format=custom ${selection} --file=keygait.dump "$KEYGAIT_DATABASE"\n` +
      '  pg_restore --no-owner --dbname=NEW_DATABASE_URL keygait.dump\n' +
      "Dump the whole schema that holds keygait's tables: --table would leave out their triggers' functions.",
  );
}

/** Copies the database as of one moment, without holding up writers. It neither migrates nor unseals anything. */
async function copyInto(file: string, { database, schema }: DatabaseOptions): Promise<void> {
  const connection = await connect(database, schema);
  await sql`vacuum into ${file}`.execute(connection.reader).finally(() => disconnect(connection));
  const handle = await open(file, 'r+');
  await handle.sync().finally(() => handle.close());
}

async function backUp(options: DatabaseOptions, file: string): Promise<void> {
  if (isPostgres(options.database)) pointToPgDump(options.schema);
  await requireDatabase(options);
  const target = resolve(file);
  if (existsSync(target)) throw new KeygaitError('invalid_file', `${target} exists already. Give a new file's name.`);

  // The copy gets its name only once it is whole. It is made here so that only its owner can read it.
  const unfinished = `${target}.${process.pid}.unfinished`;
  await writeFile(unfinished, '', { mode: 0o600, flag: 'wx' });
  try {
    await copyInto(unfinished, options);
    await rename(unfinished, target);
  } finally {
    await rm(unfinished, { force: true });
  }
  console.log(`Copied ${describeDatabase(options)} to ${target}. It opens only with today's KEYGAIT_SECRET.`);
}

export const command: Command = databaseCommand('backup', backUp)
  .description('copy a SQLite database into one whole file, while the site runs')
  .argument('<file>', 'the file to make');
