use std::assert_matches;
use std::sync::Arc;
use std::time::Duration;

use bailiwick::*;
use tokio::sync::RwLock;

use crate::fixture::*;

#[tokio::test(flavor = "multi_thread", worker_threads = 3)]
async fn a_context_is_not_ready_until_its_views_can_be_read() {
    let folder = folder();
    let store = Store::folder(folder.path());
    let runtime = start(context(), &store).await;
    // So many that the view is built on a thread that may block.
    add(&runtime, "a", 0..5000).await;
    runtime.shutdown().await.unwrap();

    let gate = Arc::new(RwLock::new(()));
    let closed = gate.clone().write_owned().await;
    let slowly = move |event: &Envelope<Did>, rows: &mut Rows<Tally>| {
        drop(gate.blocking_read());
        tallies(event, rows)
    };
    let settings = Settings { view_wait: Duration::from_millis(1), ..Settings::default() };
    let runtime = start(context().projection(slowly).settings(settings), &store).await;
    let view = runtime.reader::<Tally>().unwrap();
    assert_matches!(view.get("a").await, Err(Error::ViewBehind(_)));
    assert_mentions(runtime.readiness().unwrap_err(), &["`tallies` is being built"]);

    drop(closed);
    eventually(async || runtime.readiness().is_ok()).await;
    assert_eq!(view.get("a").await, Ok(Some(Tally::of(0..5000))));
    runtime.rebuild("tallies").await.unwrap();
    assert_eq!(runtime.readiness(), Ok(()));
}
