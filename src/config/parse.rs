//! Parsing and validating each type of option.
//!
//! An error message starts as " must be…, got…", and each enclosing list or object prepends its
//! segment of the path as the error propagates.

use alloc::string::String;
use alloc::vec::Vec;

use super::input::{InputValue, ValueKind};
use crate::base::limits::MAX_LIST_LENGTH;
use crate::base::text::{append_text, describe_excess, describe_mismatch, fill_template};
use crate::base::{Error, ErrorCode, Hash64, Label, Timestamp};

/// The inclusive bounds of a numeric option, or of each element of a list.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Range {
    pub min: f64,
    pub max: f64,
}

impl Range {
    /// Every finite number.
    pub const UNBOUNDED: Self = Self { min: f64::MIN, max: f64::MAX };
}

/// One field of a struct of options.
pub struct FieldSpec {
    pub public_name: &'static str,
    pub range: &'static Range,
}

/// A value that the caller's input can overwrite.
pub trait ParseOption {
    fn parse_from(&mut self, input: &dyn InputValue, range: &Range) -> Result<(), Error>;

    /// Null leaves an option unchanged, unless the option is an `Option`.
    fn apply_null(&mut self) {}
}

/// Overwrites the parts of `target` that `input` gives. `path` names `input` in an error.
#[inline(never)]
pub fn apply_options(
    target: &mut dyn ParseOption,
    input: &dyn InputValue,
    path: &str,
) -> Result<(), Error> {
    apply_if_defined(target, input, &Range::UNBOUNDED)
        .map_err(|error| error.with_path_prefix(&[path]))
}

fn apply_if_defined(
    target: &mut dyn ParseOption,
    input: &dyn InputValue,
    range: &Range,
) -> Result<(), Error> {
    match input.get_kind() {
        ValueKind::Undefined => {}
        ValueKind::Null => target.apply_null(),
        _ => target.parse_from(input, range)?,
    }
    Ok(())
}

/// "`path` must be `expected`, got `received`".
#[inline(never)]
pub fn invalid_option_error(path: &str, expected: &str, received: &str) -> Error {
    Error::new(ErrorCode::InvalidOption, &[path, " ", &describe_mismatch(expected, received)])
}

#[inline(never)]
fn create_mismatch_error(expected: &str, input: &dyn InputValue) -> Error {
    create_option_error(input.get_kind().describe_mismatch(expected))
}

/// Takes `reason` by value, so that no caller has code to free it.
#[inline(never)]
fn create_option_error(reason: String) -> Error {
    Error::new(ErrorCode::InvalidOption, &[" ", &reason])
}

#[inline(never)]
fn parse_in_range(input: &dyn InputValue, range: &Range, is_integer: bool) -> Result<f64, Error> {
    let number = input.get_kind().to_number();
    if (range.min..=range.max).contains(&number)
        && (!is_integer || f64::from(number as u32) == number)
    {
        return Ok(number);
    }
    let (template, bounds) = match (*range == Range::UNBOUNDED, is_integer) {
        (true, false) => ("a finite number", &[][..]),
        (true, true) => ("an integer in [0, 4294967295]", &[][..]),
        (false, false) => ("a number in [{}, {}]", &[range.min, range.max][..]),
        (false, true) => ("an integer in [{}, {}]", &[range.min, range.max][..]),
    };
    Err(create_mismatch_error(&fill_template(template, bounds), input))
}

impl ParseOption for f64 {
    fn parse_from(&mut self, input: &dyn InputValue, range: &Range) -> Result<(), Error> {
        *self = parse_in_range(input, range, false)?;
        Ok(())
    }
}

impl ParseOption for u32 {
    fn parse_from(&mut self, input: &dyn InputValue, range: &Range) -> Result<(), Error> {
        *self = parse_in_range(input, range, true)? as u32;
        Ok(())
    }
}

impl ParseOption for bool {
    fn parse_from(&mut self, input: &dyn InputValue, _: &Range) -> Result<(), Error> {
        let ValueKind::Bool(flag) = input.get_kind() else {
            return Err(create_mismatch_error("true or false", input));
        };
        *self = flag;
        Ok(())
    }
}

impl ParseOption for String {
    #[inline(never)]
    fn parse_from(&mut self, input: &dyn InputValue, _: &Range) -> Result<(), Error> {
        let ValueKind::Text(label) = input.get_kind() else {
            return Err(create_mismatch_error("a string", input));
        };
        *self = label.to_text();
        Ok(())
    }
}

impl ParseOption for Hash64 {
    fn parse_from(&mut self, input: &dyn InputValue, _: &Range) -> Result<(), Error> {
        *self = input.get_kind().to_label().map_err(create_option_error)?.to_hash();
        Ok(())
    }
}

impl ParseOption for Timestamp {
    fn parse_from(&mut self, input: &dyn InputValue, _: &Range) -> Result<(), Error> {
        *self = input
            .get_kind()
            .to_timestamp()
            .map_err(|error| Error::new(error.code, &[" ", &error.reason, "; ", error.advice]))?;
        Ok(())
    }
}

impl<T: ParseOption + Default> ParseOption for Option<T> {
    fn parse_from(&mut self, input: &dyn InputValue, range: &Range) -> Result<(), Error> {
        self.get_or_insert_default().parse_from(input, range)
    }

    fn apply_null(&mut self) {
        *self = None;
    }
}

/// Erases the element type, so that [`parse_list`] is compiled once.
trait OptionList {
    fn push_default(&mut self) -> &mut dyn ParseOption;
}

impl<T: ParseOption + Default> OptionList for Vec<T> {
    fn push_default(&mut self) -> &mut dyn ParseOption {
        let index = self.len();
        self.push(T::default());
        &mut self[index]
    }
}

/// Appends to the list, whose default must be empty.
impl<T: ParseOption + Default> ParseOption for Vec<T> {
    fn parse_from(&mut self, input: &dyn InputValue, range: &Range) -> Result<(), Error> {
        parse_list(self, input, range)
    }
}

#[inline(never)]
fn parse_list(
    list: &mut dyn OptionList,
    input: &dyn InputValue,
    range: &Range,
) -> Result<(), Error> {
    match input.get_kind() {
        ValueKind::List => {}
        ValueKind::TooLong(length) => {
            return Err(create_option_error(describe_excess(MAX_LIST_LENGTH, "entries", length)));
        }
        _ => return Err(create_mismatch_error("an array", input)),
    }
    input.visit_children(&mut |index, element| {
        let result = list.push_default().parse_from(element, range);
        result.map_err(|error| error.with_path_prefix(&["[", &index.to_text(), "]"]))
    })
}

/// Parses an object into `fields`, each of which is described by the spec at the same index.
#[inline(never)]
pub fn parse_fields(
    input: &dyn InputValue,
    specs: &[FieldSpec],
    fields: &mut [&mut dyn ParseOption],
) -> Result<(), Error> {
    let ValueKind::Object = input.get_kind() else {
        return Err(create_mismatch_error("an object", input));
    };
    input.visit_children(&mut |name, value| {
        let result = match specs.iter().position(|spec| matches_name(name, spec.public_name)) {
            Some(index) => apply_if_defined(fields[index], value, specs[index].range),
            None => {
                let known = list_names(&mut specs.iter().map(|spec| spec.public_name));
                Err(Error::new(ErrorCode::InvalidOption, &[" is unknown; expected ", &known]))
            }
        };
        result.map_err(|error| error.with_path_prefix(&[".", &name.to_text()]))
    })
}

/// Returns the index of the input in `names`.
#[inline(never)]
pub fn parse_enum(input: &dyn InputValue, names: &[&'static str]) -> Result<usize, Error> {
    let index = match input.get_kind() {
        ValueKind::Text(label) => names.iter().position(|name| matches_name(label, name)),
        _ => None,
    };
    index.ok_or_else(|| create_mismatch_error(&list_names(&mut names.iter().copied()), input))
}

/// `name` must be ASCII.
#[inline(never)]
fn matches_name(label: Label, name: &str) -> bool {
    match label {
        Label::Text(text) => text == name,
        Label::Utf16(units) => {
            units.len() == name.len()
                && name.bytes().zip(units).all(|(byte, &unit)| u16::from(byte) == unit)
        }
        Label::Integer(_) => false,
    }
}

#[inline(never)]
fn list_names(names: &mut dyn Iterator<Item = &'static str>) -> String {
    let (mut text, mut separator) = (String::new(), "one of ");
    for name in names {
        append_text(&mut text, core::mem::replace(&mut separator, ", "));
        append_text(&mut text, name);
    }
    text
}

#[cfg(all(test, feature = "json"))]
mod tests {
    use serde_json::{Value as Json, json};

    use super::*;
    use crate::config::declare_choices;
    use crate::declare_options;

    declare_choices! {
        pub enum Mode {
            Quick as "fast",
            Thorough as "slow",
        }
    }

    declare_options! {
        pub struct Example {
            ratio as "ratio": f64 = 0.5, -1 => 1.5;
            row_count as "rows": u32 = 3, 1 => 10;
            limit as "limit": Option<f64> = Some(2.0);
            mode as "mode": Mode = Mode::Quick;
            is_enabled as "enabled": bool = true;
            weights as "weights": Vec<f64> = Vec::new(), 0 => 1;
        }
    }

    fn parse_example(input: Json) -> Result<Example, Error> {
        let mut example = Example::default();
        apply_options(&mut example, &input, "options").map(|()| example)
    }

    #[test]
    fn overwrites_only_the_given_fields_by_their_public_names() {
        let parsed = parse_example(json!({ "rows": 10, "mode": "slow", "weights": [0, 1] }));
        let expected = Example {
            row_count: 10,
            mode: Mode::Thorough,
            weights: vec![0.0, 1.0],
            ..Example::default()
        };
        assert_eq!(parsed, Ok(expected));
    }

    #[test]
    fn null_clears_an_optional_field_and_leaves_a_required_one() {
        let parsed = parse_example(json!({ "limit": null, "ratio": null })).unwrap();
        assert_eq!((parsed.limit, parsed.ratio), (None, 0.5));
    }

    #[test]
    fn range_bounds_are_inclusive() {
        for (ratio, is_valid) in [(-1.0001, false), (-1.0, true), (1.5, true), (1.5001, false)] {
            assert_eq!(parse_example(json!({ "ratio": ratio })).is_ok(), is_valid, "{ratio}");
        }
    }

    #[test]
    fn errors_name_the_path_the_range_and_the_value() {
        for (input, expected) in [
            (json!([]), "options must be an object, got an array"),
            (json!({ "ratio": 2.25 }), "options.ratio must be a number in [-1, 1.5], got 2.25"),
            (json!({ "rows": 1.5 }), "options.rows must be an integer in [1, 10], got 1.5"),
            (json!({ "limit": "2" }), "options.limit must be a finite number, got \"2\""),
            (json!({ "enabled": 1 }), "options.enabled must be true or false, got 1"),
            (json!({ "mode": "Fast" }), "options.mode must be one of fast, slow, got \"Fast\""),
            (json!({ "weights": [1, 3] }), "options.weights[1] must be a number in [0, 1], got 3"),
            (
                json!({ "row_count": 1 }),
                "options.row_count is unknown; expected one of ratio, rows, limit, mode, enabled, weights",
            ),
        ] {
            let error = parse_example(input).unwrap_err();
            assert_eq!((error.code, error.message.as_str()), (ErrorCode::InvalidOption, expected));
        }
    }
}
