//! The time of day, by which packages expire.

use std::time::SystemTime;

#[cfg(not(all(target_family = "wasm", target_os = "unknown")))]
pub fn now() -> SystemTime {
    SystemTime::now()
}

/// `SystemTime::now` panics on this target, so the time comes from JavaScript.
#[cfg(all(target_family = "wasm", target_os = "unknown"))]
pub fn now() -> SystemTime {
    #[wasm_bindgen::prelude::wasm_bindgen]
    extern "C" {
        #[wasm_bindgen(js_namespace = Date, js_name = now)]
        fn milliseconds_since_1970() -> f64;
    }
    SystemTime::UNIX_EPOCH + std::time::Duration::from_millis(milliseconds_since_1970() as u64)
}
