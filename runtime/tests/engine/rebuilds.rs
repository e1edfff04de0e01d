//! Views that are built again while they are served.

use std::assert_matches;

use bailiwick::*;
use serde::{Deserialize, Serialize};

use crate::fixture::*;

/// A projection that multiplies amounts, and fails on 13 while told to.
fn times(factor: i64, stuck: &Shared<bool>) -> Context {
    let stuck = stuck.clone();
    let project = move |event: &Envelope<Did>, rows: &mut Rows<Tally>| match event.data {
        Did::Added(13) if stuck.get() => Err(Error::Unavailable("not yet".into())),
        Did::Added(amount) => rows.upsert(event.id(), |tally| tally.sum += amount * factor),
        _ => Ok(()),
    };
    context().projection(project).workflow("reflect", reflect)
}

async fn sum_of(runtime: &Runtime, id: &str) -> i64 {
    runtime.reader::<Tally>().unwrap().get(id).await.unwrap().unwrap().sum
}

fn files_in(folder: &std::path::Path) -> u64 {
    let size = |path: std::path::PathBuf| if path.is_dir() { files_in(&path) } else { 1 };
    folder.read_dir().unwrap().map(|entry| size(entry.unwrap().path())).sum()
}

#[tokio::test(flavor = "multi_thread")]
async fn readers_get_the_old_rows_until_the_switch_even_across_a_restart_and_nothing_fires() {
    let (folder, stuck) = (folder(), Shared::default());
    let store = Store::folder(folder.path());
    let runtime = start(times(1, &stuck), &store).await;
    add(&runtime, "a", [1, 13]).await;
    runtime.settle().await.unwrap();
    runtime.shutdown().await.unwrap();

    stuck.set(true);
    let runtime = start(times(10, &stuck), &store).await;
    runtime.rebuild("tallies").await.unwrap();
    assert!(subscriber(&runtime, "tallies").rebuild_lag.is_some());
    assert_eq!(sum_of(&runtime, "a").await, 14);
    runtime.abort().await;

    let runtime = start(times(10, &stuck), &store).await;
    let position = runtime.send::<Counter>("b", Do::Add(2)).await.unwrap().position;
    assert!(
        runtime.reader::<Tally>().unwrap().at_least(position).get("b").await.unwrap().is_some()
    );
    assert_eq!(sum_of(&runtime, "a").await, 14);
    stuck.set(false);
    while subscriber(&runtime, "tallies").rebuild_lag.is_some() {
        assert!([14, 140].contains(&sum_of(&runtime, "a").await));
    }
    runtime.settle().await.unwrap();
    runtime.abort().await;

    let runtime = start(times(10, &stuck), &store).await;
    assert_eq!((sum_of(&runtime, "a").await, sum_of(&runtime, "b").await), (140, 20));
    runtime.settle().await.unwrap();
    assert_eq!((seen(&runtime, "a").await, runtime.head()), (vec![1, 13], 6));
}

#[tokio::test(flavor = "multi_thread")]
async fn rebuilding_frees_the_old_rows() {
    let folder = folder();
    let mut files = Vec::new();
    for _ in 0..3 {
        let runtime = start(context().projection(tallies), &Store::folder(folder.path())).await;
        add(&runtime, "a", [1]).await;
        for _ in 0..5 {
            runtime.rebuild("tallies").await.unwrap();
            runtime.settle().await.unwrap();
        }
        runtime.shutdown().await.unwrap();
        files.push(files_in(folder.path()));
    }
    assert!(files[2] < files[0] + 10, "{files:?}");
}

#[tokio::test(start_paused = true)]
async fn a_changed_row_shape_is_built_by_itself_and_the_old_rows_serve_if_they_fit() {
    #[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
    struct Row<T> {
        sum: i64,
        trail: i64,
        count: T,
    }
    impl<T: Serialize + serde::de::DeserializeOwned + Send + 'static> View for Row<T> {
        const NAME: &str = "tallies";
    }
    async fn read_while_stuck<T>(count: fn(&mut T)) -> [Result<Option<Row<T>>>; 2]
    where
        Row<T>: View + Default,
    {
        let (store, stuck) = (Store::memory(), Shared::default());
        let runtime = start(context().projection(tallies), &store).await;
        add(&runtime, "a", [5]).await;
        runtime.settle().await.unwrap();
        runtime.shutdown().await.unwrap();
        let is_stuck = stuck.clone();
        let project = move |event: &Envelope<Did>, rows: &mut Rows<Row<T>>| match is_stuck.get() {
            true => Err(Error::Unavailable("not yet".into())),
            false => rows.upsert(event.id(), |row| count(&mut row.count)),
        };
        stuck.set(true);
        let runtime = start(context().projection(project), &store).await;
        let before = runtime.reader::<Row<T>>().unwrap().get("a").await;
        stuck.set(false);
        sleep(120).await;
        [before, runtime.reader::<Row<T>>().unwrap().get("a").await]
    }
    let [before, after] = read_while_stuck(|count: &mut Option<u8>| *count = Some(1)).await;
    assert_eq!(before, Ok(Some(Row { sum: 5, trail: 5, count: None })));
    assert_eq!(after, Ok(Some(Row { count: Some(1), ..Row::default() })));
    let [before, after] = read_while_stuck(|count: &mut u8| *count = 1).await;
    assert_matches!(before, Err(Error::ViewBehind(_)));
    assert_eq!(after, Ok(Some(Row { count: 1, ..Row::default() })));
}
