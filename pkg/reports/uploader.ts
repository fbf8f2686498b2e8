import { type ErrorReporter, ignoreError } from '../base/errors.js';
import { withTimeout } from '../base/timers.js';
import { PENDING_REPORT_PREFIX } from '../storage/keys.js';
import type { ReportGenerator } from './generator.js';
import type { ReportRecords } from './report-records.js';
import type { StudyHandle } from './study-handle.js';
import { sendReport } from './transport.js';
import type { ReportConfig } from './types.js';

/** After this long, an upload that hangs no longer blocks the next attempt. */
const UPLOAD_TIMEOUT_MS = 2000;

/** Delivers the pending report, and deletes it once it is acknowledged. */
export class ReportUploader {
  private _activeUpload?: Promise<boolean>;

  constructor(
    private readonly _config: ReportConfig,
    private readonly _study: StudyHandle,
    private readonly _generator: ReportGenerator,
    private readonly _records: ReportRecords,
    private readonly _isBlocked: () => boolean,
    private readonly _reportError: ErrorReporter,
  ) {}

  /** Ignores a report on any window but the last, since sending it would reveal an absence. */
  getPendingReport(): { key: string; bytes: Uint8Array } | undefined {
    const key = PENDING_REPORT_PREFIX + this._generator.getClosedWindow()?.days[1];
    const bytes = this._records.getBytes(key);
    return bytes && { key, bytes };
  }

  /** Resolves whether a report was delivered. Concurrent calls share one attempt. */
  uploadPendingReport(): Promise<boolean> {
    this._activeUpload ??= withTimeout(this._attemptUpload(), UPLOAD_TIMEOUT_MS).then((isSent) => {
      this._activeUpload = undefined;
      return isSent === true;
    });
    return this._activeUpload;
  }

  private async _attemptUpload(): Promise<boolean> {
    const report = this.getPendingReport();
    const body = report && this._generator.readBody(report.bytes);
    if (!body || this._isBlocked()) return false;
    try {
      await sendReport(this._config, this._study, report.bytes, body);
    } catch (error) {
      this._reportError('report-failed', 'the report is kept for a retry', error);
      return false;
    }
    // Evicted first, so that this page does not send it again if the store fails.
    this._records.evictKeys(report.key);
    await this._records._writeChange({ remove: [report.key] }).catch(ignoreError);
    return true;
  }
}
