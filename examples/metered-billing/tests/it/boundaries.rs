//! Whatever commands both contexts accept, their views and reactions go on.

use bailiwick::{Error, Runtime, Target, limits};
use billing::customer::Customer;
use billing::payment::Payment;
use consumption::account::Account;
use contracts::catalog::Catalog;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use crate::fixture::{ONE_EACH, World, catalog, day};

const BILLING_TEXTS: &[&str] = &[
    "/time_zone",
    "/email",
    "/address",
    "/tax_id",
    "/prices/plan",
    "/prices/charges/0/meter",
    "/payer/customer",
    "/seller/name",
    "/seller/bank_details",
];

#[derive(Debug, Clone)]
enum Step {
    Create,
    Rename,
    Lock,
    Charge,
    Credit,
    ChangeTerms(&'static str),
    Receive(&'static str),
    Assign,
    SetTerms(&'static str),
    Record(&'static str),
}

fn step() -> impl Strategy<Value = Step> {
    use Step::*;
    prop_oneof![
        select(vec![Create, Rename, Lock, Charge, Credit, Assign]),
        select(BILLING_TEXTS).prop_map(ChangeTerms),
        select(&["reference", "customer"][..]).prop_map(Receive),
        select(&["meter", "name", "time_zone"][..]).prop_map(SetTerms),
        select(&["source", "id"][..]).prop_map(Record),
    ]
}

/// A letter, and how often it is repeated. Some letters grow in JSON, in a key or in capitals.
fn text() -> impl Strategy<Value = (char, usize)> {
    let sizes = [1, 200, 500, limits::ID_BYTES, limits::VIEW_KEY_BYTES, 10_000, 256 << 10];
    let near_a_limit = (select(sizes.to_vec()), 0..3_usize).prop_map(|(size, by)| size + by - 1);
    let near_an_event = (0..600_usize).prop_map(|spare| limits::EVENT_BYTES - spare);
    let letter = select(&['x', '"', '/', '\0', '\u{7f}', 'ΐ'][..]);
    prop_oneof![
        6 => (letter, near_a_limit).prop_map(|(letter, bytes)| (letter, bytes / letter.len_utf8())),
        1 => (Just('x'), near_an_event),
    ]
}

fn amount() -> impl Strategy<Value = &'static str> {
    select(&["0.01", "7", "999999999999999999.99", "79228162514264337593543950335"][..])
}

/// A command may be refused, but only for a reason, and in few words.
async fn send<A: Target>(context: &Runtime, id: &str, command: Value) {
    let command = serde_json::from_value(command).unwrap();
    if let Err(error) = context.send::<A>(id, command).await {
        let said = error.to_string();
        assert!(said.len() < 2000, "an error of {} bytes", said.len());
        assert!(!matches!(error, Error::Failed(_)), "{said}");
    }
}

async fn take(world: &World, number: usize, step: Step, text: &str, amount: &str) {
    let (billing, consumption) = (&world.system.billing, &world.system.consumption);
    let catalog = catalog(ONE_EACH) + "stripe = { customer = 'a', payment_method = 'b' }";
    let catalog = Catalog::parse(&catalog).unwrap();
    let mut terms = json!(billing::catalog::terms(&catalog, &catalog.customers["c"]).unwrap());
    let once = json!({ "description": text, "amount": amount, "currency": "USD" });
    let mut record = json!({
        "source": "test", "id": number.to_string(), "time": "2024-01-10T00:00:00Z", "type": "use",
        "fields": { "units": amount },
    });
    let to_customer = async |command| send::<Customer>(billing, "c", command).await;
    let to_account = async |command| send::<Account>(consumption, "c", command).await;
    match step {
        Step::Create => {
            send::<Customer>(billing, text, json!({ "Create": { "name": "N", "terms": terms } }))
                .await;
            send::<Customer>(billing, text, json!({ "Charge": once })).await;
        }
        Step::Rename => to_customer(json!({ "Rename": { "name": text } })).await,
        Step::Lock => to_customer(json!({ "Lock": { "reason": text } })).await,
        Step::Charge => to_customer(json!({ "Charge": once })).await,
        Step::Credit => to_customer(json!({ "Credit": once })).await,
        Step::ChangeTerms(field) => {
            *terms.pointer_mut(field).unwrap() = text.into();
            to_customer(json!({ "ChangeTerms": { "terms": terms } })).await;
        }
        Step::Receive(field) => {
            let mut transfer = json!({ "amount": amount, "currency": "USD", "customer": "c" });
            transfer[field] = text.into();
            let id = format!("{number}:{}", &text[..text.floor_char_boundary(510)]);
            send::<Payment>(billing, &id, json!({ "Receive": transfer })).await;
        }
        Step::Assign => {
            let assign = json!({ "Assign": { "customer": "c", "invoice": text } });
            send::<Payment>(billing, "bank:1", assign).await;
        }
        Step::SetTerms(field) => {
            let mut terms =
                json!(consumption::account::Terms::of(&catalog.customers["c"], &catalog));
            match field {
                "meter" => terms["plan"]["meters"][text] = json!(catalog.meters["units"]),
                "name" => terms["plan"]["name"] = text.into(),
                _ => terms[field] = text.into(),
            }
            to_account(json!({ "SetTerms": terms })).await;
            to_account(json!({ "Record": { "records": [record] } })).await;
        }
        Step::Record(field) => {
            record[field] = text.into();
            to_account(json!({ "Record": { "records": [record] } })).await;
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 24,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 20,
        ..ProptestConfig::default()
    })]

    #[test]
    fn no_command_stops_a_view_or_a_reaction(steps in vec((step(), text(), amount()), 8..16)) {
        let mut tokio = tokio::runtime::Builder::new_current_thread();
        tokio.enable_time().start_paused(true).build().unwrap().block_on(async {
            let world = World::new(&catalog(ONE_EACH)).await;
            for (number, (step, (letter, count), amount)) in steps.into_iter().enumerate() {
                take(&world, number, step, &letter.to_string().repeat(count), amount).await;
            }
            // This fails if a view has stopped, or a process cannot finish.
            world.system.advance(day("2024-03-02")).await.unwrap();
            for context in [&world.system.billing, &world.system.consumption] {
                let letters = context.dead_letters(None, 1).await.unwrap();
                assert!(letters.is_empty(), "{:.300}", format!("{letters:?}"));
            }
        });
    }
}
