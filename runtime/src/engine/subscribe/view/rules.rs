//! Who may read which rows of a view.

use std::sync::Arc;

use crate::model::caller::Caller;
use crate::model::error::{Error, Result, guarded};

pub type CallerRule = Arc<dyn Fn(&Caller) -> bool + Send + Sync>;
/// Takes a row's key and its JSON.
pub type CallerRowRule = Arc<dyn Fn(&Caller, &str, &[u8]) -> Result<bool> + Send + Sync>;

#[derive(Clone, Default)]
pub struct ViewRules {
    pub is_across_tenants: bool,
    /// Whether the context authorises. Then a view is closed unless one of these two opens it.
    pub is_closed: bool,
    pub all_rows: Option<CallerRule>,
    pub each_row: Option<CallerRowRule>,
}

impl ViewRules {
    /// The rule that each row must pass for `caller`, if any. It fails if the caller may see none.
    pub fn rule_for(&self, name: &str, caller: Option<&Caller>) -> Result<Option<CallerRowRule>> {
        let Some(caller) = caller else { return Ok(None) };
        caller.check()?;
        if self.is_across_tenants && caller.feed_tenant().is_some() {
            let rule = format!("the view `{name}` spans all tenants, so no tenant can read it");
            return Err(Error::Forbidden(rule));
        }
        match self {
            _ if !self.is_closed || !caller.is_ruled() => Ok(None),
            Self { all_rows: Some(rule), .. } if guarded(|| rule(caller))? => Ok(None),
            Self { each_row: Some(rule), .. } => Ok(Some(rule.clone())),
            Self { all_rows: Some(_), .. } => {
                Err(Error::Forbidden(format!("you may not read the view `{name}`")))
            }
            Self { .. } => Err(Error::Forbidden(format!(
                "the view `{name}` has no rule from `.authorize_view` or `.authorize_rows`, so it \
                 needs the scope `admin`"
            ))),
        }
    }
}
