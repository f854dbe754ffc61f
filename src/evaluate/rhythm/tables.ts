import type { Evaluation, MatcherResult, PresetRates, ProtocolResult } from './evaluate.js';
import type { Shares } from './stress.js';

/** Rows of text. The first row is the head, and the first cell of each row names it. */
export type Table = string[][];

const RATE_NAMES: Record<keyof PresetRates, string> = {
  impostorsLetIn: 'impostors let in',
  ownersAskedToRetype: 'owners asked to retype',
  ownersSentToCode: 'owners sent to a code',
  ownersSentToCodeOnNewDay: "the same, a day's first sign-in",
  forgeriesLetIn: 'average-typist forgeries let in',
};

export function percent(share: number): string {
  return `${(100 * share).toFixed(2)}%`;
}

export function countsOf({ accounts, ownerAttempts, impostorAttempts }: ProtocolResult): string {
  return `${accounts} accounts, ${ownerAttempts} attempts by owners, ${impostorAttempts} by impostors`;
}

function presetTable({ browser, presets }: MatcherResult): Table[] {
  if (!presets) return [];
  const rates = (Object.keys(RATE_NAMES) as (keyof PresetRates)[])
    .filter((rate) => presets.balanced[rate] !== null)
    .map((rate) => [RATE_NAMES[rate], ...Object.values(presets).map((preset) => percent(preset[rate]!))]);
  return [[[`keygait in a ${browser} browser`, ...Object.keys(presets)], ...rates]];
}

export function protocolTables({ matchers }: ProtocolResult): Table[] {
  const eers = matchers.map(({ name, eer, meanAccountEer }) => [name, percent(eer), percent(meanAccountEer)]);
  return [[['method', 'EER, one threshold', 'EER, mean of accounts'], ...eers], ...matchers.flatMap(presetTable)];
}

export function stressTable(stress: Shares): Table {
  const rows = Object.entries(stress).map(([what, { share, count }]) => [what, percent(share), String(count)]);
  return [['attacks and bad conditions, in a known browser unless named', 'share', 'of'], ...rows];
}

export function formatTable(table: Table): string {
  const widths = table[0]!.map((_, column) => Math.max(...table.map((row) => row[column]!.length)));
  const pad = (cell: string, column: number): string =>
    column ? cell.padStart(widths[column]!) : cell.padEnd(widths[0]!);
  return table.map((row) => `  ${row.map(pad).join('   ')}`).join('\n');
}

export function formatEvaluation({ protocols, stress }: Evaluation): string {
  const blocks = protocols.flatMap((result) => [
    `${result.title}\n${countsOf(result)}`,
    ...protocolTables(result).map(formatTable),
  ]);
  if (stress) blocks.push(formatTable(stressTable(stress)));
  return blocks.join('\n\n');
}
