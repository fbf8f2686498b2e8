//! The text output of `sidetrail stationarity`.

use sidetrail::config::Weighting;
use sidetrail_analysis::stationarity::{StationarityResults, VariantSummary};

use crate::output::format_table;

/// Three columns for each of [`Weighting::ALL`] follow the first.
const HEADER: [&str; 7] = [
    "Distance and decay",
    "Average: ADF",
    "stationary",
    "users",
    "Sum: ADF",
    "stationary",
    "users",
];

pub fn format_text(results: &StationarityResults) -> String {
    let mut rows = vec![HEADER.map(String::from).to_vec()];
    for variants in results.variants.chunks(Weighting::ALL.len()) {
        let mut row = vec![format!("{}, {}", variants[0].distance, variants[0].decay)];
        row.extend(variants.iter().flat_map(format_cells));
        rows.push(row);
    }
    format!(
        "Augmented Dickey–Fuller tests of each user's product variety, for {} of the {} with enough events.\n\n{}\n\
         ADF is the mean statistic, and * marks one that does not reject a unit root at the 5% level.\n\
         A series that is constant or exactly predictable cannot be tested, and is not counted.\n",
        results.sampled_user_count,
        results.eligible_user_count,
        format_table(&rows),
    )
}

fn format_cells(variant: &VariantSummary) -> [String; 3] {
    let marker = if variant.mean_statistic >= variant.mean_critical_value { "*" } else { " " };
    [
        variant.mean_statistic.map_or("– ".to_owned(), |value| format!("{value:.2}{marker}")),
        variant
            .stationary_fraction
            .map_or("–".to_owned(), |value| format!("{:.0}%", value * 100.0)),
        variant.tested_user_count.to_string(),
    ]
}
