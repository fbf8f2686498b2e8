//! Output formats, and the files and streams that they are written to.

mod atomic_file;
mod csv;
mod destination;
mod items;
mod parallel;
mod table;

pub(crate) use atomic_file::AtomicFile;
pub use csv::CsvBuffer;
pub(crate) use csv::format_iso_time;
pub use destination::{
    ensure_different_files, ensure_output_is_not_input, open_output, print_results, report_result,
    write_file,
};
pub use items::write_items;
pub(crate) use parallel::write_user_rows;
pub use table::format_table;
