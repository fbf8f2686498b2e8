import { TrailError } from '../base/errors.js';
import type { EngineHandle } from '../engine/handle.js';
import { importHistory } from '../engine/transfer.js';
import { warmVarietyCache } from '../engine/variety-cache.js';
import type { Selection } from '../generated/engine.js';
import type { PersistenceManager } from '../storage/persistence-manager.js';

function parseHistoryJson(json: string): unknown {
  try {
    return JSON.parse(json);
  } catch (error) {
    throw new TrailError('invalid-argument', 'history must be valid JSON', error);
  }
}

/** Implements `import`. A `forget` or a refusal that is called meanwhile covers its events too. */
export async function importIntoStore(
  engine: EngineHandle,
  persistence: PersistenceManager,
  history: unknown,
): Promise<number> {
  const parsedHistory = typeof history === 'string' ? parseHistoryJson(history) : history;
  const erasures: (Selection | undefined)[] = [];
  let addedCount: number;
  persistence._erasureLogs.add(erasures);
  try {
    const isRead = await persistence._refresh();
    addedCount = await importHistory(engine, parsedHistory, () => erasures.every(Boolean));
    if (!isRead) persistence._appendAsCopy();
  } finally {
    persistence._erasureLogs.delete(erasures);
  }
  if (addedCount > 0) await Promise.all(erasures.map((selection) => persistence.forget(selection)));
  await warmVarietyCache(engine);
  await persistence.flush();
  return addedCount;
}
