import { assertValidOption } from '../base/arguments.js';
import type { Status, TrailOptions } from '../base/types.js';
import type { BackendStore } from './backend-store.js';
import { createIndexedDbStore } from './indexeddb-store.js';
import { DATABASE_NAME_PREFIX } from './keys.js';

/** Where a trail's records are kept. */
export interface StorageBackend {
  kind: Status['storage'];
  /** Absent for `'memory'`. */
  store?: BackendStore;
  /** Set only for IndexedDB, the one store that is known to be shared by all tabs. */
  _channelName?: string;
  /** Whether the caller asked for `'memory'`, as opposed to getting it for lack of IndexedDB. */
  isExplicitMemory?: boolean;
}

/** Validates the `storage` option. Performs no I/O. */
export function selectBackend(storage: TrailOptions['storage'], name: string): StorageBackend {
  if (storage === 'memory') return { kind: storage, isExplicitMemory: true };
  storage ??= 'indexedDB' in globalThis ? 'indexeddb' : 'memory';
  if (storage === 'memory') return { kind: storage };
  if (storage === 'indexeddb') {
    // WIRE FORMAT: the channel has the database's name.
    const databaseName = DATABASE_NAME_PREFIX + name;
    return { kind: storage, store: createIndexedDbStore(databaseName), _channelName: databaseName };
  }
  assertValidOption(
    typeof storage.read === 'function' && typeof storage.write === 'function',
    'options.storage',
    "'indexeddb', 'memory' or an object with read and write",
    storage,
  );
  // The wrapper hides any method of the caller's object that is named like one of `BackendStore`,
  // and turns a synchronous throw into a rejection.
  return {
    kind: 'custom',
    store: { read: (known) => storage.read(known), write: async (change) => storage.write(change) },
  };
}
