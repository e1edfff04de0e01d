//! An aggregate type as a router sees it, with the type of its commands erased.

use std::any::Any;
use std::sync::Arc;

use serde_json::Value;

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
    /// Whether decoding leaves out nothing but nulls.
    pub reads_whole: fn(&str) -> bool,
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
            reads_whole: |text| {
                let parses = |text: &str| json::parse::<A::Command>(text.as_bytes()).is_ok();
                parses(text)
                    || parses(
                        &without_nulls(&mut serde_json::from_str(text).unwrap_or_default())
                            .to_string(),
                    )
            },
        }
    }
}

fn without_nulls(value: &mut Value) -> &Value {
    match value {
        Value::Object(fields) => fields.retain(|_, field| !without_nulls(field).is_null()),
        Value::Array(items) => items.iter_mut().for_each(|item| _ = without_nulls(item)),
        _ => {}
    }
    value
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
