//! Runs an aggregate type's command handler: in order for one aggregate, at once for several.

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::BoxFuture;
use indexmap::map::Entry;

use super::job::{ByAddress, Inbox, Job};
use crate::engine::actor::{Child, Mailbox, Tasks, Worker};
use crate::engine::domain_calls::DomainCalls;
use crate::model::caller::Caller;
use crate::model::error::{Failure, Result};
use crate::model::tenant::Address;
use crate::model::trace::Trace;

/// The user's handler, which turns a command `C` into a command `D`.
pub type Handle<C, D> =
    Box<dyn Fn(String, C) -> BoxFuture<'static, Result<D, Failure>> + Send + Sync>;

pub struct HandlerSetup<C, D> {
    pub handle: Handle<C, D>,
    pub calls: DomainCalls,
    pub timeout: Duration,
    pub shards: Arc<dyn Inbox<D>>,
}

impl<C: Send + 'static, D: Send + 'static> HandlerSetup<C, D> {
    pub fn child(self, aggregate: &str, mailbox: &Mailbox<Job<C>>) -> Child {
        let (setup, notifier) = (Arc::new(self), mailbox.notifier.clone());
        Child::new(format!("the handler of `{aggregate}`"), mailbox, move || Handler {
            setup: setup.clone(),
            busy: ByAddress::default(),
            tasks: Tasks::new(&notifier),
        })
    }

    async fn run(&self, job: Job<C>) {
        let (id, trace) = (job.address.id.to_string(), job.provenance.trace());
        let caller = Caller::context(&job.address.tenant, job.provenance.meta());
        let (command, join) = job.split();
        let handled = async {
            let command = command?;
            let handled = async { (self.handle)(id, command).await };
            let handled = Caller::within(caller, self.calls.run_within(self.timeout, handled));
            Trace::within(trace, handled).await.map_err(Box::new)
        };
        self.shards.post(join(handled.await));
    }
}

struct Handler<C, D> {
    setup: Arc<HandlerSetup<C, D>>,
    /// The aggregates that have a task running, and the commands that came since.
    busy: ByAddress<Vec<Job<C>>>,
    tasks: Tasks<Address>,
}

impl<C: Send + 'static, D: Send + 'static> Worker for Handler<C, D> {
    type Message = Job<C>;

    async fn handle(&mut self, jobs: Vec<Job<C>>) -> Result {
        for address in self.tasks.finished() {
            if let Some(next) = self.busy.swap_remove(&address).filter(|next| !next.is_empty()) {
                self.run(address, next);
            }
        }
        for job in jobs {
            match self.busy.entry(job.address.clone()) {
                Entry::Occupied(mut next) => next.get_mut().push(job),
                Entry::Vacant(idle) => {
                    let address = idle.into_key();
                    self.run(address, vec![job]);
                }
            }
        }
        Ok(())
    }
}

impl<C: Send + 'static, D: Send + 'static> Handler<C, D> {
    fn run(&mut self, address: Address, jobs: Vec<Job<C>>) {
        self.busy.insert(address.clone(), Vec::new());
        let setup = self.setup.clone();
        self.tasks.spawn(async move {
            for job in jobs {
                setup.run(job).await;
            }
            address
        });
    }
}
