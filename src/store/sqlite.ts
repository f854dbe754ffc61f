import { closeSync, mkdirSync, openSync } from 'node:fs';
import { dirname } from 'node:path';
import { DatabaseSync, type SQLInputValue, type StatementSync } from 'node:sqlite';
import { setTimeout as sleep } from 'node:timers/promises';
import {
  CompiledQuery,
  type DatabaseConnection,
  Kysely,
  type QueryResult,
  type SqliteDatabase,
  SqliteDialect,
  SqliteDriver,
  type SqliteStatement,
} from 'kysely';
import type { Connection, Db, Tables } from './tables.js';
import { unavailable } from './unavailable.js';

const SQLITE_BUSY = 5;
const LOCK_WAIT_MS = 15_000;
const MAX_CACHED_STATEMENTS = 500;
/** How long after the last write the write-ahead log is moved into the database file. */
const CHECKPOINT_DELAY_MS = 250;

/** Waits for another process's lock without stopping the event loop, as SQLite's own timeout would. */
async function whenUnlocked<T>(work: () => T | Promise<T>): Promise<T> {
  for (let waited = 0, pause = 1; ; waited += pause, pause = Math.min(2 * pause, 25)) {
    try {
      return await work();
    } catch (error) {
      // An extended result code has its primary one in its low byte.
      const locked = (error as { errcode: number }).errcode % 256 === SQLITE_BUSY;
      if (!locked || waited > LOCK_WAIT_MS) unavailable(error);
      await sleep(pause);
    }
  }
}

/** Gives each blob as a Buffer, as pg does. */
function withBuffers(row: Record<string, unknown>): Record<string, unknown> {
  for (const column in row) {
    const value = row[column];
    if (ArrayBuffer.isView(value)) row[column] = Buffer.from(value.buffer, value.byteOffset, value.byteLength);
  }
  return row;
}

const openFiles = new Set<SqliteFile>();

/** For an app that exits without `auth.close()`. */
function closeOpenFiles(): void {
  for (const file of openFiles) file.close();
}

/** One connection, in the shape that Kysely asks for. */
class SqliteFile implements SqliteDatabase {
  readonly #handle: DatabaseSync;
  readonly #statements = new Map<string, { statement: StatementSync; reader: boolean }>();
  #checkpointTimer: NodeJS.Timeout | undefined;

  constructor(path: string) {
    this.#handle = new DatabaseSync(path, { timeout: 0 });
    if (!openFiles.size) process.on('exit', closeOpenFiles);
    openFiles.add(this);
  }

  get inTransaction(): boolean {
    return this.#handle.isTransaction;
  }

  prepare(sql: string): SqliteStatement {
    if (!this.#statements.has(sql)) {
      if (this.#statements.size >= MAX_CACHED_STATEMENTS) this.#statements.clear();
      const statement = this.#handle.prepare(sql);
      this.#statements.set(sql, { statement, reader: statement.columns().length > 0 });
    }
    if (!sql.startsWith('select')) this.#scheduleCheckpoint();
    const { statement, reader } = this.#statements.get(sql)!;
    return {
      reader,
      all: (parameters) => statement.all(...(parameters as SQLInputValue[])).map(withBuffers),
      run: (parameters) => statement.run(...(parameters as SQLInputValue[])),
      iterate: (parameters) => statement.iterate(...(parameters as SQLInputValue[])),
    };
  }

  close(): void {
    if (!openFiles.delete(this)) return;
    if (!openFiles.size) process.off('exit', closeOpenFiles);
    clearTimeout(this.#checkpointTimer);
    if (this.inTransaction) this.#handle.exec('rollback');
    // Closing alone empties the log only if no other process has the file open.
    this.#checkpoint();
    this.#handle.close();
  }

  /** Moves the write-ahead log into the database file, which is then whole by itself. */
  #checkpoint(): void {
    try {
      this.#handle.exec('pragma wal_checkpoint(truncate)');
    } catch {
      // A transaction is open, or the disk is full. The log keeps its data, and the next write tries again.
    }
  }

  /** For a process that a signal ends, where no exit handler runs. */
  #scheduleCheckpoint(): void {
    this.#checkpointTimer ??= setTimeout(() => this.#checkpoint(), CHECKPOINT_DELAY_MS).unref();
    this.#checkpointTimer.refresh();
  }
}

class LockWaitingDriver extends SqliteDriver {
  readonly #file: SqliteFile;

  constructor(file: SqliteFile) {
    super({ database: file });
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
  const file = await whenUnlocked(() => new SqliteFile(path));
  const dialect = new SqliteDialect({ database: file });
  dialect.createDriver = (): SqliteDriver => new LockWaitingDriver(file);
  const db = new Kysely<Tables>({ dialect });
  try {
    for (const setting of ['journal_mode = wal', 'synchronous = full', 'secure_delete = on'])
      await db.executeQuery(CompiledQuery.raw(`pragma ${setting}`));
  } catch (error) {
    file.close();
    throw error;
  }
  return db;
}

export async function connectSqlite(path: string): Promise<Connection> {
  if (path === ':memory:') {
    const db = await open(path);
    return { engine: 'sqlite', db, reader: db, migrator: db };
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
  const db = await open(path);
  return { engine: 'sqlite', db, reader: await open(path), migrator: db };
}
