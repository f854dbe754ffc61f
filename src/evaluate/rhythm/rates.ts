/** The scores of owners and of impostors under one protocol. */
export interface Scores {
  owners: number[];
  impostors: number[];
}

export interface CurvePoint {
  threshold: number;
  far: number;
  frr: number;
}

/** The share of scores that a threshold accepts, or null if there are none. */
export function acceptedShare(scores: readonly number[], threshold: number): number | null {
  return scores.length ? scores.filter((score) => score >= threshold).length / scores.length : null;
}

export function refusedShare(scores: readonly number[], threshold: number): number | null {
  return scores.length ? scores.filter((score) => score < threshold).length / scores.length : null;
}

/** Both error rates at every score that occurs, rising, and last at a threshold that refuses all. */
function sweep({ owners, impostors }: Scores): CurvePoint[] {
  const [own, other] = [Float64Array.from(owners).sort(), Float64Array.from(impostors).sort()];
  const points: CurvePoint[] = [];
  let [ownBelow, otherBelow] = [0, 0];
  for (const threshold of new Set(Float64Array.from([...owners, ...impostors, Number.POSITIVE_INFINITY]).sort())) {
    while (own[ownBelow]! < threshold) ownBelow++;
    while (other[otherBelow]! < threshold) otherBelow++;
    points.push({ threshold, far: 1 - otherBelow / other.length, frr: ownBelow / own.length });
  }
  return points;
}

/** The rate at which FAR equals FRR, on the line between the two thresholds where they cross. */
export function equalErrorRate(scores: Scores): number {
  const points = sweep(scores);
  const crossed = points.findIndex(({ far, frr }) => frr >= far);
  const [before, after] = [points[crossed - 1]!, points[crossed]!];
  const lead = before.far - before.frr;
  return before.frr + ((after.frr - before.frr) * lead) / (lead + after.frr - after.far);
}

/** At most about `count` points of the sweep, evenly spread over the scores. */
export function errorCurve(scores: Scores, count = 200): CurvePoint[] {
  const points = sweep(scores).slice(0, -1);
  const stride = Math.ceil(points.length / count);
  return points.filter((_, i) => i % stride === 0 || i === points.length - 1);
}
