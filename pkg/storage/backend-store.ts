import type { Store } from '../base/store.js';
import type { KeyedBytes } from './record.js';

/** A store with the optional operations that IndexedDB has and a custom store lacks. */
export interface BackendStore extends Store {
  /** Closes the connection until the next call. Calls in flight reject with `INTERRUPTED`. */
  disconnect?(): void;
  /** Saves records synchronously, and returns the keys saved. A later `read` returns them or copies. */
  _writeBackupSync?(records: KeyedBytes[]): Set<string>;
}

/** The rejection value of a call that `disconnect` aborted. It is not reported as an error. */
export const INTERRUPTED = {};
