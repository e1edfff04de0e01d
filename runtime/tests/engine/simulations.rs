//! The simulator: that it repeats, and that it finds what it is for.

use std::collections::BTreeSet;

use bailiwick::testing::{Counterexample, Simulated, Simulation};
use bailiwick::*;

use crate::fixture::*;
use crate::upstreams::downstream;

#[derive(Clone, Copy, PartialEq)]
enum Bug {
    None,
    EffectIgnoresItsKey,
    ClientSendsNoKey,
}

/// Each day an amount is added, charged through an effect, and copied to another context.
fn simulate(seed: u64, bug: Bug) -> Result<Simulated, Counterexample> {
    let charges = Shared::<Vec<String>>::default();
    let charge = move |charges: Shared<Vec<String>>, call: Call<Did>| async move {
        charges.with(|charges| {
            if bug == Bug::EffectIgnoresItsKey || !charges.contains(&call.key) {
                charges.push(call.key);
            }
        });
        Ok(reflect(&call.event))
    };
    let service = charges.clone();
    Simulation::new(seed, Timestamp::UNIX_EPOCH)
        .context(move || context().projection(tallies).effect("charge", service.clone(), charge))
        .context(downstream)
        .invariant("each day is added, charged and copied once", async move |world| {
            let days = Vec::from_iter(1..=world.now().as_second() / 86_400);
            for context in ["test", "downstream"] {
                assert_eq!(seen(world.runtime(context), "a").await, days);
            }
            assert_eq!(charges.get().len(), days.len());
            Ok(())
        })
        .run(async |world| {
            for day in 1..=15 {
                let request = Request::new("a", Do::Add(day));
                let request = if bug == Bug::ClientSendsNoKey {
                    request
                } else {
                    request.key(day.to_string())
                };
                world
                    .act(async |world| {
                        Ok(world
                            .runtime("test")
                            .sender::<Counter>()?
                            .request(request.clone())
                            .await?)
                    })
                    .await?;
                world.advance("1 day").await?;
            }
            Ok(())
        })
}

#[test]
fn sound_code_survives_every_seed_and_each_seed_repeats_exactly() {
    let runs = Vec::from_iter((0..60).map(|seed| simulate(seed, Bug::None).unwrap()));
    for (seed, run) in (0..).zip(&runs) {
        assert_eq!(simulate(seed, Bug::None).as_ref(), Ok(run));
    }
    assert_eq!(BTreeSet::from_iter(runs.iter().map(|run| &run.digest)).len(), 60);
    assert!(runs.iter().map(|run| run.crashes).sum::<u64>() > 60);
    assert!(runs.iter().map(|run| run.faults).sum::<u64>() > 600);
}

#[test]
fn a_planted_bug_is_found_and_its_seed_replays_it() {
    for bug in [Bug::EffectIgnoresItsKey, Bug::ClientSendsNoKey] {
        let found = (0..20).find_map(|seed| simulate(seed, bug).err()).unwrap();
        assert_mentions(&found, &[&format!("seed {}", found.seed), "charged and copied once"]);
        assert_eq!(simulate(found.seed, bug), Err(found));
    }
}
