import { Command } from 'commander';
import { KeygaitError } from '../../errors.js';
import {
  type AccountOptions,
  accountsCommand,
  basePathOption,
  changeCommand,
  warnIfRelative,
} from './account-command.js';
import { command as importCommand } from './import.js';
import { command as listCommand } from './list.js';

/** Each of these is one call to `auth.accounts`. */
const accountCalls = [
  accountsCommand<AccountOptions & { role?: string[] }>('invite', async (accounts, { role }) =>
    warnIfRelative(await accounts.invite({ roles: role })),
  )
    .description('print a link that registers one account, good for 7 days')
    .option('--role <roles...>', 'roles that the account will have, such as admin')
    .addOption(basePathOption()),

  changeCommand('grant', (accounts, who, _options, role) => accounts.grant(who, role!))
    .description('give a role')
    .argument('<role>'),

  changeCommand('revoke', (accounts, who, _options, role) => accounts.revoke(who, role!))
    .description('take a role away')
    .argument('<role>'),

  changeCommand('disable', (accounts, who) => accounts.disable(who)).description(
    "end an account's sessions and refuse its sign-ins",
  ),

  changeCommand('enable', (accounts, who) => accounts.enable(who)).description('undo disable'),

  changeCommand('unlock', (accounts, who) => accounts.unlock(who)).description(
    'give back the tries at rhythm, codes and the password',
  ),

  changeCommand('reset', (accounts, who) => accounts.reset(who))
    .description('print a link for someone who has lost everything, good for a day')
    .addOption(basePathOption()),

  changeCommand<AccountOptions & { yes?: boolean }>('delete', (accounts, who, { yes }) => {
    if (!yes) throw new KeygaitError('confirmation_required', 'A deleted account cannot be brought back. Add --yes.');
    return accounts.delete(who);
  })
    .description('delete an account and all its data')
    .option('--yes', 'confirm it'),
];

export const command: Command = new Command('users').description(
  'list, invite, change and import accounts; needs KEYGAIT_SECRET',
);
for (const subcommand of [listCommand, ...accountCalls, importCommand]) command.addCommand(subcommand);
