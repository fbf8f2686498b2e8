import { type ErrorCode, type ErrorReporter, TrailError } from '../base/errors.js';
import type { EngineError } from '../engine/value-buffer.js';
import { INTERRUPTED } from './backend-store.js';

const FAILURE_MESSAGE = 'the history is kept in memory until the store works';

const CODES_BY_EXCEPTION_NAME: Record<string, ErrorCode> = {
  QuotaExceededError: 'storage-full',
  VersionError: 'newer-format',
};

/** Tracks the store's failures for `status`, `onError` and the sync loop. */
export class StoreHealth {
  /** The latest failure, until a sync has stored everything. */
  error?: TrailError;
  /** The latest corrupt record. It stays, because its events are lost. */
  _damage?: TrailError;
  /** Only grows. Two readings tell whether a call failed between them. */
  _failureCount = 0;
  private readonly _reportedCodes = new Set<ErrorCode>();

  constructor(private readonly _reportError: ErrorReporter) {}

  _recordRejection({ code, message }: EngineError): void {
    const error = this._reportError(code, message);
    if (code === 'damaged-record') this._damage = error;
  }

  /** Returns false, as the result of the operation that failed. */
  _recordFailure(cause: unknown, defaultCode: ErrorCode = 'storage-failed'): false {
    this._failureCount++;
    if (cause === INTERRUPTED) return false;
    const code = CODES_BY_EXCEPTION_NAME[(cause as Error)?.name] ?? defaultCode;
    this.error = new TrailError(code, FAILURE_MESSAGE, cause);
    // A nearly full disk or an unstable connection fails repeatedly, so report each code once.
    if (!this._reportedCodes.has(code)) {
      this._reportedCodes.add(code);
      this._reportError(code, FAILURE_MESSAGE, cause);
    }
    return false;
  }
}
