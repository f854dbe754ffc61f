// Times `keygait users import` as a user runs it, on made-up users with random ids and Argon2 hashes. csv-parse alone
// stands beside it as a floor. Usage: npm run build && npx tsx bench/import.ts [an empty postgres:// database]
import { execFileSync } from 'node:child_process';
import { randomBytes, randomUUID } from 'node:crypto';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parse } from 'csv-parse/sync';
import { stringify } from 'csv-stringify/sync';

const folder = mkdtempSync(join(tmpdir(), 'keygait-import-'));
const env = { ...process.env, KEYGAIT_SECRET: randomBytes(32).toString('base64url') };
const base64 = (bytes: number): string => randomBytes(bytes).toString('base64').replaceAll('=', '');

function makeUser(): Record<string, string> {
  const username = randomBytes(8).toString('hex');
  const hash = `$argon2id$v=19$m=65536,t=3,p=4$${base64(16)}$${base64(32)}`;
  return { id: randomUUID(), username, email: `${username}@example.com`, password_hash: hash };
}

function seconds(work: () => unknown): number {
  const start = performance.now();
  work();
  return Math.round((performance.now() - start) / 10) / 100;
}

const results = [100, 100_000].flatMap((count) =>
  ['csv', 'jsonl'].map((format) => {
    const [file, users] = [join(folder, 'users'), Array.from({ length: count }, makeUser)];
    const database = process.argv[2] ?? join(folder, `${count}-${format}.sqlite`);
    const run = (...args: string[]): unknown =>
      execFileSync(process.execPath, ['dist/cli/main.js', ...args, '--database', database], { env });
    writeFileSync(
      file,
      format === 'csv' ? stringify(users, { header: true }) : users.map((user) => JSON.stringify(user)).join('\n'),
    );
    run('migrate');
    return {
      users: count,
      format,
      'dry run, s': seconds(() => run('users', 'import', file, '--dry-run')),
      'import, s': seconds(() => run('users', 'import', file)),
      ...(format === 'csv' && { 'csv-parse alone, s': seconds(() => parse(readFileSync(file))) }),
    };
  }),
);
console.table(results);
rmSync(folder, { recursive: true });
