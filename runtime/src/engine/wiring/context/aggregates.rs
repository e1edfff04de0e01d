//! The part of a [`Context`] that adds aggregate types.

use std::any::TypeId;

use serde::de::DeserializeOwned;

use super::Context;
use crate::engine::command::{Handle, replay_state};
use crate::engine::wiring::directory::Supplier;
use crate::engine::wiring::host::{self, Front, Wire, host};
use crate::engine::wiring::plans::AggregatePlan;
use crate::engine::wiring::uses::Uses;
use crate::model::aggregate::{Aggregate, EventOf, State, Target};
use crate::model::error::Failure;
use crate::model::json::short_name;
use crate::model::needs::Needs;
use crate::model::unique::{UNIQUE, Unique};
use crate::schema::shape::Shape;
use crate::schema::source::Source;

impl Context {
    /// Adds an aggregate type.
    pub fn aggregate<A: Aggregate>(self, aggregate: A) -> Self {
        self.host::<A, A>(aggregate, host::no_handler(), None)
    }

    /// Adds an aggregate type whose commands first go through `handler`.
    ///
    /// The handler gets the aggregate's id, the command and its [`Needs`], and gives the command
    /// to decide on. If it fails with a [`Rejection`](crate::Rejection), that is the outcome.
    /// It runs off the shard, and holds up only later commands for the same aggregate.
    pub fn aggregate_with_handler<A: Aggregate, N: Needs, Fut>(
        self,
        aggregate: A,
        handler: impl Fn(String, A::Command, N) -> Fut + Send + Sync + 'static,
    ) -> Self
    where
        Fut: Future<Output = Result<A::Command, Failure>> + Send + 'static,
    {
        self.host_behind::<A, A, N, Fut>(aggregate, handler)
    }

    /// Like [`aggregate_with_handler`](Self::aggregate_with_handler), but the handler takes
    /// commands of another type, those of `_front`, and turns them into the aggregate's. Senders
    /// and rules then name `T`, whose [`AGGREGATE`](Target::AGGREGATE) is the aggregate's name.
    pub fn aggregate_behind<T: Target, A: Aggregate, N: Needs, Fut>(
        mut self,
        _front: T,
        aggregate: A,
        handler: impl Fn(String, T::Command, N) -> Fut + Send + Sync + 'static,
    ) -> Self
    where
        Fut: Future<Output = Result<A::Command, Failure>> + Send + 'static,
    {
        if T::AGGREGATE != A::NAME {
            let (front, name) = (short_name::<T>(), A::NAME);
            self.mistake(format!("`{front}::AGGREGATE` must be `{name}`, its aggregate's name"));
        }
        self.host_behind::<T, A, N, Fut>(aggregate, handler)
    }

    /// Says that the aggregate type which was added last [replies](crate::Decision::reply) with an
    /// `R`, for `/openapi.json`.
    pub fn replying<R: DeserializeOwned + 'static>(mut self) -> Self {
        match self.aggregates.last_mut() {
            Some(aggregate) => aggregate.reply = Some(Shape::of::<R>),
            None => self.mistake("`replying` must follow an aggregate".into()),
        }
        self
    }

    fn host_behind<T: Target, A: Aggregate, N: Needs, Fut>(
        self,
        aggregate: A,
        handler: impl Fn(String, T::Command, N) -> Fut + Send + Sync + 'static,
    ) -> Self
    where
        Fut: Future<Output = Result<A::Command, Failure>> + Send + 'static,
    {
        let wire: Wire<Handle<T::Command, A::Command>> = Box::new(move |directory| {
            let supplier = Supplier::new(directory, None)?;
            Ok(Box::new(move |id, command| supplier.call(|needs| handler(id, command, needs))))
        });
        self.host::<A, T>(aggregate, host::handler(A::NAME, wire), Some(Uses::of::<N>()))
    }

    fn host<A: Aggregate, T: Target>(
        mut self,
        aggregate: A,
        front: Front<T::Command, A::Command>,
        handler: Option<Uses>,
    ) -> Self {
        self.add_aggregate::<A, T>(aggregate, front, handler);
        self
    }

    fn add_aggregate<A: Aggregate, T: Target>(
        &mut self,
        aggregate: A,
        front: Front<T::Command, A::Command>,
        handler: Option<Uses>,
    ) {
        self.take_name("aggregate", A::NAME);
        self.add_source(Source::own::<EventOf<A>>(A::NAME));
        self.aggregates.push(AggregatePlan {
            name: A::NAME,
            host: Box::new(|hosting| host::<A, T>(aggregate, front, hosting)),
            command: TypeId::of::<T::Command>(),
            involves: A::INVOLVES,
            reply: None,
            replay_state: replay_state::<A::State>,
            commands: Shape::of::<T::Command>,
            state: Shape::of::<A::State>,
            snapshot_version: A::State::SNAPSHOT_VERSION,
            is_internal: |json| serde_json::from_value(json).is_ok_and(|it| T::is_private(&it)),
            handler,
        });
    }

    /// Adds unique values if a command involves them, and checks that the other types are there.
    pub(super) fn add_involved(&mut self) {
        let pairs =
            self.aggregates.iter().flat_map(|it| it.involves.iter().map(|to| (it.name, *to)));
        for (name, other) in Vec::from_iter(pairs) {
            match other {
                _ if self.names.contains(&("aggregate", other)) => {}
                UNIQUE => self.add_aggregate::<Unique, Unique>(Unique, host::no_handler(), None),
                _ => self.mistake(format!(
                    "`{name}` involves `{other}`, which is not registered; add it with `.aggregate(…)`"
                )),
            }
        }
    }
}
