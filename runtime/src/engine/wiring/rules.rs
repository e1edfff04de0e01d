//! A context's rules on who may do what.

use std::any::{Any, TypeId};
use std::collections::BTreeMap;
use std::sync::Arc;

use super::plans::AggregatePlan;
use crate::engine::command::CommandRule;
use crate::engine::subscribe::view::{CallerRule, ViewPlan, ViewRules};
use crate::model::aggregate::Target;
use crate::model::caller::Caller;
use crate::model::error::{Error, Result, guarded};
use crate::model::json;
use crate::model::view::View;

#[derive(Default)]
pub struct Rules {
    /// Each is a [`CommandRule`] for the commands with this type id.
    commands: BTreeMap<&'static str, (TypeId, Box<dyn Any + Send>)>,
    views: BTreeMap<(&'static str, TypeId), ViewRules>,
    events: Option<CallerRule>,
    pub is_single_tenant: bool,
    /// What was given a second rule of the same kind, which would replace the first.
    repeated: Option<&'static str>,
}

impl Rules {
    pub fn add_for_commands<T: Target>(&mut self, rule: CommandRule<T::Command>) {
        let earlier =
            self.commands.insert(T::AGGREGATE, (TypeId::of::<T::Command>(), Box::new(rule)));
        self.note(earlier.is_some(), T::AGGREGATE);
    }

    pub fn add_for_view<V: View>(&mut self, rule: CallerRule) {
        let earlier = self.of_view::<V>().all_rows.replace(rule);
        self.note(earlier.is_some(), V::NAME);
    }

    pub fn add_for_rows<V: View>(
        &mut self,
        rule: impl Fn(&Caller, &str, &V) -> bool + Send + Sync + 'static,
    ) {
        let earlier = self.of_view::<V>().each_row.replace(Arc::new(move |caller, key, row| {
            guarded(|| Ok(rule(caller, key, &json::read(row)?))).flatten()
        }));
        self.note(earlier.is_some(), V::NAME);
    }

    pub fn add_for_events(&mut self, rule: CallerRule) {
        let earlier = self.events.replace(rule);
        self.note(earlier.is_some(), "events");
    }

    pub fn for_commands(&self, aggregate: &str) -> Option<&(dyn Any + Send)> {
        self.commands.get(aggregate).map(|rule| &*rule.1)
    }

    /// `None` if the context does not authorise.
    pub fn for_raw_reads(&self) -> Option<CallerRule> {
        self.authorizes().then(|| self.events.clone().unwrap_or_else(|| Arc::new(|_| false)))
    }

    /// Gives the views their rules. It fails if a rule is for something that is not registered.
    pub fn apply(&self, aggregates: &[AggregatePlan], views: &mut [ViewPlan]) -> Result {
        let mistake = |name: &str, what: &str| Err(Error::Setup(format!("`{name}` {what}")));
        if let Some(name) = self.repeated {
            return mistake(name, "has two rules of one kind; join them in one function");
        }
        for (name, (command, _)) in &self.commands {
            if !aggregates.iter().any(|plan| (plan.name, plan.command) == (*name, *command)) {
                return mistake(name, "has a rule, but is not registered with those commands");
            }
        }
        for (name, row) in self.views.keys() {
            if !views.iter().any(|plan| plan.row == *row) {
                return mistake(name, "has a rule, but no projection keeps that view");
            }
        }
        for plan in views {
            let given = self.views.get(&(plan.name, plan.row)).cloned().unwrap_or_default();
            let is_across_tenants = plan.rules.is_across_tenants;
            plan.rules = ViewRules { is_across_tenants, is_closed: self.authorizes(), ..given };
        }
        Ok(())
    }

    fn authorizes(&self) -> bool {
        !self.commands.is_empty() || !self.views.is_empty() || self.events.is_some()
    }

    fn of_view<V: View>(&mut self) -> &mut ViewRules {
        self.views.entry((V::NAME, TypeId::of::<V>())).or_default()
    }

    fn note(&mut self, is_repeated: bool, name: &'static str) {
        self.repeated = self.repeated.or(is_repeated.then_some(name));
    }
}
