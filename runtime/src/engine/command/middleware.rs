//! The steps that every command passes before it is admitted. A step may change the command's
//! metadata, or stop it with an error.

use std::sync::Arc;
use std::time::Duration;

use super::job::Expected;
use crate::engine::log::Preconditions;
use crate::model::Text;
use crate::model::aggregate::Target;
use crate::model::caller::Caller;
use crate::model::error::{Error, Rejection, Result, guarded};
use crate::model::limits::{ID_BYTES, check_text};
use crate::model::meta::USER;
use crate::model::provenance::{Lineage, Provenance};
use crate::model::sender::Request;
use crate::model::tenant::no_tenants;
use crate::model::trace::Trace;

/// A command on its way through the middleware.
pub struct Inbound<C> {
    pub request: Request<C>,
    pub origin: Origin,
    /// What the command's events will say of their cause.
    pub provenance: Provenance,
}

/// What a sender adds to its request. The default is for code in this process.
#[derive(Default)]
pub struct Origin {
    /// How long the sender waits for admission. `None` is as long as it takes.
    pub admission_timeout: Option<Duration>,
    /// Replaces the request's expected version.
    pub expected: Option<Expected>,
    /// Another spelling of the request's key.
    pub key_alias: Option<Text>,
    /// Is set if a workflow or an effect sends the command.
    pub reaction: Option<Reacting>,
    pub preconditions: Preconditions,
}

#[derive(Clone, Copy)]
pub struct Reacting {
    pub lineage: Lineage,
    /// Whether the reaction sends another command if this one is refused.
    pub has_compensation: bool,
}

pub type Middleware<C> = Box<dyn Fn(&mut Inbound<C>) -> Result + Send + Sync>;

/// Says who may send which commands.
pub type CommandRule<C> = Arc<dyn Fn(&Caller, &str, &C) -> Result<(), Rejection> + Send + Sync>;

/// The steps for the commands of `T`, in order. They come before the look-up of an idempotency key,
/// so a caller who may not send a command does not get its stored reply either.
pub fn middleware<T: Target>(
    is_replica: bool,
    is_single_tenant: bool,
    rule: Option<CommandRule<T::Command>>,
) -> Vec<Middleware<T::Command>> {
    let mut steps: Vec<Middleware<_>> = vec![Box::new(check_caller::<T>)];
    if is_replica {
        steps.push(Box::new(refuse_on_a_replica));
    }
    if is_single_tenant {
        steps.push(Box::new(refuse_a_tenant));
    }
    steps.push(Box::new(check_id_and_key));
    if let Some(rule) = rule {
        steps.push(Box::new(move |inbound| authorize(&rule, &inbound.request)));
    }
    steps.push(Box::new(record_provenance));
    steps
}

/// The rule for an aggregate type that has none of its own, in a context that authorises.
pub fn admins_only<T: Target>() -> CommandRule<T::Command> {
    Arc::new(|_, _, _| {
        let name = T::AGGREGATE;
        let advice =
            format!("`{name}` has no rule from `.authorize`, so it needs the scope `admin`");
        Err(Rejection::new("no-rule", advice))
    })
}

fn check_caller<T: Target>(Inbound { request, .. }: &mut Inbound<T::Command>) -> Result {
    let Some(caller) = request.caller.as_ref().filter(|it| !it.is_the_context()) else {
        return Ok(());
    };
    if T::is_private(&request.command) {
        return Err(Error::Forbidden("only the context itself may send this command".into()));
    }
    if request.meta.get(USER).is_some() {
        caller.check_delegation()?;
    }
    caller.check()
}

fn authorize<C>(rule: &CommandRule<C>, request: &Request<C>) -> Result {
    let Some(caller) = request.caller.as_ref().filter(|it| it.is_ruled()) else { return Ok(()) };
    let verdict = guarded(|| rule(caller, &request.id, &request.command))?;
    verdict.map_err(|rejection| Error::Forbidden(Error::from(rejection).to_string()))
}

fn refuse_on_a_replica<C>(_: &mut Inbound<C>) -> Result {
    let advice = "this is a read-only replica; send commands to the context that it follows";
    Err(Error::Forbidden(advice.into()))
}

fn refuse_a_tenant<C>(Inbound { request, .. }: &mut Inbound<C>) -> Result {
    match request.caller.as_ref().and_then(Caller::tenant_name) {
        Some(_) => Err(no_tenants()),
        None => Ok(()),
    }
}

fn check_id_and_key<C>(Inbound { request, .. }: &mut Inbound<C>) -> Result {
    check_text("id", &request.id, ID_BYTES)?;
    request.key.iter().try_for_each(|key| check_text("key", key, ID_BYTES))
}

fn record_provenance<C>(inbound: &mut Inbound<C>) -> Result {
    let lineage = inbound.origin.reaction.map(|reaction| reaction.lineage);
    let meta = inbound.request.take_meta();
    meta.check()?;
    inbound.provenance = Provenance::new(lineage, Trace::current(), meta);
    Ok(())
}
