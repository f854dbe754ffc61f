import { Kysely, PostgresDialect, type PostgresPoolClient } from 'kysely';
import pg from 'pg';
import { HOUR_MS } from '../time.js';
import type { PostgresPool } from './location.js';
import { qualifyTables } from './postgres-schema.js';
import type { Connection, Db, Tables } from './tables.js';
import { unavailable } from './unavailable.js';

/** How long to wait for a connection, and for each answer. The URL's or the pool's `query_timeout` replaces it. */
const TIMEOUT_MS = 15_000;
const SERIALIZATION_FAILURE = '40001';

/** Times and counts fit a double. These go with each query, so the app's own use of pg is unchanged. */
const types = new pg.TypeOverrides();
types.setTypeParser(pg.types.builtins.INT8, Number);
types.setTypeParser(pg.types.builtins.NUMERIC, Number);

/** A dropped connection is emitted as an error, which would end the process. The next query reports it instead. */
const ignoreError = (): void => {};

interface QuerySettings {
  timeoutMs: number;
  /** How long to wait for each answer. */
  answerMs: number;
  schema: string | undefined;
}

/** One loan of a client from the pool, in the shape that Kysely asks for. It leaves no setting on the connection. */
function wrapClient(client: pg.PoolClient, { timeoutMs, answerMs, schema }: QuerySettings): PostgresPoolClient {
  // keygait orders its writes by row locks, which takes read committed, whatever the server's default is.
  // The timeout has the server free the locks of an instance that is cut off.
  const begin = `begin isolation level read committed; set local idle_in_transaction_session_timeout = ${Math.ceil(timeoutMs)}`;
  let inTransaction = false;
  let failure: Error | undefined;

  const send = (text: string, values: unknown[] = []): Promise<unknown> =>
    client.query({ text, values, types, query_timeout: answerMs } as pg.QueryConfig);

  /** A statement outside a transaction runs at the server's default level. If a stricter one refuses it, nothing was written. */
  async function sendAlone(text: string, values: unknown[]): Promise<unknown> {
    try {
      return await send(text, values);
    } catch (error) {
      if ((error as pg.DatabaseError).code !== SERIALIZATION_FAILURE) throw error;
      await send(begin);
      const result = await send(text, values);
      await send('commit');
      return result;
    }
  }

  async function query(statement: string, values: unknown[]): Promise<unknown> {
    if (failure) unavailable(failure);
    inTransaction ||= /^(begin|start transaction)/.test(statement);
    const text = statement === 'begin' ? begin : schema ? qualifyTables(statement, schema) : statement;
    try {
      return await (inTransaction ? send : sendAlone)(text, values);
    } catch (error) {
      failure = error as Error;
      return unavailable(error);
    } finally {
      if (statement === 'commit' || statement === 'rollback') inTransaction = false;
    }
  }

  client.on('error', ignoreError);
  return {
    query: query as PostgresPoolClient['query'],
    // A client that has failed is closed. After a timeout it may still be inside its transaction, where the next
    // borrower's writes would be acknowledged and never committed.
    release() {
      client.release(failure);
      client.off('error', ignoreError);
    },
  };
}

/** An app's pool may have no timeout of its own. A client that comes too late goes back to the pool. */
function borrowClient(pool: pg.Pool, timeoutMs: number): Promise<pg.PoolClient> {
  return new Promise((resolve, reject) => {
    let late = false;
    const timer = setTimeout(() => {
      late = true;
      reject(new Error(`The pool gave no connection in ${timeoutMs} ms.`));
    }, timeoutMs);
    pool
      .connect()
      .then((client) => (late ? client.release() : resolve(client)), reject)
      .finally(() => clearTimeout(timer));
  });
}

function createPool(url: string): pg.Pool {
  const timeoutMs = Number(new URLSearchParams(url.split('?')[1]).get('query_timeout')) || TIMEOUT_MS;
  const timeouts = { connectionTimeoutMillis: timeoutMs, query_timeout: timeoutMs };
  return new pg.Pool({ connectionString: url, keepAlive: true, ...timeouts }).on('error', ignoreError);
}

/** A pool that is made here from a URL ends with the connection. The app's own pool is only borrowed from. */
export function connectPostgres(database: string | PostgresPool, schema: string | undefined): Connection {
  const pool = typeof database === 'string' ? createPool(database) : (database as pg.Pool);
  const timeoutMs = pool.options.query_timeout || TIMEOUT_MS;
  const end = async (): Promise<void> => (pool === database ? undefined : pool.end());

  function waitingUpTo(answerMs: number): Db {
    const connect = (): Promise<PostgresPoolClient> =>
      borrowClient(pool, timeoutMs).then((client) => wrapClient(client, { timeoutMs, answerMs, schema }), unavailable);
    return new Kysely<Tables>({ dialect: new PostgresDialect({ pool: { connect, end, options: pool.options } }) });
  }

  const db = waitingUpTo(timeoutMs);
  return { engine: 'postgres', db, reader: db, migrator: waitingUpTo(Math.max(timeoutMs, HOUR_MS)) };
}
