import type { EnrolStep, Step } from '../flow/steps/types.js';
import type { Client } from './client.js';
import type { Entry } from './recorder.js';
import { openSocket, type Socket } from './socket.js';

export interface Enrolment {
  /**
   * Sends one entry, and with it the person's consent. Gives `enrol` while more are needed, and after the last one the
   * step that follows. A refused entry (`wrong_text`, `unusable_entry`) rejects, and the progress is kept.
   */
  send(entry: Entry): Promise<Step>;
  close(): void;
}

export interface EnrolmentOptions {
  /** Called with each generation's gain over neutral genes, from 0 to 1, once the template has been evolved. */
  onEvolved?: (fitness: number[]) => void;
}

/** `remaining` alone does not show progress, since `total` can grow. */
const entriesIn = ({ total, remaining }: EnrolStep): number => total - remaining;

/**
 * Sends the entries of the enrolment that is under way, over the socket where it can and by POST where it cannot.
 *
 * @example
 * const enrolment = createEnrolment(client);
 * // On each Enter, once the person has agreed:
 * const step = await enrolment.send(recorder.read());
 * if (step.next === 'enrol') console.log(`${step.remaining} to go`);
 */
export function createEnrolment(client: Client, options: EnrolmentOptions = {}): Enrolment {
  let socket: Socket | undefined;
  let entered = 0;
  let finished: Step | undefined;

  async function connect(): Promise<void> {
    const step = await client.state();
    if (step.next !== 'enrol' || !step.ticket) return;
    entered = entriesIn(step);
    socket = await openSocket(client.baseUrl, step.ticket);
  }

  function close(): void {
    socket?.close();
    socket = undefined;
  }

  function advance(step: EnrolStep): Promise<Step> | Step {
    entered = entriesIn(step);
    if (step.remaining > 0) return step;
    close();
    // Only HTTP can change the session.
    return client.enrol({ consent: true });
  }

  async function deliver(entry: Entry): Promise<Step> {
    if (socket) {
      const answer = await socket.ask({ type: 'entry', consent: true, ...entry });
      if (answer) return advance(answer);
      close();
      // The entry may have arrived before the connection broke, and a second copy would be refused as a replay.
      const step = await client.state();
      if (step.next === 'enrol' && entriesIn(step) !== entered) return advance(step);
    }
    return client.enrol({ consent: true, ...entry });
  }

  async function take(entry: Entry): Promise<Step> {
    // One entry too many, typed before the last was answered, would start another enrolment.
    if (finished) return finished;
    const step = await deliver(entry);
    if (step.next === 'enrol') return step;
    finished = step;
    if (step.next === 'done' && step.fitness) options.onEvolved?.(step.fitness);
    return step;
  }

  // Whatever keeps the socket from opening, POST either works or reports it.
  let queue: Promise<unknown> = connect().catch(close);

  return {
    send(entry: Entry): Promise<Step> {
      const delivered = queue.then(() => take(entry));
      queue = delivered.catch(() => undefined);
      return delivered;
    },
    close(): void {
      queue = queue.then(close);
    },
  };
}
