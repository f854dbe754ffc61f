import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { Writable } from 'node:stream';
import { Command, Option } from 'commander';
import { loadMeter, type Meter, type Preset, type Verdict } from '../meter/index.js';
import { describeGarbled, isGarbled, readLines, type Source } from '../meter/lists/lines.js';
import { PRESETS } from '../meter/options.js';
import { addEncodingOption, parseNumber } from './meter-options.js';

interface Flags {
  json?: boolean;
  preset: Preset;
  model?: string;
  minLength?: number;
  minGuessesLog10?: number;
  context?: string[];
  siteWord?: string[];
  bannedWord?: string[];
  encoding: string;
}

function append(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

function describeVerdict({ acceptable, score, level, guessesLog10, reasons }: Verdict): string {
  const summary = `${acceptable ? 'Accepted' : 'Refused'}: ${level}, ${score} of 10, about 10^${guessesLog10.toFixed(1)} guesses`;
  return [summary, ...reasons.map(({ message, advice }) => `  ${message} ${advice}`)].join('\n');
}

/** Asks for passwords without showing them or keeping a history, until an empty line. */
async function scoreAtPrompt(meter: Meter, { json, context }: Flags): Promise<void> {
  const hidden = new Writable({ write: (_chunk, _encoding, done): void => done() });
  const prompt = createInterface({ input: process.stdin, output: hidden, terminal: true, historySize: 0 });
  const ask = (): boolean => process.stderr.write('Password (hidden; Enter alone ends): ');
  ask();
  for await (const password of prompt) {
    if (password === '') break;
    const verdict = meter.check(password, { context });
    process.stderr.write('\n');
    console.log(json ? JSON.stringify(verdict) : describeVerdict(verdict));
    ask();
  }
  prompt.close();
  process.stderr.write('\n');
}

async function scoreList(meter: Meter, source: Source, { json, context }: Flags): Promise<void> {
  let garbled = 0;
  for await (const { lines } of readLines(source)) {
    let output = '';
    for (const password of lines) {
      if (password.trim() === '') continue;
      if (isGarbled(password)) garbled++;
      const verdict = meter.check(password, { context });
      output += json ? `${JSON.stringify({ password, ...verdict })}\n` : `${password}\t${verdict.score.toFixed(2)}\n`;
    }
    if (!process.stdout.write(output)) await once(process.stdout, 'drain');
  }
  if (garbled === 0) return;
  console.error(`keygait: ${describeGarbled(source, garbled)}`);
  process.exitCode = 1;
}

export const command: Command = addEncodingOption(
  new Command('score')
    .description('score passwords from a prompt, a file or standard input')
    .argument('[file]', 'one password a line; - is standard input')
    .option('--json', 'print each whole verdict as a line of JSON, in place of password<TAB>strength')
    .addOption(new Option('--preset <name>', 'the policy').choices(PRESETS).default('default'))
    .option('--model <file>', 'a model that "keygait train" wrote')
    .option('--min-length <n>', 'the least length to accept', parseNumber)
    .option('--min-guesses-log10 <n>', 'the least guess count to accept, as a power of ten', parseNumber)
    .option('--context <text>', "one of the user's details, such as their address (repeatable)", append)
    .option('--site-word <word>', "one of the site's own words (repeatable)", append)
    .option('--banned-word <word>', 'a word that no password may contain (repeatable)', append),
).action(async (file: string | undefined, flags: Flags): Promise<void> => {
  const { preset, model, minLength, minGuessesLog10, siteWord: siteWords, bannedWord: bannedWords, encoding } = flags;
  const meter = await loadMeter({ preset, model, minLength, minGuessesLog10, siteWords, bannedWords });
  if (file === undefined && process.stdin.isTTY) await scoreAtPrompt(meter, flags);
  else await scoreList(meter, { file: file ?? '-', encoding }, flags);
});
