use bailiwick::testing::{Fault, given};
use bailiwick::{Host, Item, Result, Scan, Store, every};
use consumption::account::{Account, AccountCommand};
use consumption::fabric::parked::{Parked, ParkedCommand, ParkedEvent, ParkedRow};
use consumption::fabric::{Fabric, MemoryFabric, UsagePage};
use serde_json::json;

use crate::cloud_events::event;
use crate::fixture::{CATALOG, World, at};

async fn polling(fabric: &MemoryFabric, store: &Store) -> World {
    World::start(consumption::context_with(fabric.clone(), every("10s")), store.clone()).await
}

async fn parked(world: &World) -> Vec<Item<ParkedRow>> {
    world.runtime.reader().unwrap().latest().scan(Scan::all()).await.unwrap().items
}

#[tokio::test(start_paused = true)]
async fn what_cannot_be_billed_is_parked_through_a_crash_until_it_can_be() {
    let (fabric, store) = (MemoryFabric::default(), Store::memory());
    fabric.report(&event("1", "c", 5));
    fabric.report(&json!("not an event"));
    let world = polling(&fabric, &store).await;
    world.advance("2024-01-11").await;
    assert_eq!(parked(&world).await.len(), 2);
    world.runtime.abort().await;

    let world = polling(&fabric, &store).await;
    world.apply(CATALOG).await.unwrap();
    assert_eq!(world.bills_by("2024-02-02").await, ["2024-01-01..2024-02-01 basic units=5"]);
    let [Item { key, value }] = &parked(&world).await[..] else { panic!("one should be left") };
    assert_eq!(value.event, r#""not an event""#);
    let discard = ParkedCommand::Discard { reason: "noise".into() };
    world.runtime.send::<Parked>(key, discard).await.unwrap();
    assert_eq!(parked(&world).await, []);
}

/// A fabric that makes the store's next write go wrong when it serves its second page.
#[derive(Clone)]
struct Jinxed(MemoryFabric, Store, Fault);

impl Fabric for Jinxed {
    async fn set_access(&self, customer: &str, granted: bool, key: &str) -> Result {
        self.0.set_access(customer, granted, key).await
    }

    async fn usage(&self, cursor: Option<&str>) -> Result<UsagePage> {
        cursor.inspect(|_| self.1.fail_next(self.2));
        self.0.usage(cursor).await
    }
}

#[tokio::test(start_paused = true)]
async fn a_write_that_fails_during_a_poll_loses_and_doubles_nothing() {
    for fault in [Fault::Refused, Fault::Lost, Fault::Unconfirmed] {
        let (fabric, store) = (MemoryFabric::default(), Store::memory());
        (0..250).for_each(|id| fabric.report(&event(&id.to_string(), "c", 1)));
        let jinxed = Jinxed(fabric.clone(), store.clone(), fault);
        let context = consumption::context_with(jinxed, every("10s"));
        let world = World::start(context, store.clone()).await;
        world.apply(CATALOG).await.unwrap();
        let failure = world.runtime.advance_clock(at("2024-01-11")).await.unwrap_err();
        assert!(failure.to_string().contains("poll-fabric"), "{failure}");
        world.runtime.abort().await;

        let world = polling(&fabric, &store).await;
        assert_eq!(world.bills_by("2024-02-02").await, ["2024-01-01..2024-02-01 basic units=250"]);
    }
}

#[tokio::test(start_paused = true)]
async fn a_fabric_added_later_learns_who_has_access_now() {
    let (fabric, store) = (MemoryFabric::default(), Store::memory());
    let world = World::start(consumption::context(), store.clone()).await;
    let two = format!("{CATALOG}[customers.d]\nname = 'D'\nplan = 'basic'\nstarts = 2024-01-01");
    world.apply(&two).await.unwrap();
    world.advance("2024-01-02").await;
    world.runtime.send::<Account>("d", AccountCommand::Lock {}).await.unwrap();
    world.runtime.shutdown().await.unwrap();

    polling(&fabric, &store).await.runtime.settle().await.unwrap();
    assert_eq!((fabric.has_access("c"), fabric.has_access("d")), (true, false));
}

#[test]
fn a_repeated_page_parks_nothing_twice_and_undoes_no_discard() {
    let park = || ParkedCommand::Park { event: "{}".into(), cause: "no id".into() };
    let discard = || ParkedCommand::Discard { reason: "noise".into() };
    given(Parked, [ParkedEvent::Parked { event: "{}".into(), cause: "no id".into() }])
        .when(park())
        .then([])
        .and()
        .when(discard())
        .then([ParkedEvent::Discarded { reason: "noise".into() }])
        .and()
        .when(park())
        .then([])
        .and()
        .when(discard())
        .rejects("not-parked");
}
