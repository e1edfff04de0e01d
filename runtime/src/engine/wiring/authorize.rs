//! The part of a [`Context`] that says who may do what.

use std::sync::Arc;

use super::Context;
use crate::model::aggregate::Target;
use crate::model::caller::Caller;
use crate::model::error::Rejection;
use crate::model::view::View;

/// A context that has any rule *authorises*: whatever has no rule is then closed. Rules apply to
/// every [`Caller`] that lacks the scope `admin`, and never to the context's own blocks.
impl Context {
    /// Says who may send which commands to aggregates of type `A`. The `rule` gets the aggregate's
    /// id too. Its refusal is [`Error::Forbidden`](crate::Error::Forbidden), and is not stored.
    pub fn authorize<A: Target>(
        mut self,
        rule: impl Fn(&Caller, &str, &A::Command) -> Result<(), Rejection> + Send + Sync + 'static,
    ) -> Self {
        self.rules.add_for_commands::<A>(Arc::new(rule));
        self
    }

    /// Says who may read all of the view `V`.
    pub fn authorize_view<V: View>(
        mut self,
        rule: impl Fn(&Caller) -> bool + Send + Sync + 'static,
    ) -> Self {
        self.rules.add_for_view::<V>(Arc::new(rule));
        self
    }

    /// Says which rows of `V` a caller sees who may not read it all. The `rule` gets each row's key
    /// too. The other rows are in no page, count or cursor, as if they were not there.
    pub fn authorize_rows<V: View>(
        mut self,
        rule: impl Fn(&Caller, &str, &V) -> bool + Send + Sync + 'static,
    ) -> Self {
        self.rules.add_for_rows(rule);
        self
    }

    /// Says who may read what no other rule filters: events, streams, states and causes. A context
    /// that subscribes to this one needs that too.
    pub fn authorize_events(
        mut self,
        rule: impl Fn(&Caller) -> bool + Send + Sync + 'static,
    ) -> Self {
        self.rules.add_for_events(Arc::new(rule));
        self
    }
}

impl Context {
    /// Refuses every command in a named tenant. It is for a context whose effects, processes or
    /// webhooks deal with a system that would mix tenants up.
    pub fn single_tenant(mut self) -> Self {
        self.rules.is_single_tenant = true;
        self
    }
}
