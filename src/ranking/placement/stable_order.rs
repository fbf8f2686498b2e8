//! The `key` option: the items of a named list keep their order for the session.

use alloc::vec::Vec;

use crate::base::limits::MAX_CANDIDATES;
use crate::base::{Hash64, KeyInterner, Timestamp};
use crate::config::MetricOptions;
use crate::history::EventLog;
use crate::ranking::request::RankingRequest;

const MAX_STABLE_ORDERS: usize = 64;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct StableOrder {
    pub key: Hash64,
    pub last_used: Timestamp,
    /// Items that have left the slate stay listed, so that they return to their ranks.
    pub id_hashes: Vec<Hash64>,
    /// How many leading ids are in a record already, so that a growing list stores each id once.
    pub saved_count: usize,
    pub is_unsaved: bool,
}

#[derive(Default)]
pub(crate) struct StableOrders(pub Vec<StableOrder>);

impl StableOrder {
    /// Whether the session in which the order was last used is still in progress.
    pub fn is_current(&self, history: &EventLog, now: Timestamp, options: &MetricOptions) -> bool {
        let max_gap_ms = options.get_session_gap_ms();
        let later_events =
            history.iter_session(now, max_gap_ms).take_while(|event| event.time > self.last_used);
        let next_activity = later_events.last().map_or(now, |event| event.time);
        next_activity.millis_since(self.last_used).abs() <= max_gap_ms
    }
}

impl StableOrders {
    /// Fills `ranks` with the order of the request's `key`, if that is current.
    pub fn load_order(&self, request: &RankingRequest, ranks: &mut KeyInterner) {
        ranks.clear();
        if let Some(order) = self.0.iter().find(|order| Some(order.key) == request.options.key)
            && order.is_current(request.history, request.now, request.metric_options)
        {
            order.id_hashes.iter().for_each(|&id_hash| _ = ranks.intern(id_hash));
        }
    }

    /// Appends a ranking's new items to its order. `ranks` must come from [`Self::load_order`].
    pub fn save_order(
        &mut self,
        request: &RankingRequest,
        ranked: &[u32],
        ranks: &mut KeyInterner,
    ) {
        let Some(key) = request.options.key else { return };
        let order = self.get_or_insert(key);
        if ranks.len() == 0 || order.id_hashes.len() > MAX_CANDIDATES {
            order.id_hashes.clear();
            order.saved_count = 0;
            ranks.clear();
        }
        for id_hash in
            ranked.iter().filter_map(|&index| request.slate.candidates[index as usize].id_hash)
        {
            let (_, is_new) = ranks.intern(id_hash);
            if is_new {
                order.id_hashes.push(id_hash);
                order.is_unsaved = true;
            }
        }
        order.is_unsaved |= request.now.to_epoch_minute() != order.last_used.to_epoch_minute();
        order.last_used = request.now;
    }

    /// Replaces the ids from `stored.saved_count` on, unless the order in memory is shorter than
    /// that, is unsaved or was used later.
    pub fn merge_stored(&mut self, stored: &StableOrder) {
        let order = self.get_or_insert(stored.key);
        if stored.last_used >= order.last_used
            && !order.is_unsaved
            && stored.saved_count <= order.id_hashes.len()
        {
            order.id_hashes.truncate(stored.saved_count);
            stored.id_hashes.iter().for_each(|&id_hash| order.id_hashes.push(id_hash));
            (order.last_used, order.saved_count) = (stored.last_used, order.id_hashes.len());
        }
    }

    /// Evicts the least recently used order when full.
    fn get_or_insert(&mut self, key: Hash64) -> &mut StableOrder {
        let index = self.0.iter().position(|order| order.key == key).unwrap_or_else(|| {
            if self.0.len() >= MAX_STABLE_ORDERS {
                let oldest = (0..MAX_STABLE_ORDERS).min_by_key(|&index| self.0[index].last_used);
                self.0.swap_remove(oldest.unwrap_or(0));
            }
            self.0.push(StableOrder { key, ..StableOrder::default() });
            self.0.len() - 1
        });
        &mut self.0[index]
    }
}
