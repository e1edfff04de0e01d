use std::str::FromStr;

use subtle::ConstantTimeEq;

use crate::model::error::{Error, Result};

const SHORTEST_TOKEN: usize = 16;

/// What a token lets its bearer do.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    /// Read events, views, states and metrics, as a subscribing context does.
    Read,
    /// Send commands. It does not include reading.
    Command,
    /// Everything, such as taking a backup or redriving a dead letter.
    Admin,
}

impl Scope {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Read => "read",
            Self::Command => "command",
            Self::Admin => "admin",
        }
    }
}

impl FromStr for Scope {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let found =
            [Self::Read, Self::Command, Self::Admin].into_iter().find(|it| it.name() == name);
        // What was given may be a token, so it is not repeated.
        found.ok_or_else(|| Error::Setup("a scope must be `read`, `command` or `admin`".into()))
    }
}

/// The bearer tokens that a [`Server`](super::Server) accepts. Only their hashes are kept.
#[derive(Clone, Default)]
#[must_use]
pub struct Tokens(Vec<(blake3::Hash, Scope)>);

impl Tokens {
    /// Gives `token` one more scope.
    pub fn grant(mut self, token: &str, scope: Scope) -> Result<Self> {
        if token.len() < SHORTEST_TOKEN || !token.bytes().all(|byte| byte.is_ascii_graphic()) {
            return Err(Error::Setup(format!(
                "a token must have at least {SHORTEST_TOKEN} characters, all ASCII and none a space"
            )));
        }
        self.0.push((blake3::hash(token.as_bytes()), scope));
        Ok(self)
    }

    /// Adds the tokens in `list`, which has entries such as `read=TOKEN` and `read,command=TOKEN`
    /// between spaces or on lines of their own. A line that starts with `#` is a comment.
    pub fn grant_all(mut self, list: &str) -> Result<Self> {
        let lines = list.lines().filter(|line| !line.trim_start().starts_with('#'));
        let (before, advice) = (self.0.len(), "list each token as `SCOPE=TOKEN`");
        for entry in lines.flat_map(str::split_whitespace) {
            let (scopes, token) =
                entry.split_once('=').ok_or_else(|| Error::Setup(advice.into()))?;
            self =
                scopes.split(',').try_fold(self, |all, scope| all.grant(token, scope.parse()?))?;
        }
        // An empty list would otherwise leave a loopback port open to all.
        if self.0.len() == before {
            Err(Error::Setup(format!("there is no token; {advice}")))
        } else {
            Ok(self)
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether `token` has `scope`, or `None` if it is not one of these.
    pub(super) fn allows(&self, token: &str, scope: Scope) -> Option<bool> {
        let offered = blake3::hash(token.as_bytes());
        let grants = self.0.iter().filter(|it| it.0.as_bytes().ct_eq(offered.as_bytes()).into());
        grants.map(|it| it.1 == scope || it.1 == Scope::Admin).max()
    }
}
