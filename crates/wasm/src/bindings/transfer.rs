//! The calls that export and import a history, one element at a time.

use sidetrail::Error;
use sidetrail::base::text::fill_template;
use sidetrail::config::apply_options;
use sidetrail::persistence::{ExportedEvent, ExportedItem};

use super::engine::{Engine, NO_RESULT, ResultAddress, read_argument, write_result};
use super::items::{read_page, report_missing_page};

impl Engine {
    #[unsafe(export_name = "startTransfer")]
    pub extern "C" fn start_transfer(&mut self, is_export: bool, now: f64) {
        let now = self.resolve_timestamp(now);
        match is_export {
            true => self.history.start_export(now),
            false => self.history.start_transfer(),
        }
    }

    #[unsafe(export_name = "isTransferActive")]
    pub extern "C" fn is_transfer_active(&self) -> bool {
        self.history.is_transfer_active()
    }

    #[unsafe(export_name = "endTransfer")]
    pub extern "C" fn end_transfer(&mut self) {
        self.history.end_transfer();
    }

    /// The result is an item or an event, or undefined past the last one. Events come first.
    #[unsafe(export_name = "exportElement")]
    pub extern "C" fn export_element(&mut self, is_item: bool, index: usize) -> ResultAddress {
        let Self { history, output, .. } = self;
        match is_item {
            true => history.export_item(index).map(|item| write_result(output, &item)),
            false => history.export_event(index).map(|event| write_result(output, &event)),
        }
        .unwrap_or(NO_RESULT)
    }

    /// The argument is a list of an item or an event, and its `page`. Items come first.
    #[unsafe(export_name = "importElement")]
    pub extern "C" fn import_element(&mut self, is_item: bool, index: usize) -> ResultAddress {
        let path = if is_item { "history.items" } else { "history.events" };
        let result = if is_item { self.import_item() } else { self.import_event() };
        self.errors.flush_field_errors(path, Some(index), None);
        let Err(error) = result else { return NO_RESULT };
        let error = error.with_path_prefix(&[path, &fill_template("[{}]", &[index as f64])]);
        self.write_error_result(error)
    }

    /// Returns how many events were added.
    #[unsafe(export_name = "commitImport")]
    pub extern "C" fn commit_import(&mut self, now: f64) -> usize {
        let now = self.resolve_timestamp(now);
        self.history.commit_import(now)
    }
}

impl Engine {
    fn import_item(&mut self) -> Result<(), Error> {
        let mut item = ExportedItem::default();
        apply_options(
            &mut item,
            &read_argument(&self.input).read_children().read_value_outlined(),
            "",
        )?;
        self.history.import_item(&item)
    }

    /// An invalid page is not fatal, because an export of 0.1.0 may contain one.
    fn import_event(&mut self) -> Result<(), Error> {
        let mut input = read_argument(&self.input).read_children();
        let (mut event, errors) = (ExportedEvent::default(), &mut self.errors.field_errors);
        apply_options(&mut event, &input.read_value_outlined(), "")?;
        let page_value = input.read_value_outlined();
        if event.page.is_some() && read_page(page_value, "page", errors).is_none() {
            event.page = None;
            if event.item.is_none() {
                report_missing_page(page_value, errors);
                return Ok(());
            }
        }
        self.history.import_event(&event)
    }
}
