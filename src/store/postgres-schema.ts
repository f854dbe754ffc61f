import { sql } from 'kysely';
import type { Db } from './tables.js';

/** One of keygait's tables where a statement reads or writes it. A name before a dot only qualifies a column. */
const TABLE = /(?<=(?:\b(?:from|join|into|update|using)|,)\s+)("?)keygait_\w+\1(?![\w".])/gi;

const quoted = (name: string): string => `"${name.replaceAll('"', '""')}"`;

/**
 * Names each of keygait's tables with its schema. A `search_path` cannot do this: PgBouncer refuses it at connection
 * time, and setting it later would change a connection that the app shares. Kysely's `withSchema` skips raw SQL.
 * Values travel as parameters, so the text is all keygait's own.
 */
export function qualifyTables(statement: string, schema: string): string {
  return statement.replace(TABLE, (table) => `${quoted(schema)}.${table}`);
}

/** Makes the schema if it is missing, and has the rest of this transaction create its objects there. */
export async function enterSchema(tx: Db, schema: string): Promise<void> {
  // `create schema if not exists` needs the right to create one, even where it exists.
  const { rows } = await sql`select 1 from pg_namespace where nspname = ${schema}`.execute(tx);
  if (!rows.length) await sql`create schema ${sql.id(schema)}`.execute(tx);
  await sql`select set_config('search_path', ${quoted(schema)}, true)`.execute(tx);
}

/** Has keygait's triggers name their tables with the schema, so that they work under any caller's `search_path`. */
export async function qualifyTriggers(tx: Db): Promise<void> {
  const { rows } = await sql<{ schema: string; definition: string }>`
    select nspname as schema, pg_get_functiondef(pg_proc.oid) as definition
    from pg_proc join pg_namespace on pg_namespace.oid = pronamespace
    where starts_with(proname, 'keygait_') and prorettype = 'trigger'::regtype
      and pronamespace = (select relnamespace from pg_class where oid = 'keygait_settings'::regclass)`.execute(tx);
  for (const { schema, definition } of rows) await sql.raw(qualifyTables(definition, schema)).execute(tx);
}
