//! The JavaScript bindings of `sidetrail-reports`. This wasm module is separate from the engine's,
//! so that only sites with the `report` option download it. Its only caller is pkg/reports.

mod input;
mod random;
mod source;
mod study;
mod upload;

use wasm_bindgen::prelude::wasm_bindgen;

/// The package compares this with its own build id, to reject a module of another version.
#[wasm_bindgen(js_name = getBuildId)]
pub fn get_build_id() -> u32 {
    sidetrail::base::BUILD_ID
}
