mod reporting;
mod storefront;
mod upgrade;
mod version_1;

use bailiwick::testing::{given, pin};
use orders::orders::order::{Order, OrderCommand::*, OrderEvent::*, Stage};

#[test]
fn an_order_is_paid_once_its_payments_cover_it() {
    given(Order, [Placed { customer: "acme".into(), cents: 500 }])
        .when(Credit { cents: 200 })
        .then([Credited { cents: 200 }])
        .leaves(Stage::Owing(300))
        .and()
        .when(Credit { cents: 300 })
        .then([Credited { cents: 300 }, Paid])
        .and()
        .when(Credit { cents: 1 })
        .rejects("nothing-owed");
}

#[test]
fn every_shape_that_its_events_have_had_is_still_read() {
    let file = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/shapes.json");
    pin(orders::orders::context(), file);
}
