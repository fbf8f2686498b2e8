// Messages between the tabs that share a database.
import type { ConsentKind } from '../base/consent.js';
import type { Selection } from '../generated/engine.js';
import { ORIGIN_DATABASE_NAME } from './keys.js';

/**
 * WIRE FORMAT: tabs may run different versions, so no field may be renamed. A message without
 * fields means that the store has changed.
 */
export interface TabMessage {
  /** `forget` was called: a tombstone's key, or an erasure's key and its selection. */
  forgotten?: [key: string, erasure?: Selection];
  /** Consent to store was set to false. */
  withdrawn?: boolean;
  /** Consent to report was set to false. */
  refused?: boolean;
  /** With either of those: the sender stores the refusal, which version 0.1.0 does not. */
  stored?: boolean;
  /** A stored refusal of this kind was lifted. */
  granted?: ConsentKind;
}

export interface TabChannel {
  _broadcast(message: TabMessage): void;
  /** An unloaded page must stop listening: a message would evict it from the back/forward cache. */
  _setListening(isListening: boolean): void;
  isListening(): boolean;
}

function openChannel(name: string): BroadcastChannel[] {
  try {
    const channel = new BroadcastChannel(name);
    (channel as { unref?(): void }).unref?.();
    return [channel];
  } catch {
    // Safari before 15.4 has no BroadcastChannel. Its tabs sync when they become visible.
    return [];
  }
}

/**
 * Without a `name`, the channel does nothing. It starts out not listening. While it listens, it also
 * receives the messages for the whole origin.
 */
export function createTabChannel(
  name: string | undefined,
  onMessage?: (message: TabMessage) => void,
): TabChannel {
  let listeningChannels: BroadcastChannel[] = [];
  const isListening = (): boolean => listeningChannels.length > 0;
  return {
    _broadcast(message) {
      const [channel] = isListening() || !name ? listeningChannels : openChannel(name);
      channel?.postMessage(message);
      if (!isListening()) channel?.close();
    },
    isListening,
    _setListening(shouldListen) {
      if (!name || shouldListen === isListening()) return;
      for (const channel of listeningChannels) channel.close();
      listeningChannels = shouldListen ? [name, ORIGIN_DATABASE_NAME].flatMap(openChannel) : [];
      for (const channel of listeningChannels)
        channel.addEventListener('message', ({ data }) => onMessage!(data));
    },
  };
}
