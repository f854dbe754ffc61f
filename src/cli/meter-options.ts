import { type Command, InvalidArgumentError, Option } from 'commander';
import { FORMATS } from '../meter/lists/formats.js';

export function parseNumber(text: string): number {
  if (text.trim() === '' || !Number.isFinite(Number(text))) throw new InvalidArgumentError('It must be a number.');
  return Number(text);
}

export function addEncodingOption(command: Command): Command {
  return command.option('--encoding <name>', "the list's character encoding, such as latin1 or utf-16le", 'utf-8');
}

export function addListOptions(command: Command): Command {
  const format = new Option('--format <layout>', 'how lines are written, where that is not plain to see');
  return addEncodingOption(command.addOption(format.choices(FORMATS).default('auto')));
}
