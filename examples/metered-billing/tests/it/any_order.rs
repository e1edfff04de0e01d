//! However usage is ordered, repeated and delayed, it costs what it would all at once.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;
use rust_decimal::Decimal;

use crate::fixture::{World, day};

/// Every aggregation and every charge model, at prices that need rounding.
const CATALOG: &str = "
[meters]
sum = { event = 'use', aggregate = 'sum', field = 'units' }
count = { event = 'use', aggregate = 'count' }
max = { event = 'use', aggregate = 'max', field = 'units' }
unique = { event = 'use', aggregate = 'unique', field = 'user' }
latest = { event = 'use', aggregate = 'latest', field = 'units' }

[plans.p]
currency = 'USD'
every = 'month'
fee = 3
charges = [
  { meter = 'sum', model = 'volume', tiers = [{ up_to = 20, unit_price = 1.005 }, { unit_price = 0.333, flat = 1 }] },
  { meter = 'count', model = 'package', package_size = 3, package_price = 0.7, free_units = 1 },
  { meter = 'max', model = 'graduated', tiers = [{ up_to = 5, unit_price = 0.067, flat = 2 }, { unit_price = 0.041 }] },
  { meter = 'unique', model = 'per_unit', unit_price = 1.115, minimum = 2, maximum = 4 },
  { meter = 'latest', model = 'percentage', percent = 2.9, fee_per_event = 0.305 },
]

[customers]
stays = { name = 'S', plan = 'p', starts = 2024-01-01, tax_percent = 20 }
leaves = { name = 'L', plan = 'p', starts = 2024-01-01, ends = 2024-03-20, time_zone = 'Asia/Tokyo' }
";

const DAYS: [&str; 6] =
    ["2024-01-15", "2024-02-01", "2024-02-02", "2024-03-25", "2024-05-02", "2024-05-20"];

/// A row without its id. Few days and users, so that they often coincide.
fn row() -> impl Strategy<Value = String> {
    (any::<bool>(), 1..=3, 1..=3, -500..2000_i64, 0..5).prop_map(
        |(stays, month, day, cents, user)| {
            let (customer, units) =
                (if stays { "stays" } else { "leaves" }, Decimal::new(cents, 2));
            format!("2024-0{month}-0{day}T00:00:00Z,{customer},use,{units},u{user}")
        },
    )
}

/// Imports a file before each of the days, and gives the sum of each customer's subtotals.
fn billed(files: &[Vec<String>]) -> [Decimal; 2] {
    let mut tokio = tokio::runtime::Builder::new_current_thread();
    tokio.enable_time().start_paused(true).build().unwrap().block_on(async {
        let world = World::new(CATALOG).await;
        for (rows, date) in files.iter().zip(DAYS) {
            world.import(&format!("id,time,customer,type,units,user\n{}", rows.join("\n"))).await;
            world.system.advance(day(date)).await.unwrap();
        }
        world.system.advance(day("2024-06-02")).await.unwrap();
        billing::check_all_billed(&world.system.billing).await.unwrap();
        let invoices = billing::invoices(&world.system.billing).await.unwrap();
        ["stays", "leaves"].map(|customer| {
            let own = invoices.iter().filter(|invoice| invoice.document.customer == customer);
            own.map(|invoice| invoice.document.subtotal).sum()
        })
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 48,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn subtotals_add_up_to_rating_it_all_at_once(
        // Each row arrives one to three times, each time at any place in any day's file.
        records in vec((row(), vec((0..DAYS.len(), any::<Index>()), 1..=3)), 1..30)
    ) {
        let (mut at_once, mut files) = (Vec::new(), vec![Vec::new(); DAYS.len()]);
        for (id, (row, arrivals)) in records.into_iter().enumerate() {
            let row = format!("{id},{row}");
            for (file, place) in arrivals {
                let place = place.index(files[file].len() + 1);
                files[file].insert(place, row.clone());
            }
            at_once.push(row);
        }
        prop_assert_eq!(billed(&files), billed(&[at_once]));
    }
}
