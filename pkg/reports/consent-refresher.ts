import type { PageState } from '../base/page-lifecycle.js';
import type { PersistenceManager } from '../storage/persistence-manager.js';

/**
 * Tracks whether a refusal that another page stored would be known here. A page in the back/forward
 * cache receives no messages, so after a restore only a read of the store can tell.
 */
export class ConsentRefresher {
  private _isFresh = false;
  private _isUnloaded = false;
  private _unloadCount = 0;

  constructor(private readonly _persistence: PersistenceManager) {}

  /** Whether a refresh has succeeded since the page was opened or last restored. */
  get isFresh(): boolean {
    return this._isFresh;
  }

  /** Resolves whether the stored refusals have been applied. */
  async refreshConsent(): Promise<boolean> {
    // An unloaded page must not reconnect to the store.
    if (this._isUnloaded) return false;
    const initialUnloadCount = this._unloadCount;
    const isRefreshed =
      (await this._persistence._refresh()) && this._unloadCount === initialUnloadCount;
    this._isFresh ||= isRefreshed;
    return isRefreshed;
  }

  _handlePageState(state: PageState): void {
    this._isUnloaded = state === 'unloaded';
    if (!this._isUnloaded) return;
    this._unloadCount++;
    this._isFresh = false;
  }
}
