import {
  type ReactElement,
  type ReactNode,
  createContext,
  createElement,
  useContext,
  useEffect,
  useMemo,
  useRef,
} from 'react';
import type { Trail, TrailOptions } from '../base/types.js';
import type { ChunkLoader } from './chunk-loader.js';
import { type TrailStore, createTrailStore } from './trail-store.js';

export interface TrailProviderProps {
  /**
   * As for `createTrail`. A new `name`, `mergeFrom` or `report` opens a new trail, and changes to
   * `consent` and to the settings are applied to the open one.
   */
  options?: TrailOptions;
  /**
   * A trail that the app opens and closes, such as one from `sidetrail/slim`. Create it once,
   * outside of any render. `options` then serves as the options of `deferTrail`.
   */
  trail?: Trail | PromiseLike<Trail>;
  children?: ReactNode;
}

const TrailContext = /* @__PURE__ */ createContext<TrailStore | undefined>(undefined);

export function useTrailStore(): TrailStore {
  const store = useContext(TrailContext);
  if (!store) throw new Error("Sidetrail's hooks need a <TrailProvider> above them");
  return store;
}

/** Calls `onChange` when the JSON of `value` changes while `store` stays the same. */
function useChangeEffect<T>(store: TrailStore, value: T, onChange: (value: T) => unknown): void {
  const json = JSON.stringify(value);
  const previous = useRef({ store, json });
  useEffect(() => {
    if (previous.current.store === store && previous.current.json !== json) onChange(value);
    previous.current = { store, json };
  });
}

/** Implements `TrailProvider`. `loadEntry` is called only if the app passes no `trail`. */
export function useProviderElement(
  { options = {}, trail, children }: TrailProviderProps,
  loadEntry: ChunkLoader,
): ReactElement {
  const { name, mergeFrom, report, consent = {} } = options;
  const { metrics, variety, ranking, model, retention, embeddingVersion } = options;
  const settings = { metrics, variety, ranking, model, retention, embeddingVersion };
  const trailKey = JSON.stringify([name, mergeFrom, report]);
  const { store, latestOptions } = useMemo(() => {
    const latestOptions = { current: options };
    const store = createTrailStore(() => latestOptions.current, trail, loadEntry);
    return { store, latestOptions };
  }, [trail, trailKey]);

  // Options that change while the chunk loads apply from the start.
  useEffect(() => void (latestOptions.current = options));
  useEffect(store.acquire, [store]);
  useChangeEffect(store, consent, store.trail.setConsent);
  useChangeEffect(store, settings, store.trail.configure);

  return createElement(TrailContext.Provider, { value: store }, children);
}
