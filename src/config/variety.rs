//! The three components of variety-seeking (Li and Tuzhilin, section 3): a distance function, a
//! time decay and a summary statistic.

use super::declare::declare_choices;
use crate::base::Hash64;
use crate::declare_options;

declare_choices! {
    /// All but `'binary'` and `'feature'` compare embeddings, or topic sets as 0/1 vectors where
    /// there are none.
    pub enum Distance {
        Euclidean as "euclidean" = 0,
        /// 0 for the same id, else 1.
        Binary as "binary" = 1,
        /// The Jaccard distance between two items' topics.
        Feature as "feature" = 2,
        Cosine as "cosine" = 3,
        Manhattan as "manhattan" = 4,
        Chebyshev as "chebyshev" = 5,
    }
}

declare_choices! {
    pub enum Decay {
        /// Halves with every half-life.
        Exponential as "exponential" = 0,
        /// 1 / (1 + age / half-life).
        Hyperbolic as "hyperbolic" = 1,
        None as "none" = 2,
    }
}

declare_choices! {
    pub enum Statistic {
        Arithmetic as "arithmetic",
        /// A mean whose weights halve with every half-life, so that it follows a change of habit.
        Weighted as "weighted",
        Geometric as "geometric",
        Harmonic as "harmonic",
        Median as "median",
    }
}

declare_choices! {
    /// How an item's distances to earlier consumptions become its product variety.
    pub enum Weighting {
        /// Their weighted average.
        Average as "average" = 0,
        /// Their weighted sum, as in eq. 1. It grows with how much a user consumes.
        Sum as "sum" = 1,
    }
}

declare_options! {
    /// Variety-seeking over a whole audience, measured with the same `variety` options.
    #[derive(Copy)]
    pub struct Calibration {
        /// Its mean.
        mean as "mean": f64 = f64::NAN;
        /// Its standard deviation.
        sd as "sd": f64 = f64::NAN;
    }
}

declare_options! {
    /// How variety is measured. Changing any of these recomputes it from the same history.
    #[derive(Copy)]
    pub struct VarietyOptions {
        /// The distance between two items. Default `'euclidean'`.
        distance as "distance": Distance = Distance::Euclidean;
        /// Scale items to unit length first. Default true.
        normalize as "normalize": bool = true;
        /// How the weight of a consumption falls with its age. Default `'exponential'`.
        decay as "decay": Decay = Decay::Exponential;
        /// The age at which a consumption has half its weight. Default 14.
        half_life_days as "halfLifeDays": f64 = 14.0, 0.001 => 36500;
        /// How product varieties become variety-seeking. Default `'arithmetic'`.
        statistic as "statistic": Statistic = Statistic::Arithmetic;
        /// Default `'average'`.
        weighting as "weighting": Weighting = Weighting::Average;
        /// How many of the latest consumptions an item is compared with. Default 1,000.
        depth as "depth": u32 = 1000, 1 => 10000;
        /// Centres the weight on the audience, as the paper does, and not on the slate.
        calibration as "calibration": Option<Calibration> = None;
    }
}

impl VarietyOptions {
    /// A hash of the options that product variety depends on. It is stored beside cached sums,
    /// which is why the enums above have explicit numbers.
    pub(crate) fn compute_fingerprint(&self) -> Hash64 {
        let Self { distance, normalize, decay, half_life_days, weighting, depth, .. } = *self;
        let choices = [distance as u8, normalize.into(), decay as u8, weighting as u8];
        let words = [u32::from_le_bytes(choices).into(), half_life_days.to_bits(), depth.into()];
        words.into_iter().fold(Hash64::default(), Hash64::mix)
    }
}
