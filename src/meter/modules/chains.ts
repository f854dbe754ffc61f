import { type Layer, type Parameters, TABLES } from '../model/model.js';
import { classOf, findRunEnd } from '../text.js';
import { BEGIN, END, priceByChain } from './markov.js';

type Chains = Pick<Layer, 'parameters'> & { tables: Pick<Layer['tables'], 'adaptive' | 'runTypes' | 'runs'> };

export const RUN_TYPE_MEMORY = 1;
export const RUN_MEMORY = 2;
/** A run opens with this marker plus its class. */
const RUN_MARKER = 2;

/** What the adaptive chain reads. */
export function markWhole(folded: string): number[] {
  const codes = [BEGIN];
  for (let i = 0; i < folded.length; i++) codes.push(folded.charCodeAt(i));
  codes.push(END);
  return codes;
}

export function priceAdaptive({ tables, parameters }: Chains, folded: string): number {
  return priceByChain(tables.adaptive, TABLES.adaptive.step, parameters.memory, markWhole(folded));
}

/**
 * What the hierarchical chain's two levels read. `types` has one symbol a run, for its position, class and length;
 * `runs` has each run behind a marker. Gives nothing for a password past the chain's limits.
 */
export function cutIntoRuns(folded: string, limits: Parameters): { types: number[]; runs: number[] } | undefined {
  const types = [BEGIN];
  const runs: number[] = [];
  for (let start = 0, position = 1; start < folded.length; position++) {
    const end = findRunEnd(folded, start);
    const kind = classOf(folded.charCodeAt(start));
    if (position > limits.maxRuns || end - start > limits.runLengths[kind]!) return undefined;
    types.push(256 * position + 64 * kind + (end - start - 1));
    runs.push(RUN_MARKER + kind);
    while (start < end) runs.push(folded.charCodeAt(start++));
  }
  types.push(END);
  return { types, runs };
}

export function priceHierarchical(chains: Chains, folded: string): number {
  const cut = cutIntoRuns(folded, chains.parameters);
  if (!cut) return priceAdaptive(chains, folded);
  return (
    priceByChain(chains.tables.runTypes, TABLES.runTypes.step, RUN_TYPE_MEMORY, cut.types, false) +
    priceByChain(chains.tables.runs, TABLES.runs.step, RUN_MEMORY, cut.runs)
  );
}
