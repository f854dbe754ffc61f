/** A source of numbers from 0 up to 1. */
export type Random = () => number;

/** A seeded generator (a Weyl sequence through MurmurHash3's finaliser). Not for secrets. */
export function seeded(seed: number): Random {
  let state = mix((seed >>> 0) ^ mix(Math.floor(seed / 2 ** 32) + 1));
  return (): number => {
    state = (state + 0x9e3779b9) | 0;
    return (mix(state) >>> 0) / 2 ** 32;
  };
}

function mix(value: number): number {
  const once = Math.imul(value ^ (value >>> 16), 0x85ebca6b);
  const twice = Math.imul(once ^ (once >>> 13), 0xc2b2ae35);
  return twice ^ (twice >>> 16);
}

/** A standard normal draw, by the Box-Muller transform. */
export function normal(random: Random): number {
  return Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random());
}

/** A whole number from 0 up to, but not including, `limit`. */
export function below(limit: number, random: Random): number {
  return Math.floor(random() * limit);
}

export function pick<T>(items: readonly T[], random: Random): T {
  return items[below(items.length, random)]!;
}
