import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { type Command, Option } from 'commander';
import { stringify } from 'csv-stringify';
import type { AccountSummary, Accounts } from '../../admin/accounts-api.js';
import { type AccountOptions, accountsCommand } from './account-command.js';

interface ListOptions extends AccountOptions {
  format: 'tsv' | 'csv' | 'jsonl';
}

const COLUMNS = ['id', 'username', 'email', 'emailVerified', 'roles', 'disabled', 'enrolled', 'createdAt'];

async function list(accounts: Accounts, { format }: ListOptions): Promise<undefined> {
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

export const command: Command = accountsCommand('list', list)
  .description('print every account')
  .addOption(new Option('--format <format>', 'how to print them').choices(['tsv', 'csv', 'jsonl']).default('tsv'));
