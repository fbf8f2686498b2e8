import { CONSENT_KINDS, type ConsentKind } from '../base/consent.js';
import type { Consent, ConsentState } from '../base/types.js';

/** Whether a change comes from this trail's caller, or from another tab or a stored refusal. */
export type ConsentOrigin = 'local' | 'remote';

/** The three phases of a change. In `changes`, an undefined field is unchanged. */
export interface ConsentListener {
  /** Runs while the old state still holds. */
  _beforeChange?(changes: Consent): void;
  /** Runs in the same task, with the new state. */
  _applyChange?(changes: Consent, previous: Consent, origin: ConsentOrigin): Promise<void>;
  /** Runs once every listener's `_applyChange` has finished. */
  _afterChange?(): void;
}

/** The only holder of a trail's consent. Storage and reports read it here and keep no copy. */
export class ConsentManager {
  /** Only grows. Two readings tell whether consent was set, or a refusal lifted, between them. */
  revision = 0;
  /** The kinds with an explicit true that no read has used yet. Only those lift a stored refusal. */
  readonly _unusedGrants = new Set<ConsentKind>();
  /** What this trail's caller last set. */
  readonly _requested: Consent = {};
  private readonly _states: Required<Consent> = { store: true, report: true };
  private readonly _listeners: ConsentListener[] = [];

  constructor(initial: Consent) {
    this._setStates(initial, 'local');
  }

  get store(): ConsentState {
    return this._states.store;
  }

  get report(): ConsentState {
    return this._states.report;
  }

  subscribe(listener: ConsentListener): void {
    this._listeners.push(listener);
  }

  /** The new state holds when this returns. The promise resolves once listeners have applied it. */
  async update(changes: Consent, origin: ConsentOrigin): Promise<void> {
    const listeners = this._listeners;
    const previous = { ...this._states };
    for (const listener of listeners) listener._beforeChange?.(changes);
    this._setStates(changes, origin);
    await Promise.all(
      listeners.map((listener) => listener._applyChange?.(changes, previous, origin)),
    );
    for (const listener of listeners) listener._afterChange?.();
  }

  /** Returns to the caller's own state, now that another tab has lifted a refusal. */
  _resume(kind: ConsentKind): void {
    const state = this._requested[kind] ?? true;
    if (state !== this[kind]) void this.update({ [kind]: state }, 'remote');
  }

  private _setStates(changes: Consent, origin: ConsentOrigin): void {
    this.revision++;
    for (const kind of CONSENT_KINDS) {
      const state = changes[kind];
      if (state === undefined) continue;
      this._states[kind] = state;
      this._unusedGrants.delete(kind);
      if (origin !== 'local') continue;
      this._requested[kind] = state;
      if (state === true) this._unusedGrants.add(kind);
    }
  }
}
