//! The dice of a simulation, and the brief faults that they decide.

use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use parking_lot::Mutex;

use crate::engine::subscribe::replacements::{Erasing, RedactedSince, Replacements};
use crate::engine::subscribe::upstream::{Feed, Found, Pull, Pulled, Search};
use crate::model::error::{Error, Result};
use crate::model::event::EventId;
use crate::model::query::ViewPort;

#[derive(Clone)]
pub struct Faults(Arc<Mutex<State>>);

struct State {
    dice: fastrand::Rng,
    is_active: bool,
    count: u64,
}

impl Faults {
    pub fn new(seed: u64) -> Self {
        let dice = fastrand::Rng::with_seed(seed);
        Self(Arc::new(Mutex::new(State { dice, is_active: false, count: 0 })))
    }

    pub fn random(&self, bound: u64) -> u64 {
        self.0.lock().dice.u64(..bound)
    }

    pub fn pick(&self, count: usize) -> usize {
        self.random(count as u64) as usize
    }

    pub fn is_active(&self) -> bool {
        self.0.lock().is_active
    }

    pub fn set_active(&self, is_active: bool) {
        self.0.lock().is_active = is_active;
    }

    /// How many faults there have been.
    pub fn count(&self) -> u64 {
        self.0.lock().count
    }

    pub fn record(&self) {
        self.0.lock().count += 1;
    }

    /// Whether a fault that comes once in so many times comes now.
    pub fn strikes(&self, one_in: u64) -> bool {
        let strikes = self.is_active() && self.random(one_in) == 0;
        self.0.lock().count += u64::from(strikes);
        strikes
    }

    /// Lets other tasks go first, or once in so many times takes up to four seconds.
    pub fn delay(&self, slow_one_in: u64) -> impl Future<Output = ()> + use<> {
        let roll = self.is_active().then(|| (self.random(slow_one_in), 1 + self.random(40)));
        async move {
            match roll {
                Some((0, size)) => tokio::time::sleep(Duration::from_millis(size * 100)).await,
                Some((roll, size)) if roll % 4 == 1 => give_way(size).await,
                _ => {}
            }
        }
    }

    /// Now and then fails, or delays.
    pub fn interfere(&self) -> BoxFuture<'static, Result> {
        match self.strikes(16) {
            true => async { Err(Error::Unavailable("a simulated fault".into())) }.boxed(),
            false => self.delay(16).map(Ok).boxed(),
        }
    }
}

/// Lets every other task run so many times. Work takes no virtual time, so only this can land
/// in the middle of it.
pub async fn give_way(turns: u64) {
    for _ in 0..turns {
        tokio::task::yield_now().await;
    }
}

/// A link between contexts that loses requests and replies.
pub struct FaultyFeed(pub Arc<dyn Feed>, pub Faults);

impl Erasing for FaultyFeed {
    fn replacements(&self, wanted: RedactedSince) -> BoxFuture<'_, Result<Replacements>> {
        async {
            self.1.interfere().await?;
            self.0.replacements(wanted).await
        }
        .boxed()
    }
}

impl Feed for FaultyFeed {
    fn pull(&self, pull: Pull) -> BoxFuture<'_, Result<Pulled>> {
        async {
            self.1.interfere().await?;
            let pulled = self.0.pull(pull).await?;
            self.1.interfere().await.map(|()| pulled)
        }
        .boxed()
    }

    fn view(&self, name: &str) -> Result<Arc<dyn ViewPort>> {
        self.0.view(name)
    }

    fn causes(&self, event: EventId) -> BoxFuture<'_, Result<Found>> {
        self.0.causes(event)
    }

    fn search(&self, search: Search) -> BoxFuture<'_, Result<Found>> {
        self.0.search(search)
    }
}
