//! Writes what happened as a given-when-then test, in Rust.

use heck::ToSnakeCase;
use itertools::Itertools;
use jiff::Timestamp;

use crate::engine::command::Declined;
use crate::engine::wiring::Runtime;
use crate::model::caller::Caller;
use crate::model::error::{Error, Result};
use crate::model::limits::{PAGE_BYTES, PAGE_ITEMS};
use crate::model::meta::{Meta, USER};
use crate::model::recorded::Recorded;
use crate::model::tenant::Tenant;

struct Incident<'a> {
    tenant: Tenant,
    meta: Meta,
    aggregate: &'a str,
    id: &'a str,
    /// How many events came before it.
    version: u64,
    time: Timestamp,
    command: Option<&'a str>,
    expectation: String,
}

impl Runtime {
    /// The source of a test in which the event at `position` happens again. The log keeps no
    /// commands, so that is left to fill in.
    pub async fn event_as_test(&self, position: u64) -> Result<String> {
        let event = self.event(position).await?;
        let expectation = format!("then([{}])", self.expressions(&event)?.join(", "));
        let Recorded { aggregate, id, time, .. } = &event;
        let (version, time) = (event.version - 1, *time);
        let (tenant, meta) = (event.tenant.clone(), event.provenance.meta().clone());
        self.write_test(Incident {
            tenant,
            meta,
            aggregate,
            id,
            version,
            time,
            command: None,
            expectation,
        })
        .await
    }

    /// The source of a test in which the [`Declined`] command with this `number` is declined again.
    pub async fn declined_as_test(&self, aggregate: &str, number: u64) -> Result<String> {
        let found = self.0.directory.aggregate(aggregate)?.metrics().declined.lock().get(number);
        let Declined { tenant, user, id, version, time, command, code, message, notes, .. } =
            &found.ok_or_else(|| {
                Error::NotFound(format!("`{aggregate}` remembers no declined command {number}"))
            })?;
        let outcome = code.as_ref().map_or("then([])".into(), |code| format!("rejects({code:?})"));
        let words = notes.iter().chain(message.iter().filter(|_| code.is_some()));
        let expectation = words.fold(outcome, |all, it| format!("{all}\n    .explains({it:?})"));
        let (version, time, command) = (*version, *time, command.as_deref());
        let (tenant, mut meta) =
            (tenant.as_deref().map(Tenant::named).unwrap_or_default(), Meta::default());
        user.iter().for_each(|user| meta.set(USER, user));
        self.write_test(Incident {
            tenant,
            meta,
            aggregate,
            id,
            version,
            time,
            command,
            expectation,
        })
        .await
    }

    async fn write_test(&self, incident: Incident<'_>) -> Result<String> {
        let Incident { tenant, meta, aggregate, id, version, time, command, expectation } =
            incident;
        let (mut history, mut reached) = (String::new(), 0);
        while reached < version {
            let limit = (version - reached).min(PAGE_ITEMS as u64) as usize;
            let page = self.stream_of(aggregate, id, reached, limit);
            for event in Caller::within(Caller::context(&tenant, &meta), page).await? {
                history
                    .extend(self.expressions(&event)?.iter().map(|it| format!("        {it},\n")));
                reached = event.version;
            }
            if history.len() > PAGE_BYTES {
                let advice =
                    "its history is too long for a test; `state --at` shows where it stood";
                return Err(Error::TooLarge(format!("{aggregate} {id:?}: {advice}")));
            }
        }
        let behaviour = self.0.directory.aggregate(aggregate)?.type_name();
        let command = command.map_or("todo!(\"the command was not kept\")".into(), expression);
        let name = aggregate.to_snake_case();
        let meta =
            meta.iter().map(|(name, value)| format!("\n    .meta({name:?}, {value:?})")).join("");
        Ok(format!(
            "#[test]
fn incident_of_{name}_at_version_{version}() {{
    fn read<T: serde::de::DeserializeOwned>(json: &str) -> T {{
        serde_json::from_str(json).unwrap()
    }}
    bailiwick::testing::given({behaviour}, [
{history}    ])
    .id({id:?}){meta}
    .at(\"{time}\".parse().unwrap())
    .when({command})
    .{expectation};
}}
"
        ))
    }

    /// An expression for each event that `stored` reads as today.
    fn expressions(&self, stored: &Recorded) -> Result<Vec<String>> {
        let source = self.0.directory.sources.own(stored.aggregate());
        let upcast = source.map(|source| source.upcast(&stored.payload)).transpose()?.flatten();
        let events = upcast.unwrap_or_else(|| vec![stored.payload.clone()]);
        Ok(events.iter().map(|event| expression(event.json())).collect())
    }
}

/// Whatever `json` holds, it stays inside the literal, and cannot command a terminal.
fn expression(json: &str) -> String {
    let is_plain = |c: char| "\"'\\".contains(c) || c.escape_debug().len() == 1;
    match json.contains("\"#") || !json.chars().all(is_plain) {
        true => format!("read({json:?})"),
        false => format!("read(r#\"{json}\"#)"),
    }
}
