//! A metric that has one value for each page.

use alloc::string::String;
use alloc::vec::Vec;

use serde::{Serialize, Serializer};

use crate::base::{Label, StringInterner};

pub(super) const HOME_PAGE: &str = "home";
/// The three pages of Wang et al., which are always listed.
pub const DEFAULT_PAGES: [&str; 3] = [HOME_PAGE, "search", "consumption"];

#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(
    feature = "typescript",
    derive(ts_rs::TS),
    ts(type = "{ home: number | null, search: number | null, consumption: number | null, \
               [page: string]: number | null }")
)]
pub struct ByPage {
    default_pages: [Option<f64>; DEFAULT_PAGES.len()],
    other_pages: Vec<(String, Option<f64>)>,
}

impl ByPage {
    /// `page` must not have been inserted before.
    #[inline(never)]
    pub(super) fn insert(&mut self, page: &str, value: Option<f64>) {
        match DEFAULT_PAGES.iter().position(|&name| name == page) {
            Some(index) => self.default_pages[index] = value,
            None => self.other_pages.push((page.into(), value)),
        }
    }

    pub fn get(&self, page: &str) -> Option<f64> {
        self.iter().find(|&(name, _)| name == page)?.1
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, Option<f64>)> {
        let page_count = DEFAULT_PAGES.len() + self.other_pages.len();
        (0..page_count).map(|index| match index.checked_sub(DEFAULT_PAGES.len()) {
            None => (DEFAULT_PAGES[index], self.default_pages[index]),
            Some(other) => (self.other_pages[other].0.as_str(), self.other_pages[other].1),
        })
    }

    /// Gives both windows the union of their pages, and fills the empty `self` with `current` minus
    /// `previous`.
    #[inline(never)]
    pub(super) fn align_and_subtract(&mut self, current: &mut Self, previous: &mut Self) {
        for (index, difference) in self.default_pages.iter_mut().enumerate() {
            *difference =
                subtract_values(current.default_pages[index], previous.default_pages[index]);
        }
        let mut pages = StringInterner::default();
        let mut value_pairs: Vec<[Option<f64>; 2]> = Vec::new();
        for (side, window) in [&*current, previous].into_iter().enumerate() {
            for (page, value) in &window.other_pages {
                let index = pages.intern(Label::Text(page)) as usize;
                if index == value_pairs.len() {
                    value_pairs.push([None; 2]);
                }
                value_pairs[index][side] = *value;
            }
        }
        current.other_pages.clear();
        previous.other_pages.clear();
        for (index, &[current_value, previous_value]) in value_pairs.iter().enumerate() {
            let page = pages.get_text(index as u32);
            current.insert(page, current_value);
            previous.insert(page, previous_value);
            self.insert(page, subtract_values(current_value, previous_value));
        }
    }
}

pub(super) fn subtract_values(current: Option<f64>, previous: Option<f64>) -> Option<f64> {
    Some(current? - previous?)
}

impl Serialize for ByPage {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.iter())
    }
}
