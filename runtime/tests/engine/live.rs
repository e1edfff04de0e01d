//! Rows, pages and counts that are watched.

use std::time::Duration;

use bailiwick::*;
use futures_util::{Stream, StreamExt};

use crate::fixture::*;
use crate::lists::{Post, posts, put, ranked};

/// Takes answers until one is `expected`. Those between may be skipped or not.
async fn reaches<T: PartialEq>(answers: &mut (impl Stream<Item = Result<T>> + Unpin), expected: T) {
    let reach = async { while answers.next().await.unwrap().unwrap() != expected {} };
    tokio::time::timeout(Duration::from_secs(60), reach).await.unwrap();
}

/// Watches through `host` what is written through `runtime`.
async fn follows_changes(host: &impl Host, runtime: &Runtime) {
    let reader = host.reader::<Post>().unwrap().latest();
    let top = Scan::by("shelf").within("").reverse().limit(2);
    let keys =
        |page: Result<Page<Post>>| Ok(String::from_iter(page?.items.into_iter().map(|it| it.key)));
    let (mut row, mut page) = (reader.watch(".."), reader.watch_scan(top).map(keys));
    let mut count = reader.watch_count(Scan::all());
    assert_eq!((row.next().await, page.next().await), (Some(Ok(None)), Some(Ok("".into()))));
    for (changes, rank, keys, rows) in [
        (vec![ranked("..", 1), ranked("b", 2), ranked("c", 3)], Some(1), "cb", 3),
        (vec![ranked("..", 9), ranked("d", 0)], Some(9), "..c", 4),
        (vec![("..".into(), None), ("c".into(), None)], None, "bd", 2),
    ] {
        put(runtime, changes).await;
        reaches(&mut row, rank.map(|rank| Post { rank, ..Post::default() })).await;
        reaches(&mut page, keys.into()).await;
        reaches(&mut count, rows).await;
        runtime.rebuild("posts").await.unwrap();
    }
}

#[tokio::test]
async fn watchers_follow_changes_and_rebuilds() {
    let runtime = start(posts(), &Store::memory()).await;
    follows_changes(&runtime, &runtime).await;
}

#[cfg(feature = "http")]
#[tokio::test]
async fn watchers_follow_changes_over_http() {
    let served = crate::http::Served::with(posts(), None, |server| server).await;
    follows_changes(&http::Client::new(&served.url, None).unwrap(), &served.runtime).await;
}

#[cfg(feature = "postgres")]
#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn watchers_and_counts_work_on_any_node_and_outlast_a_hand_over() {
    use crate::nodes::{balanced, node};
    let postgres = servers::Postgres::start();
    let mut nodes = vec![node(posts(), postgres.port).await, node(posts(), postgres.port).await];
    balanced(&[&nodes[0], &nodes[1]]).await;
    let keeps_it = |node: &Node| node.roles.iter().any(|role| role == "projection/posts");
    eventually(async || nodes[0].status().nodes.iter().any(keeps_it)).await;
    let holder = nodes.remove(nodes[0].status().nodes.iter().position(keeps_it).unwrap());
    follows_changes(&nodes[0], &holder).await;

    let mut row = nodes[0].reader::<Post>().unwrap().watch("b");
    row.next().await.unwrap().unwrap().unwrap();
    holder.shutdown().await.unwrap();
    put(&nodes[0], [("b".into(), None), ("d".into(), None)]).await;
    reaches(&mut row, None).await;
    crate::lists::counts_follow_every_change(&nodes[0]).await;
}

#[tokio::test(start_paused = true)]
async fn a_watcher_costs_only_its_own_changes_and_a_slow_one_gets_the_latest() {
    let reads = Shared::<u32>::default();
    let counted = reads.clone();
    let context = posts().authorize_rows::<Post>(move |_, _, post| {
        counted.with(|it| *it += 1);
        post.rank < 1000
    });
    let runtime = start(context, &Store::memory()).await;
    put(&runtime, [ranked("a", 0), ranked("b", 0), ranked("c", 0)]).await;
    let reader = runtime.as_caller(Caller::new("u")).reader::<Post>().unwrap().latest();
    let (mut row, mut page) = (reader.watch("a"), reader.watch_scan(Scan::all().limit(2)));
    let mut slow = runtime.reader::<Post>().unwrap().watch("z");
    (_, _, _) = (row.next().await, page.next().await, slow.next().await);
    let mut is_quiet = async || {
        let either = futures_util::future::select(row.next(), page.next());
        tokio::time::timeout(Duration::from_secs(1), either).await.is_err()
    };
    assert!(is_quiet().await);
    let before = reads.get();
    for rank in 1..=200 {
        put(&runtime, [ranked("z", rank)]).await;
        let admin = Caller::new("u").tenant("other").scopes(["admin"]);
        put(&runtime.as_caller(admin), [ranked("a", rank)]).await;
        assert!(is_quiet().await);
    }
    assert_eq!(reads.get(), before);
    assert_eq!(slow.next().await.unwrap().unwrap().unwrap().rank, 200);

    // A row that its rule comes to hide is gone, and then its changes are not told.
    put(&runtime, [ranked("a", 1000)]).await;
    assert_eq!(row.next().await, Some(Ok(None)));
    put(&runtime, [ranked("a", 1001)]).await;
    assert!(tokio::time::timeout(Duration::from_secs(1), row.next()).await.is_err());

    runtime.shutdown().await.unwrap();
    assert_mentions(row.next().await.unwrap().unwrap_err(), &["shutting down"]);
    assert_eq!(row.next().await, None);
}
