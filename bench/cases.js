// The benchmark cases. A size is candidates × history length × dimensions.

const createSizeCase = (candidates, history, dimensions, overrides) => ({
  name: `${candidates} × ${history} × ${dimensions || 'topics'}`,
  candidates,
  history,
  dimensions,
  ...overrides,
});

const createMethodCase = (name, overrides) => createSizeCase(100, 200, 64, { name, ...overrides });
const createDiversityOptions = (diversifier) => ({ diversity: 0.5, diversifier, top: 20 });

export const BASELINE_CASES = {
  rerank: [
    createSizeCase(20, 50, 16),
    createSizeCase(100, 200, 64),
    createSizeCase(500, 1000, 128),
    createSizeCase(200, 500, 384),
    createSizeCase(100, 1000, 0),
    createSizeCase(150, 0, 96, {
      name: 'MMR, top 20 of 150 × 96',
      options: createDiversityOptions('mmr'),
    }),
  ],
  methods: [
    ...['cosine', 'manhattan', 'chebyshev'].map((distance) =>
      createMethodCase(`distance: ${distance}`, { settings: { variety: { distance } } }),
    ),
    createMethodCase('distance: feature', {
      settings: { variety: { distance: 'feature' } },
      dimensions: 0,
    }),
    ...['latent', 'feature', 'entropy'].map((unexpectedness) =>
      createMethodCase(`unexpectedness: ${unexpectedness}`, {
        options: { unexpectedness },
        topics: unexpectedness !== 'latent',
      }),
    ),
    ...['mmr', 'dpp', 'ssd', 'calibration'].map((diversifier) =>
      createMethodCase(`diversifier: ${diversifier}`, {
        options: createDiversityOptions(diversifier),
        topics: diversifier === 'calibration',
      }),
    ),
  ],
  // A metrics window holds the same number of events at both history sizes.
  record: [1000, 10_000].map((events) => ({
    name: `record and metrics, ${events} events`,
    events,
    dimensions: 64,
  })),
  sweep: [
    createSizeCase(3, 5, 3),
    createSizeCase(9, 17, 7),
    createSizeCase(21, 49, 17),
    createSizeCase(33, 130, 50),
    createSizeCase(97, 203, 65),
    createSizeCase(257, 999, 100),
    createSizeCase(17, 1000, 768),
    createSizeCase(65, 300, 1536),
    createSizeCase(12, 100, 4096),
    createSizeCase(3001, 333, 31),
    createSizeCase(10_000, 100, 16),
    createSizeCase(15, 30, 0),
    createSizeCase(2000, 1000, 0),
  ],
};

const createLangChainCase = (candidates, dimensions, top) => ({
  name: `LangChain.js MMR, top ${top} of ${candidates} × ${dimensions}`,
  exportName: 'compareWithLangChain',
  candidates,
  dimensions,
  top,
});

const createPyversityCase = (diversifier, candidates, dimensions) => ({
  name: `pyversity ${diversifier.toUpperCase()}, top 10 of ${candidates} × ${dimensions}`,
  exportName: 'compareWithPyversity',
  diversifier,
  candidates,
  dimensions,
  top: 10,
});

export const PEER_CASES = [
  createLangChainCase(150, 96, 20),
  createLangChainCase(20, 16, 5),
  createPyversityCase('mmr', 1000, 256),
  createPyversityCase('dpp', 1000, 256),
  createPyversityCase('ssd', 1000, 256),
  createPyversityCase('mmr', 30, 32),
  createPyversityCase('mmr', 200, 1536),
];
