import type { Command } from 'commander';
import { resolveOptions } from '../options.js';
import { openStore, type Store } from '../store/index.js';
import { FORMAT } from '../store/migrations/index.js';
import { reseal } from '../store/reseal.js';
import { type DatabaseOptions, databaseCommand, describeDatabase, findFormat, requireDatabase } from './database.js';

interface MigrateOptions extends DatabaseOptions {
  reseal?: boolean;
}

async function resealAndReport(store: Store): Promise<void> {
  const { resealed, unreadable } = await reseal(store);
  console.log(`Values sealed again with the newest secret: ${resealed}.`);
  if (!unreadable.length) return;
  for (const { accountId, name } of unreadable) console.error(`No secret opens "${name}" of the account ${accountId}.`);
  console.error('Add the secret that sealed them to KEYGAIT_SECRET and run this again, or reset those accounts.');
  process.exitCode = 1;
}

async function migrate(options: MigrateOptions): Promise<void> {
  const { database, schema, secret } = resolveOptions({ database: options.database, schema: options.schema });
  if (options.reseal) await requireDatabase(options);
  const [found, place] = [await findFormat(options), describeDatabase(options)];
  const store = await openStore(database, secret, schema);
  try {
    if (!found) console.log(`Made a new, empty keygait database at ${place}, in format ${FORMAT}.`);
    else if (found < FORMAT) console.log(`Brought ${place} from format ${found} to format ${FORMAT}.`);
    else console.log(`${place} is in format ${FORMAT} already.`);
    if (options.reseal) await resealAndReport(store);
  } finally {
    await store.close();
  }
}

export const command: Command = databaseCommand('migrate', migrate)
  .description("make the database, or bring it to this release's format; needs KEYGAIT_SECRET")
  .option('--reseal', 'seal everything again with the first secret in KEYGAIT_SECRET, so that the others can go');
