//! Options of one ranking.

use super::declare::declare_choices;
use super::model::ModelFile;
use crate::base::Hash64;
use crate::declare_options;

declare_choices! {
    pub enum Unexpectedness {
        /// The product variety that the candidate would have if it were consumed now.
        Variety as "variety",
        /// Its distance from the centres of the user's interests.
        Latent as "latent",
        /// How near its topics' distance from the history is to a preferred one.
        Feature as "feature",
        /// The topic entropy that it would add.
        Entropy as "entropy",
    }
}

declare_choices! {
    pub enum Aggregation {
        /// w·u
        Multiply as "multiply",
        /// (eʷ − 1)·u
        Exponential as "exponential",
        /// 2·((1 + u/2)ʷ − 1)
        Power as "power",
    }
}

declare_choices! {
    pub enum Diversifier {
        /// Maximal marginal relevance: avoids near-duplicates.
        Mmr as "mmr",
        /// A determinantal point process: covers as many directions as it can.
        Dpp as "dpp",
        /// Sliding spectrum decomposition: varies each screenful of a long feed.
        Ssd as "ssd",
        /// Matches the user's own topic distribution.
        Calibration as "calibration",
    }
}

declare_choices! {
    pub enum ScoreType {
        /// Only the order and the shape of the scores count, so rescaling them changes nothing.
        Unknown as "unknown",
        /// Calibrated probabilities of a click, from 0 to 1.
        Probability as "probability",
        /// Their log-odds.
        Logit as "logit",
    }
}

declare_options! {
    /// How a slate is ranked.
    #[derive(Copy)]
    pub struct RankingOptions {
        /// Scales all personalization: 0 is the server's order, and 10 almost ignores it.
        /// Default 1.
        strength as "strength": f64 = 1.0, 0 => 10;
        /// Added to every user's weight: -1 favours familiar items, and 1 unexpected ones.
        /// Default 0.
        explore as "explore": f64 = 0.0, -1 => 1;
        /// One weight for every user, which replaces all personalization: an experiment's control.
        /// It has no effect at `strength` 0.
        weight as "weight": Option<f64> = None, -100 => 100;
        /// Scales the relevance that the device adds: similarity to recent consumptions and to
        /// the user's interests, and their rate of repeats. 0 leaves only the weight. Default 1.
        affinity as "affinity": f64 = 1.0, 0 => 10;
        /// Whether the scores are calibrated, so that their gaps say how far a candidate may move.
        /// Default `'unknown'`.
        score_type as "scoreType": ScoreType = ScoreType::Unknown;
        /// Replaces the trail's `model`.
        model as "model": Option<ModelFile> = None;
        /// Names a list. Its items keep their order for the session, and new ones follow.
        key as "key": Option<Hash64> = None;
        /// False for a slate that may never be shown, so that no click is attributed to it.
        /// Default true.
        learn as "learn": bool = true;
        /// What makes a candidate unexpected. Default `'variety'`.
        unexpectedness as "unexpectedness": Unexpectedness = Unexpectedness::Variety;
        /// For `'latent'`: the radius of an interest. By default three quarters of the typical
        /// distance within the history.
        bandwidth as "bandwidth": Option<f64> = None, 0 => 1000000;
        /// For `'latent'`: passes the distance through x·e⁻ˣ, so that very distant candidates
        /// score less than moderately distant ones. Default false.
        unimodal as "unimodal": bool = false;
        /// For `'feature'`: the distance that scores highest. Default 1, the farthest.
        preferred_distance as "preferredDistance": f64 = 1.0, 0 => 1;
        /// How the weight and the unexpectedness combine. Default `'multiply'`.
        aggregation as "aggregation": Aggregation = Aggregation::Multiply;
        /// Variety within the list: 0 is none, and 1 ignores utility. Default 0.
        diversity as "diversity": f64 = 0.0, 0 => 1;
        /// Default `'mmr'`.
        diversifier as "diversifier": Diversifier = Diversifier::Mmr;
        /// For `'ssd'`: how many neighbours are in view at once. Default 10.
        diversity_window as "diversityWindow": u32 = 10, 1 => 1000;
        /// How many ranks the diversifier fills, up to 1,000; the rest follow by utility.
        /// Default 200.
        diversified_count as "top": u32 = 200;
        /// This many leading candidates are already on screen, and keep their indices. Default 0.
        keep_count as "keep": u32 = 0;
        /// Candidates past this many of one topic move to the end.
        max_per_topic as "maxPerTopic": Option<u32> = None, 1 => 4294967295u32;
        /// Moves already consumed candidates to the end. Default false.
        demote_consumed as "demoteConsumed": bool = false;
        /// Moves a candidate to the end if this many recent slates had it in their top ten and it
        /// was never consumed.
        demote_ignored as "demoteIgnored": Option<u32> = None, 1 => 32;
    }
}

impl RankingOptions {
    /// The factor of the user's own terms, which a fixed `weight` replaces.
    pub(crate) fn get_personal_strength(&self) -> f64 {
        if self.weight.is_some() { 0.0 } else { self.strength }
    }
}
