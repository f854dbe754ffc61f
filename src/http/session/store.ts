import { type SessionData, Store } from 'express-session';
import type { LiveLogin } from '../../store/logins.js';
import { deleteSession, readSession, writeSession } from '../../store/sessions.js';
import type { HttpContext } from '../context.js';
import type { Contents } from './record.js';

type Done<T> = (error: unknown, value?: T) => void;

function settle<T>(work: Promise<T>, done: Done<T> | undefined): void {
  work.then(
    (value) => done?.(null, value),
    (error) => done?.(error),
  );
}

/** Sessions in keygait's database. It has no `touch`: idle time is kept on the login, which is written now and then. */
export class DatabaseSessions extends Store {
  /** The login that was read with a session, by the session's record. */
  readonly logins = new WeakMap<object, LiveLogin>();
  readonly #http: HttpContext;
  /** express-session saves a session with a new id again as the reply ends, changed or not. */
  readonly #written = new WeakMap<SessionData, string>();

  constructor(http: HttpContext) {
    super();
    this.#http = http;
  }

  get(id: string, done: Done<SessionData | null>): void {
    const read = async (): Promise<SessionData | null> => {
      const { store, settings } = await this.#http.started();
      const found = await readSession(store.reader, id, settings.now());
      const session = found ? JSON.parse(found.data) : null;
      if (found?.login) this.logins.set(session.keygait, found.login);
      return session;
    };
    settle(read(), done);
  }

  set(id: string, session: SessionData & Contents, done?: Done<void>): void {
    const write = async (): Promise<void> => {
      const [data, loginId] = [JSON.stringify(session), session.keygait?.loginId ?? null];
      const contents = id + JSON.stringify({ ...session, cookie: undefined });
      if (this.#written.get(session) === contents) return;
      const { store, settings } = await this.#http.started();
      const expiresAt = settings.now() + 1000 * settings.session.absoluteSeconds;
      // As after a sign-out. No row reads the same as an empty one.
      const isEmpty = Object.keys(session).every((name) => name === 'cookie');
      await (isEmpty ? deleteSession(store.db, id) : writeSession(store.db, id, { data, loginId, expiresAt }));
      this.#written.set(session, contents);
    };
    settle(write(), done);
  }

  destroy(id: string, done?: Done<void>): void {
    settle(
      this.#http.started().then(({ store }) => deleteSession(store.db, id)),
      done,
    );
  }
}
