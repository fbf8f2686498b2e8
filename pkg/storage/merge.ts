// The `mergeFrom` option. The source is deleted only once its copy is stored, and loading a copy
// skips known events, so an interrupted merge is simply repeated.
import { CONSENT_KINDS } from '../base/consent.js';
import type { EngineHandle } from '../engine/handle.js';
import { serializeSnapshot } from '../engine/records.js';
import type { StorageBackend } from './backend.js';
import type { ConsentManager } from './consent.js';
import type { Journal } from './journal.js';
import { DELTA_PREFIX, REFUSAL_KEYS, createKey, toCopyKey } from './keys.js';
import { reconcileRecords } from './reconcile.js';
import { RecordCache } from './record-cache.js';
import { readContents } from './record.js';
import type { StoreHealth } from './store-health.js';
import { SyncMode } from './synchronizer.js';
import { createTabChannel } from './tab-channel.js';

export interface MergeSource {
  backend: StorageBackend;
  /** Creates an engine with the trail's settings, in which to load the source. */
  createEngine(): EngineHandle;
}

/** An attempt fails if a tab compacts the source, or consent is set, during it. */
const MAX_MERGE_ATTEMPTS = 4;

/** Resolves whether the source is empty now. Rejects if its store does. */
export async function mergeHistory(
  { backend, createEngine }: MergeSource,
  journal: Journal,
  consent: ConsentManager,
  health: StoreHealth,
): Promise<boolean> {
  const store = backend.store!;
  for (let attempt = 0; attempt < MAX_MERGE_ATTEMPTS && consent.store === true; attempt++) {
    // Dated before the read, so that a `forget` during the read applies to the copy.
    const copyKey = toCopyKey(createKey(DELTA_PREFIX));
    const { revision } = consent;
    const contents = await readContents(store, new Set());
    // Logging in is not a grant.
    for (const kind of CONSENT_KINDS) {
      if (contents.has(REFUSAL_KEYS[kind]) && consent[kind] === true && !consent._requested[kind])
        void consent.update({ [kind]: 'pending' }, 'remote');
    }
    if (revision !== consent.revision) continue;
    if (contents.has(REFUSAL_KEYS.store)) return true;

    const source = new RecordCache(createEngine(), health);
    reconcileRecords(source, contents, [], false);
    const segments = serializeSnapshot(source.engine, false);
    source.engine.dispose();
    const remove = source._listHistory().map(([key]) => key);
    if (remove.length === 0) return true;
    if (!segments) return false;
    for (const bytes of segments) journal._addCopy(copyKey, bytes);
    if (!(await journal._synchronizer.sync(SyncMode.CompactIfNeeded))) return false;
    if (await store.write({ expect: remove.map((key) => [key, true]), remove })) {
      createTabChannel(backend._channelName)._broadcast({});
      return true;
    }
  }
  return false;
}
