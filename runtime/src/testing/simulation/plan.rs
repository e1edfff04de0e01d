//! Describes a system to simulate, and runs it.

use std::rc::Rc;

use futures_util::FutureExt;
use jiff::Timestamp;

use super::world::{Plan, World};
use super::{Counterexample, History, Simulated};
use crate::engine::wiring::Context;
use crate::model::error::{Failure, guarded_async};

/// A system to simulate. One seed gives one run, exactly.
///
/// While the contexts work, it crashes them, fails and loses their writes, delays and breaks the
/// links between them, and fails their effects, handlers and processes before or after the call.
/// So domain code must take time only from its context, and use no randomness or hash order.
///
/// ```
/// use bailiwick::testing::Simulation;
/// # let context = || bailiwick::Context::new("bank");
///
/// let run = Simulation::new(7, "2024-01-01T00:00Z".parse()?)
///     .context(context)
///     .invariant("nothing is parked", async |world| {
///         assert_eq!(world.runtime("bank").status().dead_letters, 0);
///         Ok(())
///     })
///     .run(async |world| world.advance("35 days").await)?;
/// println!("{}", run.digest);
/// # Ok::<(), bailiwick::Failure>(())
/// ```
#[must_use = "call `run`"]
pub struct Simulation(Plan);

impl Simulation {
    /// A simulation whose clocks begin at `start`.
    pub fn new(seed: u64, start: Timestamp) -> Self {
        Self(Plan { seed, start, nodes: 1, ..Plan::default() })
    }

    /// Adds a context, which `build` makes anew for each node and after each crash. Contexts are
    /// connected to the ones that they subscribe to.
    pub fn context(mut self, build: impl Fn() -> Context + 'static) -> Self {
        self.0.contexts.push(Rc::new(build));
        self
    }

    /// Runs each context on so many nodes that share a store, as on PostgreSQL. The default is 1.
    ///
    /// Nodes also freeze, lose their store, hand their work over and have skewed clocks. Messages
    /// between them are lost, late, or cut off in one direction.
    ///
    /// # Panics
    /// If `count` is 0.
    pub fn nodes(mut self, count: usize) -> Self {
        assert!(count > 0, "a context needs at least one node");
        self.0.nodes = count;
        self
    }

    /// Adds a check that must succeed, without a panic, whenever the system has fallen quiet.
    pub fn invariant(
        mut self,
        name: &'static str,
        check: impl AsyncFn(&World) -> Result<(), Failure> + 'static,
    ) -> Self {
        let check = Rc::new(check);
        self.0.when_quiet.push((
            name,
            Box::new(move |world| {
                let check = check.clone();
                async move { check(world).await }.boxed_local()
            }),
        ));
        self
    }

    /// Adds a check that must succeed, without a panic, after every commit of every context. So it
    /// finds a wrong state even if a workflow mends it a moment later.
    ///
    /// The check is given the past, so it should look at nothing but the [`History`].
    pub fn always(
        mut self,
        name: &'static str,
        check: impl Fn(&History) -> Result<(), Failure> + 'static,
    ) -> Self {
        self.0.always.push((name, Box::new(check)));
        self
    }

    /// Plays `script`, and then runs until quiet. It blocks, on a tokio runtime of its own.
    pub fn run(
        self,
        script: impl AsyncFnOnce(&mut World) -> Result<(), Failure>,
    ) -> Result<Simulated, Counterexample> {
        let mut tokio = tokio::runtime::Builder::new_current_thread();
        let tokio = tokio.enable_time().start_paused(true).build().expect("it needs no resource");
        tokio.block_on(async {
            let (seed, mut world) = (self.0.seed, World::new(self.0));
            let outcome = guarded_async(async {
                world.begin().await?;
                script(&mut world).await?;
                world.settle().await
            });
            // A broken history is the cause of whatever failed after it.
            let outcome = outcome.await;
            match world.check_history().and(outcome).and_then(|()| world.summary()) {
                Ok(summary) => Ok(summary),
                Err(cause) => {
                    Err(Counterexample { seed, time: world.now(), cause: cause.to_string() })
                }
            }
        })
    }
}
