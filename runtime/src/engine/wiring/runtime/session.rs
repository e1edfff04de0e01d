//! A running context, as one caller has it.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use super::Runtime;
use crate::model::Text;
use crate::model::aggregate::{Aggregate, EventOf, Target};
use crate::model::caller::Caller;
use crate::model::envelope::Envelope;
use crate::model::error::{Error, Result, guarded};
use crate::model::needs::Host;
use crate::model::reader::Reader;
use crate::model::recorded::Recorded;
use crate::model::sender::{Reply, Request, Sender};
use crate::model::view::View;

/// A context as one [`Caller`] has it: within that caller's tenant, and under the context's rules.
/// Its commands carry the caller as their `user`.
///
/// Get one from [`Runtime::as_caller`], or as an argument of a route's handler.
#[derive(Clone)]
pub struct Session {
    pub(crate) runtime: Runtime,
    caller: Caller,
    /// The request's idempotency key, and how many commands have been sent with it.
    key: Option<Arc<(Text, AtomicU32)>>,
}

impl Runtime {
    /// The context as `caller` has it.
    pub fn as_caller(&self, caller: Caller) -> Session {
        Session { runtime: self.clone(), caller, key: None }
    }
}

impl Session {
    /// Whose session it is.
    pub fn caller(&self) -> &Caller {
        &self.caller
    }

    /// As [`Runtime::send`]. In a route, it applies the request's `Idempotency-Key`, so a repeat
    /// of the request that sends the same commands in the same order changes nothing.
    pub async fn send<A: Target>(&self, id: impl AsRef<str>, command: A::Command) -> Result<Reply> {
        let key =
            self.key.as_deref().map(|(key, sent)| match sent.fetch_add(1, Ordering::Relaxed) {
                0 => key.clone(),
                number => format!("{key} {number}").into(),
            });
        self.sender::<A>()?.request(Request { key, ..Request::new(id, command) }).await
    }

    #[cfg(feature = "http")]
    pub(crate) fn with_key(self, key: Option<Text>) -> Self {
        Self { key: key.map(|key| Arc::new((key, AtomicU32::new(0)))), ..self }
    }

    /// As [`Runtime::state`]. In a context that authorises, this and the next two need
    /// [`authorize_events`](crate::Context::authorize_events) or the scope `admin`.
    pub async fn state<A: Aggregate>(&self, id: &str) -> Result<(u64, A::State)> {
        self.read_raw(self.runtime.state::<A>(id)).await
    }

    /// As [`Runtime::stream`].
    pub async fn stream<A: Aggregate>(
        &self,
        id: &str,
        version: u64,
        limit: usize,
    ) -> Result<Vec<Envelope<EventOf<A>>>> {
        self.read_raw(self.runtime.stream::<A>(id, version, limit)).await
    }

    /// As [`Runtime::events`]. Tenants share the positions, so each sees gaps.
    pub async fn events(&self, position: u64, limit: usize) -> Result<Vec<Recorded>> {
        self.read_raw(self.runtime.events(position, limit)).await
    }

    /// Fails unless the caller may read what no rule filters.
    pub(crate) fn check_raw(&self) -> Result {
        self.caller.check()?;
        let rule = self.runtime.0.services.raw_rule.as_ref().filter(|_| self.caller.is_ruled());
        if rule.map_or(Ok(true), |rule| guarded(|| rule(&self.caller)))? {
            return Ok(());
        }
        let rule = "this reads events, so it needs the scope `admin`, or a rule from \
                    `.authorize_events` that lets you";
        Err(Error::Forbidden(rule.into()))
    }

    async fn read_raw<T>(&self, read: impl Future<Output = Result<T>>) -> Result<T> {
        self.check_raw()?;
        Caller::within(Some(self.caller.clone()), read).await
    }
}

impl Host for Session {
    fn sender<A: Target>(&self) -> Result<Sender<A>> {
        Ok(self.runtime.sender()?.bound_to(Some(self.caller.clone())))
    }

    fn reader<V: View>(&self) -> Result<Reader<V>> {
        Ok(self.runtime.reader()?.bound_to(Some(self.caller.clone())))
    }
}
