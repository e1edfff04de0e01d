use contracts::consumption::Reading;

use crate::world::{EACH, World, assert_fails, catalog, used};

async fn cost(charge: &str, currency: &str, quantity: &str, records: u64) -> String {
    let world = World::new(&catalog(charge, "").replace("USD", currency)).await;
    world.close(used(1, quantity, records), []).await;
    world.totals().await.concat()
}

async fn assert_costs(charge: &str, cases: &[(&str, &str)]) {
    for (quantity, amount) in cases {
        assert_eq!(cost(charge, "USD", quantity, 3).await, *amount, "{quantity} under {charge}");
    }
}

const TIERS: &str = "tiers = [{ up_to = 4, unit_price = 3, flat = 1 }, \
                     { up_to = 9, unit_price = 2, flat = 20 }, { unit_price = 0.25, flat = 300 }]";

#[tokio::test]
async fn per_unit_prices_what_is_beyond_the_free_units() {
    let charge = r#"model = "per_unit", unit_price = 0.5, free_units = 6"#;
    assert_costs(charge, &[("5", "0.00"), ("6", "0.00"), ("9", "1.50")]).await;
}

#[tokio::test]
async fn graduated_tiers_each_price_their_share() {
    let cases = [("0", "1.00"), ("4", "13.00"), ("4.5", "34.00"), ("9", "43.00"), ("13", "344.00")];
    assert_costs(&format!("model = 'graduated', {TIERS}"), &cases).await;
}

#[tokio::test]
async fn a_volume_tier_prices_everything() {
    let cases = [("0", "1.00"), ("4", "13.00"), ("4.5", "29.00"), ("9", "38.00"), ("12", "303.00")];
    assert_costs(&format!("model = 'volume', {TIERS}"), &cases).await;
}

#[tokio::test]
async fn a_package_is_paid_for_once_it_is_begun() {
    let charge = "model = 'package', package_size = 3, package_price = 2, free_units = 1";
    let barely = ("24000000000001.000000000000001", "16000000000002.00");
    assert_costs(charge, &[("1", "0.00"), ("4", "2.00"), ("4.1", "4.00"), barely]).await;
}

#[tokio::test]
async fn a_percentage_adds_a_fee_for_each_record() {
    let charge = "model = 'percentage', percent = 2.9, fee_per_event = 0.3";
    assert_costs(charge, &[("200", "6.70")]).await;
}

#[tokio::test]
async fn an_amount_stays_between_its_minimum_and_maximum() {
    let charge = format!("{EACH}, minimum = 5, maximum = 8");
    assert_costs(&charge, &[("0", "5.00"), ("6", "6.00"), ("9", "8.00")]).await;
}

#[tokio::test]
async fn a_line_is_rounded_once_and_half_away_from_zero() {
    for (price, currency, quantity, amount) in [
        ("0.067", "USD", "55", "3.69"),
        ("1.9556789", "JPY", "1", "2"),
        ("0.0005", "BHD", "5", "0.003"),
        ("1", "VND", "2147483648", "2147483648"),
        ("1000000000000000", "USD", "0.000000000000015", "15.00"),
    ] {
        let charge = format!("model = 'per_unit', unit_price = {price}");
        assert_eq!(cost(&charge, currency, quantity, 1).await, amount);
    }
}

#[tokio::test]
async fn tax_is_taken_on_the_subtotal() {
    let cents = "model = 'per_unit', unit_price = 0.03";
    let three = [cents; 3].join(" }, { meter = 'units', ");
    let world = World::new(&catalog(&three, "tax_percent = 20")).await;
    world.close(used(1, 1, 1), []).await;
    let it = world.invoices().await.remove(0).document;
    assert_eq!([it.subtotal, it.tax, it.total].map(|it| it.to_string()), ["0.09", "0.02", "0.11"]);
}

#[tokio::test]
async fn the_fee_is_billed_for_each_period_and_not_again_for_late_usage() {
    let world = World::new(&catalog(EACH, "").replace("every", "fee = 25\nevery")).await;
    world.close(used(1, 0, 0), []).await;
    world.close(used(2, 0, 0), [used(1, 2, 1)]).await;
    assert_eq!(world.totals().await, ["25.00", "27.00"]);
}

#[tokio::test]
async fn a_net_quantity_below_zero_is_rated_as_zero_and_the_line_says_so() {
    let world = World::new(&catalog(EACH, "")).await;
    world.close(used(1, -3, 2), []).await;
    let line = world.invoices().await.remove(0).document.lines.remove(0);
    assert_eq!(line.amount.to_string(), "0.00");
    assert_eq!(line.note.unwrap(), "the net quantity, -3, is rated as zero");
}

#[tokio::test]
async fn a_meter_with_no_price_is_shown() {
    let world = World::new(&catalog(EACH, "")).await;
    let mut usage = used(1, 1, 1);
    usage.meters.insert("extra".into(), Reading { quantity: 4.into(), records: 4 });
    world.close(usage, []).await;
    let line = world.invoices().await.remove(0).document.lines.remove(1);
    assert_eq!(line.note.unwrap(), "the plan has no price for this meter");
}

#[tokio::test]
async fn usage_that_overflows_is_held_until_it_is_corrected_and_delays_no_other_period() {
    let world = World::new(&catalog("model = 'per_unit', unit_price = 1000", "")).await;
    world.close(used(1, rust_decimal::Decimal::MAX, 1), []).await;
    world.close(used(2, 1, 1), []).await;
    assert_eq!(world.totals().await, ["1000.00"]);
    assert_fails(billing::check_all_billed(&world.billing).await, "too large");

    world.close(used(3, 3, 1), [used(1, 2, 2)]).await;
    assert_eq!(world.totals().await, ["1000.00", "2000.00", "3000.00"]);
    billing::check_all_billed(&world.billing).await.unwrap();
}
