use std::fmt::Display;
use std::panic::{AssertUnwindSafe, catch_unwind};

use futures_util::FutureExt;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::limits::cut;

/// A result whose error is the runtime's [`Error`] unless another is named.
pub type Result<T = (), E = Error> = std::result::Result<T, E>;

/// Any error from a handler, an effect or a process.
pub type Failure = Box<dyn std::error::Error + Send + Sync>;

/// An aggregate's refusal of a command. It is an outcome, not a failure.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[error("{message} ({code})")]
#[non_exhaustive]
pub struct Rejection {
    /// A stable name for programs, such as `insufficient-funds`.
    pub code: String,
    /// The reason, for people.
    pub message: String,
    /// What the decision explained before it refused.
    pub notes: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) value: Option<Box<str>>,
}

impl Rejection {
    /// A rejection with a stable `code` for programs and a `message` for people.
    pub fn new(code: impl Into<String>, message: impl Into<String>) -> Self {
        Self { code: code.into(), message: message.into(), notes: Vec::new(), value: None }
    }

    /// What the decision passed to [`Decision::reply`](crate::Decision::reply) before it refused.
    pub fn value<T: DeserializeOwned>(&self) -> Option<T> {
        serde_json::from_str(self.value.as_deref()?).ok()
    }
}

/// Why a call did not succeed. A command had no effect unless the error is
/// [`OutcomeUnknown`](Error::OutcomeUnknown).
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The aggregate or its handler refused the command.
    #[error(transparent)]
    Rejected(Rejection),
    /// The aggregate is not at the version that the caller expected.
    #[error("expected version {expected}, but the aggregate is at {actual}; read it again")]
    WrongVersion {
        /// The version that the caller named.
        expected: u64,
        /// The aggregate's version.
        actual: u64,
    },
    /// The idempotency key was first sent with another command.
    #[error("this idempotency key was used for another command; use a new key for each command")]
    KeyReused,
    /// The input is malformed.
    #[error("{field}: {message}")]
    Invalid {
        /// The path of the field at fault, such as `Deposit.amount`.
        field: String,
        /// What is wrong with it.
        message: String,
    },
    /// The input is past one of the [`limits`](crate::limits).
    #[error("{0}")]
    TooLarge(String),
    /// There is no such aggregate type, view, route or dead letter.
    #[error("{0}")]
    NotFound(String),
    /// The caller may not do this.
    #[error("{0}")]
    Forbidden(String),
    /// The context has no room for the request now.
    #[error("too many requests are waiting; try again shortly")]
    Busy,
    /// The context or its storage cannot serve now. It is safe to try again.
    #[error("{0}")]
    Unavailable(String),
    /// The command may or may not have been committed.
    #[error("outcome unknown: {0}; send the command again with the same idempotency key")]
    OutcomeUnknown(String),
    /// A view did not reach the position asked for in time. Commands up to it are committed.
    #[error("{0}")]
    ViewBehind(String),
    /// An upstream context no longer has the history that was read from it.
    #[error("{0}")]
    Diverged(String),
    /// Domain code panicked, returned an error, or met data that it cannot read.
    #[error("{0}")]
    Failed(String),
    /// Trying again cannot help. An effect that fails with it makes a dead letter at once.
    #[error("{0}")]
    Permanent(String),
    /// Stored data fails its integrity check.
    #[error("{0}")]
    Damaged(String),
    /// The context is wired or configured wrongly.
    #[error("{0}")]
    Setup(String),
}

impl Error {
    /// Reports a fault in domain code, such as a projection that cannot go on.
    pub fn failed(cause: impl Display) -> Self {
        Self::Failed(cut(cause.to_string()))
    }

    /// Reports malformed input in `field`.
    pub fn invalid(field: impl Into<String>, message: impl Display) -> Self {
        Self::Invalid { field: cut(field.into()), message: cut(message.to_string()) }
    }

    /// Whether the same call may succeed later with nothing changed.
    pub fn is_transient(&self) -> bool {
        matches!(
            self,
            Self::Busy | Self::Unavailable(_) | Self::OutcomeUnknown(_) | Self::ViewBehind(_)
        )
    }

    pub(crate) fn shutting_down() -> Self {
        Self::Unavailable("the context is shutting down".into())
    }

    /// Recovers a rejection or runtime error that domain code passed on with `?`.
    pub(crate) fn from_failure(failure: Failure) -> Self {
        match (failure.downcast_ref::<Self>(), failure.downcast_ref::<Rejection>()) {
            (Some(Self::Rejected(rejection)), _) | (_, Some(rejection)) => rejection.clone().into(),
            (Some(error), _) => error.clone(),
            _ => Self::failed(with_causes(&*failure)),
        }
    }
}

impl From<Rejection> for Error {
    /// A rejection may quote its input, and is stored if its command has a key, so it is cut here.
    fn from(rejection: Rejection) -> Self {
        let (code, message) = (cut(rejection.code), cut(rejection.message));
        Self::Rejected(Rejection { code, message, ..rejection })
    }
}

/// An error and its sources on one line.
pub(crate) fn with_causes(error: &dyn std::error::Error) -> String {
    let chain = std::iter::successors(Some(error), |error| error.source());
    chain.map(ToString::to_string).collect::<Vec<_>>().join(": ")
}

/// Runs domain code, turning a panic into an error.
pub(crate) fn guarded<T>(work: impl FnOnce() -> T) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).map_err(panicked)
}

/// Runs async domain code, turning a panic or failure into an error.
pub(crate) async fn guarded_async<T>(work: impl Future<Output = Result<T, Failure>>) -> Result<T> {
    AssertUnwindSafe(work).catch_unwind().await.map_err(panicked)?.map_err(Error::from_failure)
}

fn panicked(panic: Box<dyn std::any::Any + Send>) -> Error {
    let text = panic.downcast_ref::<String>().map(String::as_str);
    let text = text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("no message");
    Error::failed(format_args!("panicked: {text}"))
}
