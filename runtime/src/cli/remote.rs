//! Subcommands that talk to a running context.

use std::io::{BufWriter, Write};

use axum::http::Method;
use serde_json::value::RawValue;

use super::arguments::RemoteCommand;
use super::output::{Table, print, print_json, printable, progress, table};
use super::{Remote, erasures, files, letters, view, why};
use crate::engine::status::Node;
use crate::http::client::RemoteAggregate;
use crate::http::wire::write_reply;
use crate::model::error::{Error, Failure, Result};
use crate::model::limits::PAGE_ITEMS;
use crate::model::recorded::Recorded;
use crate::model::sender::{CommandPort, Request};

type Done = Result<(), Failure>;

pub(super) async fn run(command: RemoteCommand, remote: Remote) -> Done {
    match command {
        RemoteCommand::Send { aggregate, id, command, key, if_version, meta, wait } => {
            let mut request = Request::new(id, command);
            (request.key, request.expected_version, request.waits) =
                (key.map(Into::into), if_version, wait);
            for entry in meta {
                let entry =
                    entry.split_once('=').ok_or(Error::invalid("--meta", "must be NAME=VALUE"));
                request = entry.map(|(name, value)| request.meta(name, value))?;
            }
            send(&remote, &aggregate, request).await
        }
        RemoteCommand::View(flags) => view::print_view(&remote, flags).await,
        RemoteCommand::Events { after, limit } => events(&remote, after, limit).await,
        RemoteCommand::Status => status(&remote).await,
        RemoteCommand::Why { position, test: true, .. } => {
            why::test(&remote, &["why", &position.to_string(), "test"]).await
        }
        RemoteCommand::Why { position, within, .. } => why::why(&remote, position, within).await,
        RemoteCommand::WhyNot { aggregate, test: Some(number), .. } => {
            why::test(&remote, &["declined", &aggregate, &number.to_string(), "test"]).await
        }
        RemoteCommand::WhyNot { aggregate, id, limit, .. } => {
            why::why_not(&remote, &aggregate, id.as_deref(), limit).await
        }
        RemoteCommand::Clock { instant } => {
            remote.client.advance_clock(instant).await?;
            status(&remote).await
        }
        RemoteCommand::DeadLetters { action } => letters::run(&remote, action).await,
        RemoteCommand::Erase { aggregate, ids } => erasures::erase(&remote, &aggregate, &ids).await,
        RemoteCommand::Erasures => erasures::list(&remote).await,
        RemoteCommand::ForgetFollower { name } => Ok(remote.client.forget_follower(&name).await?),
        RemoteCommand::Rejoin { context } => {
            remote.client.rejoin(&context).await?;
            status(&remote).await
        }
        RemoteCommand::Rebuild { view } => rebuild(&remote, &view).await,
        RemoteCommand::Replay { relay, after } => {
            remote.client.replay(&relay, after).await?;
            status(&remote).await
        }
        RemoteCommand::State { aggregate, id, at } => {
            let request = remote.client.request(Method::GET, &["aggregates", &aggregate, &id]);
            let state: Box<RawValue> = remote.client.json(request.query(&[("at", at)])).await?;
            Ok(print(if remote.json { state.to_string() } else { printable(state.get()) })?)
        }
        RemoteCommand::Backup { file } => files::backup(&remote, &file).await,
        RemoteCommand::Export { after } => export(&remote, after).await,
    }
}

async fn send(remote: &Remote, aggregate: &str, request: Request<String>) -> Done {
    let request = request.try_map(|command| {
        // A command without fields may be given by its bare name. A batch takes one line each.
        let is_a_name = command.chars().all(char::is_alphanumeric);
        let command = if is_a_name { format!("\"{command}\"") } else { command };
        serde_json::from_str::<&RawValue>(&command)
            .map_err(|error| Error::invalid("JSON", error))?;
        RawValue::from_string(command.replace(['\n', '\r'], " ")).map_err(Error::failed)
    });
    let target = RemoteAggregate { client: remote.client.clone(), aggregate: aggregate.into() };
    let reply = target.send(request?).await?;
    if remote.json {
        let mut json = Vec::new();
        write_reply(&reply, b"{", &mut json);
        return Ok(print(String::from_utf8(json)?)?);
    }
    print(format!("accepted: version {}, position {}", reply.version, reply.position))?;
    let events = reply.events.iter().map(|event| format!("{} {}", event.kind(), event.data()));
    let more = [
        (reply.other_events > 0)
            .then(|| format!("events of other aggregates: {}", reply.other_events)),
        reply.value.map(|json| format!("reply: {json}")),
        reply.is_pending.then(|| "its workflows have not finished yet".into()),
    ];
    let mut lines = events.chain(reply.notes).chain(more.into_iter().flatten());
    Ok(lines.try_for_each(|line| print(format!("  {}", printable(&line))))?)
}

async fn events(remote: &Remote, after: Option<u64>, limit: u64) -> Done {
    let head = remote.client.status().await?.head;
    let mut table = Table::new(["POSITION", "TIME", "AGGREGATE", "ID", "VERSION", "TYPE", "DATA"]);
    let row = |event: &Recorded| {
        let words = [event.id(), event.kind(), event.data()].map(String::from);
        let ([id, kind, data], aggregate) = (words, event.tenant.qualify(event.aggregate()).into());
        let [position, version] = [event.position(), event.version()].map(|it| it.to_string());
        [position, format!("{:.0}", event.time()), aggregate, id, version, kind, data]
    };
    let print_page = |page: &[Recorded]| match remote.json {
        true => page.iter().try_for_each(print_json),
        false => table.print(page.iter().map(row)),
    };
    let after = match after {
        Some(after) => after,
        None => start_of_last(remote, limit, head).await?,
    };
    each_page(remote, after, head, limit, print_page).await?;
    Ok(if remote.json { Ok(()) } else { table.print([]) }?)
}

/// The position before the last `count` events. A tenant has gaps, so it may be far back.
async fn start_of_last(remote: &Remote, count: u64, head: u64) -> Result<u64, Failure> {
    let (mut start, mut positions) = (head.saturating_sub(count), Vec::new());
    while start > 0 && count > 0 && remote.client.has_a_tenant() {
        positions.clear();
        let note = |page: &[Recorded]| {
            positions.extend(page.iter().map(Recorded::position));
            Ok(())
        };
        each_page(remote, start, head, u64::MAX, note).await?;
        if let Some(first) = positions.iter().nth_back(count as usize - 1) {
            return Ok(first - 1);
        }
        start = head.saturating_sub((head - start).saturating_mul(8));
    }
    Ok(start)
}

async fn export(remote: &Remote, after: u64) -> Done {
    let head = remote.client.status().await?.head;
    let bar =
        progress("exporting {wide_bar} {human_pos}/{human_len} events", head.saturating_sub(after));
    let mut out = BufWriter::new(std::io::stdout());
    each_page(remote, after, head, u64::MAX, |page| {
        bar.inc(page.len() as u64);
        page.iter().try_for_each(|event| {
            serde_json::to_writer(&mut out, event)?;
            out.write_all(b"\n")
        })
    })
    .await?;
    Ok(out.flush()?)
}

async fn each_page(
    remote: &Remote,
    mut after: u64,
    last: u64,
    mut left: u64,
    mut each: impl FnMut(&[Recorded]) -> std::io::Result<()>,
) -> Done {
    if after > last {
        // The context refuses a position that is still past its head, and says why.
        remote.client.events(after, 1).await?;
    }
    while after < last && left > 0 {
        let limit = left.min(last - after).min(PAGE_ITEMS as u64) as usize;
        let mut page = remote.client.events(after, limit).await?;
        after = match page.last() {
            Some(event) => event.position(),
            None if remote.client.has_a_tenant() => last,
            None => Err("the log has become shorter; try again")?,
        };
        page.retain(|event| event.position() <= last);
        left -= page.len() as u64;
        each(&page)?;
    }
    Ok(())
}

async fn rebuild(remote: &Remote, view: &str) -> Done {
    remote.client.rebuild(view).await?;
    if remote.client.status().await?.nodes.len() > 1 {
        // The node that keeps the view tells the others of it with its next heartbeats.
        tokio::time::sleep(std::time::Duration::from_millis(1500)).await;
    }
    let bar = progress("rebuilding {wide_bar} {human_pos}/{human_len} events", 0);
    loop {
        let subscribers = remote.client.status().await?.subscribers.into_iter();
        let mut building = subscribers.filter(|one| one.name == view && one.rebuild_lag.is_some());
        let Some(projection) = building.next() else { break };
        if let Some(error) = projection.error {
            Err(format!("the rebuild of `{view}` is held up, and will try again: {error}"))?;
        }
        let left = projection.rebuild_lag.unwrap_or(0);
        bar.set_length(left.max(bar.length().unwrap_or(0)));
        bar.set_position(bar.length().unwrap_or(0) - left);
        tokio::time::sleep(std::time::Duration::from_millis(100)).await;
    }
    drop(bar);
    Ok(match remote.json {
        true => print_json(&serde_json::json!({"rebuilt": view})),
        false => print(format!("rebuilt {view}")),
    }?)
}

async fn status(remote: &Remote) -> Done {
    let status = remote.client.status().await?;
    if remote.json {
        return Ok(print_json(&status)?);
    }
    let clock = status.test_clock.map(|now| format!(", test clock at {now}")).unwrap_or_default();
    print(format!(
        "{}: head {}, dead letters {}{clock}\n",
        status.context, status.head, status.dead_letters
    ))?;
    let rows = status.subscribers.into_iter().map(|s| {
        [
            s.name,
            s.kind.to_string(),
            s.lag.to_string(),
            s.rebuild_lag.map_or(s.state.to_string(), |left| {
                format!("{}; rebuilding, {left} to go", s.state)
            }),
            s.error.unwrap_or_default(),
        ]
    });
    print(table(["SUBSCRIBER", "KIND", "LAG", "STATE", "ERROR"], rows))?;
    if !status.nodes.is_empty() {
        let rows = status.nodes.into_iter().map(|Node { url, roles }| {
            let (shards, others): (Vec<_>, Vec<_>) =
                roles.into_iter().partition(|role| role.starts_with("shard/"));
            [url.unwrap_or("(not serving)".into()), shards.len().to_string(), others.join(" ")]
        });
        print(format!("\n{}", table(["NODE", "SHARDS", "SUBSCRIBERS"], rows)))?;
    }
    Ok(())
}
