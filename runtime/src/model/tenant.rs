//! Tenants, and the ids within them.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Text;
use super::error::{Error, Result};
use super::limits::TENANT_BYTES;

/// A namespace for ids, keys, claims and rows. The default tenant has no name.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Tenant(Option<Arc<Text>>);

/// The default tenant adds nothing, because every command hashes its address several times.
impl Hash for Tenant {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.name().inspect(|name| name.hash(hasher));
    }
}

impl Tenant {
    /// Call [`check`](Self::check) before using a name that came from outside.
    pub fn named(name: &str) -> Self {
        Self(Some(Arc::new(name.into())))
    }

    pub fn name(&self) -> Option<&str> {
        self.0.as_deref().map(Text::as_str)
    }

    pub fn is_default(&self) -> bool {
        self.0.is_none()
    }

    /// Stored keys end a tenant's name with a space or a zero byte, so a name can hold neither.
    pub fn check(&self) -> Result {
        let is_a_name = |name: &str| {
            (1..=TENANT_BYTES).contains(&name.len()) && name.bytes().all(|it| it.is_ascii_graphic())
        };
        if self.name().is_none_or(is_a_name) {
            return Ok(());
        }
        let rule = format!("must have 1 to {TENANT_BYTES} characters, all ASCII and none a space");
        Err(Error::invalid("tenant", rule))
    }

    /// A block's name as this tenant has it, such as `account@acme`. No block's own name has an
    /// `@`, so nothing of one tenant is ever stored under another's name.
    pub fn qualify(&self, block: &str) -> Text {
        self.name().map_or_else(|| block.into(), |name| [block, "@", name].into_iter().collect())
    }

    /// The reverse of [`qualify`](Self::qualify).
    pub fn split(qualified: Text) -> (Text, Self) {
        match qualified.bytes().position(|byte| byte == b'@') {
            Some(at) => (qualified[..at].into(), Self::named(&qualified[at + 1..])),
            None => (qualified, Self::default()),
        }
    }
}

pub(crate) fn no_tenants() -> Error {
    Error::Forbidden("this context has no tenants; name none".into())
}

/// One aggregate among those of its type.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Address {
    pub tenant: Tenant,
    pub id: Text,
}
