use std::marker::PhantomData;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::aggregate::Target;
use super::error::{Error, Result};
use super::name::has_name;
use super::needs::Host;
use super::{Text, json};

/// What a workflow or an effect answers an event with: commands for aggregates of type `A`, and of
/// the type or the tuple of types in `Also`.
///
/// Each takes effect once, however often the event is delivered. Those for one aggregate run in
/// the order given. `Commands` with no type is the answer of an effect that never sends any.
#[must_use]
pub struct Commands<A: Target = (), Also: Targets = ()> {
    pub(crate) steps: Vec<Step<A::Command>>,
    also: PhantomData<fn() -> Also>,
}

pub(crate) struct Step<C> {
    pub command: Addressed<C>,
    pub if_rejected: Option<Addressed<C>>,
}

pub(crate) struct Addressed<C> {
    pub id: Text,
    pub command: AnyCommand<C>,
}

pub(crate) enum AnyCommand<C> {
    Typed(C),
    /// A command for one of the other types, as JSON.
    Written {
        aggregate: Text,
        json: Result<String, Box<Error>>,
    },
}

impl<A: Target, Also: Targets> Commands<A, Also> {
    /// No command.
    pub fn none() -> Self {
        Self { steps: Vec::new(), also: PhantomData }
    }

    /// One command, for the aggregate `id`.
    pub fn to(id: impl AsRef<str>, command: A::Command) -> Self {
        Self::none().and(id, command)
    }

    /// One more command.
    pub fn and(self, id: impl AsRef<str>, command: A::Command) -> Self {
        self.push(id, AnyCommand::Typed(command))
    }

    /// One more command, for an aggregate of a type in `Also`.
    pub fn and_to<B: Target>(self, id: impl AsRef<str>, command: B::Command) -> Self {
        self.push(id, Self::write::<B>(&command))
    }

    /// A compensating command, sent only if the last command above is rejected.
    ///
    /// # Panics
    /// If there is no command to compensate for.
    pub fn if_rejected(self, id: impl AsRef<str>, command: A::Command) -> Self {
        self.compensate(id, AnyCommand::Typed(command))
    }

    /// As [`if_rejected`](Self::if_rejected), for an aggregate of a type in `Also`.
    pub fn if_rejected_to<B: Target>(self, id: impl AsRef<str>, command: B::Command) -> Self {
        self.compensate(id, Self::write::<B>(&command))
    }

    fn push(mut self, id: impl AsRef<str>, command: AnyCommand<A::Command>) -> Self {
        let command = Addressed { id: id.as_ref().into(), command };
        self.steps.push(Step { command, if_rejected: None });
        self
    }

    fn compensate(mut self, id: impl AsRef<str>, command: AnyCommand<A::Command>) -> Self {
        let last = self.steps.last_mut().expect("`if_rejected` must follow a command");
        last.if_rejected = Some(Addressed { id: id.as_ref().into(), command });
        self
    }

    fn write<B: Target>(command: &B::Command) -> AnyCommand<A::Command> {
        const {
            assert!(
                has_name(Also::NAMES, B::AGGREGATE),
                "name this type of aggregate in the second parameter of `Commands`"
            );
        }
        let json = json::write_faithfully(command).map_err(Box::new);
        AnyCommand::Written { aggregate: B::AGGREGATE.into(), json }
    }
}

impl<A: Target, Also: Targets, Id: AsRef<str>> FromIterator<(Id, A::Command)>
    for Commands<A, Also>
{
    fn from_iter<I: IntoIterator<Item = (Id, A::Command)>>(commands: I) -> Self {
        commands.into_iter().fold(Self::none(), |all, (id, command)| all.and(id, command))
    }
}

/// A [`Target`], or a tuple of them.
pub trait Targets: 'static {
    #[doc(hidden)]
    const NAMES: &[&str];

    /// Fails unless `host` has each of them.
    #[doc(hidden)]
    fn check(host: &impl Host) -> Result;
}

impl<A: Target> Targets for A {
    const NAMES: &[&str] = &[A::AGGREGATE];

    fn check(host: &impl Host) -> Result {
        if A::AGGREGATE.is_empty() { Ok(()) } else { host.sender::<A>().map(drop) }
    }
}

macro_rules! tuple_targets {
    ($($part:ident)*) => {
        impl<$($part: Target),*> Targets for ($($part,)*) {
            const NAMES: &[&str] = &[$($part::AGGREGATE),*];

            fn check(host: &impl Host) -> Result {
                [$(<$part as Targets>::check(host)),*].into_iter().collect()
            }
        }
    };
}

tuple_targets!(A B);
tuple_targets!(A B C);
tuple_targets!(A B C D);
tuple_targets!(A B C D E);

/// A step as JSON. `to` and `rejected_to` name the types of commands that are not for the first.
#[derive(Serialize, Deserialize)]
struct WrittenStep {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    to: Option<Text>,
    id: Text,
    command: Box<RawValue>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    rejected_to: Option<Text>,
    if_rejected: Option<Written>,
}

/// An aggregate's id, and a command for it as JSON.
type Written = (Text, Box<RawValue>);

impl<C: PartialEq + Serialize + DeserializeOwned> Step<C> {
    /// `steps` as JSON, provided that they read back the same.
    pub fn write_all(steps: &[Self]) -> Result<String> {
        let write = |Self { command, if_rejected }: &Self| {
            let (to, (id, command)) = command.write()?;
            let (rejected_to, if_rejected) =
                if_rejected.as_ref().map(Addressed::write).transpose()?.unzip();
            Ok(WrittenStep { to, id, command, rejected_to: rejected_to.flatten(), if_rejected })
        };
        json::write(&steps.iter().map(write).collect::<Result<Vec<_>>>()?)
    }

    pub fn read_all(json: &str) -> Result<Vec<Self>> {
        let read = |WrittenStep { to, id, command, rejected_to, if_rejected }| {
            let if_rejected = if_rejected.map(|it| Addressed::read(rejected_to, it)).transpose()?;
            Ok(Self { command: Addressed::read(to, (id, command))?, if_rejected })
        };
        json::read::<Vec<_>>(json.as_bytes())?.into_iter().map(read).collect()
    }
}

impl<C: PartialEq + Serialize + DeserializeOwned> Addressed<C> {
    /// The name of the command's aggregate type, unless it is the first.
    pub fn aggregate(&self) -> Option<&str> {
        match &self.command {
            AnyCommand::Typed(_) => None,
            AnyCommand::Written { aggregate, .. } => Some(aggregate),
        }
    }

    pub fn write(&self) -> Result<(Option<Text>, Written)> {
        let json = match &self.command {
            AnyCommand::Typed(command) => json::write_faithfully(command)?,
            AnyCommand::Written { json, .. } => json.clone().map_err(|error| *error)?,
        };
        let json = RawValue::from_string(json).map_err(Error::failed)?;
        Ok((self.aggregate().map(Into::into), (self.id.clone(), json)))
    }

    fn read(aggregate: Option<Text>, (id, json): (Text, Box<RawValue>)) -> Result<Self> {
        let command = match aggregate {
            Some(aggregate) => AnyCommand::Written { aggregate, json: Ok(json.get().into()) },
            None => AnyCommand::Typed(json::read(json.get().as_bytes())?),
        };
        Ok(Self { id, command })
    }
}
