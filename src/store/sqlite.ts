import { closeSync, mkdirSync, openSync } from 'node:fs';
import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import Database from 'better-sqlite3';
import { CompiledQuery, type DatabaseConnection, Kysely, type QueryResult, SqliteDialect, SqliteDriver } from 'kysely';
import type { Connection, Db, Tables } from './tables.js';
import { unavailable } from './unavailable.js';

const LOCK_WAIT_MS = 15_000;
const MAX_STATEMENTS = 500;

/** Waits for another process's lock without stopping the event loop, as SQLite's own timeout would. */
async function whenUnlocked<T>(work: () => T | Promise<T>): Promise<T> {
  for (let waited = 0, pause = 1; ; waited += pause, pause = Math.min(2 * pause, 25)) {
    try {
      return await work();
    } catch (error) {
      const locked = error instanceof Database.SqliteError && error.code.startsWith('SQLITE_BUSY');
      if (!locked || waited > LOCK_WAIT_MS) unavailable(error);
      await sleep(pause);
    }
  }
}

class PatientDriver extends SqliteDriver {
  readonly #file: Database.Database;

  constructor(file: Database.Database) {
    const statements = new Map<string, Database.Statement>();
    const prepare = (sql: string): Database.Statement => {
      if (statements.size > MAX_STATEMENTS) statements.clear();
      if (!statements.has(sql)) statements.set(sql, file.prepare(sql));
      return statements.get(sql)!;
    };
    super({ database: { prepare, close: () => file.close() } });
    this.#file = file;
  }

  override async acquireConnection(): Promise<DatabaseConnection> {
    const connection = await super.acquireConnection();
    return {
      executeQuery: <R>(query: CompiledQuery): Promise<QueryResult<R>> =>
        whenUnlocked(() => connection.executeQuery<R>(query)),
      streamQuery: connection.streamQuery.bind(connection),
    };
  }

  /** A deferred transaction that reads and then writes cannot wait for the lock; it fails. */
  override async beginTransaction(connection: DatabaseConnection): Promise<void> {
    await connection.executeQuery(CompiledQuery.raw('begin immediate'));
  }

  /** SQLite rolls back by itself on some errors, such as a full disk. */
  override async rollbackTransaction(connection: DatabaseConnection): Promise<void> {
    if (this.#file.inTransaction) await super.rollbackTransaction(connection);
  }
}

async function open(path: string): Promise<Db> {
  const file = await whenUnlocked(() => new Database(path, { timeout: 0 }));
  try {
    await whenUnlocked(() =>
      file.exec('pragma journal_mode = wal; pragma synchronous = full; pragma secure_delete = on'),
    );
  } catch (error) {
    file.close();
    throw error;
  }
  const dialect = new SqliteDialect({ database: file });
  dialect.createDriver = (): SqliteDriver => new PatientDriver(file);
  const db = new Kysely<Tables>({ dialect });
  // Kysely closes only a driver that it has used.
  await db.executeQuery(CompiledQuery.raw('select 1'));
  return db;
}

export async function connect(path: string): Promise<Connection> {
  if (path === ':memory:') {
    const db = await open(path);
    return { engine: 'sqlite', db, reader: db };
  }
  await whenUnlocked(() => {
    mkdirSync(dirname(path), { recursive: true });
    // Made here so that only its owner can read it. An existing file is left alone: closing any handle on it
    // would drop the locks that this process's other connections hold.
    try {
      closeSync(openSync(path, 'wx', 0o600));
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
    }
  });
  return { engine: 'sqlite', db: await open(path), reader: await open(path) };
}
