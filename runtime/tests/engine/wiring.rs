//! Mistakes that start-up names.

use bailiwick::*;

use crate::fixture::*;

#[tokio::test]
async fn start_up_names_each_wiring_mistake() {
    let counters = || Context::new("test").aggregate(Counter);
    let idle = async |_: Tick, (): ()| Ok(());
    let reads = async |_: Tick, _: Reader<Tally>| Ok(());
    let mistakes: [(Context, &[&str]); 8] = [
        (counters().workflow("reflect", reflect), &["`reflect`", "`Mirror` is not registered"]),
        (Context::new("test").projection(tallies), &["`tallies`", "`Did`", "register"]),
        (counters().process("p", every("1m"), reads), &["`p`", "`tallies`", ".projection"]),
        (counters().process("p", every("soon"), idle), &["`p`", "\"soon\" is not an interval"]),
        (counters().aggregate(Counter), &["more than one aggregate", "`counter`"]),
        (context().workflow("a b", reflect), &["\"a b\" needs a name"]),
        (counters().with_history(), &["must follow a workflow"]),
        (counters().settings(Settings { shards: Some(0), ..Settings::default() }), &["`shards`"]),
    ];
    let store = Store::memory();
    for (context, words) in mistakes {
        assert_mentions(context.start(store.clone()).await.err().unwrap(), words);
    }
    assert_eq!(start(context(), &store).await.head(), 0);
}

#[test]
fn a_projection_that_is_added_twice_is_refused() {
    let twice = context().projection(tallies).projection(tallies);
    assert_mentions(twice.describe().unwrap_err(), &["`tallies`", "twice"]);
}
