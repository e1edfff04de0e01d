use bailiwick::*;
use futures_util::TryStreamExt;
use orders::orders::order::{Order, OrderCommand, Stage};
use orders::orders::payment::{Payment, PaymentCommand};
use orders::orders::views::{CustomerOrder, Overview};
use serde_json::json;

use crate::version_1;

const OLD_ORDERS: u32 = 3000;

fn payment(order: u32, cents: u32) -> Request<PaymentCommand> {
    let command = PaymentCommand::Receive { order: order.to_string(), cents };
    Request::new(format!("{order}:{cents}"), command)
}

/// Each order is of 5 dollars, of which 2 are paid.
async fn run_version_1(store: Store) -> Result<Vec<u8>> {
    let runtime = version_1::context().start(store).await?;
    let place = |order: u32| {
        let command =
            version_1::OrderCommand::Place { customer: format!("c{}", order % 10), dollars: 5 };
        Request::new(order.to_string(), command)
    };
    runtime.sender::<version_1::Order>()?.batch((0..OLD_ORDERS).map(place)).await;
    runtime.sender::<Payment>()?.batch((0..OLD_ORDERS).map(|order| payment(order, 200))).await;
    runtime.settle().await?;
    let backup = runtime.backup().try_concat().await?;
    runtime.shutdown().await.map(|()| backup)
}

#[tokio::test(flavor = "multi_thread")]
async fn a_store_of_version_1_goes_through_rehearsal_upgrade_and_rebuild_under_live_writes()
-> Result<(), Failure> {
    let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR"))?;
    let store = Store::folder(folder.path().join("data"));
    let backup = run_version_1(store.clone()).await?;

    let rehearsal = orders::orders::context().rehearse(&backup[..], folder.path().join("stage"))?;
    assert_eq!((rehearsal.obstacles, rehearsal.events), (vec![], 9000));
    let (states, rows) = (&rehearsal.states["order"], &rehearsal.views["overview"]);
    assert_eq!((states.compared, states.different, rows.different), (3000, 0, 3000));
    let (_, before, after) = &rows.examples[0];
    assert_eq!((&before["dollars"], &after["cents"]), (&json!(5), &json!(500)));

    let runtime = orders::orders::context().start(store.clone()).await?;
    let (payments, overview) = (runtime.sender::<Payment>()?, runtime.reader::<Overview>()?);
    for order in 0..200 {
        if order % 50 == 10 {
            runtime.rebuild("overview").await?;
        }
        let position = payments.request(payment(order, 300)).await?.position;
        let row = overview.at_least(position).get(&order.to_string()).await?.unwrap();
        assert_eq!((row.cents, row.payments.len()), (500, 2));
    }
    runtime.send::<Order>("new", OrderCommand::Place { customer: "c7".into(), cents: 199 }).await?;
    runtime.settle().await?;
    assert_eq!(runtime.head(), 9000 + 200 * 3 + 1, "no workflow fired for history");
    assert_eq!(runtime.state::<Order>("199").await?.1, Stage::Paid);
    assert_eq!(runtime.state::<Order>("200").await?.1, Stage::Owing(300));
    let of_one_customer = Scan::by("customer").equal("c7").limit(1000);
    let orders = runtime.reader::<CustomerOrder>()?.scan(of_one_customer).await?.items;
    assert_eq!(orders.iter().map(|order| order.value.cents).sum::<u64>(), 300 * 500 + 199);
    runtime.shutdown().await?;

    assert!(version_1::context().start(store).await.is_err(), "it would misread the new order");
    let verified =
        orders::orders::context().verify(Store::folder(folder.path().join("data")), |_| {})?;
    assert_eq!(verified.rebuild_because, None);
    Ok(())
}
