import type { Sample } from '../../rhythm/index.js';

export const MAX_SAMPLE_LENGTH = 256;
export const MAX_TIMING_MS = 30_000;

const STEPS_PER_MS = 2;
const MISSING = 0xffff;

/** A sample as text of one size for every length, so that a sealed row does not tell how long the password is. */
export type PackedSample = string;

/** The layout is 16-bit little-endian: the length, then the holds and the gaps in half milliseconds. */
export function packSample({ hold, gap }: Sample): PackedSample {
  const bytes = Buffer.alloc(4 * MAX_SAMPLE_LENGTH);
  bytes.writeUInt16LE(hold.length);
  for (const [i, ms] of [...hold, ...gap].entries()) {
    bytes.writeUInt16LE(ms === null ? MISSING : Math.round(ms * STEPS_PER_MS), 2 + 2 * i);
  }
  return bytes.toString('base64');
}

export function unpackSample(packed: PackedSample): Sample {
  const bytes = Buffer.from(packed, 'base64');
  const length = bytes.readUInt16LE();
  const timings = Array.from({ length: 2 * length - 1 }, (_, i) => {
    const steps = bytes.readUInt16LE(2 + 2 * i);
    return steps === MISSING ? null : steps / STEPS_PER_MS;
  });
  return { hold: timings.slice(0, length), gap: timings.slice(length) };
}
