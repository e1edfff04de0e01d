//! Indexes on several fields and values, counts, and rules on rows.

use std::collections::BTreeMap;

use bailiwick::*;
use proptest::prelude::*;
use serde::{Deserialize, Serialize};

use crate::fixture::*;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Post {
    pub shelf: String,
    pub rank: i64,
    pub tags: Vec<String>,
    pub title: String,
}

impl View for Post {
    const NAME: &str = "posts";
    const INDEXES: &[Index<Self>] = &[
        Index::new("shelf", |it: &Self| Some(it.shelf.clone()))
            .then(Index::number("rank", |it| Some(it.rank.into()))),
        Index::each("tag", |it: &Self| it.tags.clone())
            .then(Index::number("rank", |it| Some(it.rank.into()))),
        Index::words("title", |it| it.title.clone()),
    ];
}

/// Each event has a post as JSON, or `null` to delete it.
pub fn posts() -> Context {
    context().projection(|event: &Envelope<Did>, rows: &mut Rows<Post>| {
        let Did::Said { text } = &event.data else { return Ok(()) };
        match serde_json::from_str(text).unwrap() {
            Some(post) => rows.put(event.id(), post),
            None => rows.delete(event.id()),
        }
    })
}

pub async fn put(host: &impl Host, posts: impl IntoIterator<Item = (String, Option<Post>)>) {
    let request =
        |(id, post)| Request::new(id, Do::Say { text: serde_json::to_string(&post).unwrap() });
    let outcomes = host.sender::<Counter>().unwrap().batch(posts.into_iter().map(request)).await;
    outcomes.into_iter().for_each(|outcome| _ = outcome.unwrap());
}

pub fn ranked(id: impl ToString, rank: i64) -> (String, Option<Post>) {
    (id.to_string(), Some(Post { rank, ..Post::default() }))
}

async fn keys(reader: &Reader<Post>, scan: Scan) -> Vec<String> {
    let (mut pages, mut keys) = (reader.pages(scan), Vec::new());
    while let Some(page) = pages.next().await.unwrap() {
        keys.extend(page.into_iter().map(|item| item.key));
    }
    keys
}

fn post() -> impl Strategy<Value = Post> {
    let text = || "[ab\0]{0,2}";
    (text(), -3..3i64, prop::collection::vec(text(), 0..4)).prop_map(|(shelf, rank, tags)| Post {
        shelf,
        rank,
        tags,
        title: String::new(),
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 40,
        rng_seed: proptest::test_runner::RngSeed::Fixed(14),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn pages_and_counts_are_those_of_a_plain_filter(
        changes in prop::collection::vec(("[a-z]", prop::option::weighted(0.85, post())), 0..60),
        (text, low, limit) in ("[ab\0]{0,2}", -3..3i64, 1..5usize),
    ) {
        let tokio = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        tokio.block_on(async {
            let context = posts().authorize_rows::<Post>(|_, key, _| key < "n");
            let runtime = start(context, &Store::memory()).await;
            let session = |scope| runtime.as_caller(Caller::new("u").tenant("t").scopes([scope]));
            put(&session("admin"), changes.clone()).await;
            let all = BTreeMap::from_iter(changes.iter().cloned());
            let first_tag = |post: &Post| post.tags.iter().filter(|it| it.starts_with(&text)).min().cloned();
            let when = |is_taken: bool| is_taken.then(String::new);
            // Each scan, and what a row is ordered by before its rank, if the scan takes it.
            type Order<'a> = &'a dyn Fn(&Post) -> Option<String>;
            let scans: [(Scan, Order); 5] = [
                (Scan::by("shelf").within(&text).from(low.to_string()), &|it| when(it.shelf == text && it.rank >= low)),
                (Scan::by("shelf").to(&text), &|it| Some(it.shelf.clone()).filter(|it| *it <= text)),
                (Scan::by("tag").equal(&text), &|it| when(it.tags.contains(&text))),
                (Scan::by("tag").prefix(&text), &first_tag),
                (Scan::by("shelf").with("tag", &text), &|it| it.tags.contains(&text).then(|| it.shelf.clone())),
            ];
            for (scope, last) in [("admin", "z"), ("read", "m")] {
                let reader = session(scope).reader::<Post>().unwrap().latest();
                for (scan, place) in &scans {
                    let rows = all.iter().filter(|it| it.0.as_str() <= last);
                    let places = rows.filter_map(|(key, post)| Some((place(post.as_ref()?)?, post.as_ref()?.rank, key)));
                    let mut expected = Vec::from_iter(std::collections::BTreeSet::from_iter(places).into_iter().map(|it| it.2.clone()));
                    assert_eq!(keys(&reader, scan.clone().limit(limit)).await, expected, "{scan:?}");
                    assert_eq!(reader.count(scan.clone()).await, Ok(expected.len() as u64), "{scan:?}");
                    expected.reverse();
                    assert_eq!(keys(&reader, scan.clone().limit(limit).reverse()).await, expected, "{scan:?}");
                }
            }
        });
    }
}

pub async fn counts_follow_every_change(runtime: &Runtime) {
    let (reader, mut ranks) = (runtime.reader::<Post>().unwrap().latest(), BTreeMap::new());
    let mut dice = proptest::test_runner::TestRng::deterministic_rng(
        proptest::test_runner::RngAlgorithm::XorShift,
    );
    for round in 0..12 {
        // The rounds fill narrow ranges and empty them, so that what was counted grows and vanishes.
        let (changes, spread) = ([3000, 300, 10][round % 3], [1000, 5][round % 2]);
        let changes = Vec::from_iter((0..changes).map(|_| {
            let (id, rank) = (dice.random_range(0..2500), dice.random_range(0..spread));
            if round == 6 || dice.random_bool(0.1) {
                (id.to_string(), None)
            } else {
                ranked(id, rank)
            }
        }));
        ranks
            .extend(changes.iter().map(|(id, post)| (id.clone(), post.as_ref().map(|it| it.rank))));
        put(runtime, changes).await;
        if round == 8 {
            runtime.rebuild("posts").await.unwrap();
        }
        for _ in 0..10 {
            let from = dice.random_range(0..spread);
            let to = from + dice.random_range(0..1000);
            let scan = Scan::by("shelf").within("").from(from.to_string()).to(to.to_string());
            let expected =
                ranks.values().flatten().filter(|rank| (from..=to).contains(rank)).count();
            assert_eq!(reader.count(scan).await, Ok(expected as u64));
        }
        assert_eq!(reader.count(Scan::all()).await, Ok(ranks.values().flatten().count() as u64));
    }
}

#[tokio::test]
async fn counts_follow_every_change_on_a_folder() {
    let folder = folder();
    counts_follow_every_change(&start(posts(), &Store::folder(folder.path())).await).await;
}

#[tokio::test]
async fn words_are_found_in_any_case_and_all_must_be_there() {
    let runtime = start(posts(), &Store::memory()).await;
    let long = "x".repeat(5000);
    let titles = ["Die STRASSE, don’t!", "straße und Weg", "ΟΔΟΣ", &long];
    let post = |(id, title): (i32, &str)| {
        (id.to_string(), Some(Post { title: title.into(), ..Post::default() }))
    };
    put(&runtime, (0..).zip(titles).map(post)).await;
    let reader = runtime.reader::<Post>().unwrap().latest();
    let found: [(_, &[&str]); 6] = [
        ("Straße", &["0", "1"]),
        ("weg  strasse.", &["1"]),
        ("don't", &["0"]),
        ("οδος", &["2"]),
        ("?", &[]),
        (&long[..2000], &["3"]),
    ];
    for (search, expected) in found {
        assert_eq!(keys(&reader, by!(Post, "title").equal(search)).await, expected, "{search}");
    }
    assert_eq!(keys(&reader, by!(Post, "title").prefix("D")).await, ["0"]);
    assert_eq!(keys(&reader, by!(Post, "title").prefix("Weg  stra")).await, ["1"]);
    let refusal = async |scan| reader.scan(scan).await.unwrap_err();
    assert_mentions(refusal(Scan::by("title").within("a").within("b")).await, &["within"]);
    assert_mentions(refusal(Scan::all().with("colour", "red")).await, &["`colour`", "rank"]);
}

#[tokio::test]
async fn a_search_finds_the_rows_with_all_its_words_however_common_each_is() {
    let (runtime, divisors) = (start(posts(), &Store::memory()).await, [1, 2, 3, 200, 499, 1999]);
    let word = |divisor: &i32| format!("w{divisor:04}");
    let post = |id: i32| {
        let title = Vec::from_iter(divisors.iter().filter(|it| id % *it == 0).map(word)).join(" ");
        (format!("{id:04}"), Some(Post { title, ..Post::default() }))
    };
    put(&runtime, (1..2000).map(post)).await;
    let reader = runtime.reader::<Post>().unwrap().latest();
    let pairs =
        divisors.map(|first| divisors.map(|second| [[first, second, 1], [first, second, 3]]));
    for words in pairs.as_flattened().as_flattened() {
        let found = (1..2000).filter(|id| words.iter().all(|it| id % *it == 0));
        let mut expected = Vec::from_iter(found.map(|id| format!("{id:04}")));
        let scan = by!(Post, "title").equal(words.each_ref().map(word).join(" ")).limit(150);
        assert_eq!(keys(&reader, scan.clone()).await, expected, "{words:?}");
        assert_eq!(reader.count(scan.clone()).await, Ok(expected.len() as u64));
        expected.reverse();
        assert_eq!(keys(&reader, scan.reverse()).await, expected, "{words:?}");
    }
}

#[tokio::test]
async fn whatever_has_no_rule_is_closed_and_a_refusal_comes_before_a_stored_reply() {
    let own = |caller: &Caller, id: &str, _: &Do| match caller.user() == id {
        true => Ok(()),
        false => Err(Rejection::new("not-yours", "it is not yours")),
    };
    let runtime = start(posts().authorize::<Counter>(own), &Store::memory()).await;
    let [ann, bob] = ["ann", "bob"].map(|user| runtime.as_caller(Caller::new(user)));
    let request = Request::new("ann", Do::Add(1)).key("k");
    ann.sender::<Counter>().unwrap().request(request.clone()).await.unwrap();
    let forbidden = |error: Error, text| {
        assert!(matches!(&error, Error::Forbidden(it) if it.contains(text)), "{error}")
    };
    forbidden(bob.sender::<Counter>().unwrap().request(request).await.unwrap_err(), "not-yours");
    forbidden(ann.send::<Mirror>("ann", 1).await.unwrap_err(), ".authorize");
    forbidden(ann.reader::<Post>().unwrap().get("a").await.unwrap_err(), ".authorize_rows");
    forbidden(ann.state::<Counter>("ann").await.unwrap_err(), ".authorize_events");
    runtime.send::<Mirror>("ann", 1).await.unwrap();

    let auditors = posts().authorize_events(|caller| caller.has_scope("audit"));
    let runtime = start(auditors, &Store::memory()).await;
    runtime.as_caller(Caller::new("u").scopes(["audit"])).events(0, 1).await.unwrap();
    for mistaken in [
        context().authorize_view::<Post>(|_| true),
        context().authorize::<Counter>(own).authorize::<Counter>(own),
    ] {
        assert_mentions(mistaken.start(Store::memory()).await.err().unwrap(), &["rule"]);
    }
}
