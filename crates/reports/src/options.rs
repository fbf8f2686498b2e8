//! The options of a study, as they appear in a study file or in the `report` option.

use sidetrail::config::{ModelFile, RankingOptions};
use sidetrail::declare_options;

declare_options! {
    /// One way of ranking, in an experiment.
    pub struct Arm {
        name as "name": String = String::new();
        /// Its size, relative to the other arms. Default 1.
        share as "share": f64 = 1.0, 0.001 => 1000;
        /// Applied over the site's ranking defaults.
        ranking as "ranking": RankingOptions = RankingOptions::default();
        /// A model from `sidetrail fit`, in place of the site's.
        model as "model": Option<ModelFile> = None;
    }
}

declare_options! {
    /// A study file.
    pub struct StudyOptions {
        /// Default `'default'`.
        name as "name": String = "default".into();
        /// Each report answers one of these, drawn at random.
        questions as "questions": Vec<String> = Vec::new();
        /// The privacy loss of one report: lower values add more noise. Default 2.
        epsilon as "epsilon": f64 = 2.0, 0.1 => 4;
        /// The number of days that one report covers. Default 14.
        window_days as "windowDays": u32 = 14, 7 => 90;
        /// The first is the control.
        arms as "arms": Vec<Arm> = Vec::new();
        /// The UTC date from which arms rank differently, as `'2027-03-01'`.
        start as "start": String = String::new();
        /// A report waits for a random time up to this, or until the page is hidden. Default 60.
        max_delay_seconds as "maxDelaySeconds": f64 = 60.0, 0 => 86400;
    }
}
