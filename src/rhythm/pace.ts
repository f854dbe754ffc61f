import { setImmediate } from 'node:timers/promises';

/** Work yields after this long. It is well under 10 ms because the check comes only between steps. */
const SLICE_MS = 2;

/** Awaited between steps of long work: it lets the event loop turn once a slice of time has been used. */
export type Pace = () => Promise<void> | undefined;

export function startPace(): Pace {
  let since = performance.now();
  const rest = async (): Promise<void> => {
    await setImmediate();
    since = performance.now();
  };
  return (): Promise<void> | undefined => (performance.now() - since < SLICE_MS ? undefined : rest());
}
