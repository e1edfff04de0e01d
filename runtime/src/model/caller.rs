//! Who sends a command or reads a view, and in which tenant.

use std::sync::Arc;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::Text;
use super::error::{Error, Result};
use super::meta::{Meta, USER};
use super::tenant::Tenant;

tokio::task_local! {
    static CURRENT: Option<Caller>;
}

/// An authenticated user or program.
///
/// ```
/// # use bailiwick::Caller;
/// let ann = Caller::new("ann").tenant("acme").scopes(["read", "command", "teach"]);
/// assert!(ann.has_scope("teach"));
/// ```
#[derive(Debug, Clone)]
#[must_use]
pub struct Caller(pub(crate) Arc<Identity>);

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Identity {
    pub kind: Kind,
    pub user: Text,
    pub tenant: Tenant,
    pub scopes: Vec<Text>,
    pub attributes: Map<String, Value>,
    /// What each of its commands carries.
    pub meta: Meta,
    pub expires: Option<Timestamp>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(crate) enum Kind {
    /// Stays in the tenant that authentication gave it.
    #[default]
    User,
    /// Has a static token, and picks its tenant.
    Program,
    /// The context's own code, acting on an event, a command or a tick. No rule applies to it.
    Context {
        /// Whether it acts for a confined user, and so stays in its tenant even in the default one.
        is_confined: bool,
    },
}

impl Caller {
    /// The caller `user`, in the default tenant and with no scope. Its events carry that name as
    /// the metadata `user`, and cannot be changed, so give an id and not an email address.
    pub fn new(user: impl AsRef<str>) -> Self {
        let identity = Identity { user: user.as_ref().into(), ..Identity::default() };
        Self(Arc::new(identity)).meta(USER, user)
    }

    /// Confines it to the tenant `name`: 1 to 128 ASCII characters, none a space.
    pub fn tenant(self, name: impl AsRef<str>) -> Self {
        self.change(|it| it.tenant = Tenant::named(name.as_ref()))
    }

    /// Adds scopes. The runtime knows `read`, `command` and `admin`; the rest are for your rules.
    pub fn scopes(self, scopes: impl IntoIterator<Item: AsRef<str>>) -> Self {
        self.change(|it| it.scopes.extend(scopes.into_iter().map(|scope| scope.as_ref().into())))
    }

    /// Adds something for rules to look at, such as the user's groups. It is never stored.
    pub fn with_attribute(self, name: &str, value: impl Into<Value>) -> Self {
        self.change(|it| _ = it.attributes.insert(name.into(), value.into()))
    }

    /// Adds metadata to each of its commands.
    pub fn meta(self, name: &str, value: impl AsRef<str>) -> Self {
        self.change(|it| it.meta.set(name, value.as_ref()))
    }

    /// Ends its live feeds at `instant`, so that they do not outlast its credentials.
    pub fn expires(self, instant: Timestamp) -> Self {
        self.change(|it| it.expires = Some(instant))
    }

    /// The user, or the static token's name. It is empty for a token without one.
    pub fn user(&self) -> &str {
        &self.0.user
    }

    /// Its tenant, unless that is the default one.
    pub fn tenant_name(&self) -> Option<&str> {
        self.0.tenant.name()
    }

    /// Whether it has exactly this scope.
    pub fn has_scope(&self, scope: &str) -> bool {
        self.0.scopes.iter().any(|it| it == scope)
    }

    /// One of its attributes. A JWT's claims are all there.
    pub fn attribute(&self, name: &str) -> Option<&Value> {
        self.0.attributes.get(name)
    }

    pub(crate) fn change(mut self, change: impl FnOnce(&mut Identity)) -> Self {
        change(Arc::make_mut(&mut self.0));
        self
    }

    /// The context's own code, acting in `tenant`. `None` stands for that in the default tenant
    /// with no metadata, so that a context which has neither pays nothing.
    pub(crate) fn context(tenant: &Tenant, meta: &Meta) -> Option<Self> {
        (!tenant.is_default() || !meta.is_empty()).then(|| {
            let (tenant, meta) = (tenant.clone(), meta.clone());
            Self(Arc::new(Identity {
                kind: Kind::Context { is_confined: false },
                tenant,
                meta,
                ..Identity::default()
            }))
        })
    }

    /// The context's own code, as it serves a request from this caller.
    #[cfg(feature = "http")]
    pub(crate) fn as_context(&self) -> Self {
        let kind = Kind::Context { is_confined: self.is_confined() };
        self.clone().change(|it| it.kind = kind)
    }

    /// Ends when the credentials of `caller` do.
    pub(crate) fn expiry(caller: Option<&Self>) -> impl Future<Output = ()> + use<> {
        let left = caller.and_then(|it| it.0.expires).map(|it| it.duration_since(Timestamp::now()));
        async move {
            match left {
                Some(left) => tokio::time::sleep(left.try_into().unwrap_or_default()).await,
                None => std::future::pending().await,
            }
        }
    }

    /// Whom the running handler, effect, process or route acts for. A sender or a reader that is
    /// bound to no caller takes this one, so that a service's client stays in the event's tenant.
    pub(crate) fn current() -> Option<Self> {
        CURRENT.try_with(Option::clone).ok().flatten()
    }

    pub(crate) fn within<F: Future>(
        caller: Option<Self>,
        work: F,
    ) -> impl Future<Output = F::Output> {
        CURRENT.scope(caller, work)
    }

    /// As [`within`](Self::within), for work that does not wait.
    #[cfg(feature = "http")]
    pub(crate) fn acting<T>(&self, work: impl FnOnce() -> T) -> T {
        CURRENT.sync_scope(Some(self.clone()), work)
    }

    pub(crate) fn tenant_of(caller: Option<&Self>) -> Tenant {
        caller.map_or_else(Tenant::default, |it| it.0.tenant.clone())
    }

    /// The metadata of a command that it sends with `more`. A user cannot replace what its
    /// authentication has set.
    pub(crate) fn meta_with(&self, more: Meta) -> Meta {
        match self.0.kind {
            Kind::User => self.0.meta.clone().or(&more),
            Kind::Program | Kind::Context { .. } => more.or(&self.0.meta),
        }
    }

    pub(crate) fn check(&self) -> Result {
        self.0.tenant.check()
    }

    pub(crate) fn is_the_context(&self) -> bool {
        matches!(self.0.kind, Kind::Context { .. })
    }

    /// Whether the context's rules apply to it.
    pub(crate) fn is_ruled(&self) -> bool {
        !self.is_the_context() && !self.has_scope("admin")
    }

    /// Whether it is kept from all that spans tenants, and from operators' routes.
    pub(crate) fn is_confined(&self) -> bool {
        match self.0.kind {
            Kind::User => self.is_ruled() || !self.0.tenant.is_default(),
            Kind::Program => false,
            Kind::Context { is_confined } => is_confined,
        }
    }

    /// The one tenant whose events it gets from a feed, or `None` if it gets those of all.
    pub(crate) fn feed_tenant(&self) -> Option<&Tenant> {
        Some(&self.0.tenant).filter(|tenant| self.is_confined() || !tenant.is_default())
    }

    /// Fails unless it may say which user a command is from.
    pub(crate) fn check_delegation(&self) -> Result {
        if self.0.kind == Kind::Program && self.has_scope("delegate") {
            return Ok(());
        }
        let rule = "only authentication sets the metadata `user`; to pass a user on, send a static \
                    token with the scope `delegate`";
        Err(Error::Forbidden(rule.into()))
    }
}

/// Sends a caller to another node. `Caller` has no serde form of its own, or a route could read one
/// from a request that claims to be the context.
pub(crate) mod between_nodes {
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    use super::Caller;

    pub fn serialize<S: Serializer>(caller: &Option<Caller>, out: S) -> Result<S::Ok, S::Error> {
        caller.as_ref().map(|caller| &caller.0).serialize(out)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(input: D) -> Result<Option<Caller>, D::Error> {
        Ok(Option::deserialize(input)?.map(Caller))
    }
}
