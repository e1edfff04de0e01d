//! Who may use a route, and when.

use axum::http::Method;

use super::tokens::Scope;
use crate::engine::wiring::Session;
use crate::model::error::{Error, Result};

#[derive(Clone, Copy)]
pub(super) struct Policy {
    /// `None` if the route needs no token.
    pub scope: Option<Scope>,
    pub reach: Reach,
    /// Whether it gives what the rules on commands and rows do not filter.
    pub is_raw: bool,
    /// Whether operators and their monitors need the route while the server is overloaded.
    pub is_for_operator: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Reach {
    /// The route stays within its caller's tenant.
    Tenant,
    /// It spans the tenants, so no confined caller may use it.
    Context,
    /// It is one of a context's own that knows nothing of callers, so a tenant does not find it.
    DefaultTenant,
}

impl Policy {
    pub const OPEN: Self = Self { scope: None, ..Self::REPORT };
    pub const READ: Self = Self {
        scope: Some(Scope::Read),
        reach: Reach::Tenant,
        is_raw: false,
        is_for_operator: false,
    };
    pub const RAW: Self = Self { is_raw: true, ..Self::READ };
    /// A read by another context, or by a replica.
    pub const FEED: Self = Self { reach: Reach::Context, ..Self::RAW };
    /// A read of how the context is doing.
    pub const REPORT: Self = Self { reach: Reach::Context, is_for_operator: true, ..Self::READ };
    pub const LETTERS: Self = Self { is_raw: true, ..Self::REPORT };
    pub const COMMAND: Self = Self { scope: Some(Scope::Command), ..Self::READ };
    pub const ADMIN: Self = Self { scope: Some(Scope::Admin), ..Self::REPORT };
    pub const PUBLIC: Self = Self { scope: None, ..Self::READ };

    /// For a route of the context's own that acts through its caller's session.
    pub fn for_users(method: &Method) -> Self {
        if method.is_safe() { Self::READ } else { Self::COMMAND }
    }

    /// For any other route of the context's own.
    pub fn for_programs(method: &Method) -> Self {
        Self { reach: Reach::DefaultTenant, is_raw: true, ..Self::for_users(method) }
    }

    pub fn check(self, session: &Session) -> Result {
        let caller = session.caller();
        let refuse = |rule: &str| Err(Error::Forbidden(rule.into()));
        let has =
            |scope: &Scope| caller.has_scope(scope.name()) || caller.has_scope(Scope::Admin.name());
        match (self.scope.filter(|scope| !has(scope)), self.reach) {
            (Some(scope), _) => {
                refuse(&format!("this needs a token with the scope `{}`", scope.name()))
            }
            (_, Reach::Context) if caller.is_confined() => {
                refuse("this spans all tenants, and is for operators; send a static token")
            }
            _ if self.is_raw => session.check_raw(),
            _ => Ok(()),
        }
    }
}
