// What a change of consent writes to the store, and how another tab's change arrives.
import { CONSENT_KINDS } from '../base/consent.js';
import { isPrerendering } from '../base/page-lifecycle.js';
import type { Consent } from '../base/types.js';
import type { ConsentManager, ConsentOrigin } from './consent.js';
import type { RecordWriter } from './record-writer.js';
import type { TabMessage } from './tab-channel.js';

/** Returns false if `message` is not about consent. */
export function applyConsentMessage(consent: ConsentManager, message: TabMessage): boolean {
  const origin = message.stored ? 'remote' : 'local';
  if (message.withdrawn) void consent.update({ store: false }, origin);
  else if (message.refused) void consent.update({ report: false }, origin);
  else if (message.granted) consent._resume(message.granted);
  else return false;
  return true;
}

/** Starts the writes that `changes` needs, apart from that of a local refusal. */
export function startConsentWrites(
  writer: RecordWriter,
  changes: Consent,
  previous: Consent,
  origin: ConsentOrigin,
): void {
  if (changes.store !== undefined) writer._isConsentCurrent = false;
  if (origin !== 'local') {
    if (changes.store === false) void writer._trackWrite(writer.eraser._deleteRefusedData());
    return;
  }
  // Until a refusal is confirmed, its marker is all that guarantees the deletion.
  if (writer._unconfirmedRefusal || isPrerendering()) return;
  for (const kind of CONSENT_KINDS) {
    if (changes[kind] === true && previous[kind] === false)
      void writer._trackWrite(writer.eraser._liftRefusal(kind));
  }
}
