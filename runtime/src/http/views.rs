//! `GET /views…`

use axum::extract::RawQuery;
use axum::http::{HeaderMap, header};
use axum::response::sse::Event;
use axum::response::{IntoResponse, Response, Result as Answer};
use futures_util::{StreamExt, TryStreamExt, stream};

use super::extract::{Params, Segments};
use super::outflow::Watch;
use super::problem::{POSITION_AHEAD, Problem};
use super::wire::{Bounds, Wait};
use super::{JSON, live};
use crate::engine::wiring::{Runtime, Session};
use crate::model::Text;
use crate::model::error::Error;
use crate::model::query::{Freshness, Query, Wanted};
use crate::model::scan::Scan;

const PARAMETERS: &str = "index prefix from to value after limit reverse count min_position latest";

pub(super) async fn row(
    session: Session,
    Segments((view, key)): Segments<(Text, Text)>,
    Params(wait): Params<Wait>,
    headers: HeaderMap,
) -> Answer<Response> {
    let missing = || Error::NotFound(format!("the view `{view}` has no row {key:?}")).into();
    answer(&session, &view, Wanted::Row(key.clone()), wait.into(), &headers)
        .await?
        .ok_or_else(missing)
}

pub(super) async fn rows(
    session: Session,
    Segments(view): Segments<Text>,
    Params(bounds): Params<Bounds>,
    Params(wait): Params<Wait>,
    RawQuery(query): RawQuery,
    headers: HeaderMap,
) -> Answer<Response> {
    let Bounds { index, prefix, from, to, value, after, limit, reverse, count } = bounds;
    let scan = Scan { index, prefix, from, to, after, limit, reverse, ..Scan::all() };
    let mut scan = value.into_iter().fold(scan, Scan::equal);
    for (name, value) in form_urlencoded::parse(query.unwrap_or_default().as_bytes()) {
        scan = match (&*name, value.split_once(':')) {
            ("within", _) => scan.within(&*value),
            ("with", Some((field, value))) => scan.with(field, value),
            ("with", None) if !value.is_empty() => {
                Err(Error::invalid("with", "must be FIELD:VALUE"))?
            }
            ("with", _) => scan,
            (known, _) if PARAMETERS.split(' ').any(|it| it == known) => scan,
            // A filter that is mistyped would give more rows than were asked for.
            _ => Err(Error::invalid(&*name, format!("is none of: within with {PARAMETERS}")))?,
        };
    }
    let wanted = if count { Wanted::Count(scan.into()) } else { Wanted::Page(scan.into()) };
    Ok(answer(&session, &view, wanted, wait.into(), &headers).await?.unwrap_or_default())
}

/// The answer, or a feed of the answers if that is asked for. `None` is a row that is not there.
async fn answer(
    session: &Session,
    view: &str,
    wanted: Wanted,
    wait: Freshness,
    headers: &HeaderMap,
) -> Answer<Option<Response>> {
    let (view, refuse) = (session.runtime.view(view)?, to_problem(&session.runtime, wait));
    let query = Query { wanted, wait, caller: Some(session.caller().clone()) };
    if !live::is_asked_for(headers) {
        let json = view.read(query).await.map_err(refuse)?;
        return Ok(json.map(|json| ([(header::CONTENT_TYPE, JSON)], json).into_response()));
    }
    // The first answer is read here, so that its error has a status.
    let mut answers = view.clone().watch(query);
    let first = answers.try_next().await.map_err(refuse)?;
    let events = stream::iter(first.map(Ok)).chain(answers);
    let events = events.map_ok(|json| Event::default().data(json.as_deref().unwrap_or("null")));
    let mut response = live::respond(events);
    response.extensions_mut().insert(Watch);
    Ok(Some(response))
}

/// Turns a read's error into a problem. A wait for a position past the log's head is the caller's
/// mistake, so it gets 409, except on a replica.
fn to_problem(runtime: &Runtime, wait: Freshness) -> impl FnOnce(Error) -> Problem {
    move |error| match (&error, wait) {
        (Error::ViewBehind(_), Freshness::Position(position))
            if position > runtime.head() && !runtime.is_replica() =>
        {
            Problem::new(409, POSITION_AHEAD, error)
        }
        _ => error.into(),
    }
}
