use std::assert_matches;

use contracts::catalog::{Catalog, Model};

const CATALOG: &str = r#"
[meters.calls]
event = "api.call"
aggregate = "sum"
field = "units"

[plans.basic]
currency = "USD"
every = "month"
fee = "10"

[[plans.basic.charges]]
meter = "calls"
model = "per_unit"
unit_price = "0.1234567890123456789012345"

[[plans.basic.charges]]
meter = "calls"
model = "volume"
tiers = [{ up_to = "1000", unit_price = "0.000003" }, { flat = "5" }]

[customers.zoe]
name = "Zoë"
plan = "basic"
starts = "2024-01-31"

[overdraft]
USD = "500"
"#;

fn catalog() -> Catalog {
    Catalog::parse(CATALOG).unwrap()
}

fn read(bytes: impl AsRef<[u8]>) -> bailiwick::Result<Catalog> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    Catalog::read(&file)
}

#[test]
fn what_is_left_out_has_its_default() {
    let catalog = catalog();
    assert_eq!(catalog.plans["basic"].grace.as_secs(), 3600);
    assert_eq!(catalog.customers["zoe"].time_zone, "UTC");
    assert!(catalog.customers["zoe"].tax_percent.is_zero());
}

#[test]
fn bare_numbers_and_dates_keep_every_digit() {
    let price = "0.1234567890123456789012345";
    let bare = [(price, price), ("1000", "1_000"), ("0.000003", "3e-6"), ("500", "+500.0")]
        .into_iter()
        .chain([("2024-01-31", "2024-01-31")])
        .fold(CATALOG.to_string(), |text, (old, new)| text.replace(&format!("\"{old}\""), new));
    let parsed = Catalog::parse(&bare).unwrap();
    assert_eq!(parsed, catalog());
    let model = &parsed.plans["basic"].charges[0].model;
    assert_matches!(model, Model::PerUnit { unit_price, .. } if unit_price.to_string() == price);
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let marked = format!("\u{feff}{}", CATALOG.replace('\n', "\r\n"));
    let utf16 = |bytes: fn(u16) -> [u8; 2]| marked.encode_utf16().flat_map(bytes).collect();
    for saved in [marked.clone().into_bytes(), utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)] {
        assert_eq!(read(saved).unwrap(), catalog());
    }
    let latin1: Vec<u8> = CATALOG.chars().map(|letter| letter as u8).collect();
    assert!(read(latin1).unwrap_err().to_string().contains("save it as UTF-8"));
}

#[test]
fn a_mistake_is_named() {
    let starts = r#"starts = "2024-01-31""#;
    let with = |line: &str| format!("{starts}\n{line}");
    for (old, new, named) in [
        ("[overdraft]", "[overdrafts]", "`overdrafts`"),
        ("field =", "feild =", "line 5: unknown field `feild`"),
        ("fee =", "fees =", "`fees`"),
        ("model = \"per_unit\"", "model = \"per_unit\"\nminimun = 1", "`minimun`"),
        ("model = \"per_unit\"", "model = \"per_unit\"\npercent = 1", "`percent`"),
        ("model = \"per_unit\"", "model = \"per_unit\"\nminimum = 2\nmaximum = 1", "`minimum`"),
        ("flat =", "flat_fee =", "`flat_fee`"),
        ("\"per_unit\"", "\"each\"", "`each`"),
        ("meter = \"calls\"", "meter = \"cals\"", "plans.basic: charge 1: there is no \"cals\""),
        ("plan = \"basic\"", "plan = \"gold\"", "customers.zoe: there is no \"gold\""),
        ("field = \"units\"", "", "meters.calls: `field`"),
        ("\"sum\"", "\"count\"", "reads no `field`"),
        ("\"USD\"", "\"XYZ\"", "ISO 4217"),
        ("USD =", "DOLLAR =", "ISO 4217"),
        ("\"10\"", "-10", "below zero"),
        ("\"10\"", "\"1,5\"", "plans.basic.fee"),
        ("\"10\"", "nan", "must be a number"),
        ("\"10\"", "0.12345678901234567890123456789012", "28 digits"),
        ("{ flat", "{ up_to = 2000, flat", "the last tier"),
        ("{ flat", "{ up_to = 1000 }, { flat", "more than the one before"),
        ("up_to = \"1000\",", "", "every tier but the last"),
        ("\"2024-01-31\"", "2024-01-31T10:00:00", "must be a day"),
        ("\"2024-01-31\"", "\"2024-02-30\"", "must be a day"),
        (starts, &with("ends = 2024-01-31"), "after `starts`"),
        (starts, &with("time_zone = \"Mars/Olympus\""), "IANA"),
        (starts, &with("email = \"a@b.example\\r\\nBcc: c@d.example\""), "one address"),
        (starts, &with(&format!("address = '{}'", "x".repeat(10_001))), "the limit is 10000"),
        (starts, &with("welcome_bonus = 0.001"), "more decimals than USD"),
        ("customers.zoe", "customers.\" zoe\"", "no space at either end"),
    ] {
        let error = Catalog::parse(&CATALOG.replace(old, new)).expect_err(new).to_string();
        assert!(error.contains(named), "{new}: {error}");
    }
}
