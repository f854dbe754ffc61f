import { type Command, Option } from 'commander';
import { type ImportedUser, importUsers, type RowFault } from '../../accounts/import.js';
import { BARE_SCRYPT_MAKERS } from '../../accounts/passwords/foreign-hashes.js';
import { KeygaitError } from '../../errors.js';
import { resolveOptions } from '../../options.js';
import { openStore } from '../../store/index.js';
import { type DatabaseOptions, databaseCommand, requireDatabase } from '../database.js';
import { type FileOptions, readUserFile } from './import-file.js';

const FAULTS_SHOWN = 20;

interface ImportOptions extends FileOptions, DatabaseOptions {
  dryRun?: boolean;
}

const counted = (count: number, noun: string): string =>
  `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;

/** A dry run is where a file gets mended, so it lists every fault. */
function refuseFile(faults: RowFault[], listAll: boolean): never {
  const shown = faults.toSorted((a, b) => a.line - b.line).slice(0, listAll ? undefined : FAULTS_SHOWN);
  console.error(shown.map(({ line, message }) => `line ${line}: ${message}`).join('\n'));
  const rest = shown.length < faults.length ? ' --dry-run lists them all.' : '';
  throw new KeygaitError('invalid_file', `Found ${counted(faults.length, 'fault')}, so nothing was imported.${rest}`);
}

function report(users: ImportedUser[], dryRun: boolean): void {
  console.log(`${dryRun ? 'Would import' : 'Imported'} ${counted(users.length, 'account')}.`);
  const notes: [(user: ImportedUser) => boolean, string][] = [
    [(user) => !user.email, 'with no address: the password alone reaches their first enrolment'],
    [(user) => user.username === user.email, 'with their address as their user name'],
    [(user) => !user.passwordHash, 'with no password: only auth.secondFactor signs them in'],
    [(user) => user.roles.includes('admin'), "with the role admin, which opens keygait's console"],
    [(user) => user.disabled, 'disabled'],
  ];
  for (const [applies, note] of notes) {
    const { length } = users.filter(applies);
    if (length) console.log(`  ${length.toLocaleString('en')} ${note}`);
  }
  const roles = [...new Set(users.flatMap((user) => user.roles))];
  if (roles.length) console.log(`Roles, in lower case: ${roles.sort().join(' ')}`);
}

async function importFile(options: ImportOptions, file: string): Promise<void> {
  const { database, schema, secret } = resolveOptions({ database: options.database, schema: options.schema });
  const dryRun = options.dryRun ?? false;
  await requireDatabase(options);
  const { users, faults, ignored } = await readUserFile(file, options);
  if (ignored.size) console.log(`Ignored columns: ${[...ignored].map((name) => JSON.stringify(name)).join(', ')}`);
  const store = await openStore(database, secret, schema);
  try {
    const clashes = await importUsers(store.db, users, { now: Date.now(), dryRun: dryRun || faults.length > 0 });
    if (faults.length || clashes.length) refuseFile([...faults, ...clashes], dryRun);
  } finally {
    await store.close();
  }
  report(users, dryRun);
}

export const command: Command = databaseCommand('import', importFile)
  .description("add an app's users with their ids and password hashes: all of them, or none")
  .argument('<file>', 'CSV or JSON Lines with id, username, email and password_hash; - for standard input')
  .option('--dry-run', 'check every row, and store nothing')
  .addOption(
    new Option('--scrypt <maker>', 'what made scrypt hashes that are only a salt and a key').choices(
      Object.keys(BARE_SCRYPT_MAKERS),
    ),
  )
  .option('--encoding <name>', "the file's character encoding", 'utf-8');
