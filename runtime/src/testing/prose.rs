//! Specifications as sentences. A test prints them, and `--show-output` shows them.

use itertools::Itertools;
use serde::Serialize;
use serde_json::Value;

use super::compare::to_json;

/// Prints a clause such as "Given", with one line for each of its parts.
pub fn tell(clause: &str, parts: impl IntoIterator<Item = String>, if_none: &str) {
    let parts = parts.into_iter().join("\n  and ");
    println!("{clause:>5} {}", if parts.is_empty() { if_none } else { &parts });
}

/// `Deposited { amount: 5, memo: None }` is "deposited with amount 5".
pub fn phrase(value: &impl Serialize) -> String {
    match to_json(value) {
        Value::String(variant) => words(&variant),
        other => describe(&other, "with "),
    }
}

fn describe(value: &Value, before_fields: &str) -> String {
    match value {
        Value::Array(items) => {
            format!("[{}]", items.iter().map(|item| describe(item, "")).join("; "))
        }
        Value::Object(fields) => match fields.iter().exactly_one() {
            Ok((variant, data)) if variant.starts_with(char::is_uppercase) => {
                format!("{} {}", words(variant), describe(data, "with ")).trim_end().into()
            }
            _ => {
                let field = |(name, value): (&String, &Value)| match value {
                    Value::Object(_) => format!("{} ({})", words(name), describe(value, "")),
                    _ => format!("{} {}", words(name), describe(value, "")),
                };
                let fields = fields.iter().filter(|field| !field.1.is_null()).map(field).join(", ");
                if fields.is_empty() { fields } else { format!("{before_fields}{fields}") }
            }
        },
        plain => plain.to_string(),
    }
}

/// `LockForOverdraft` and `lock_for_overdraft` are both "lock for overdraft".
fn words(name: &str) -> String {
    heck::AsSnakeCase(name).to_string().replace('_', " ")
}

#[test]
fn events_read_as_phrases() {
    let event = serde_json::json!({"BillClosed": {
        "memo": null, "lines": [{"unit_price": "1.5"}, {"Fee": 2}], "period": {"start": 1}
    }});
    let expected = r#"bill closed with lines [unit price "1.5"; fee 2], period (start 1)"#;
    assert_eq!([phrase(&event), phrase(&"LockForOverdraft")], [expected, "lock for overdraft"]);
}
