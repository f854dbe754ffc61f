#!/usr/bin/env node
import { Command } from 'commander';
import { KeygaitError } from '../errors.js';

/** Only the command that was asked for is loaded, so that `keygait score` runs where Express is not installed. */
const COMMANDS: Record<string, () => Promise<{ command: Command }>> = {
  demo: () => import('./demo.js'),
  score: () => import('./score.js'),
  train: () => import('./train.js'),
  evaluate: () => import('./evaluate.js'),
  users: () => import('./users/index.js'),
  migrate: () => import('./migrate.js'),
  backup: () => import('./backup.js'),
};

async function main(): Promise<void> {
  const program = new Command('keygait').description('Password strength and typing rhythm for Express');
  const asked = Object.entries(COMMANDS).filter(([name]) => name === process.argv[2]);
  for (const [, load] of asked.length ? asked : Object.entries(COMMANDS)) program.addCommand((await load()).command);
  await program.parseAsync();
}

// A reader that has seen enough, such as `head`, is no error.
process.stdout.on('error', (error: NodeJS.ErrnoException) => process.exit(error.code === 'EPIPE' ? 0 : 1));

main().catch((error) => {
  const expected = error instanceof KeygaitError || (error instanceof Error && 'syscall' in error);
  if (!expected) throw error;
  console.error(`keygait: ${error.message}`);
  process.exitCode = 1;
});
