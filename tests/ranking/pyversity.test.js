// Compares the diversifiers with pyversity. docs/methods.md lists the intentional differences.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { createTrailWithHistory, getIds } from '../fixtures/trails.js';

const slates = JSON.parse(readFileSync(new URL('../fixtures/pyversity.json', import.meta.url)));

for (const diversifier of ['mmr', 'dpp', 'ssd']) {
  test(`${diversifier} selects the same items as pyversity`, async () => {
    const trail = await createTrailWithHistory([], { ranking: { scoreType: 'logit' } });
    assert.ok(slates.length > 0);
    for (const { embeddings, scores, shown, runs } of slates) {
      const slate = embeddings.map((embedding, id) => ({ id, embedding, score: scores[id] }));
      const previousPage = shown.map((embedding, index) => ({ id: `shown-${index}`, embedding }));
      const matchingRuns = runs.filter((run) => run.options.diversifier === diversifier);
      assert.ok(matchingRuns.length > 0);
      for (const { options, after, picks } of matchingRuns) {
        assert.ok(picks.length > 0);
        const ranked = trail.rerank(slate, { ...options, after: after ? previousPage : [] });
        assert.deepEqual(getIds(ranked).slice(0, picks.length), picks);
      }
    }
  });
}
