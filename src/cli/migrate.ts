import { Command } from 'commander';
import { resolveOptions } from '../options.js';
import { openStore, type Store } from '../store/index.js';
import { FORMAT } from '../store/migrations/index.js';
import { reseal } from '../store/reseal.js';
import { databaseOption, describeDatabase, explainingFailures, requireDatabase, storedFormat } from './database.js';

interface MigrateOptions {
  database: string;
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
  const { database, secret } = resolveOptions({ database: options.database });
  if (options.reseal) await requireDatabase(database);
  const [found, place] = [await storedFormat(database), describeDatabase(database)];
  const store = await openStore(database, secret);
  try {
    if (!found) console.log(`Made a new, empty keygait database at ${place}, in format ${FORMAT}.`);
    else if (found < FORMAT) console.log(`Brought ${place} from format ${found} to format ${FORMAT}.`);
    else console.log(`${place} is in format ${FORMAT} already.`);
    if (options.reseal) await resealAndReport(store);
  } finally {
    await store.close();
  }
}

export const command: Command = new Command('migrate')
  .description("make the database, or bring it to this release's format; needs KEYGAIT_SECRET")
  .addOption(databaseOption())
  .option('--reseal', 'seal everything again with the first secret in KEYGAIT_SECRET, so that the others can go')
  .action((options: MigrateOptions) => explainingFailures(options.database, () => migrate(options)));
