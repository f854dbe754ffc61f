export function mean(values: readonly number[]): number {
  return values.reduce((sum, value) => sum + value, 0) / values.length;
}

export function quantile(values: readonly number[], share: number): number {
  return Float64Array.from(values).sort()[Math.round(share * (values.length - 1))]!;
}

export function clamp(value: number, low: number, high: number): number {
  if (value < low) return low;
  if (value > high) return high;
  return value;
}

/** Nearly the identity near 0, and never past 5 either way, so that one long pause cannot outweigh an entry. */
export function squash(value: number): number {
  return value / (1 + Math.abs(value) / 5);
}

export function logistic(value: number): number {
  return 1 / (1 + Math.exp(-value));
}

/** A smooth `max(0, value)`. Its slope is `logistic`. */
export function softplus(value: number): number {
  return value > 30 ? value : Math.log(1 + Math.exp(value));
}

/** Inverts a positive definite matrix in place, by Gauss-Jordan elimination. */
export function invert(matrix: Float64Array, size: number): void {
  for (let pivot = 0; pivot < size; pivot++) {
    const from = pivot * size;
    const scale = 1 / matrix[from + pivot]!;
    matrix[from + pivot] = 1;
    for (let column = 0; column < size; column++) matrix[from + column]! *= scale;
    for (let to = 0; to < size * size; to += size) {
      const factor = matrix[to + pivot]!;
      if (to === from || factor === 0) continue;
      matrix[to + pivot] = 0;
      for (let column = 0; column < size; column++) matrix[to + column]! -= factor * matrix[from + column]!;
    }
  }
}
