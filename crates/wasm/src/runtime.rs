//! The allocator, the panic handler, and the exports that identify the module.

/// This allocator extends a single heap and merges freed blocks. Without that, every slightly
/// larger snapshot would grow the memory.
#[global_allocator]
static ALLOCATOR: talc::wasm::WasmDynamicTalc = talc::wasm::new_wasm_dynamic_allocator();

/// Ignores the message, so that the code that formats one is not shipped.
#[cfg(not(feature = "std"))]
#[panic_handler]
fn handle_panic(_: &core::panic::PanicInfo) -> ! {
    core::arch::wasm32::unreachable()
}

/// The script compares this with its own, to reject a cached module of another version.
#[unsafe(export_name = "getBuildId")]
pub extern "C" fn get_build_id() -> u32 {
    sidetrail::base::BUILD_ID
}

#[unsafe(export_name = "isSimd")]
pub extern "C" fn is_simd() -> bool {
    cfg!(target_feature = "simd128")
}
