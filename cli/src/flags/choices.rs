//! The values of the enumerated flags of `replay` and `fit`. They mirror enums of the analysis
//! crate, which does not depend on clap. Their doc comments are the help text.

use clap::ValueEnum;
use sidetrail_analysis::evaluation::split::SplitMethod;
use sidetrail_analysis::learning::recommender::RecommenderKind;
use sidetrail_analysis::sampling::UserSubset;

#[derive(ValueEnum, Clone, Copy)]
pub enum SplitChoice {
    /// One timestamp divides the events of all users, so no model trains on the future
    Time,
    /// Each user's first half trains and their second half tests
    #[value(name = "person")]
    User,
}

impl From<SplitChoice> for SplitMethod {
    fn from(choice: SplitChoice) -> Self {
        match choice {
            SplitChoice::Time => Self::Time,
            SplitChoice::User => Self::User,
        }
    }
}

#[derive(ValueEnum, Clone, Copy)]
pub enum UserSubsetChoice {
    All,
    Development,
    HeldOut,
}

impl From<UserSubsetChoice> for UserSubset {
    fn from(choice: UserSubsetChoice) -> Self {
        match choice {
            UserSubsetChoice::All => Self::All,
            UserSubsetChoice::Development => Self::Development,
            UserSubsetChoice::HeldOut => Self::HeldOut,
        }
    }
}

#[derive(ValueEnum, Clone, Copy)]
pub enum RecommenderChoice {
    /// An item-to-item model, which uses each user's history
    Ease,
    /// The logarithm of each item's count, the same for all users
    Popularity,
    /// EASE plus a model of what follows each user's last 12 items
    Session,
}

impl From<RecommenderChoice> for RecommenderKind {
    fn from(choice: RecommenderChoice) -> Self {
        match choice {
            RecommenderChoice::Ease => Self::Ease,
            RecommenderChoice::Popularity => Self::Popularity,
            RecommenderChoice::Session => Self::Session,
        }
    }
}
