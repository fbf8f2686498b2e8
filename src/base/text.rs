//! Formatting for error messages. `core::fmt` would add over 10 KB to the download.

use alloc::string::String;

/// The most digits that survive the scaling in [`format_number`].
const SIGNIFICANT_DIGITS: usize = 15;

/// Not inlined, because each inlined `push_str` adds to the download.
#[inline(never)]
pub(crate) fn append_text(text: &mut String, suffix: &str) {
    text.push_str(suffix);
}

#[inline(never)]
pub fn join(parts: &[&str]) -> String {
    let mut text = String::new();
    for part in parts {
        append_text(&mut text, part);
    }
    text
}

/// Writes an integer's decimal digits, as UTF-16, at the end of `buffer`.
pub(super) fn write_decimal(integer: i64, buffer: &mut [u16; 20]) -> &[u16] {
    let (mut rest, mut start) = (integer.unsigned_abs(), buffer.len());
    while rest > 0 || start == buffer.len() {
        start -= 1;
        buffer[start] = u16::from(b'0') + (rest % 10) as u16;
        rest /= 10;
    }
    if integer < 0 {
        start -= 1;
        buffer[start] = u16::from(b'-');
    }
    &buffer[start..]
}

#[inline(never)]
fn append_integer(text: &mut String, integer: i64) {
    append_text(text, &format_integer(integer));
}

#[inline(never)]
pub fn format_integer(integer: i64) -> String {
    String::from_utf16_lossy(write_decimal(integer, &mut [0; 20]))
}

/// Formats a number with up to 15 significant digits, and an exponent if it is huge or tiny.
#[inline(never)]
pub fn format_number(number: f64) -> String {
    let (sign, magnitude) = (if number < 0.0 { "-" } else { "" }, number.abs());
    if !number.is_finite() {
        return join(&[sign, if number.is_nan() { "NaN" } else { "Infinity" }]);
    }
    let (mut mantissa, mut exponent) = (magnitude, 0);
    if magnitude != 0.0 && !(1e-4..1e18).contains(&magnitude) {
        while mantissa >= 9.999_999_999_999_9 {
            (mantissa, exponent) = (mantissa / 10.0, exponent + 1);
        }
        while mantissa < 0.999_999_999_999_99 {
            (mantissa, exponent) = (mantissa * 10.0, exponent - 1);
        }
    }

    // Scale to an integer, then drop the trailing zeros of its fraction.
    let mut scale = 1;
    while mantissa != 0.0
        && mantissa * (scale as f64) < 10_i64.pow(SIGNIFICANT_DIGITS as u32 - 1) as f64
    {
        scale *= 10;
    }
    let mut digits = (mantissa * scale as f64 + 0.5) as i64;
    while scale > 1 && digits % 10 == 0 {
        (digits, scale) = (digits / 10, scale / 10);
    }
    let mut text = join(&[sign]);
    append_integer(&mut text, digits / scale);
    if scale > 1 {
        append_text(&mut text, ".");
    }
    while scale > 1 {
        scale /= 10;
        append_integer(&mut text, digits / scale % 10);
    }
    if exponent != 0 {
        append_text(&mut text, "e");
        append_integer(&mut text, exponent);
    }
    text
}

/// Replaces each `{}` in the ASCII `template` by the next of `numbers`. One call is smaller than formatting,
/// joining and freeing each number at the call site.
#[inline(never)]
pub fn fill_template(template: &str, numbers: &[f64]) -> String {
    debug_assert!(template.is_ascii());
    let (mut text, mut numbers) = (String::new(), numbers.iter());
    for byte in template.bytes() {
        match byte {
            b'{' => append_text(&mut text, &format_number(*numbers.next().unwrap_or(&f64::NAN))),
            b'}' => {}
            // The mask tells the compiler that the character has one byte.
            _ => append_text(&mut text, char::from(byte & 0x7f).encode_utf8(&mut [0; 4])),
        }
    }
    text
}

/// "must be `expected`, got `received`".
#[inline(never)]
pub fn describe_mismatch(expected: &str, received: &str) -> String {
    join(&["must be ", expected, ", got ", received])
}

/// "in [`min`, `max`]".
pub fn describe_range(min: f64, max: f64) -> String {
    fill_template("in [{}, {}]", &[min, max])
}

/// "must have at most `limit` `unit`, got `count`".
#[inline(never)]
pub fn describe_excess(limit: usize, unit: &str, count: usize) -> String {
    fill_template(
        &join(&["must have at most {} ", unit, ", got {}"]),
        &[limit as f64, count as f64],
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn formats_numbers_as_javascript_does() {
        for (number, expected) in [
            (0.0, "0"),
            (-1.0, "-1"),
            (0.1, "0.1"),
            (0.001, "0.001"),
            (-12.05, "-12.05"),
            (1.7e12, "1700000000000"),
            (4_294_967_295.0, "4294967295"),
            (9_007_199_254_740_992.0, "9007199254740992"),
            (2.5e-7, "2.5e-7"),
            (1e21, "1e21"),
            (f64::NAN, "NaN"),
            (f64::NEG_INFINITY, "-Infinity"),
        ] {
            assert_eq!(format_number(number), expected);
        }
    }

    #[test]
    fn formatted_numbers_parse_back_at_every_magnitude() {
        for exponent in -307..=307 {
            let number = 1.234_567 * 10_f64.powi(exponent);
            let parsed: f64 = format_number(number).parse().unwrap();
            assert!((parsed / number - 1.0).abs() < 1e-13, "{number} became {parsed}");
        }
    }

    #[test]
    fn fills_each_placeholder_of_a_template_in_order() {
        assert_eq!(
            fill_template("{} of [{}, {}]", &[4096.0, -0.5, f64::NAN]),
            "4096 of [-0.5, NaN]"
        );
        assert_eq!(fill_template("no numbers", &[]), "no numbers");
    }

    #[test]
    fn formats_the_extreme_integers() {
        for integer in [i64::MIN, -10, 0, 9, i64::MAX] {
            assert_eq!(format_integer(integer), integer.to_string());
        }
    }
}
