import type { Arm } from '../generated/engine.js';
import { ARM_PREFIX } from '../storage/keys.js';
import type { DeviceRecords } from './device-records.js';
import { type ReportRecords, createMarkerRecords } from './report-records.js';
import type { StudyHandle } from './study-handle.js';

const findArmName = (keySuffixes: string[]): string | undefined =>
  keySuffixes.find((suffix) => suffix !== '');

/** Stores the device's arm. The reports module draws it and decides which arm's ranking applies. */
export class ArmAssignment {
  /** Present once an arm is assigned. A second key has the arm's name appended. */
  private readonly _assignmentKey: string;

  constructor(
    private readonly _study: StudyHandle,
    private readonly _device: DeviceRecords,
    private readonly _records: ReportRecords,
    private readonly _isBlocked: () => boolean,
  ) {
    this._assignmentKey = `${ARM_PREFIX}${_study.options.name ?? ''}:`;
  }

  /** Whether the study has arms and this device may be in one. */
  get isEligible(): boolean {
    return Boolean(this._study.options.arms?.length) && !this._isBlocked();
  }

  /**
   * Stores an arm unless the device has one: that of one of its histories, or else a random one.
   * Concurrent tabs and names end up with the same.
   */
  async assignArm(): Promise<void> {
    const key = this._assignmentKey;
    if (!this.isEligible || this._device.listKeySuffixes(key).length > 0) return;
    const armName =
      findArmName(await this._device.listHistoryKeySuffixes(key)) ??
      this._study.run((study) => study.drawArm());
    if (!armName) return;
    const put = createMarkerRecords(key, key + armName);
    await this._device.compareAndSwap({ expect: [[key, false]], put });
  }

  /** Copies the arm to this trail's store, where a tab that runs version 0.1.0 looks for it. */
  async copyArmToHistory(): Promise<void> {
    const key = this._assignmentKey;
    const armName = this.getStoredArmName();
    if (!armName || armName === findArmName(this._records.listKeySuffixes(key))) return;
    await this._records._writeChange({
      remove: [key],
      put: createMarkerRecords(key, key + armName),
    });
  }

  /** Returns the name of the stored arm, which the study may no longer have. */
  getStoredArmName(): string | undefined {
    if (this._isBlocked()) return undefined;
    const key = this._assignmentKey;
    // The copy applies while the origin's database is slow or failing.
    return findArmName([
      ...this._device.listKeySuffixes(key),
      ...this._records.listKeySuffixes(key),
    ]);
  }

  _getArmName(): string | undefined {
    return this._study.run((study) => study.findArm(this.getStoredArmName()));
  }

  _getRankingArm(now: number): Arm | undefined {
    const armIndex = this._study.run((study) =>
      study.resolveRankingArmIndex(this.getStoredArmName(), now),
    );
    // If the module has failed, the device ranks as the control, which is the first arm.
    return this._study.options.arms?.[armIndex ?? 0];
  }
}
