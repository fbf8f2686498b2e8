// The functions that crates/wasm exports, which documents them. They take and return only numbers.

/** A result of Rust's `bool`. */
type Flag = 0 | 1;
/** A byte offset in the module's memory, as a signed 32-bit integer. */
type Address = number;

/** Mirrors `WriteMode` in crates/wasm. */
export enum WriteMode {
  Insert = 0,
  Upsert = 1,
  Update = 2,
}

/** The exports that take an engine's address and up to four more parameters, with the first bound. */
export interface Engine {
  freeEngine(): void;
  setSettings(): Address;
  resizeBuffer(wordCount: number): Address;
  takeError(): Address;
  setFallbackTime(time: number): void;
  resolveTime(now: number): number;

  recordConsumption(wordCount: number, mode: WriteMode, now: number, utcOffset: number): number;
  getAdoptedDwellSeconds(): number;
  recordPageView(now: number, utcOffset: number): Address;
  getMetrics(now: number): Address;
  getRewards(now: number): Address;
  sampleMetric(now: number): Address;
  getFirstEventTime(now: number): number;

  beginSlate(candidateCount: number): Flag;
  setRankingOptions(): Address;
  readCandidates(wordCount: number, isDisplayed: boolean): Flag;
  checkNumberCount(numberCount: number): Flag;
  markAsDisplayed(): void;
  rankSlate(now: number): Address;
  explainSlate(now: number): Address;

  serializePendingChanges(now: number): Address;
  serializeSnapshotSegment(index: number, isSplit: boolean, now: number): Address;
  loadRecord(byteCount: number, now: number, isCopy: boolean): Address;
  unloadRecords(): void;
  needsSnapshot(now: number): Flag;
  warmVarietyCache(consumptionCount: number, now: number): Flag;
  eraseEvents(now: number): Address;

  startTransfer(isExport: boolean, now: number): void;
  isTransferActive(): Flag;
  endTransfer(): void;
  exportElement(isItem: boolean, index: number): Address;
  importElement(isItem: boolean, index: number): Address;
  commitImport(now: number): number;
}

/** The exports that belong to no engine. */
export interface ModuleExports {
  createEngine(hasStore: boolean): Address;
  getBuildId(): number;
  isSimd(): Flag;
}
