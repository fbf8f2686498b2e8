// Every read of the store passes through here, so no page misses a refusal that another one stored.
import { CONSENT_KINDS } from '../base/consent.js';
import { isPrerendering } from '../base/page-lifecycle.js';
import type { Store } from '../base/store.js';
import type { ConsentManager } from './consent.js';
import type { StoreEraser } from './eraser.js';
import { REFUSAL_KEYS } from './keys.js';
import { type StoreContents, readContents } from './record.js';

/**
 * Reads the store, and applies each refusal in it or, given an unused grant, lifts it. Resolves
 * undefined unless the contents may be used. If `consent.revision` has changed, another read may be.
 */
export async function readWithConsent(
  store: Store,
  knownKeys: ReadonlySet<string>,
  consent: ConsentManager,
  eraser: StoreEraser,
): Promise<StoreContents | undefined> {
  const { revision } = consent;
  const contents = await readContents(store, knownKeys);
  // A read that began before a change of consent may lack that change's marker.
  if (revision !== consent.revision) return undefined;
  for (const kind of CONSENT_KINDS) {
    // Version 0.1.0 adds a suffix when it restores the marker's backup.
    const marker = [...contents.keys()].find((key) => `${key}`.startsWith(REFUSAL_KEYS[kind]));
    if (marker && consent._unusedGrants.has(kind)) {
      // The user may never see this page.
      if (isPrerendering()) return undefined;
      await eraser._liftRefusal(kind, marker);
      if (revision === consent.revision++) consent._unusedGrants.delete(kind);
      return undefined;
    }
    consent._unusedGrants.delete(kind);
    if (marker && consent[kind] !== false) void consent.update({ [kind]: false }, 'remote');
    if (consent.store !== true) return undefined;
  }
  return contents;
}
