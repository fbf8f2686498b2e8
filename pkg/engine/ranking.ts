// Engine calls that rank a slate. Without an engine, the slate keeps its order.
import { assertArgument, isObject } from '../base/arguments.js';
import type { Candidate, Explanation, RerankOptions } from '../base/types.js';
import type { Engine } from './exports.js';
import {
  MAX_DIMENSIONS,
  MAX_SLATE_NUMBERS,
  type Reasons,
  createEmptyReasons,
} from '../generated/engine.js';
import type { EngineHandle } from './handle.js';
import type { ValueBuffer } from './value-buffer.js';

function validateArguments(slate: unknown, options?: RerankOptions): void {
  const after = options?.after ?? [];
  assertArgument(Array.isArray(slate), 'invalid-argument', 'slate', 'an array', slate);
  assertArgument(Array.isArray(after), 'invalid-option', 'options.after', 'an array', after);
}

/** The numbers in all embeddings, except those that the engine ignores for their length. */
function countNumbers(candidates: readonly Candidate[]): number {
  return candidates.reduce((count, candidate) => {
    const length = candidate?.embedding?.length ?? 0;
    return length <= MAX_DIMENSIONS ? count + length : count;
  }, 0);
}

/** Checks the limits before anything is copied, because WebAssembly memory never shrinks. */
function beginSlate(
  engine: Engine,
  slate: readonly Candidate[],
  after: readonly Candidate[],
): boolean {
  return !!(
    engine.beginSlate(Math.max(slate.length, after.length)) &&
    ((slate.length + after.length) * MAX_DIMENSIONS <= MAX_SLATE_NUMBERS ||
      engine.checkNumberCount(countNumbers(slate) + countNumbers(after)))
  );
}

/** Passes the slate and its options to the engine. Returns false if it is too large to rank. */
function writeSlate(
  engine: Engine,
  buffer: ValueBuffer,
  slate: readonly Candidate[],
  options?: RerankOptions,
): boolean {
  let isWithinLimits = beginSlate(engine, slate, options?.after ?? []);
  if (isObject(options) && 'after' in options) {
    const { after, ...rankingOptions }: RerankOptions = options;
    options = rankingOptions;
    isWithinLimits &&= buffer._writeCandidates(after ?? [], true);
    engine.markAsDisplayed();
  }
  if (options !== undefined) buffer._callWithArgument(() => engine.setRankingOptions(), options);
  return isWithinLimits && buffer._writeCandidates(slate, false);
}

export function rankSlate<T extends Candidate>(
  handle: EngineHandle,
  slate: readonly T[],
  options?: RerankOptions,
): T[] {
  validateArguments(slate, options);
  const ranked = handle.run((engine, now, buffer) =>
    writeSlate(engine, buffer, slate, options)
      ? buffer._reorderSlate(slate, engine.rankSlate(now))
      : undefined,
  );
  return ranked ?? slate.slice();
}

export function explainSlate<T extends Candidate>(
  handle: EngineHandle,
  slate: readonly T[],
  options?: RerankOptions,
): Explanation<T['id']> {
  validateArguments(slate, options);
  const { weight, items } = handle.run((engine, now, buffer) =>
    writeSlate(engine, buffer, slate, options)
      ? buffer._readResult<{ weight: number; items: Reasons[] }>(engine.explainSlate(now))
      : undefined,
  ) ?? { weight: 0, items: Array.from(slate, (_, index) => ({ ...createEmptyReasons(), index })) };
  return {
    weight,
    items: items.map((reasons) => ({ id: slate[reasons.index]?.id as T['id'], ...reasons })),
  };
}
