//! An aggregate type as a router sees it, with the type of its commands erased.

use std::any::Any;
use std::sync::Arc;

use crate::engine::actor::{Child, Mailbox};
use crate::engine::command::{Inbox, Job, ShardReset, Sharding};
use crate::model::aggregate::Target;
use crate::model::error::{Result, guarded};
use crate::model::json;

pub type AnyCommand = Box<dyn Any + Send>;

/// The part of a command's path that comes after the router.
pub struct Destination {
    pub aggregate: &'static str,
    pub sharding: Sharding,
    /// The handler, or the shards.
    pub inbox: Box<dyn Inbox<AnyCommand>>,
    /// One for each shard.
    pub resets: Vec<ShardReset>,
    pub encode: fn(&AnyCommand) -> Result<String>,
    pub decode: fn(&str) -> Result<AnyCommand>,
}

impl Destination {
    pub fn new<A: Target>(
        inbox: Arc<dyn Inbox<A::Command>>,
        sharding: Sharding,
        resets: Vec<ShardReset>,
    ) -> Self {
        Self {
            aggregate: A::AGGREGATE,
            sharding,
            inbox: Box::new(Downcast(inbox)),
            resets,
            encode: |command| {
                let command: &A::Command = command.downcast_ref().expect(ONE_TYPE);
                guarded(|| json::write_faithfully(command)).flatten()
            },
            decode: |text| Ok(Box::new(json::read::<A::Command>(text.as_bytes())?)),
        }
    }
}

/// A router, and its inbox.
pub struct Routed {
    pub mailbox: Mailbox<Job<AnyCommand>>,
    pub child: Child,
}

impl Routed {
    pub fn inbox<C: Send + 'static>(&self) -> Arc<dyn Inbox<C>> {
        Arc::new(Erase(self.mailbox.clone()))
    }
}

const ONE_TYPE: &str = "a router gets the commands of one aggregate type";

struct Erase(Mailbox<Job<AnyCommand>>);

impl<C: Send + 'static> Inbox<C> for Erase {
    fn post(&self, job: Job<C>) {
        self.0.post(job.map(|command| Box::new(command) as AnyCommand));
    }
}

struct Downcast<C>(Arc<dyn Inbox<C>>);

impl<C: 'static> Inbox<AnyCommand> for Downcast<C> {
    fn post(&self, job: Job<AnyCommand>) {
        self.0.post(job.map(|command| *command.downcast().expect(ONE_TYPE)));
    }
}
