use std::marker::PhantomData;

use serde::{Deserialize, Serialize};

use super::aggregate::{Aggregate, State};
use super::decision::Decision;
use super::error::{Error, Rejection, Result};
use super::event::Contract;
use super::needs::{Host, Needs};
use super::sender::{Request, Sender};

/// Lets a process publish events of its own, such as a `FraudDetected`. Register them with
/// [`Context::publishes`](crate::Context::publishes).
pub struct Publisher<E: Contract>(Sender<Published<E>>);

impl<E: Contract> Publisher<E> {
    /// Appends `event` to the stream `id`, unless that stream has had an event with `key`.
    pub async fn publish(&self, id: &str, key: &str, event: E) -> Result {
        match self.0.request(Request::new(id, event).key(key)).await {
            // A later tick may describe the same finding in other words.
            Ok(_) | Err(Error::KeyReused) => Ok(()),
            Err(error) => Err(error),
        }
    }
}

impl<E: Contract> Clone for Publisher<E> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<E: Contract> Needs for Publisher<E> {
    fn resolve(host: &impl Host) -> Result<Self> {
        host.sender().map(Self)
    }
}

/// A process's stream is an aggregate that remembers nothing and emits whatever it is sent.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Published<E>(PhantomData<E>);

impl<E> Default for Published<E> {
    fn default() -> Self {
        Self(PhantomData)
    }
}

impl<E: Contract> State for Published<E> {
    type Event = E;

    fn apply(&mut self, _: &E) {}
}

impl<E: Contract> Aggregate for Published<E> {
    const NAME: &str = E::AGGREGATE;
    type State = Self;
    type Command = E;

    fn decide(&self, event: E, it: &mut Decision<Self>) -> Result<(), Rejection> {
        it.emit(event);
        Ok(())
    }

    fn is_internal(_: &E) -> bool {
        true
    }
}
