// Export and import. Elements cross the boundary one at a time, which bounds memory and task length.
import { assertKnownKeys, assertValidOption } from '../base/arguments.js';
import { TrailError } from '../base/errors.js';
import { createTaskQueue } from '../base/task-queue.js';
import { TASK_BUDGET_MS, yieldToEventLoop } from '../base/timers.js';
import type { Export } from '../generated/engine.js';
import type { Engine } from './exports.js';
import type { EngineHandle } from './handle.js';
import type { ValueBuffer } from './value-buffer.js';

const EXPORT_VERSION = 1;

/** Transfers the item or event at `index`. Returns false past the end of its list. */
type ElementTransfer = (
  engine: Engine,
  buffer: ValueBuffer,
  isItem: boolean,
  index: number,
) => boolean;

/** An engine has one transfer in progress at most. */
const enqueueTransfer = /* @__PURE__ */ createTaskQueue();

/** Resolves with the number of events imported, which is 0 unless `shouldCommit` holds at the end. */
async function runTransfer(
  handle: EngineHandle,
  isExport: boolean,
  transferElement: ElementTransfer,
  shouldCommit?: () => boolean,
): Promise<number> {
  function runOrThrow<T>(call: (engine: Engine, now: number, buffer: ValueBuffer) => T): T {
    const result = handle.run((...parameters) => [call(...parameters)] as const);
    if (result) return result[0];
    throw handle.error ?? new TrailError('invalid-argument', 'history could not be read');
  }

  try {
    // A reload cancels the transfer. The second attempt does not yield, so nothing can cancel it.
    attempts: for (let budgetMs = TASK_BUDGET_MS; ; budgetMs = Infinity) {
      let deadline = performance.now() + budgetMs;
      runOrThrow((engine, now) => engine.startTransfer(isExport, now));
      for (const isItem of [!isExport, isExport]) {
        let index = 0;
        while (
          runOrThrow((engine, _now, buffer) => transferElement(engine, buffer, isItem, index++))
        ) {
          if (performance.now() < deadline) continue;
          await yieldToEventLoop();
          if (!runOrThrow((engine) => engine.isTransferActive())) continue attempts;
          deadline = performance.now() + budgetMs;
        }
      }
      return shouldCommit?.() ? runOrThrow((engine, now) => engine.commitImport(now)) : 0;
    }
  } finally {
    handle.run((engine) => engine.endTransfer());
  }
}

/** Rejects if there is no engine, since an empty export would be mistaken for an empty history. */
export async function exportHistory(handle: EngineHandle): Promise<Export> {
  const history = { sidetrail: EXPORT_VERSION, events: [], items: [] };
  const exportElement: ElementTransfer = (engine, buffer, isItem, index) => {
    const list: unknown[] = isItem ? history.items : history.events;
    const element = buffer._readResult(engine.exportElement(isItem, index));
    // Discards what a cancelled attempt exported.
    list.length = index;
    if (element) list.push(element);
    return !!element;
  };
  await enqueueTransfer(() => runTransfer(handle, true, exportElement));
  return history;
}

/** Resolves with the number of events added. If it rejects, or `shouldCommit` fails, none were. */
export function importHistory(
  handle: EngineHandle,
  history: unknown,
  shouldCommit: () => boolean,
): Promise<number> {
  assertKnownKeys(history, 'invalid-option', 'history', ['sidetrail', 'events', 'items']);
  const { sidetrail, events, items } = history as Export;
  const expected = `${EXPORT_VERSION}, as export() writes`;
  assertValidOption(sidetrail === EXPORT_VERSION, 'history.sidetrail', expected, sidetrail);
  for (const [name, list] of Object.entries({ events, items }))
    assertValidOption(Array.isArray(list ?? []), `history.${name}`, 'an array', list);
  const importElement: ElementTransfer = (engine, buffer, isItem, index) => {
    const list: { id?: unknown; page?: unknown }[] = (isItem ? items : events) ?? [];
    if (index >= list.length) return false;
    const element = list[index];
    buffer._callWithArgument(() => engine.importElement(isItem, index), [element, element?.page]);
    return true;
  };
  return enqueueTransfer(() => runTransfer(handle, false, importElement, shouldCommit));
}
