import { type SessionData, Store } from 'express-session';
import { unsynced } from '../store/index.js';
import { deleteSession, readSession, writeSession } from '../store/sessions.js';
import type { Site } from './site.js';

type Done<T> = (error: unknown, value?: T) => void;

function settle<T>(work: Promise<T>, done: Done<T> | undefined): void {
  work.then(
    (value) => done?.(null, value),
    (error) => done?.(error),
  );
}

/** Sessions in keygait's database. It has no `touch`: idle time is kept on the login, which is written now and then. */
export class DatabaseSessions extends Store {
  readonly #site: Site;

  constructor(site: Site) {
    super();
    this.#site = site;
  }

  get(id: string, done: Done<SessionData | null>): void {
    const found = this.#site.started().then(({ store, settings }) => readSession(store.reader, id, settings.now()));
    settle(
      found.then((data) => (data ? JSON.parse(data) : null)),
      done,
    );
  }

  set(id: string, session: SessionData, done?: Done<void>): void {
    const { now, session: lifetime } = this.#site.options;
    const expiresAt = now() + 1000 * lifetime.absoluteSeconds;
    settle(
      this.#site
        .started()
        .then(({ store }) => unsynced(store, (tx) => writeSession(tx, id, JSON.stringify(session), expiresAt))),
      done,
    );
  }

  destroy(id: string, done?: Done<void>): void {
    settle(
      this.#site.started().then(({ store }) => deleteSession(store.db, id)),
      done,
    );
  }
}
