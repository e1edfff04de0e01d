use std::fmt::Debug;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::claim::Claim;
use super::decision::Decision;
use super::error::Rejection;
use super::event::Event;
use super::other::Involved;

/// What an aggregate remembers. It starts as `Default` and changes only by applying events.
pub trait State:
    Default + PartialEq + Debug + Serialize + DeserializeOwned + Send + 'static
{
    /// The enum of everything that can happen to it.
    type Event: Event;

    /// Keeps snapshots from one build to the next, so that a long stream is not replayed after each
    /// release. Raise it whenever `apply` or an upcaster changes what a history comes to; `verify`
    /// and `rehearse` find a raise that was forgotten.
    const SNAPSHOT_VERSION: Option<u32> = None;

    /// Folds in one event. It runs again on every replay, so it must depend on nothing else.
    fn apply(&mut self, event: &Self::Event);
}

/// The behaviour of one type of aggregate. The value holds its pure domain services, if any.
pub trait Aggregate: Send + Sync + 'static {
    /// Its name in the log and in URLs. Changing it leaves the old streams behind.
    const NAME: &str;
    /// What each aggregate of this type remembers.
    type State: State;
    /// The enum of everything that it can be asked to do. A command travels between nodes as JSON,
    /// and is refused if it would not arrive equal.
    type Command: PartialEq + Serialize + DeserializeOwned + Send + 'static;

    /// The names of the aggregate types that [`involves`](Self::involves) may list, with
    /// [`UNIQUE`](crate::UNIQUE) if it lists unique values.
    const INVOLVES: &[&str] = &[];

    /// Emits events, does nothing, or rejects. A rejection undoes what was emitted before it.
    fn decide(
        &self,
        command: Self::Command,
        it: &mut Decision<Self::State>,
    ) -> Result<(), Rejection>;

    /// Every claim that the decision on `command` may pass to [`Decision::claim`].
    /// The runtime looks them up before it decides.
    fn claims(&self, _command: &Self::Command) -> Vec<Claim> {
        Vec::new()
    }

    /// The other aggregates and the unique values that the decision on `command` may look at or
    /// change, given this aggregate's `state`. Nothing else changes them meanwhile, and the events
    /// of all are one commit.
    fn involves(&self, _command: &Self::Command, _state: &Self::State) -> Vec<Involved> {
        Vec::new()
    }

    /// Whether only code inside the context may send `command`. HTTP callers get 403.
    fn is_internal(_command: &Self::Command) -> bool {
        false
    }
}

/// Something that commands are addressed to: any [`Aggregate`], or `()` for nobody.
///
/// Implement it to call another context's aggregate without importing its behaviour, or to name
/// the commands that [a handler](crate::Context::aggregate_behind) takes.
pub trait Target: 'static {
    /// The aggregate's name.
    const AGGREGATE: &str;
    /// The commands that it takes.
    type Command: PartialEq + Serialize + DeserializeOwned + Send + 'static;

    /// As [`Aggregate::is_internal`], for the commands that a handler takes.
    fn is_private(_command: &Self::Command) -> bool {
        false
    }
}

impl<A: Aggregate> Target for A {
    const AGGREGATE: &str = A::NAME;
    type Command = A::Command;

    fn is_private(command: &A::Command) -> bool {
        A::is_internal(command)
    }
}

impl Target for () {
    const AGGREGATE: &str = "";
    type Command = NoCommand;
}

/// The commands of nobody: there are none.
#[derive(PartialEq, Serialize, serde::Deserialize)]
pub enum NoCommand {}

/// The events of aggregate `A`.
pub type EventOf<A> = <<A as Aggregate>::State as State>::Event;
