#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| tlawitness::fuzzing::module(text));
