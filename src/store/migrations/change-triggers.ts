import { DAY_MS } from '../../time.js';
import type { Engine } from '../tables.js';

/** The columns of an attempt that format 1 counts by. */
export const FORMAT_1_FACTS: string[] = [
  ...['cluster', 'outcome', 'monitor', 'device', 'text'],
  ...['sampled', 'tries', 'score', 'matched', 'label'],
];

/**
 * Statements that create or replace the triggers on attempts. Every change to an attempt is appended to
 * `keygait_changes`, whatever made it: a sign-in, a label, pruning or a cascade. Appending shares no row with another
 * sign-in, so it can neither wait nor deadlock.
 */
export function changeTriggers(engine: Engine, facts: string[]): string[] {
  const note = (row: 'old' | 'new'): string =>
    `insert into keygait_changes (sign, day, ${facts.join(', ')})
      values (${row === 'new' ? 1 : -1}, ${row}.at / ${DAY_MS}, ${facts.map((fact) => `${row}.${fact}`).join(', ')});`;
  const bodies = { insert: note('new'), update: note('old') + note('new'), delete: note('old') };
  return Object.entries(bodies).flatMap(([event, body]) => {
    const name = `keygait_attempts_${event}`;
    const trigger = `create trigger ${name} after ${event} on keygait_attempts for each row`;
    if (engine === 'sqlite') return [`drop trigger if exists ${name}`, `${trigger} begin ${body} end`];
    return [
      `create or replace function ${name}() returns trigger language plpgsql as $$ begin ${body} return null; end $$`,
      `drop trigger if exists ${name} on keygait_attempts`,
      `${trigger} execute function ${name}()`,
    ];
  });
}
