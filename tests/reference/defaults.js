// The documented defaults, written out so that the reference does not read them from the engine.
export const DEFAULT_METRIC_OPTIONS = {
  windowDays: 14,
  visitGapMinutes: 30,
  highCompletion: 0.5,
  highDwellSeconds: 30,
  persistentCount: 2,
  lowActiveDays: 4,
  highActiveDays: 9,
  entropyRewardScale: 5,
  revisitRewardBoost: 10,
  revisitRewardHours: 24,
};

export const DEFAULT_VARIETY_OPTIONS = {
  distance: 'euclidean',
  normalize: true,
  decay: 'exponential',
  halfLifeDays: 14,
  statistic: 'arithmetic',
  weighting: 'average',
  depth: 1000,
};

export const DEFAULT_RANKING_OPTIONS = {
  strength: 1,
  explore: 0,
  affinity: 1,
  scoreType: 'unknown',
  learn: true,
  unexpectedness: 'variety',
  unimodal: false,
  preferredDistance: 1,
  aggregation: 'multiply',
  diversity: 0,
  diversifier: 'mmr',
  diversityWindow: 10,
  top: 200,
  keep: 0,
  after: [],
};

export const DEFAULT_RETENTION = { days: 180, events: 10_000 };
