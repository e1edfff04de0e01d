//! Streams that keep failing: they hold up no other, and nothing of theirs is lost or doubled.

use bailiwick::*;

use crate::fixture::*;
use crate::reactions::{Provider, charging, with_a_dead_letter};

#[tokio::test(start_paused = true)]
async fn a_redrive_or_a_discard_at_the_very_start_runs_each_event_once_in_order() {
    for (redrive, expected) in [(true, &[1, 2, 3, 5, 6][..]), (false, &[1, 3, 5, 6])] {
        let (store, provider) = (Store::memory(), Shared::<Provider>::default());
        let runtime = with_a_dead_letter(&store, &provider).await;
        add(&runtime, "a", [5, 6]).await;
        sleep(5).await;
        runtime.abort().await;
        provider.set(Provider::default());

        let runtime = start(charging(&provider), &store).await;
        match redrive {
            true => runtime.redrive("charge.2").await.unwrap(),
            false => runtime.discard("charge.2").await.unwrap(),
        }
        sleep(60).await;
        assert_eq!(seen(&runtime, "a").await, expected);
        let called = provider.with(|it| Vec::from_iter(it.calls.iter().map(|call| call.0)));
        assert_eq!(called, expected[1..]);
    }
}

/// An effect for which every stream but `healthy` is in an outage, until `is_mended`.
fn partly_away(is_mended: &Shared<bool>) -> Context {
    let call = async |is_mended: Shared<bool>, call: Call<Did>| match call.event.id() == "healthy"
        || is_mended.get()
    {
        true => Ok(reflect(&call.event)),
        false => Err(Error::Unavailable("away".into()).into()),
    };
    context().effect("call", is_mended.clone(), call)
}

#[tokio::test(start_paused = true)]
async fn a_healthy_stream_goes_on_however_many_others_fail() {
    let is_mended = Shared::default();
    let runtime = start(partly_away(&is_mended), &Store::memory()).await;
    let requests = (0..6000).map(|id| Request::new(id.to_string(), Do::Add(1)));
    runtime.sender::<Counter>().unwrap().batch(requests).await;
    sleep(1).await;
    add(&runtime, "healthy", [7]).await;
    sleep(1).await;
    assert_eq!(seen(&runtime, "healthy").await, [7]);

    is_mended.set(true);
    runtime.settle().await.unwrap();
    assert_eq!(runtime.head(), 2 * 6001);
}

#[tokio::test(start_paused = true)]
async fn a_healthy_stream_goes_on_however_long_the_queue_of_one_that_fails() {
    let runtime = start(partly_away(&Shared::default()), &Store::memory()).await;
    for _ in 0..110 {
        runtime.send::<Counter>("away", Do::AddEach(vec![1; 1000])).await.unwrap();
    }
    sleep(1).await;
    add(&runtime, "healthy", [7]).await;
    sleep(1).await;
    assert_eq!(seen(&runtime, "healthy").await, [7]);
    assert_eq!(subscriber(&runtime, "call").lag, 110_000);
}

#[tokio::test(start_paused = true)]
async fn an_answer_that_would_not_read_back_is_refused_with_the_cause_and_a_redrive_mends_it() {
    let measure = async |value: Shared<f64>, call: Call<Did>| -> Result<_, Failure> {
        Ok(match call.event.data {
            Did::Added(_) => Commands::<Counter>::to("measured", Do::Measure(value.get())),
            _ => Commands::none(),
        })
    };
    let value = Shared::default();
    value.set(f64::NAN);
    let runtime =
        start(context().effect("measure", value.clone(), measure), &Store::memory()).await;
    add(&runtime, "a", [1]).await;
    sleep(300).await;
    let letter = runtime.dead_letter("measure.1").await.unwrap();
    assert_mentions(letter.error, &["NaN"]);
    assert_eq!(letter.attempts, 1);

    value.set(0.5);
    runtime.redrive("measure.1").await.unwrap();
    runtime.settle().await.unwrap();
    assert_eq!(runtime.state::<Counter>("measured").await.unwrap().0, 1);
}

#[tokio::test(start_paused = true)]
async fn a_redrive_calls_the_effect_again_if_its_logged_answer_is_no_command_any_more() {
    let store = Store::memory();
    let old = async |(): (), _: Call<Did>| -> Result<_, Failure> {
        Ok(Commands::<Counter>::to("a", Do::AddThenPanic))
    };
    let runtime = start(context().effect("call", (), old), &store).await;
    add(&runtime, "a", [1]).await;
    sleep(300).await;
    runtime.shutdown().await.unwrap();

    let new = async |(): (), call: Call<Did>| -> Result<_, Failure> { Ok(reflect(&call.event)) };
    let runtime = start(context().effect("call", (), new), &store).await;
    runtime.redrive("call.1").await.unwrap();
    sleep(300).await;
    assert_eq!((seen(&runtime, "a").await, runtime.status().dead_letters), (vec![1], 0));
}

#[tokio::test(start_paused = true)]
async fn a_redrive_calls_the_effect_again_if_a_command_for_a_second_type_has_changed() {
    struct Earlier;
    impl Aggregate for Earlier {
        const NAME: &str = Mirror::NAME;
        type State = Seen;
        type Command = String;
        fn decide(&self, _: String, _: &mut Decision<Seen>) -> Result<(), Rejection> {
            panic!("on purpose")
        }
    }
    let store = Store::memory();
    let old = async |(): (), _: Call<Did>| -> Result<_, Failure> {
        Ok(Commands::<Counter, Earlier>::none().and_to::<Earlier>("a", "one".into()))
    };
    let earlier = Context::new("test").aggregate(Counter).aggregate(Earlier);
    let runtime = start(earlier.effect("call", (), old), &store).await;
    add(&runtime, "a", [1]).await;
    sleep(300).await;
    runtime.shutdown().await.unwrap();

    let new = async |(): (), _: Call<Did>| -> Result<_, Failure> {
        Ok(Commands::<Counter, Mirror>::none().and_to::<Mirror>("a", 1))
    };
    let runtime = start(context().effect("call", (), new), &store).await;
    runtime.redrive("call.1").await.unwrap();
    sleep(300).await;
    assert_eq!((seen(&runtime, "a").await, runtime.status().dead_letters), (vec![1], 0));
}

#[tokio::test(start_paused = true)]
async fn an_effect_that_turns_to_another_aggregate_is_refused_as_a_renamed_one_is() {
    let (store, provider) = (Store::memory(), Shared::default());
    with_a_dead_letter(&store, &provider).await.shutdown().await.unwrap();
    let other =
        async |(): (), _: Call<Mirrored>| -> Result<Commands, Failure> { Ok(Commands::none()) };
    let refusal = context().effect("charge", (), other).start(store.clone()).await.err().unwrap();
    assert_mentions(refusal, &["`charge`", "`counter`", "1 dead letter", ".retired(\"charge\")"]);

    let runtime = start(context().effect("other", (), other).retired("charge"), &store).await;
    assert_eq!(runtime.dead_letters(None, 10).await.unwrap(), []);
}

#[tokio::test(start_paused = true)]
async fn a_command_or_its_compensation_takes_effect_but_never_both() {
    let (store, is_invalid) = (Store::memory(), Shared::default());
    for invalid in [true, false] {
        is_invalid.set(invalid);
        let is_invalid = is_invalid.clone();
        let check = move |id: String, amount, ()| {
            let is_valid = id == "undone" || !is_invalid.get();
            async move { if is_valid { Ok(amount) } else { Err(Error::invalid("id", "no").into()) } }
        };
        let context = Context::new("test").aggregate(Counter).aggregate_with_handler(Mirror, check);
        let compensating = |event: &Envelope<Did>| reflect(event).if_rejected("undone", 1);
        let runtime = start(context.workflow("reflect", compensating), &store).await;
        if invalid {
            add(&runtime, "a", [5]).await;
        }
        runtime.settle().await.unwrap();
        assert_eq!((seen(&runtime, "a").await, seen(&runtime, "undone").await), (vec![], vec![1]));
        // Before it has saved its progress, so that the event is delivered again.
        runtime.abort().await;
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn pages_of_dead_letters_have_each_once_with_the_events_behind_it() {
    let (folder, provider) = (folder(), Shared::<Provider>::default());
    provider.with(|provider| provider.fails_on.insert(1));
    let once = Settings { attempts: 1, ..Settings::default() };
    let runtime = start(charging(&provider).settings(once), &Store::folder(folder.path())).await;
    let requests = (0..6000).map(|number| Request::new((number % 3000).to_string(), Do::Add(1)));
    runtime.sender::<Counter>().unwrap().batch(requests).await;
    runtime.settle().await.unwrap();

    let (mut letters, mut after) = (Vec::new(), None);
    while let page @ [.., last] = &runtime.dead_letters(after.as_deref(), 700).await.unwrap()[..] {
        after = Some(last.id.clone());
        letters.extend(page.iter().map(|letter| (letter.event.position(), letter.waiting)));
    }
    assert_eq!(letters.len(), 3000);
    assert!(letters.is_sorted() && letters.iter().all(|letter| letter.1 == 1));
}
