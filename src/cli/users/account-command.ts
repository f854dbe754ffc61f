import { type Command, Option } from 'commander';
import { type AccountSummary, type Accounts, createAccounts, type Who } from '../../admin/accounts-api.js';
import { KeygaitError } from '../../errors.js';
import { createHttpContext } from '../../http/context.js';
import { resolveOptions } from '../../options.js';
import { type DatabaseOptions, databaseCommand, requireDatabase } from '../database.js';

export interface AccountOptions extends DatabaseOptions {
  basePath?: string;
  id?: boolean;
}

/** A command that works through `auth.accounts`. `run` gives what to print. */
export function accountsCommand<Options extends AccountOptions>(
  name: string,
  run: (accounts: Accounts, options: Options, ...args: string[]) => Promise<string | undefined>,
): Command {
  return databaseCommand<Options>(name, async (options, ...args) => {
    const { database, schema, basePath } = options;
    const site = createHttpContext(resolveOptions({ database, schema, basePath }));
    await requireDatabase(options);
    const result = await run(createAccounts(site.started), options, ...args).finally(site.close);
    if (result) console.log(result);
  });
}

function describeAccount(name: string, account: AccountSummary | undefined): string {
  if (!account) return `${name}: deleted`;
  return `${account.username}: ${account.disabled ? 'disabled' : 'enabled'}; roles: ${account.roles.join(' ') || 'none'}`;
}

/** Without an origin a link is only a path. */
export function warnIfRelative(link: string): string {
  if (link.startsWith('/')) console.error("Put the site's URL before this path, or set KEYGAIT_ORIGIN.");
  return link;
}

/** A command whose first argument names an account. It prints the link that `change` gives, or else the account. */
export function changeCommand<Options extends AccountOptions>(
  name: string,
  change: (accounts: Accounts, who: Who, options: Options, ...args: string[]) => Promise<string> | Promise<void>,
): Command {
  return accountsCommand<Options>(name, async (accounts, options, user, ...args) => {
    const who = options.id ? { id: user! } : user!;
    if (!(await accounts.find(who))) {
      const hint = options.id ? '' : ' An app that checks passwords itself has its users found with --id.';
      throw new KeygaitError('not_found', `There is no account ${JSON.stringify(user)}.${hint}`);
    }
    const link = await change(accounts, who, options, ...args);
    return link ? warnIfRelative(link) : describeAccount(user!, await accounts.find(who));
  })
    .argument('<user>', "the account's name")
    .option('--id', '<user> is an id, not a name');
}

export const basePathOption = (): Option =>
  new Option('--base-path <path>', "the app's basePath, for the link").default('/auth');
