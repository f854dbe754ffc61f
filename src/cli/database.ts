import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { Command, Option } from 'commander';
import { KeygaitError } from '../errors.js';
import { connect, disconnect } from '../store/index.js';
import { isPostgres } from '../store/location.js';
import { storedFormat } from '../store/migrations/index.js';

export interface DatabaseOptions {
  database: string;
  schema?: string | undefined;
}

/** Leaves out a URL's password. */
export function describeDatabase({ database, schema }: DatabaseOptions): string {
  if (!isPostgres(database)) return resolve(database);
  const url = URL.canParse(database) && new URL(database);
  return (url ? `postgres://${url.host}${url.pathname}` : 'PostgreSQL') + (schema ? ` (schema ${schema})` : '');
}

/** The format of keygait's tables, or 0 where there are none. It creates nothing. */
export async function findFormat({ database, schema }: DatabaseOptions): Promise<number> {
  if (!isPostgres(database) && !existsSync(database)) return 0;
  const connection = await connect(database, schema);
  return storedFormat(connection, schema).finally(() => disconnect(connection));
}

/** A mistyped path or URL must not be taken for a site with no users. */
export async function requireDatabase(options: DatabaseOptions): Promise<void> {
  if (await findFormat(options)) return;
  throw new KeygaitError(
    'not_found',
    `There is no keygait database at ${describeDatabase(options)}. Check --database, or make one with "keygait migrate".`,
  );
}

/** A client is never told why the database failed, but its operator is. */
function explainFailure(error: unknown, options: DatabaseOptions): never {
  if (!(error instanceof KeygaitError && error.code === 'database_unavailable' && error.cause)) throw error;
  const { message, code } = error.cause as NodeJS.ErrnoException;
  throw new KeygaitError(error.code, `${describeDatabase(options)} cannot be used: ${message || code}`);
}

/** A command that takes `--database` and `--schema`. `run` is given its options, then its arguments. */
export function databaseCommand<Options extends DatabaseOptions>(
  name: string,
  run: (options: Options, ...args: string[]) => Promise<void>,
): Command {
  const command = new Command(name)
    .addOption(
      new Option('--database <path or URL>', 'a SQLite path or a postgres:// URL')
        .env('KEYGAIT_DATABASE')
        .default('keygait.sqlite'),
    )
    .addOption(new Option('--schema <name>', "the PostgreSQL schema of keygait's tables").env('KEYGAIT_SCHEMA'));
  return command.action(() => {
    const options = command.opts<Options>();
    return run(options, ...command.args).catch((error) => explainFailure(error, options));
  });
}
