#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| bailiwick::fuzz_decoders(bytes));
