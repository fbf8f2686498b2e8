import type { Status } from '../base/types.js';
import type { TrailComponents } from './components.js';

export function getStatus({ engine, persistence, consent, reporter }: TrailComponents): Status {
  const storageError = persistence.health.error;
  const error = engine.error ?? storageError ?? persistence.health._damage;
  const arm = reporter?._getArmName?.();
  return {
    engine: engine.build,
    storage: consent.store === true && !storageError ? persistence.backend.kind : 'memory',
    ...(error && { reason: error.message, code: error.code }),
    ...(arm && { arm }),
  };
}
