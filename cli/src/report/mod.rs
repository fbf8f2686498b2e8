//! The results of a replay as JSON, as text, as a self-contained HTML page, and as a CSV file of
//! the ranked lists; and the results of a fit as JSON and as text.

mod change_axis;
mod conclusion_text;
mod fit_report;
mod fit_text;
mod html;
mod html_table;
mod interval_chart;
mod labels;
mod numbers;
mod orders;
mod replay_report;
mod setup;
mod text;
mod trade_off_chart;
mod tuning_report;

pub use fit_report::FitReport;
pub use fit_text::format_fit_text;
pub use html::render_html;
pub use orders::format_orders_csv;
pub use replay_report::ReplayReport;
pub use text::format_text;
