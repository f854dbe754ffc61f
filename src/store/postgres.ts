import { Kysely, PostgresDialect, type PostgresPoolClient } from 'kysely';
import pg from 'pg';
import type { Connection, Tables } from './tables.js';
import { unavailable } from './unavailable.js';

export async function connect(url: string): Promise<Connection> {
  // Times and counts fit a double. The override is this pool's alone, so the app's own use of pg is unchanged.
  const types = new pg.TypeOverrides();
  types.setTypeParser(pg.types.builtins.INT8, Number);
  types.setTypeParser(pg.types.builtins.NUMERIC, Number);
  const pool = new pg.Pool({ connectionString: url, types, connectionTimeoutMillis: 10_000, keepAlive: true });

  // A dropped connection is emitted as an error, which would end the process. The next query reports it instead.
  const ignore = (): void => {};
  pool.on('error', ignore).on('connect', (client) => client.on('error', ignore));

  const acquire = async (): Promise<PostgresPoolClient> => {
    const client = await pool.connect().catch(unavailable);
    const query = (sql: string, values: unknown[]): Promise<unknown> => client.query(sql, values).catch(unavailable);
    return { query: query as PostgresPoolClient['query'], release: () => client.release() };
  };
  const db = new Kysely<Tables>({
    dialect: new PostgresDialect({ pool: { connect: acquire, end: () => pool.end() } }),
  });
  return { engine: 'postgres', db, reader: db };
}
