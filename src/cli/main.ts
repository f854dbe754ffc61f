#!/usr/bin/env node
import { Command } from 'commander';
import { KeygaitError } from '../errors.js';

/** Loaded on demand, so that `keygait score` does not wait for a web server's modules. */
const COMMANDS: Record<string, () => Promise<{ command: Command }>> = {
  demo: () => import('./demo.js'),
  score: () => import('./score.js'),
  train: () => import('./train.js'),
  evaluate: () => import('./evaluate.js'),
  users: () => import('./users.js'),
  migrate: () => import('./migrate.js'),
};

const program = new Command('keygait').description('Password strength and typing rhythm for Express');
const asked = Object.entries(COMMANDS).filter(([name]) => name === process.argv[2]);
for (const [, load] of asked.length ? asked : Object.entries(COMMANDS)) program.addCommand((await load()).command);

// A reader that has seen enough, such as `head`, is no error.
process.stdout.on('error', (error: NodeJS.ErrnoException) => process.exit(error.code === 'EPIPE' ? 0 : 1));

try {
  await program.parseAsync();
} catch (error) {
  const expected = error instanceof KeygaitError || (error instanceof Error && 'syscall' in error);
  if (!expected) throw error;
  console.error(`keygait: ${error.message}`);
  process.exitCode = 1;
}
