//! The functions that `templates/play/worker.js` calls. Requests and answers pass through one buffer, as UTF-8.

use std::cell::RefCell;
use std::time::Duration;

use super::{Machine, Playground, STAMP};

const PAGE_BYTES: usize = 1 << 16;
const BROWSER: Machine = Machine {
    now: || Duration::from_secs_f64(milliseconds() / 1000.0),
    memory_used: || std::arch::wasm32::memory_size::<0>().saturating_mul(PAGE_BYTES),
    // The page stops a worker by ending it.
    is_interrupted: || false,
};

#[link(wasm_import_module = "page")]
unsafe extern "C" {
    safe fn milliseconds() -> f64;
}

thread_local! {
    static PLAYGROUND: RefCell<Playground> = RefCell::new(Playground::new(BROWSER));
    static BUFFER: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
}

/// Makes the buffer so long, and gives its address.
#[unsafe(no_mangle)]
extern "C" fn buffer(length: usize) -> *mut u8 {
    BUFFER.with_borrow_mut(|buffer| {
        buffer.resize(length, 0);
        buffer.as_mut_ptr()
    })
}

/// Replaces the request in the buffer with its answer, and gives that answer's length.
#[unsafe(no_mangle)]
extern "C" fn answer() -> usize {
    let request = String::from_utf8_lossy(&BUFFER.take()).into_owned();
    let answer = PLAYGROUND.with_borrow_mut(|playground| playground.answer(&request)).to_string();
    let length = answer.len();
    BUFFER.set(answer.into_bytes());
    length
}

/// Exported so that the linker keeps the text.
#[unsafe(no_mangle)]
extern "C" fn stamp() -> *const u8 {
    STAMP.as_ptr()
}
