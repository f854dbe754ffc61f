import { hash } from 'node:crypto';
import { type AccountTransaction, writeRecord } from '../../accounts/transaction.js';
import { type Device, MAX_COHORT, MIN_COHORT, type Sample } from '../../rhythm/index.js';
import type { Store } from '../../store/index.js';
import { associatedDataOf, countSecrets, oldestSecrets } from '../../store/secrets.js';
import type { Db } from '../../store/tables.js';
import { type PackedSample, unpackSample } from './packing.js';

/**
 * People who enrol the phrase lend three entries to one of two groups. Templates are evolved against the `cohort`;
 * the `probes` are kept apart, to measure false accepts on entries that no template has seen.
 */
export type Group = 'cohort' | 'probes';

const ENTRIES_LENT = 3;

export const groupName = (group: Group, device: Device): string => `${group}:${device}`;

export const groupSize = (db: Db, group: Group, device: Device): Promise<number> =>
  countSecrets(db, groupName(group, device), MAX_COHORT);

/** The first to come keep their places, so the cost is bounded and a later flood of accounts changes nothing. */
export async function lendEntries(tx: AccountTransaction, device: Device, entries: PackedSample[]): Promise<void> {
  // By the id, so that nobody changes group by enrolling again.
  const group = hash('sha256', tx.account.id, 'buffer')[0]! % 2 ? 'cohort' : 'probes';
  if ((await groupSize(tx.db, group, device)) >= MAX_COHORT) return;
  await writeRecord(tx, groupName(group, device), entries.slice(-ENTRIES_LENT));
}

/** A member whose row does not open is left out: one damaged row must not stop everyone's enrolment. */
export async function readGroup(
  { sealer }: Store,
  db: Db,
  group: Group,
  device: Device,
): Promise<{ accountId: string; samples: Sample[] }[]> {
  const rows = await oldestSecrets(db, groupName(group, device), MAX_COHORT);
  return rows.flatMap(({ accountId, name, sealed }) => {
    try {
      const entries: PackedSample[] = JSON.parse(sealer.open(associatedDataOf(accountId, name), sealed).toString());
      return [{ accountId, samples: entries.map(unpackSample) }];
    } catch {
      return [];
    }
  });
}

/** One entry from each other member, or none while there are too few. */
export async function cohortFor(store: Store, db: Db, accountId: string, device: Device): Promise<Sample[]> {
  const others = (await readGroup(store, db, 'cohort', device)).filter((member) => member.accountId !== accountId);
  return others.length < MIN_COHORT ? [] : others.map(({ samples }, i) => samples[i % samples.length]!);
}
