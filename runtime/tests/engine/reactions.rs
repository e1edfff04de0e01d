//! Workflows and effects: retries, dead letters and cycles.

use std::assert_matches;
use std::collections::BTreeSet;
use std::time::Duration;

use bailiwick::testing::Fault;
use bailiwick::*;
use tokio::time::Instant;

use crate::fixture::*;

/// An outside service. It takes note of each call, and then does as it has been told.
#[derive(Default)]
pub struct Provider {
    pub calls: Vec<(i64, String, Instant)>,
    pub fails_on: BTreeSet<i64>,
    pub hangs_on: BTreeSet<i64>,
    pub is_away: bool,
}

impl Provider {
    fn calls_for(&self, amount: i64) -> Vec<(String, Instant)> {
        self.calls.iter().filter(|call| call.0 == amount).map(|c| (c.1.clone(), c.2)).collect()
    }
}

async fn charge(provider: Shared<Provider>, call: Call<Did>) -> Result<Commands<Mirror>, Failure> {
    let Did::Added(amount) = call.event.data else { return Ok(Commands::none()) };
    let hangs = provider.with(|provider| -> Result<_, Failure> {
        provider.calls.push((amount, call.key, Instant::now()));
        if provider.is_away {
            Err(Error::Unavailable("the provider is away".into()))?;
        } else if provider.fails_on.contains(&amount) {
            Err("the provider says no")?;
        }
        Ok(provider.hangs_on.contains(&amount))
    })?;
    if hangs {
        std::future::pending::<()>().await;
    }
    Ok(reflect(&call.event))
}

pub fn charging(provider: &Shared<Provider>) -> Context {
    context().effect("charge", provider.clone(), charge)
}

#[tokio::test(start_paused = true)]
async fn a_rejected_command_is_compensated_and_the_workflow_goes_on() {
    let compensating = |event: &Envelope<Did>| reflect(event).if_rejected("rejections", 1);
    let runtime = start(context().workflow("reflect", compensating), &Store::memory()).await;
    add(&runtime, "a", [1, -2, 3]).await;
    runtime.settle().await.unwrap();
    assert_eq!(
        (seen(&runtime, "a").await, seen(&runtime, "rejections").await),
        (vec![1, 3], vec![1])
    );
    let events = runtime.events(0, 100).await.unwrap();
    let first_echo = events.iter().find(|event| event.aggregate() == "mirror").unwrap();
    assert_eq!(first_echo.cause(), Some(events[0].event_id()));
}

#[tokio::test(start_paused = true)]
async fn redelivery_after_a_crash_has_no_second_effect() {
    let (store, provider) = (Store::memory(), Shared::default());
    let elsewhere = |event: &Envelope<Did>| Commands::<Mirror>::to("all", event.version() as i64);
    let context = || charging(&provider).workflow("count", elsewhere);
    let runtime = start(context(), &store).await;
    add(&runtime, "a", 1..=20).await;
    runtime.settle().await.unwrap();
    runtime.abort().await;

    let runtime = start(context(), &store).await;
    assert!(subscriber(&runtime, "count").lag >= 20, "its progress was not saved");
    runtime.settle().await.unwrap();
    assert_eq!(seen(&runtime, "a").await, Vec::from_iter(1..=20));
    assert_eq!(seen(&runtime, "all").await, Vec::from_iter(1..=20));
    assert_eq!(provider.with(|provider| provider.calls.len()), 20);
}

#[tokio::test(start_paused = true)]
async fn the_checkpoint_never_passes_an_event_that_is_not_finished() {
    let (store, provider) = (Store::memory(), Shared::<Provider>::default());
    provider.with(|provider| provider.fails_on.insert(40));
    let runtime = start(charging(&provider), &store).await;
    for amount in 1..=150 {
        add(&runtime, &amount.to_string(), [amount]).await;
    }
    sleep(5).await;
    assert_eq!(subscriber(&runtime, "charge").state, SubscriberState::Retrying);
    assert_eq!((seen(&runtime, "40").await, seen(&runtime, "150").await), (vec![], vec![150]));
    runtime.shutdown().await.unwrap();

    provider.with(|provider| provider.fails_on.clear());
    let runtime = start(charging(&provider), &store).await;
    runtime.settle().await.unwrap();
    assert_eq!((seen(&runtime, "40").await, runtime.head()), (vec![40], 300));
}

/// Stream `a` has 1, 2 and 3, and 2 has become a dead letter. Stream `b` has 4.
pub async fn with_a_dead_letter(store: &Store, provider: &Shared<Provider>) -> Runtime {
    provider.with(|provider| provider.fails_on.insert(2));
    let runtime = start(charging(provider), store).await;
    add(&runtime, "a", [1, 2, 3]).await;
    add(&runtime, "b", [4]).await;
    sleep(300).await;
    runtime
}

#[tokio::test(start_paused = true)]
async fn a_failing_effect_backs_off_and_parks_only_its_stream() {
    let provider = Shared::default();
    let runtime = with_a_dead_letter(&Store::memory(), &provider).await;
    assert_eq!((seen(&runtime, "a").await, seen(&runtime, "b").await), (vec![1], vec![4]));
    let calls = provider.with(|provider| provider.calls_for(2));
    let waits = calls.windows(2).map(|pair| pair[1].1 - pair[0].1);
    assert_backs_off(&Vec::from_iter(waits), [1, 2, 4, 8, 16, 32, 64, 128, 256].map(|it| it * 100));

    let [letter] = &runtime.dead_letters(None, 10).await.unwrap()[..] else { panic!() };
    assert_eq!((letter.event.position(), letter.attempts, letter.waiting), (2, 10, 1));
    assert_eq!((&*letter.subscriber, &*letter.error), ("charge", "the provider says no"));
    assert_eq!((runtime.status().dead_letters, subscriber(&runtime, "charge").lag), (1, 0));
}

#[tokio::test(start_paused = true)]
async fn a_dead_letter_survives_a_crash_and_its_redrive_keeps_the_order() {
    let (store, provider) = (Store::memory(), Shared::default());
    with_a_dead_letter(&store, &provider).await.abort().await;
    provider.with(|provider| provider.fails_on.clear());

    let runtime = start(charging(&provider), &store).await;
    add(&runtime, "a", [5]).await;
    runtime.settle().await.unwrap();
    assert_eq!(seen(&runtime, "a").await, [1]);
    assert_eq!(runtime.dead_letter("charge.2").await.unwrap().waiting, 2);
    runtime.redrive("charge.2").await.unwrap();
    runtime.settle().await.unwrap();
    assert_eq!(seen(&runtime, "a").await, [1, 2, 3, 5]);
    assert_eq!(runtime.dead_letters(None, 10).await.unwrap(), []);
    assert_matches!(runtime.redrive("charge.2").await, Err(Error::NotFound(_)));
}

#[tokio::test(start_paused = true)]
async fn a_discarded_letter_never_comes_back() {
    let (store, provider) = (Store::memory(), Shared::default());
    let runtime = with_a_dead_letter(&store, &provider).await;
    provider.with(|provider| provider.fails_on.clear());
    runtime.discard("charge.2").await.unwrap();
    runtime.abort().await;

    let runtime = start(charging(&provider), &store).await;
    runtime.settle().await.unwrap();
    assert_eq!((seen(&runtime, "a").await, runtime.status().dead_letters), (vec![1, 3], 0));
}

#[tokio::test(start_paused = true)]
async fn a_workflow_that_panics_makes_a_dead_letter() {
    let picky = |event: &Envelope<Did>| {
        assert_ne!(event.data, Did::Added(2), "on purpose");
        reflect(event)
    };
    let runtime = start(context().workflow("picky", picky), &Store::memory()).await;
    add(&runtime, "a", [1, 2, 3]).await;
    sleep(300).await;
    assert_mentions(runtime.dead_letter("picky.2").await.unwrap().error, &["on purpose"]);
    assert_eq!(seen(&runtime, "a").await, [1]);
}

#[tokio::test(start_paused = true)]
async fn an_outage_of_a_service_or_the_store_is_waited_out() {
    let (store, provider) = (Store::memory(), Shared::<Provider>::default());
    provider.with(|provider| provider.is_away = true);
    let runtime = start(charging(&provider), &store).await;
    add(&runtime, "a", [1, 2]).await;
    sleep(86_400).await;
    let stalled = subscriber(&runtime, "charge");
    assert_eq!((stalled.state, runtime.status().dead_letters), (SubscriberState::Stalled, 0));
    assert_mentions(stalled.error.unwrap(), &["the provider is away"]);

    provider.set(Provider::default());
    [Fault::Refused, Fault::Lost].repeat(20).into_iter().for_each(|fault| store.fail_next(fault));
    sleep(86_400).await;
    assert_eq!((seen(&runtime, "a").await, runtime.status().dead_letters), (vec![1, 2], 0));
    assert_eq!(provider.with(|provider| provider.calls.len()), 2);
}

#[tokio::test(start_paused = true)]
async fn a_call_that_hangs_is_tried_again_with_the_same_key() {
    let (store, provider) = (Store::memory(), Shared::<Provider>::default());
    provider.with(|provider| provider.hangs_on.insert(1));
    let runtime = start(charging(&provider), &store).await;
    add(&runtime, "a", [1, 2]).await;
    sleep(45).await;
    runtime.abort().await;
    provider.with(|provider| provider.hangs_on.clear());
    let runtime = start(charging(&provider), &store).await;
    runtime.settle().await.unwrap();

    let (first, second) = provider.with(|provider| (provider.calls_for(1), provider.calls_for(2)));
    assert_eq!(first.len(), 3);
    assert!(first[1].1 - first[0].1 >= Duration::from_secs(30));
    assert!(first.iter().all(|call| call.0 == first[0].0 && call.0 != second[0].0));
    assert_eq!(seen(&runtime, "a").await, [1, 2]);
}

#[tokio::test(start_paused = true)]
async fn workflows_that_feed_each_other_through_full_queues_finish() {
    let count_down = |event: &Envelope<Mirrored>| match event.data {
        Mirrored::Saw(0) => Commands::<Counter>::none(),
        Mirrored::Saw(amount) => Commands::to(event.id(), Do::Add(amount - 1)),
    };
    let full = Settings { commands_in_flight: 1, ..Settings::default() };
    let context = context().workflow("there", reflect).workflow("back", count_down);
    let runtime = start(context.settings(full), &Store::memory()).await;
    let requests = (0..600).map(|id| Request::new((id % 30).to_string(), Do::Add(4)));
    runtime.sender::<Counter>().unwrap().batch(requests).await;
    runtime.settle().await.unwrap();
    assert_eq!(runtime.head(), 600 * 10);
}

#[tokio::test(start_paused = true)]
async fn an_endless_cycle_is_stopped_and_named_even_if_it_fans_out() {
    for copies in [1, 8] {
        let again = move |_: &Envelope<Did>| -> Commands<Counter> {
            (0..copies).map(|copy| (copy.to_string(), Do::Add(1))).collect()
        };
        let runtime = start(context().workflow("again", again), &Store::memory()).await;
        add(&runtime, "0", [1]).await;
        sleep(600).await;
        let letters = runtime.dead_letters(None, 10).await.unwrap();
        assert_eq!(letters.len(), copies);
        assert_mentions(&letters[0].error, &["endless cycle", "`again`", "`Added`", "`counter`"]);
        assert!(runtime.head() < 2 * limits::CYCLE_COMMANDS);
    }
}

#[tokio::test(start_paused = true)]
async fn a_reaction_that_is_added_later_starts_at_the_head_unless_it_asks_for_history() {
    let (store, provider) = (Store::memory(), Shared::default());
    let runtime = start(context(), &store).await;
    add(&runtime, "a", 1..=100).await;
    runtime.shutdown().await.unwrap();

    let all = |_: &Envelope<Did>| Commands::<Mirror>::to("all", 1);
    let runtime = start(charging(&provider).workflow("all", all).with_history(), &store).await;
    add(&runtime, "a", [101]).await;
    runtime.settle().await.unwrap();
    assert_eq!((seen(&runtime, "a").await, seen(&runtime, "all").await.len()), (vec![101], 101));
}

#[tokio::test(start_paused = true)]
async fn an_effect_may_have_its_own_timeout_and_a_permanent_failure_is_not_repeated() {
    let slow = async |calls: Shared<u32>, _: Call<Did>| -> Result<Commands, Failure> {
        calls.with(|calls| *calls += 1);
        sleep(500).await;
        Err(Error::Permanent("there is no such mailbox".into()).into())
    };
    let calls = Shared::default();
    let context = context().effect("slow", calls.clone(), slow);
    let runtime = start(context.with_timeout(Duration::from_secs(600)), &Store::memory()).await;
    add(&runtime, "a", [1]).await;
    sleep(3600).await;
    let letter = runtime.dead_letter("slow.1").await.unwrap();
    assert_eq!((&*letter.error, letter.attempts, calls.get()), ("there is no such mailbox", 1, 1));
}
