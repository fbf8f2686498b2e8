//! Which sources a WebAssembly module was built from.

/// A hash of the sources, which the package's build sets. It is 0 in any other build.
pub const BUILD_ID: u32 = match option_env!("SIDETRAIL_BUILD_ID") {
    Some(text) => match u32::from_str_radix(text, 10) {
        Ok(build_id) => build_id,
        Err(_) => panic!("SIDETRAIL_BUILD_ID must be a decimal u32"),
    },
    None => 0,
};
