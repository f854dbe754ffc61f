import { Kysely, PostgresDialect, type PostgresPoolClient } from 'kysely';
import pg from 'pg';
import type { Connection, Tables } from './tables.js';
import { unavailable } from './unavailable.js';

/** How long to wait for a connection, and for each answer. The URL's `query_timeout` replaces it. */
const TIMEOUT_MS = 15_000;

/**
 * A client that has failed is asked nothing more, and is closed. After a timeout it may still be inside its
 * transaction, where the next borrower's writes would be acknowledged and never committed.
 */
function closingOnFailure(client: pg.PoolClient, timeout: number): PostgresPoolClient {
  // The server frees the locks of an instance that is cut off. Set here, since poolers refuse it at connection time.
  const begin = `begin; set local idle_in_transaction_session_timeout = ${Math.ceil(timeout)}`;
  let failure: Error | undefined;
  const query = async (sql: string, values: unknown[]): Promise<unknown> => {
    if (failure) unavailable(failure);
    return client.query(sql === 'begin' ? begin : sql, values).catch((error) => {
      failure = error;
      unavailable(error);
    });
  };
  return { query: query as PostgresPoolClient['query'], release: () => client.release(failure) };
}

export async function connect(url: string): Promise<Connection> {
  // Times and counts fit a double. The override is this pool's alone, so the app's own use of pg is unchanged.
  const types = new pg.TypeOverrides();
  types.setTypeParser(pg.types.builtins.INT8, Number);
  types.setTypeParser(pg.types.builtins.NUMERIC, Number);
  const timeout = Number(new URLSearchParams(url.split('?')[1]).get('query_timeout')) || TIMEOUT_MS;
  const pool = new pg.Pool({
    connectionString: url,
    types,
    connectionTimeoutMillis: timeout,
    query_timeout: timeout,
    keepAlive: true,
  });

  // A dropped connection is emitted as an error, which would end the process. The next query reports it instead.
  const ignore = (): void => {};
  pool.on('error', ignore).on('connect', (client) => client.on('error', ignore));

  const acquire = (): Promise<PostgresPoolClient> =>
    pool.connect().then((client) => closingOnFailure(client, timeout), unavailable);
  const db = new Kysely<Tables>({
    dialect: new PostgresDialect({ pool: { connect: acquire, end: () => pool.end() } }),
  });
  return { engine: 'postgres', db, reader: db };
}
