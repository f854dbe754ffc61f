/** Parameters, and the slope of the loss that has been added up for them since the last step. */
export interface Learnable {
  values: Float64Array;
  slopes: Float64Array;
}

const WARM_UP = 0.05;

/**
 * AdamW (Loshchilov and Hutter, 2019), with a rate that rises briefly and then falls to nothing.
 * Each call of the result takes one step and clears the slopes; `progress` runs from 0 to 1.
 */
export function createOptimiser(learnables: Learnable[], peakRate: number, decay: number): (progress: number) => void {
  const moments = learnables.map(({ values }) => ({
    first: new Float64Array(values.length),
    second: new Float64Array(values.length),
  }));
  let steps = 0;
  return (progress: number): void => {
    steps++;
    const rate = peakRate * Math.min(progress / WARM_UP, (1 + Math.cos(Math.PI * progress)) / 2);
    const firstBias = 1 - 0.9 ** steps;
    const secondBias = 1 - 0.999 ** steps;
    for (const [n, { values, slopes }] of learnables.entries()) {
      const { first, second } = moments[n]!;
      for (let i = 0; i < values.length; i++) {
        first[i] = 0.9 * first[i]! + 0.1 * slopes[i]!;
        second[i] = 0.999 * second[i]! + 0.001 * slopes[i]! ** 2;
        values[i]! -= rate * (first[i]! / firstBias / (Math.sqrt(second[i]! / secondBias) + 1e-8) + decay * values[i]!);
      }
      slopes.fill(0);
    }
  };
}
