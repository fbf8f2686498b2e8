//! The model file that `sidetrail fit` writes, and the names of its coefficients.

use super::input::InputValue;
use super::parse::{FieldSpec, ParseOption, Range, invalid_option_error, parse_fields};
use crate::base::Error;
use crate::declare_options;

macro_rules! declare_features {
    ($($variant:ident as $public_name:literal,)*) => {
        /// An index into a candidate's features. Stored choices have this order, so a new feature
        /// goes last. docs/ranking.md has the formulas.
        #[derive(Clone, Copy)]
        #[allow(dead_code, reason = "some are only written as part of a range")]
        pub(crate) enum Feature {
            $($variant,)*
        }

        pub const FEATURE_COUNT: usize = [$($public_name),*].len();
        pub const FEATURE_NAMES: [&str; FEATURE_COUNT] = [$($public_name),*];

        pub(crate) const COEFFICIENT_SPECS: &[FieldSpec] = &[
            $(FieldSpec { public_name: $public_name, range: &Range::UNBOUNDED },)*
            FieldSpec { public_name: "positionBias", range: &Range::UNBOUNDED },
        ];
    };
}

declare_features! {
    ServerRank as "serverRank",
    ServerScore as "serverScore",
    ServerLead as "serverLead",
    ServerLogit as "serverLogit",
    Unexpectedness as "unexpectedness",
    VarietySeeking as "varietySeeking",
    Loyalty as "loyalty",
    SessionCloseness as "sessionCloseness",
    SessionDirection as "sessionDirection",
    RecentCloseness as "recentCloseness",
    InterestSimilarity as "interestSimilarity",
    Typicality as "typicality",
    RepeatCount as "repeatCount",
    RepeatOdds as "repeatOdds",
}

/// The leading features, which come from the server's order and scores.
pub const SERVER_FEATURE_COUNT: usize = Feature::Unexpectedness as usize;
/// One for each feature, and then the position bias.
pub const COEFFICIENT_COUNT: usize = FEATURE_COUNT + 1;

const MODEL_VERSION: u32 = 1;

declare_options! {
    /// A coefficient's prior. A field that is left out is the default model's.
    #[derive(Copy)]
    pub struct Coefficient {
        /// The coefficient of a user who has made no choice.
        mean as "mean": Option<f64> = None, -100 => 100;
        /// How much it varies between users.
        variance as "variance": Option<f64> = None, 0 => 100;
    }
}

/// A ranking model, as `sidetrail fit` writes it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "Model"))]
pub struct ModelFile {
    /// The version of this format, which is 1.
    #[cfg_attr(feature = "typescript", ts(rename = "sidetrailModel"))]
    version: u32,
    /// By feature name, and `positionBias`. One that is left out is the default model's.
    #[cfg_attr(feature = "typescript", ts(type = "Record<string, Coefficient>"))]
    pub(crate) coefficients: [Coefficient; COEFFICIENT_COUNT],
}

impl ParseOption for [Coefficient; COEFFICIENT_COUNT] {
    fn parse_from(&mut self, input: &dyn InputValue, _: &Range) -> Result<(), Error> {
        let mut fields = alloc::vec::Vec::new();
        self.iter_mut().for_each(|field| fields.push(field as &mut dyn ParseOption));
        parse_fields(input, COEFFICIENT_SPECS, &mut fields)
    }
}

/// Replaces the whole model, because the coefficients of two fits do not combine.
impl ParseOption for ModelFile {
    fn parse_from(&mut self, input: &dyn InputValue, _: &Range) -> Result<(), Error> {
        const SPECS: &[FieldSpec] = &[
            FieldSpec { public_name: "sidetrailModel", range: &Range::UNBOUNDED },
            FieldSpec { public_name: "coefficients", range: &Range::UNBOUNDED },
        ];
        *self = Self::default();
        let result = parse_fields(input, SPECS, &mut [&mut self.version, &mut self.coefficients]);
        // The version explains any other error of a later format.
        let received = match self.version {
            MODEL_VERSION => return result,
            0 => result.map(|()| "none".into())?,
            version => crate::base::text::format_integer(version.into()),
        };
        Err(invalid_option_error(".sidetrailModel", "1", &received))
    }
}
