import { access, constants, rename, rm, stat, writeFile } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import progress from 'cli-progress';
import { Command } from 'commander';
import { KeygaitError } from '../errors.js';
import type { Format } from '../meter/lists/formats.js';
import { encodeModel, isModelFile, loadModel, SHIPPED_MODEL } from '../meter/model/file.js';
import type { Model, Parameters } from '../meter/model/model.js';
import { DEFAULT_PARAMETERS, findParameterFault } from '../meter/model/parameters.js';
import { readEntries } from '../meter/train/entries.js';
import { TRAINING_STEPS, trainLayer } from '../meter/train/layer.js';
import { addListOptions, parseNumber } from './meter-options.js';

interface Flags extends Parameters {
  output: string;
  alone?: boolean;
  share: number;
  format: Format;
  encoding: string;
}

const PARAMETER_HELP: Record<keyof Parameters, string> = {
  blocklistSize: 'how many of the most common passwords the blocklist holds',
  safeLengths: 'least length that outlasts brute force: digits only, one other class, two classes, more',
  memory: 'most characters that the adaptive chain looks back',
  minCount: 'a transition seen less often than this is null',
  maxRuns: 'most runs in a password, for the hierarchical chain',
  runLengths: 'longest run of letters, digits and specials, for the hierarchical chain',
  steepness: "the k of the tanh estimator that brings a chain's score into 0 to 10",
  weights: 'weights of the trivial, adaptive and hierarchical scores, in the paper preset',
  trivialWeights: 'the same, for a password that is blocked or short',
};
const PARAMETER_NAMES = Object.keys(PARAMETER_HELP) as (keyof Parameters)[];

function nameFlag(parameter: string): string {
  return `--${parameter.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`)}`;
}

function readParameters(flags: Flags): Parameters {
  const parameters = {
    ...DEFAULT_PARAMETERS,
    ...Object.fromEntries(PARAMETER_NAMES.map((name) => [name, flags[name]])),
  };
  const fault = findParameterFault(parameters);
  if (fault) throw new KeygaitError('invalid_option', `${nameFlag(fault.name)} must be ${fault.wanted}.`);
  if (flags.share <= 0 || flags.share >= 1) {
    throw new KeygaitError('invalid_option', '--share must be between 0 and 1. For your list by itself, give --alone.');
  }
  return parameters;
}

/** Fails before the training, not after it, and lets nothing but an earlier model be replaced. */
async function checkOutput(path: string): Promise<void> {
  await access(dirname(path), constants.W_OK);
  const existing = await stat(path).catch(() => undefined);
  if (existing && (path === SHIPPED_MODEL || !existing.isFile() || !(await isModelFile(path)))) {
    throw new KeygaitError('invalid_option', `${path} exists, and is not a model of yours. Give another --output.`);
  }
}

/** A server that starts meanwhile reads the old model or the new one, never half of one. */
async function replaceFile(path: string, bytes: Buffer): Promise<void> {
  const draft = `${path}.${process.pid}.tmp`;
  try {
    await writeFile(draft, bytes, { mode: 0o600 });
    await rename(draft, path);
  } finally {
    await rm(draft, { force: true });
  }
}

async function train(file: string, flags: Flags): Promise<void> {
  const parameters = readParameters(flags);
  const output = resolve(flags.output);
  await checkOutput(output);
  const shipped = flags.alone ? [] : await loadModel();

  const bar = new progress.SingleBar(
    { format: 'Training {bar} {percentage}% {duration_formatted}', synchronousUpdate: true, fps: 1000 },
    progress.Presets.shades_classic,
  );
  bar.start(1 + TRAINING_STEPS, 0);
  try {
    const { entries, notes } = await readEntries({ file, format: flags.format, encoding: flags.encoding });
    bar.increment();
    const own = trainLayer(entries, { parameters, onStep: () => bar.increment() });
    const rest = shipped.map((layer) => ({ ...layer, share: layer.share * (1 - flags.share) }));
    const model: Model = [{ ...own, share: flags.alone ? 1 : flags.share }, ...rest];
    const bytes = encodeModel(model);
    await replaceFile(output, bytes);
    bar.stop();
    const basis = `${entries.length} distinct passwords${flags.alone ? '' : ' and the shipped model'}`;
    console.log([...notes, `Wrote ${flags.output} (${(bytes.length / 1e6).toFixed(1)} MB) from ${basis}.`].join('\n'));
  } finally {
    bar.stop();
  }
}

export const command: Command = addListOptions(
  new Command('train')
    .description('teach the meter your own list of passwords')
    .argument('<list>', 'passwords, plain or with counts; - is standard input')
    .option('-o, --output <file>', 'where to write the model', 'meter.bin')
    .option('--alone', 'leave out the shipped model, with all its passwords and words')
    .option('--share <n>', "your list's share of a guesser's effort, beside the shipped model", parseNumber, 0.5),
).action(train);

for (const name of PARAMETER_NAMES) {
  const preset = DEFAULT_PARAMETERS[name];
  const parse = (text: string): number | number[] =>
    Array.isArray(preset) ? text.split(',').map(parseNumber) : parseNumber(text);
  command.option<unknown>(
    `${nameFlag(name)} <${Array.isArray(preset) ? 'list' : 'n'}>`,
    PARAMETER_HELP[name],
    parse,
    preset,
  );
}
