//! Nodes of two builds on one store.

use bailiwick::testing::{Simulation, World};
use bailiwick::*;
use serde::{Deserialize, Serialize};

use crate::fixture::*;

/// The counter of the next release. It has a new command and event, and a new field in a command.
struct Next;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
enum NextDo {
    Add(i64),
    AddEach(Vec<i64>),
    Say { text: String, aloud: Option<bool> },
    Measure(f64),
    Record(Vec<(String, i64)>),
    Take(i64),
    Nothing,
    Reject,
    AddThenReject,
    AddThenPanic,
    Internal,
    Flag,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
enum NextDid {
    Added(i64),
    Said { text: String },
    Measured(f64),
    Flagged {},
}

/// It is also the row of `tallies`, which has gained a field.
#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
struct Flagged {
    sum: i64,
    flags: u64,
}

impl State for Flagged {
    type Event = NextDid;

    fn apply(&mut self, event: &NextDid) {
        match event {
            NextDid::Added(amount) => self.sum += amount,
            NextDid::Flagged {} => self.flags += 1,
            _ => {}
        }
    }
}

impl View for Flagged {
    const NAME: &str = "tallies";
}

impl Aggregate for Next {
    const NAME: &str = "counter";
    // This spreads the aggregates over the shards in another way.
    const INVOLVES: &[&str] = &[UNIQUE];
    type State = Flagged;
    type Command = NextDo;

    fn decide(&self, command: NextDo, it: &mut Decision<Flagged>) -> Result<(), Rejection> {
        match command {
            NextDo::Add(amount) => it.emit(NextDid::Added(amount)),
            NextDo::Say { text, .. } => it.emit(NextDid::Said { text }),
            NextDo::Flag => it.emit(NextDid::Flagged {}),
            _ => {}
        }
        Ok(())
    }
}

fn old() -> Context {
    context().workflow("reflect", reflect).projection(tallies)
}

fn new() -> Context {
    let mirror = |id: &'static str| {
        move |event: &Envelope<NextDid>| match event.data {
            NextDid::Added(amount) => Commands::<Mirror>::to(format!("{id}{}", event.id()), amount),
            _ => Commands::none(),
        }
    };
    let project = |event: &Envelope<NextDid>, rows: &mut Rows<Flagged>| {
        rows.upsert(event.id(), |row| row.apply(&event.data))
    };
    let context = Context::new("test").aggregate(Next).aggregate(Mirror).projection(project);
    context.workflow("reflect", mirror("")).workflow("echo", mirror("echo-"))
}

/// It writes `Added` in a new version, which the old build cannot read.
fn upcasting() -> Context {
    old().upcast("Added", 1, |amount: i64| [Did::Added(amount)])
}

const IDS: [&str; 4] = ["a", "b", "c", "d"];

/// Adds `amount` to each counter through a node of either build, and reads it back.
async fn add_to_all(node: &Runtime, amount: i64) -> Result {
    let key = amount.to_string();
    for id in IDS {
        let sum = match (node.sender::<Counter>(), node.sender::<Next>()) {
            (Ok(sender), _) => {
                let reply = sender.request(Request::new(id, Do::Add(amount)).key(&key)).await?;
                node.reader::<Tally>()?.at_least(reply.position).get(id).await?.map(|it| it.sum)
            }
            (_, sender) => {
                let reply =
                    sender?.request(Request::new(id, NextDo::Add(amount)).key(&key)).await?;
                node.reader::<Flagged>()?.at_least(reply.position).get(id).await?.map(|it| it.sum)
            }
        };
        assert_eq!(sum, Some((1..=amount).sum()));
    }
    Ok(())
}

async fn assert_each_was_mirrored_once(node: &Runtime, last: i64) {
    for id in IDS {
        assert_eq!(seen(node, id).await, Vec::from_iter(1..=last));
    }
}

#[test]
fn a_build_rolls_out_and_back_under_faults() {
    for seed in 0..16 {
        let simulation = Simulation::new(seed, Timestamp::UNIX_EPOCH).nodes(3).context(old);
        let run = simulation.run(async |world| {
            let builds: [fn() -> Context; 9] = [new, new, new, old, old, old, new, new, new];
            for (amount, build) in (1..).zip(builds) {
                world.replace_node(build).await?;
                world
                    .act(async |it: &World| Ok(add_to_all(it.runtime("test"), amount).await?))
                    .await?;
            }
            world.settle().await?;
            assert_each_was_mirrored_once(world.runtime("test"), 9).await;
            let echoes = seen(world.runtime("test"), "echo-a").await;
            assert_eq!(echoes, Vec::from_iter(1..=9));
            let flag = Request::new("a", NextDo::Flag).key("flag");
            world
                .act(async |it: &World| {
                    Ok(it.runtime("test").sender::<Next>()?.request(flag.clone()).await?)
                })
                .await?;
            assert_mentions(
                world.replace_node(old).await.unwrap_err(),
                &["`Flagged`", "the type is gone"],
            );
            Err("it has ended")?
        });
        assert_eq!(run.unwrap_err().cause, "it has ended", "seed {seed}");
    }
}

#[cfg(feature = "postgres")]
mod on_postgres {
    use servers::{Link, Postgres};

    use super::*;
    use crate::nodes::{balanced, node, store};

    async fn ready(context: Context, port: u16) -> Runtime {
        let runtime = node(context, port).await;
        eventually(async || runtime.readiness().is_ok()).await;
        runtime
    }

    /// Replaces both nodes with `builds` in turn, while commands and reads go to each that is ready.
    async fn roll(postgres: &Postgres, builds: &[fn() -> Context]) -> Vec<Runtime> {
        let serving = tokio::sync::Mutex::new(vec![
            ready(old(), postgres.port).await,
            ready(old(), postgres.port).await,
        ]);
        let (amount, is_done) = (Shared::<i64>::default(), Shared::<bool>::default());
        let load = async {
            while !is_done.get() {
                for node in &*serving.lock().await {
                    amount.with(|amount| *amount += 1);
                    add_to_all(node, amount.get()).await.unwrap();
                }
            }
        };
        let replace = async {
            for build in builds {
                let next = ready(build(), postgres.port).await;
                serving.lock().await.push(next);
                let before = amount.get();
                eventually(async || amount.get() > before + 6).await;
                let oldest = serving.lock().await.remove(0);
                oldest.shutdown().await.unwrap();
            }
            is_done.set(true);
        };
        tokio::join!(load, replace);
        let nodes = serving.into_inner();
        balanced(&[&nodes[0], &nodes[1]]).await;
        nodes[0].settle().await.unwrap();
        assert_each_was_mirrored_once(&nodes[1], amount.get()).await;
        nodes
    }

    #[tokio::test(flavor = "multi_thread")]
    #[ignore = "needs PostgreSQL"]
    async fn a_build_rolls_out_and_back_with_no_refused_command_or_failed_read() {
        let postgres = Postgres::start();
        let nodes = roll(&postgres, &[new, new, old, old, new, new]).await;
        nodes[0].send::<Next>("a", NextDo::Flag).await.unwrap();
        let views = "select count(*) from bailiwick_test.derived where name like 'view.%'";
        assert_eq!(postgres.sql(views), "1");
        let refusal = old().start(store(postgres.port)).await.err().unwrap();
        assert_mentions(refusal, &["`Flagged`", "the type is gone"]);
    }

    #[tokio::test(flavor = "multi_thread")]
    #[ignore = "needs PostgreSQL"]
    async fn the_old_build_decides_while_it_could_not_read_the_new_ones_events() {
        let postgres = Postgres::start();
        let nodes = roll(&postgres, &[upcasting, upcasting]).await;
        let reply = nodes[0].send::<Counter>("a", Do::Add(0)).await.unwrap();
        assert_eq!(nodes[0].events(reply.position - 1, 1).await.unwrap()[0].type_version(), 2);
    }

    #[tokio::test]
    #[ignore = "needs PostgreSQL"]
    async fn a_new_event_waits_for_the_last_old_node_which_then_cannot_come_back() {
        let postgres = Postgres::start();
        let link = Link::to(postgres.port);
        let (first, second) = (ready(old(), link.port).await, ready(new(), postgres.port).await);
        let flag = async || second.send::<Next>("a", NextDo::Flag).await;
        eventually(async || {
            flag().await.unwrap_err().to_string().contains("cannot read `Flagged`")
        })
        .await;
        assert!(flag().await.unwrap_err().is_transient());
        add_to_all(&first, 1).await.unwrap();
        link.cut();
        eventually(async || flag().await.is_ok()).await;
        assert_eq!(second.state::<Next>("a").await.unwrap(), (2, Flagged { sum: 1, flags: 1 }));
        link.mend();
        assert_mentions(first.halted().await, &["another build"]);
    }

    #[tokio::test]
    #[ignore = "needs PostgreSQL"]
    async fn an_old_node_takes_no_command_that_it_would_read_only_in_part() {
        let postgres = Postgres::start();
        let upcasting = new().upcast("Measured", 1, |it: f64| [NextDid::Measured(it)]);
        let (_first, second) =
            (ready(old(), postgres.port).await, ready(upcasting, postgres.port).await);
        let say =
            async |aloud| second.send::<Next>("a", NextDo::Say { text: "hi".into(), aloud }).await;
        say(None).await.unwrap();
        assert_mentions(say(Some(true)).await.unwrap_err(), &["cannot read this command"]);
    }

    #[tokio::test(flavor = "multi_thread")]
    #[ignore = "needs PostgreSQL"]
    async fn a_build_that_mends_a_stopped_view_becomes_ready_beside_the_broken_one() {
        let postgres = Postgres::start();
        let stop =
            |_: &Envelope<Did>, _: &mut Rows<Tally>| Err(Error::Permanent("on purpose".into()));
        let broken = ready(context().projection(stop), postgres.port).await;
        add(&broken, "a", [1]).await;
        let mended = ready(old(), postgres.port).await;
        assert_eq!(
            mended.reader::<Tally>().unwrap().latest().get("a").await,
            Ok(Some(Tally::of([1])))
        );
    }
}
