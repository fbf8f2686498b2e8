//! The JSON, text and CSV output of `sidetrail surrogates`.

use std::fmt::Write as _;

use serde::Serialize;
use sidetrail_analysis::input::Log;
use sidetrail_analysis::statistics::feature_selection::{FeatureSelection, MIN_SAMPLES_PER_CLASS};
use sidetrail_analysis::surrogates::{Cohort, SliceResults, SurrogateResults};

use crate::output::{CsvBuffer, format_iso_time, format_table};

/// The number of features that are listed for each slice.
const TOP_FEATURE_COUNT: usize = 5;
const ISO_DATE_LENGTH: usize = "YYYY-MM-DD".len();

/// The JSON output, from which the text is formatted too.
#[derive(Serialize)]
pub struct SurrogatesReport {
    #[serde(rename = "from")]
    start_time: String,
    #[serde(rename = "to")]
    end_time: String,
    #[serde(rename = "lowToMedium")]
    low_to_medium_count: usize,
    #[serde(flatten)]
    results: SurrogateResults,
}

impl SurrogatesReport {
    pub fn new(cohort: &Cohort, results: SurrogateResults) -> Self {
        Self {
            start_time: format_iso_time(cohort.start_ms),
            end_time: format_iso_time(cohort.end_ms),
            low_to_medium_count: cohort.low_to_medium_count,
            results,
        }
    }
}

pub fn format_features_csv(log: &Log, cohort: &Cohort) -> CsvBuffer {
    let feature_names = cohort.feature_names.iter().map(String::as_str);
    let mut csv = CsvBuffer::with_header(
        ["user", "becameHigh", "firstConsumptions"].into_iter().chain(feature_names),
    );
    for member in &cohort.members {
        csv.push_text(log.users.get_id(member.user));
        csv.push_unquoted(if member.is_low_to_high() { "1" } else { "0" });
        csv.push_number(Some(member.first_bucket_consumptions as f64));
        for &value in &member.features {
            csv.push_number(value);
        }
        csv.end_row();
    }
    csv
}

pub fn format_text(report: &SurrogatesReport) -> String {
    let SurrogatesReport { start_time, end_time, low_to_medium_count, results } = report;
    let introduction = format!(
        "The study runs from {} to {}.\n\
         Of the low-frequency visitors at its start, {} ended high, {} stayed low, and {low_to_medium_count} in between are left out.\n",
        &start_time[..ISO_DATE_LENGTH],
        &end_time[..ISO_DATE_LENGTH],
        results.overall.low_to_high_count,
        results.overall.low_to_low_count,
    );
    let Some(selection) = &results.overall.selection else {
        return format!(
            "{introduction}\n\
             Too few transitions to select surrogates: a forest needs {MIN_SAMPLES_PER_CLASS} users who ended high and {MIN_SAMPLES_PER_CLASS} who stayed low.\n\
             Use a larger log, or set metrics.lowActiveDays and metrics.highActiveDays in --options to suit your product.\n"
        );
    };
    let conclusion = match results.find_best_surrogate() {
        Some(name) => format!(
            "The best candidate for a surrogate is {name}. This is an association: only an experiment shows a cause."
        ),
        None => "No surrogate was found: on held-out users the forest does no better than chance, so its importances mean nothing.".to_owned(),
    };
    let (slice_table, importance_table) =
        (format_slice_table(results), format_importance_table(selection));
    format!("{introduction}\n{slice_table}\n{importance_table}\n{conclusion}\n")
}

fn format_slice_table(results: &SurrogateResults) -> String {
    let header = ["First-bucket consumptions", "To high", "Stayed low", "AUC", "95% interval"];
    let mut rows = vec![header.map(String::from).to_vec()];
    let mut top_features = vec!["Most important".to_owned()];
    let labelled_slices = results.slices.iter().map(|slice| {
        let [min, max] = slice.consumption_range;
        (format!("{min} to {max}"), slice)
    });
    for (label, slice) in labelled_slices.chain([("Overall".to_owned(), &results.overall)]) {
        rows.push(format_slice_row(label, slice));
        top_features.push(
            slice.selection.as_ref().map_or("too few transitions".to_owned(), format_top_features),
        );
    }
    // The last column is appended separately, because `format_table` would align it to the right.
    let mut text = String::new();
    for (line, features) in format_table(&rows).lines().zip(top_features) {
        writeln!(text, "{line}  {features}").expect("writing to a String cannot fail");
    }
    text
}

fn format_slice_row(label: String, slice: &SliceResults) -> Vec<String> {
    let (auc, interval) = match &slice.selection {
        Some(FeatureSelection { auc, .. }) => {
            (format!("{:.3}", auc.value), format!("{:.3} to {:.3}", auc.low, auc.high))
        }
        None => ("–".to_owned(), "–".to_owned()),
    };
    vec![
        label,
        slice.low_to_high_count.to_string(),
        slice.low_to_low_count.to_string(),
        auc,
        interval,
    ]
}

fn format_top_features(selection: &FeatureSelection) -> String {
    let names: Vec<&str> = (selection.importances.iter().take(TOP_FEATURE_COUNT))
        .filter(|feature| feature.importance > 0.0)
        .map(|feature| feature.name.as_str())
        .collect();
    names.join(", ")
}

fn format_importance_table(selection: &FeatureSelection) -> String {
    let mut rows = vec![vec!["Feature".to_owned(), "Gini importance".to_owned()]];
    for feature in &selection.importances {
        rows.push(vec![feature.name.clone(), format!("{:.3}", feature.importance)]);
    }
    format_table(&rows)
}
