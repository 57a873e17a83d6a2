//! The loose reader never panics, agrees with serde_json, and completes nothing that was cut off.
//!
//! Run it with `cargo +nightly fuzz run --sanitizer none loose_reader`.

#![no_main]

use serde_json::Value;
use toolwright::details::read_loosely;

libfuzzer_sys::fuzz_target!(|text: &str| {
    match (read_loosely(text), serde_json::from_str::<Value>(text)) {
        (Some(loose), Ok(strict)) => assert_eq!(loose, strict),
        // Only two values for one key make valid JSON unreadable, and serde_json keeps just one of those.
        (None, Ok(strict)) => assert!(text.matches(':').count() > keys(&strict), "valid JSON was not read"),
        (Some(loose), Err(_)) => assert_eq!(read_loosely(&loose.to_string()), Some(loose)),
        (None, Err(_)) => {}
    }
    if read_loosely(text).is_some_and(|value| value.is_object()) {
        let whole = text.trim_ascii_end();
        for end in [whole.len() / 2, whole.len() - 1] {
            assert_eq!(read_loosely(&whole[..whole.floor_char_boundary(end)]), None);
        }
    }
});

fn keys(value: &Value) -> usize {
    match value {
        Value::Object(entries) => entries.len() + entries.values().map(keys).sum::<usize>(),
        Value::Array(items) => items.iter().map(keys).sum(),
        _ => 0,
    }
}
