//! Erasing a subject's personal data.

use std::assert_matches;

use bailiwick::testing::{Simulation, redaction};
use bailiwick::*;
use futures_util::{StreamExt, TryStreamExt};
use serde::{Deserialize, Serialize};

use crate::fixture::*;
use crate::people::*;

pub async fn with_ann_and_bob(store: &Store) -> Runtime {
    let runtime = start(people(), store).await;
    live(&runtime, "ann", ANN).await;
    live(&runtime, "bob", BOB).await;
    runtime
}

pub async fn backup(runtime: &Runtime) -> Vec<u8> {
    runtime.backup().try_concat().await.unwrap()
}

/// All that a context gives out.
async fn everything(runtime: &Runtime) -> String {
    let rows = runtime.reader::<Profile>().unwrap().latest().scan(Scan::all()).await.unwrap();
    let letters = runtime.dead_letters(None, 10).await.unwrap();
    let declined = runtime.declined("person", None, 100).unwrap();
    let events = runtime.events(0, 1000).await.unwrap();
    format!("{rows:?} {letters:?} {declined:?} {events:?} {:?}", runtime.status())
}

/// Erases Ann through one node, and checks through another that nothing else has changed.
async fn erase_ann(runtime: &Runtime, other: &Runtime) {
    let outline = |event: &Recorded| {
        (event.event_id(), event.version(), event.time(), event.kind().to_owned())
    };
    let before = runtime.events(0, 1000).await.unwrap();
    let (ann, bob) = (profile(other, "ann").await, profile(other, "bob").await);
    let sender = other.sender::<Person>().unwrap();
    let first = sender.request(payment("ann", ANN, 7)).await.unwrap();

    let erasure = runtime.erase("person", "ann").await.unwrap();
    assert_eq!(other.erasures(None, 10).await.unwrap(), [erasure]);
    for node in [runtime, other] {
        let all = everything(node).await;
        assert!(!all.contains(ANN) && all.contains(BOB), "{all}");
        assert!(!has(&backup(node).await, ANN));
        assert_eq!(profile(node, "ann").await, Profile { name: String::new(), ..ann.clone() });
        assert_eq!(profile(node, "bob").await, bob);
        assert_eq!(profile(node, "greeter").await.mentions, ["", BOB]);
    }
    let after = other.events(0, before.len()).await.unwrap();
    assert!(after.iter().map(outline).eq(before.iter().map(outline)));
    let errors = other.dead_letters(None, 10).await.unwrap().into_iter().map(|it| it.error);
    assert_eq!(Vec::from_iter(errors), ["erased".into(), format!("{BOB} is unlucky")]);

    let again = sender.request(payment("ann", ANN, 7)).await.unwrap();
    assert_eq!(
        (again.position, again.version, &again.notes[..]),
        (first.position, first.version, &[][..])
    );
    assert_mentions(sender.request(payment("ann", ANN, 0)).await.unwrap_err(), &["erased"]);
    let reused = Request::new("bob", Ask::Pay(8)).key("pay-7");
    assert_eq!(sender.request(reused).await, Err(Error::KeyReused));
    assert_eq!(profile(other, "ann").await.paid, ann.paid);
}

#[tokio::test]
async fn no_file_has_the_subject_afterwards_and_all_else_stays() {
    let folder = folder();
    let store = Store::folder(folder.path());
    with_ann_and_bob(&store).await.shutdown().await.unwrap();
    std::fs::write(folder.path().join("torn-1"), ANN).unwrap();
    assert!(files_with(&folder.path().join("derived"), ANN).len() >= 3);

    let runtime = start(people(), &store).await;
    erase_ann(&runtime, &runtime).await;
    assert_only_bob_is_in(&folder);
    runtime.shutdown().await.unwrap();
    assert_only_bob_is_in(&folder);
    let verified = people().verify(store.clone(), |_| {}).unwrap();
    assert!(verified.rebuild_because.is_none() && verified.snapshots > 0, "{verified:?}");

    let runtime = start(people(), &store).await;
    runtime.send::<Person>("new", Ask::Register { name: ANN.into() }).await.unwrap();
    let taken = runtime.send::<Person>("other", Ask::Register { name: BOB.into() }).await;
    assert_mentions(taken.unwrap_err(), &["taken"]);
}

#[cfg(feature = "postgres")]
#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn no_table_in_postgres_has_the_subject_afterwards() {
    use crate::nodes::{balanced, node, store};
    let postgres = servers::Postgres::start();
    let nodes = [node(people(), postgres.port).await, node(people(), postgres.port).await];
    balanced(&[&nodes[0], &nodes[1]]).await;
    live(&nodes[0], "ann", ANN).await;
    live(&nodes[1], "bob", BOB).await;
    let tables_with = |text: &str| {
        let tables =
            postgres.sql("select tablename from pg_tables where schemaname = 'bailiwick_people'");
        let hex = String::from_iter(text.bytes().map(|byte| format!("{byte:02x}")));
        let rows =
            |table| postgres.sql(&format!("select it::text from bailiwick_people.{table} it"));
        tables.lines().map(rows).filter(|rows| rows.contains(text) || rows.contains(&hex)).count()
    };
    assert!(tables_with(ANN) >= 5);
    erase_ann(&nodes[0], &nodes[1]).await;
    assert!(tables_with(ANN) == 0 && tables_with(BOB) >= 5);
    nodes[1].erase("person", "bob").await.unwrap();
    assert_eq!(tables_with(BOB), 0);
    for node in nodes {
        node.shutdown().await.unwrap();
    }
    let verify = move || people().verify(store(postgres.port), |_| {}).inspect(|_| drop(postgres));
    assert_eq!(tokio::task::spawn_blocking(verify).await.unwrap().unwrap().rebuild_because, None);
}

#[tokio::test(flavor = "multi_thread")]
async fn commands_and_reads_go_on_meanwhile() {
    let folder = folder();
    let (runtime, is_done) =
        (with_ann_and_bob(&Store::folder(folder.path())).await, Shared::<bool>::default());
    let pay = |number| {
        let (runtime, is_done, id) =
            (runtime.clone(), is_done.clone(), ["ann", "x", "y", "z"][number as usize]);
        async move {
            let mut paid = runtime.state::<Person>(id).await.unwrap().1.paid;
            while !is_done.get() {
                runtime.send::<Person>(id, Ask::Pay(1)).await.unwrap();
                paid += 1;
                let row = runtime.reader::<Profile>().unwrap().latest().get(id).await;
                assert_eq!(
                    (row.unwrap().unwrap().paid, runtime.state::<Person>(id).await.unwrap().1.paid),
                    (paid, paid)
                );
            }
        }
    };
    let erase = async {
        for _ in 0..3 {
            runtime.erase("person", "ann").await.unwrap();
        }
        is_done.set(true);
    };
    tokio::join!(at_once(4, pay), erase);
    runtime.shutdown().await.unwrap();
    assert_only_bob_is_in(&folder);
}

#[tokio::test(start_paused = true)]
async fn a_thousand_erasures_share_their_rebuilds() {
    let seen = Shared::<u64>::default();
    let counted = seen.clone();
    let project = move |event: &Envelope<Life>, rows: &mut Rows<Profile>| {
        counted.with(|count| *count += 1);
        profiles(event, rows)
    };
    let context = Context::new("people").aggregate(Person).redact(redact).projection(project);
    let runtime = start(context, &Store::memory()).await;
    let ids = Vec::from_iter((0..1000).map(|id| id.to_string()));
    let register = |id| Request::new(id, Ask::Register { name: format!("{ANN}{id}") });
    runtime.sender::<Person>().unwrap().batch(ids.iter().map(register)).await;
    let erasures = ids.iter().map(|id| runtime.erase("person", id));
    futures_util::future::try_join_all(erasures).await.unwrap();
    assert!(!has(&backup(&runtime).await, ANN));
    assert!(seen.get() <= 4000, "{} events were projected", seen.get());
    let first = runtime.erasures(None, 600).await.unwrap();
    let rest = runtime.erasures(Some(&first[599].erasure), 600).await.unwrap();
    assert_eq!(rest.len(), 400);
}

#[tokio::test(start_paused = true)]
async fn a_user_with_the_subjects_id_is_erased_only_if_the_context_says_that_they_are_one() {
    for (context, keeps) in [(people(), true), (people().users_are::<Person>(), false)] {
        let runtime = start(context, &Store::memory()).await;
        runtime.send::<Person>("ann", Ask::Pay(1)).await.unwrap();
        runtime
            .as_caller(Caller::new("ann").meta("device", ANN))
            .send::<Person>("bob", Ask::Pay(1))
            .await
            .unwrap();
        runtime.erase("person", "ann").await.unwrap();
        assert_eq!(has(&backup(&runtime).await, ANN), keeps);
    }
}

#[tokio::test(start_paused = true)]
async fn it_waits_for_a_process_that_has_read_the_old_rows_and_not_for_a_view_of_other_events() {
    let copy = async |_: Tick, (rows, sender): (Reader<Profile>, Sender<Person>)| {
        let name = rows.get("ann").await?.unwrap_or_default().name;
        sleep(10).await;
        sender.send("notes", Ask::Mention { about: "ann".into(), text: name }).await?;
        Ok(())
    };
    let stop = |_: &Envelope<Did>, _: &mut Rows<Tally>| Err(Error::Permanent("on purpose".into()));
    let context = people().aggregate(Counter).projection(stop).process("copy", every("11s"), copy);
    let runtime = start(context, &Store::memory()).await;
    runtime.send::<Person>("ann", Ask::Register { name: ANN.into() }).await.unwrap();
    add(&runtime, "a", [1]).await;
    sleep(15).await;
    runtime.erase("person", "ann").await.unwrap();
    sleep(30).await;
    assert!(!has(&backup(&runtime).await, ANN));
}

#[tokio::test]
async fn a_restore_with_the_list_brings_nobody_back_and_erases_nothing_twice() {
    let runtime = with_ann_and_bob(&Store::memory()).await;
    let before = backup(&runtime).await;
    runtime.erase("person", "ann").await.unwrap();
    runtime.send::<Person>("ann", Ask::Register { name: "back again".into() }).await.unwrap();
    let (after, list) = (backup(&runtime).await, runtime.erasures(None, 10).await.unwrap());
    assert!(has(&before, ANN));
    for (backup, name) in [(before, ""), (after, "back again")] {
        let folder = folder();
        let store = Store::folder(folder.path());
        people().restore_erased(&backup[..], store.clone(), list.clone()).unwrap();
        let restored = start(people(), &store).await;
        assert_eq!(profile(&restored, "ann").await.name, name);
        restored.settle().await.unwrap();
        assert_matches!(
            &restored.erasures(None, 10).await.unwrap()[..],
            [Erasure { finished: Some(_), .. }]
        );
        assert_eq!(profile(&restored, "ann").await.name, name);
        assert_only_bob_is_in(&folder);
    }
}

#[tokio::test(start_paused = true)]
async fn an_event_of_an_old_version_loses_the_fields_that_its_upcaster_drops() {
    #[derive(Deserialize, Serialize)]
    struct Old {
        name: String,
    }
    let store = Store::memory();
    let first = start(Context::new("people").aggregate(Person), &store).await;
    first.send::<Person>("ann", Ask::Register { name: format!("Ann {ANN}") }).await.unwrap();
    first.shutdown().await.unwrap();
    let split = |old: Old| [Life::Registered { name: old.name[..3].into() }, Life::Paid(5)];
    let context = Context::new("people").aggregate(Person).projection(profiles).redact(redact);
    let runtime = start(context.upcast("Registered", 1, split), &store).await;
    runtime.erase("person", "ann").await.unwrap();
    assert!(!has(&backup(&runtime).await, "Ann"));
    assert_eq!(profile(&runtime, "ann").await, Profile { paid: 5, ..Profile::default() });
    assert_eq!(runtime.state::<Person>("ann").await.unwrap().0, 1);
}

#[tokio::test(start_paused = true)]
async fn it_stays_in_its_tenant_and_an_effect_hears_of_it() {
    let heard = Shared::<Vec<String>>::default();
    let hear = async |heard: Shared<Vec<String>>, call: Call<ErasureEvent>| {
        if let ErasureEvent::Erased(it) = call.event.data {
            heard.with(|heard| heard.push(format!("{:?} {}", it.tenant, it.id)));
        }
        Ok(<Commands>::none())
    };
    let leave = async |runtime: Shared<Option<Runtime>>, call: Call<Life>| {
        if call.event.data == Life::Paid(99) {
            runtime.get().unwrap().request_erasure("person", call.event.id()).await?;
        }
        Ok(<Commands>::none())
    };
    let slot = Shared::default();
    let context = people().effect("hear", heard.clone(), hear).effect("leave", slot.clone(), leave);
    let runtime = start(context, &Store::memory()).await;
    slot.set(Some(runtime.clone()));
    let sessions = ["a", "b"].map(|tenant| runtime.as_caller(Caller::new("ann").tenant(tenant)));
    for session in &sessions {
        session.send::<Person>("ann", Ask::Register { name: ANN.into() }).await.unwrap();
    }
    sessions[0].send::<Person>("ann", Ask::Pay(99)).await.unwrap();
    runtime.subscribe::<ErasureEvent>(0).unwrap().next().await.unwrap().unwrap();
    runtime.settle().await.unwrap();
    assert_eq!(sessions[0].state::<Person>("ann").await.unwrap().1.name, "");
    assert_eq!(sessions[1].state::<Person>("ann").await.unwrap().1.name, ANN);
    assert_eq!(heard.get(), [r#"Some("a") ann"#]);
}

#[tokio::test(start_paused = true)]
async fn what_cannot_be_erased_is_refused_with_the_reason() {
    let plain = start(context(), &Store::memory()).await;
    assert_mentions(plain.erase("counter", "a").await.unwrap_err(), &[".redact("]);
    let retype = |event: &mut Envelope<Life>, erased: &Erased| {
        if erased.has("person", event.id()) {
            event.data = Life::Paid(1);
        }
    };
    let store = Store::memory();
    let runtime = start(Context::new("people").aggregate(Person).redact(retype), &store).await;
    runtime.send::<Person>("ann", Ask::Register { name: ANN.into() }).await.unwrap();
    assert_mentions(runtime.erase("persons", "ann").await.unwrap_err(), &["no aggregate"]);
    assert_mentions(runtime.erase("person", "an").await.unwrap_err(), &["no person \"an\""]);
    assert_mentions(
        runtime.erase("person", "ann").await.unwrap_err(),
        &["position 1", "keep the type"],
    );
    assert_eq!(subscriber(&runtime, "erasures").state, SubscriberState::Stopped);
    runtime.readiness().unwrap();
    runtime.shutdown().await.unwrap();

    let mended = start(people(), &store).await;
    mended.settle().await.unwrap();
    assert_eq!(profile(&mended, "ann").await.name, "");
}

#[test]
fn it_finishes_whatever_fails_on_the_way() {
    for (seed, nodes) in (0..24).map(|seed| (seed, [1, 1, 3][seed as usize % 3])) {
        let simulation =
            Simulation::new(seed, Timestamp::UNIX_EPOCH).nodes(nodes).context(people).context(club);
        let run = simulation.run(async |world| {
            for (id, name) in [("ann", ANN), ("bob", BOB)] {
                let register = Request::new(id, Ask::Register { name: name.into() }).key("once");
                for request in [register, payment(id, name, 1), payment(id, name, 2)] {
                    let send = async |it: &testing::World| {
                        Ok(it
                            .runtime("people")
                            .sender::<Person>()?
                            .request(request.clone())
                            .await?)
                    };
                    world.act(send).await?;
                }
            }
            world.act(async |it| Ok(it.runtime("people").erase("person", "ann").await?)).await?;
            world.settle().await?;
            for context in ["people", "club"].map(|name| world.runtime(name)) {
                let all = backup(context).await;
                assert!(!has(&all, ANN) && has(&all, BOB), "in {}", context.name());
                assert!(!everything(context).await.contains(ANN));
                assert!(context.erasures(None, 10).await?.iter().all(|it| it.finished.is_some()));
            }
            assert_eq!(profile(world.runtime("people"), "ann").await.paid, 3);
            Ok(())
        });
        run.unwrap();
    }
}

#[test]
fn a_redaction_is_specified_given_when_then() {
    let mention =
        |about: &str, text: &str| Life::Mentioned { about: about.into(), text: text.into() };
    redaction(redact, "person", "ann").when("bob", mention("ann", ANN)).then(mention("ann", ""));
    redaction(redact, "person", "ann").when("ann", mention("bob", BOB)).then(mention("bob", BOB));
}
