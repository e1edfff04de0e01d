//! `why` and `why-not`

use axum::http::Method;

use super::Remote;
use super::output::{print, print_json, printable, table};
use crate::engine::command::Declined;
use crate::engine::subscribe::upstream::Link;
use crate::model::error::Failure;
use crate::ops::why::Why;

type Done = Result<(), Failure>;

pub(super) async fn why(remote: &Remote, position: u64, within: u64) -> Done {
    let why = remote.client.why(position, within).await?;
    if remote.json {
        return Ok(print_json(&why)?);
    }
    let Why { causes, subject, followed, declined, gaps } = &why;
    let mut rows = Vec::new();
    for link @ Link { context, event } in causes.iter().chain([subject]).chain(followed) {
        let indent = "  ".repeat(event.depth().min(12) as usize);
        rows.push([
            if link == subject { ">" } else { "" }.into(),
            format!("{context} {}", event.position()),
            format!("{:.0}", event.time()),
            format!("{}/{}", event.tenant.qualify(event.aggregate()), event.id()),
            format!("{indent}{} {}", event.kind(), event.data()),
        ]);
        rows.extend(declined.iter().filter(|it| it.cause == Some(event.event_id())).map(|it| {
            let name = it.name.as_deref().unwrap_or("a command");
            let (time, stream) = (
                format!("{:.0}", it.time),
                format!("{}/{}", event.tenant.qualify(&it.aggregate), it.id),
            );
            [
                "".into(),
                subject.context.clone(),
                time,
                stream,
                format!("{indent}  {name}: {}", outcome(it)),
            ]
        }));
    }
    print(table(["", "WHERE", "TIME", "STREAM", "WHAT HAPPENED"], rows))?;
    if subject.event.metadata().next().is_some() {
        let entries = subject.event.metadata().map(|(name, value)| [name.into(), value.into()]);
        print(format!("\n{}", table(["METADATA", "VALUE"], entries)))?;
    }
    if let Some(trace) = subject.event.trace() {
        print(format!("\ntraceparent: {trace}"))?;
    }
    Ok(gaps.iter().try_for_each(|gap| print(format!("incomplete: {}", printable(gap))))?)
}

pub(super) async fn why_not(
    remote: &Remote,
    aggregate: &str,
    id: Option<&str>,
    limit: usize,
) -> Done {
    let declined = remote.client.declined(aggregate, id, limit).await?;
    if remote.json {
        return Ok(print_json(&declined)?);
    } else if declined.is_empty() {
        return Ok(print("No recent command was rejected, failed or did nothing.")?);
    }
    let rows = declined.iter().map(|it| {
        let command = it.command.clone().or(it.name.clone()).unwrap_or("(not kept)".into());
        let id =
            it.tenant.as_ref().map_or(it.id.clone(), |tenant| format!("{} in {tenant}", it.id));
        [it.number.to_string(), format!("{:.0}", it.time), id, command, outcome(it)]
    });
    Ok(print(table(["NUMBER", "TIME", "ID", "COMMAND", "OUTCOME"], rows))?)
}

/// Prints the test that the route with this `path` writes.
pub(super) async fn test(remote: &Remote, path: &[&str]) -> Done {
    let source = remote.client.bytes(remote.client.request(Method::GET, path)).await?;
    let source = str::from_utf8(&source)?;
    Ok(match remote.json {
        true => print_json(&serde_json::json!({ "test": source })),
        false => print(source.trim_end()),
    }?)
}

fn outcome(Declined { code, message, notes, .. }: &Declined) -> String {
    let outcome = match (code, message) {
        (Some(code), Some(message)) => format!("rejected: {message} ({code})"),
        (_, Some(message)) => format!("failed: {message}"),
        _ => "did nothing".into(),
    };
    notes.iter().fold(outcome, |all, note| format!("{all}; {note}"))
}
