//! Sends a reaction's commands, each keyed by the event, the reaction and its own number.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::cycles::Cycles;
use super::react::StepKeys;
use crate::engine::command::{AnyAggregate, CommandBus, Origin, Pending, Reacting, key_digest};
use crate::model::aggregate::Target;
use crate::model::commands::{Addressed, AnyCommand, Step};
use crate::model::error::{Error, Result};
use crate::model::name::named;
use crate::model::recorded::Recorded;
use crate::model::sender::Request;
use crate::model::tenant::Address;

pub struct Dispatcher<A: Target> {
    pub reaction: &'static str,
    /// `None` if the reaction sends no commands.
    bus: Option<Arc<CommandBus<A::Command>>>,
    others: BTreeMap<&'static str, Arc<dyn AnyAggregate>>,
    cycles: Cycles,
}

impl<A: Target> Dispatcher<A> {
    pub fn new(
        reaction: &'static str,
        bus: Option<Arc<CommandBus<A::Command>>>,
        others: BTreeMap<&'static str, Arc<dyn AnyAggregate>>,
    ) -> Self {
        Self { reaction, bus, others, cycles: Cycles::default() }
    }

    /// Reads steps that were written as JSON, provided that each command still fits its type.
    pub fn read(&self, json: &str) -> Result<Vec<Step<A::Command>>> {
        let steps = Step::read_all(json)?;
        for it in steps.iter().flat_map(|step| step.if_rejected.iter().chain([&step.command])) {
            if let AnyCommand::Written { aggregate, json: Ok(json) } = &it.command {
                named(&self.others, "aggregate", aggregate)?.check_json(json)?;
            }
        }
        Ok(steps)
    }

    /// The keys under which the replies to `steps` are stored, once they have been delivered.
    pub fn keys(
        &self,
        event: &Recorded,
        identity: &str,
        steps: &[Step<A::Command>],
    ) -> Vec<StepKeys> {
        let digest = |to: &Addressed<A::Command>, key: String| {
            let address = Address { tenant: event.tenant.clone(), id: to.id.clone() };
            key_digest(true, to.aggregate().unwrap_or(A::AGGREGATE), &address, &key)
        };
        let keys = |(number, step): (usize, &Step<A::Command>)| StepKeys {
            command: digest(&step.command, self.key(identity, number)),
            compensation: step
                .if_rejected
                .as_ref()
                .map(|it| digest(it, self.key(identity, number) + "c")),
        };
        steps.iter().enumerate().map(keys).collect()
    }

    /// Sends `steps` in answer to `event`. Their idempotency keys are made from `identity`.
    pub async fn deliver(
        &self,
        event: &Recorded,
        identity: &str,
        steps: Vec<Step<A::Command>>,
    ) -> Result {
        if !steps.is_empty() && self.cycles.is_endless(event, steps.len()) {
            return Err(Error::failed(format!(
                "an endless cycle: `{}` answers `{}` of `{}` with a command for `{}`, {} steps \
                 after the event {} began the chain",
                self.reaction,
                event.kind(),
                event.aggregate(),
                steps[0].command.aggregate().unwrap_or(A::AGGREGATE),
                event.depth(),
                event.correlation()
            )));
        }
        // Send the commands without waiting for replies. Before a second command to the same
        // aggregate, wait for all so far, so that a command that fails is never overtaken.
        let (mut under_way, mut ids) = (Vec::new(), foldhash::HashSet::default());
        for (number, Step { command, if_rejected }) in steps.into_iter().enumerate() {
            if !ids.insert(command.id.clone()) {
                self.finish(event, identity, std::mem::take(&mut under_way)).await?;
                ids = [command.id.clone()].into_iter().collect();
            }
            let key = self.key(identity, number);
            let pending = self.submit(event, command, key, if_rejected.is_some()).await;
            under_way.push(UnderWay { number, pending, if_rejected });
        }
        self.finish(event, identity, under_way).await
    }

    async fn finish(
        &self,
        event: &Recorded,
        identity: &str,
        steps: Vec<UnderWay<A::Command>>,
    ) -> Result {
        for UnderWay { number, pending, if_rejected } in steps {
            let mut outcome = async { pending?.await }.await;
            // An id that no aggregate can have is as final as a rejection. The shard turns a
            // handler's `Invalid`, which may not be final, into a stored rejection.
            if let (Err(Error::Rejected(_) | Error::Invalid { .. }), Some(command)) =
                (&outcome, if_rejected)
            {
                let pending =
                    self.submit(event, command, self.key(identity, number) + "c", false).await;
                outcome = async { pending?.await }.await;
                if let Err(Error::Rejected(rejection)) = &outcome {
                    tracing::warn!(reaction = self.reaction, cause = %event.event_id, "a compensation was rejected: {rejection}");
                }
            }
            match outcome {
                Err(Error::Rejected(rejection)) => {
                    tracing::info!(reaction = self.reaction, cause = %event.event_id, "a command was rejected: {rejection}");
                }
                other => _ = other?,
            }
        }
        Ok(())
    }

    fn key(&self, identity: &str, step: usize) -> String {
        format!("{identity}/{}/{step}", self.reaction)
    }

    async fn submit(
        &self,
        event: &Recorded,
        Addressed { id, command }: Addressed<A::Command>,
        key: String,
        has_compensation: bool,
    ) -> Result<Pending> {
        let reaction = Some(Reacting { lineage: event.descent(), has_compensation });
        let origin = Origin { reaction, ..Origin::default() };
        let request = Request { caller: event.caller_onward(), ..Request::new(id, ()).key(key) };
        match command {
            AnyCommand::Typed(command) => {
                let bus =
                    self.bus.as_ref().ok_or_else(|| Error::failed("there is nobody to send to"))?;
                bus.submit(request.try_map(|()| Ok(command))?, origin).await
            }
            AnyCommand::Written { aggregate, json } => {
                let json = json.map_err(|error| *error)?;
                let request = request.try_map(|()| Ok(json.as_bytes()))?;
                named(&self.others, "aggregate", &aggregate)?.submit_json(request, origin).await
            }
        }
    }
}

struct UnderWay<C> {
    number: usize,
    pending: Result<Pending>,
    if_rejected: Option<Addressed<C>>,
}
