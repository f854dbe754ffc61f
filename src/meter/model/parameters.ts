import type { Parameters } from './model.js';

export const DEFAULT_PARAMETERS: Parameters = {
  blocklistSize: 1000,
  safeLengths: [12, 9, 8, 7],
  memory: 4,
  minCount: 2,
  maxRuns: 15,
  runLengths: [20, 12, 6],
  steepness: 0.5,
  weights: [0, 0.5, 0.5],
  trivialWeights: [0.9, 0.05, 0.05],
};

interface Rule {
  readonly wanted: string;
  holds(value: unknown): boolean;
}

function whole(min: number, max: number): Rule {
  return {
    wanted: `a whole number from ${min} to ${max}`,
    holds: (value) => Number.isInteger(value) && (value as number) >= min && (value as number) <= max,
  };
}

function several(count: number, each: Rule): Rule {
  return {
    wanted: `${count} numbers, each ${each.wanted}`,
    holds: (value) => Array.isArray(value) && value.length === count && value.every(each.holds),
  };
}

const WEIGHTS: Rule = {
  wanted: '3 numbers, none negative, that add up to 1',
  holds: (value) =>
    Array.isArray(value) &&
    value.length === 3 &&
    value.every((weight) => typeof weight === 'number' && weight >= 0) &&
    Math.abs(value[0] + value[1] + value[2] - 1) < 1e-6,
};

const RULES: Record<keyof Parameters, Rule> = {
  blocklistSize: whole(0, 100_000),
  safeLengths: several(4, whole(1, 64)),
  memory: whole(1, 8),
  minCount: whole(1, 1_000_000),
  maxRuns: whole(1, 64),
  runLengths: several(3, whole(1, 64)),
  steepness: { wanted: 'a number above 0, up to 10', holds: (k) => typeof k === 'number' && k > 0 && k <= 10 },
  weights: WEIGHTS,
  trivialWeights: WEIGHTS,
};

/** The first parameter that is out of range, with what it should be. */
export function findParameterFault(parameters: Parameters): { name: keyof Parameters; wanted: string } | undefined {
  const names = Object.keys(RULES) as (keyof Parameters)[];
  const name = names.find((candidate) => !RULES[candidate].holds(parameters[candidate]));
  return name && { name, wanted: RULES[name].wanted };
}
