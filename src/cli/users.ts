import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { Command, Option } from 'commander';
import { stringify } from 'csv-stringify';
import { type AccountSummary, type Accounts, createAccounts, type Who } from '../admin/accounts-api.js';
import { KeygaitError } from '../errors.js';
import { createHttpContext } from '../http/context.js';
import { resolveOptions } from '../options.js';
import { databaseOption, explainingFailures, requireDatabase } from './database.js';
import { command as importCommand } from './users-import.js';

interface UsersOptions {
  database: string;
  basePath?: string;
  id?: boolean;
  yes?: boolean;
  role?: string[];
  format?: 'tsv' | 'csv' | 'jsonl';
}

export const command: Command = new Command('users').description(
  'list, invite, change and import accounts; needs KEYGAIT_SECRET',
);

/** Adds a subcommand. `act` is given its arguments, and gives what to print. */
function add(
  usage: string,
  description: string,
  act: (accounts: Accounts, options: UsersOptions, ...args: string[]) => Promise<string | undefined>,
): Command {
  const subcommand = command.command(usage).description(description).addOption(databaseOption());
  return subcommand.action(() => {
    const options = subcommand.opts<UsersOptions>();
    const { database, basePath } = options;
    return explainingFailures(database, async () => {
      const site = createHttpContext(resolveOptions({ database, basePath }));
      await requireDatabase(database);
      const result = await act(createAccounts(site.started), options, ...subcommand.args).finally(site.close);
      if (result) console.log(result);
    });
  });
}

/** Adds a subcommand whose first argument names an account. */
function addChange(
  usage: string,
  description: string,
  change: (accounts: Accounts, who: Who, options: UsersOptions, role: string) => Promise<string> | Promise<void>,
): Command {
  return add(usage, description, async (accounts, options, name, role) => {
    const who = options.id ? { id: name! } : name!;
    if (!(await accounts.find(who))) {
      const hint = options.id ? '' : ' An app that checks passwords itself has its users found with --id.';
      throw new KeygaitError('not_found', `There is no account ${JSON.stringify(name)}.${hint}`);
    }
    const link = await change(accounts, who, options, role!);
    return link ? linkOf(link) : describe(name!, await accounts.find(who));
  }).option('--id', '<user> is an id, not a name');
}

function describe(name: string, account: AccountSummary | undefined): string {
  if (!account) return `${name}: deleted`;
  return `${account.username}: ${account.disabled ? 'disabled' : 'enabled'}; roles: ${account.roles.join(' ') || 'none'}`;
}

function linkOf(link: string): string {
  if (link.startsWith('/')) console.error("Put the site's address before this path, or set KEYGAIT_ORIGIN.");
  return link;
}

const basePathOption = (): Option =>
  new Option('--base-path <path>', "the app's basePath, for the link").default('/auth');

const COLUMNS = ['id', 'username', 'email', 'emailVerified', 'roles', 'disabled', 'enrolled', 'createdAt'];

async function list(accounts: Accounts, { format }: UsersOptions): Promise<undefined> {
  const rows = Readable.from(accounts.list()).map((account: AccountSummary) => ({
    ...account,
    createdAt: new Date(account.createdAt).toISOString(),
  }));
  const table = stringify({
    header: true,
    columns: COLUMNS,
    delimiter: format === 'csv' ? ',' : '\t',
    escape_formulas: true,
    cast: { boolean: String, object: (roles) => Object.values(roles).join(' ') },
  });
  // A failure must not take standard output with it, or the command would end without a word.
  const keepOpen = { end: false };
  const lines = (): Readable => rows.map((row) => `${JSON.stringify(row)}\n`);
  if (format === 'jsonl') await pipeline(lines(), process.stdout, keepOpen);
  else await pipeline(rows, table, process.stdout, keepOpen);
}

add('list', 'print every account', list).addOption(
  new Option('--format <format>', 'how to print them').choices(['tsv', 'csv', 'jsonl']).default('tsv'),
);
add('invite', 'print a link that registers one account, good for 7 days', async (accounts, { role }) =>
  linkOf(await accounts.invite({ roles: role })),
)
  .option('--role <roles...>', 'roles that the account will have, such as admin')
  .addOption(basePathOption());
addChange('grant <user> <role>', 'give a role', (accounts, who, _, role) => accounts.grant(who, role));
addChange('revoke <user> <role>', 'take a role away', (accounts, who, _, role) => accounts.revoke(who, role));
addChange('disable <user>', "end an account's sessions and refuse its sign-ins", (accounts, who) =>
  accounts.disable(who),
);
addChange('enable <user>', 'undo disable', (accounts, who) => accounts.enable(who));
addChange('unlock <user>', 'give back the tries at rhythm, codes and the password', (accounts, who) =>
  accounts.unlock(who),
);
addChange('reset <user>', 'print a link for someone who has lost everything, good for a day', (accounts, who) =>
  accounts.reset(who),
).addOption(basePathOption());
addChange('delete <user>', 'delete an account and all its data', (accounts, who, { yes }) => {
  if (!yes) throw new KeygaitError('confirmation_required', 'A deleted account cannot be brought back. Add --yes.');
  return accounts.delete(who);
}).option('--yes', 'confirm it');
command.addCommand(importCommand);
