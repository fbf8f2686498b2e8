// The exports that the default and slim entries share.
export { type ErrorCode, TrailError } from './errors.js';
export type {
  Aggregation,
  Arm,
  ByPage,
  Calibration,
  Coefficient,
  Decay,
  Distance,
  Diversifier,
  Export,
  Frequency,
  Measures,
  MetricOptions,
  Metrics,
  Model,
  PlacementRule,
  RankingOptions,
  Reasons,
  Retention,
  Reward,
  ScoreType,
  Selection,
  Settings,
  Statistic,
  StudyOptions,
  Unexpectedness,
  VarietyOptions,
  Weighting,
} from '../generated/engine.js';
export type { Change, Store } from './store.js';
export type * from './types.js';
