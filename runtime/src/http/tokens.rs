use std::str::FromStr;

use subtle::ConstantTimeEq;

use crate::model::caller::{Caller, Identity, Kind};
use crate::model::error::{Error, Result};
use crate::model::meta::USER;
use crate::model::name::is_a_name;

const SHORTEST_TOKEN: usize = 16;

/// What a token lets its bearer do.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    /// Read events, views, states and metrics, as a subscribing context does.
    Read,
    /// Send commands. It does not include reading.
    Command,
    /// Everything but `Delegate`, such as taking a backup or redriving a dead letter.
    Admin,
    /// Say which user a command is from, as a gateway or another context does.
    Delegate,
}

impl Scope {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Read => "read",
            Self::Command => "command",
            Self::Admin => "admin",
            Self::Delegate => "delegate",
        }
    }
}

impl FromStr for Scope {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let all = [Self::Read, Self::Command, Self::Admin, Self::Delegate];
        let found = all.into_iter().find(|it| it.name() == name);
        // What was given may be a token, so it is not repeated.
        found.ok_or_else(|| {
            Error::Setup("a scope must be `read`, `command`, `admin` or `delegate`".into())
        })
    }
}

/// The bearer tokens that a [`Server`](super::Server) accepts. Only their hashes are kept.
#[derive(Clone, Default)]
#[must_use]
pub struct Tokens(Vec<(blake3::Hash, Caller)>);

impl Tokens {
    /// Gives `token` one more scope.
    pub fn grant(self, token: &str, scope: Scope) -> Result<Self> {
        self.change(token, |caller| caller.scopes([scope.name()]))
    }

    /// Gives `token` a name, which rules see as its user and its commands carry as `user`.
    pub fn name(self, token: &str, name: &str) -> Result<Self> {
        if !is_a_name(name) {
            return Err(Error::Setup(
                "a token's name has 1 to 64 letters, digits, `-` and `_`".into(),
            ));
        }
        self.change(token, |caller| caller.change(|it| it.user = name.into()).meta(USER, name))
    }

    fn change(mut self, token: &str, change: impl FnOnce(Caller) -> Caller) -> Result<Self> {
        if token.len() < SHORTEST_TOKEN || !token.bytes().all(|byte| byte.is_ascii_graphic()) {
            return Err(Error::Setup(format!(
                "a token must have at least {SHORTEST_TOKEN} characters, all ASCII and none a space"
            )));
        }
        let hash = blake3::hash(token.as_bytes());
        let known = self.0.extract_if(.., |it| it.0 == hash).next();
        self.0.push((hash, change(known.map_or_else(program, |known| known.1))));
        Ok(self)
    }

    /// Adds the tokens in `list`, which has entries such as `read=TOKEN` and
    /// `NAME:read,command=TOKEN` between spaces or on lines of their own. A line that starts with
    /// `#` is a comment.
    pub fn grant_all(mut self, list: &str) -> Result<Self> {
        let lines = list.lines().filter(|line| !line.trim_start().starts_with('#'));
        let (mut is_empty, advice) = (true, "list each token as `SCOPE=TOKEN`");
        for entry in lines.flat_map(str::split_whitespace) {
            let (scopes, token) =
                entry.split_once('=').ok_or_else(|| Error::Setup(advice.into()))?;
            let (name, scopes) =
                scopes.split_once(':').map_or((None, scopes), |it| (Some(it.0), it.1));
            self = name.into_iter().try_fold(self, |all, name| all.name(token, name))?;
            is_empty = false;
            self =
                scopes.split(',').try_fold(self, |all, scope| all.grant(token, scope.parse()?))?;
        }
        // An empty list would otherwise leave a loopback port open to all.
        if is_empty { Err(Error::Setup(format!("there is no token; {advice}"))) } else { Ok(self) }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The bearer of `token`, if it is one of these.
    pub(super) fn bearer_of(&self, token: &str) -> Option<&Caller> {
        let offered = blake3::hash(token.as_bytes());
        let is_it = |hash: &blake3::Hash| hash.as_bytes().ct_eq(offered.as_bytes()).into();
        self.0.iter().find(|it| is_it(&it.0)).map(|it| &it.1)
    }
}

/// A program with no name and no scope.
pub(super) fn program() -> Caller {
    Caller(Identity { kind: Kind::Program, ..Identity::default() }.into())
}
