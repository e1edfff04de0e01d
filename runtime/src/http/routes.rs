//! Every built-in route, with who may use it, its handler and its OpenAPI entry.

use super::openapi::{domain, entries as api};
use super::policy::Policy;
use super::route::{Route, get, post};
use super::{commands, console, operations as ops, reads, site, views, why};

const OPEN: Policy = Policy::OPEN;
const READ: Policy = Policy::READ;
const RAW: Policy = Policy::RAW;
const FEED: Policy = Policy::FEED;
const LETTERS: Policy = Policy::LETTERS;
const REPORT: Policy = Policy::REPORT;
const COMMAND: Policy = Policy::COMMAND;
const ADMIN: Policy = Policy::ADMIN;

#[rustfmt::skip]
pub(super) fn all() -> Vec<Route> {
    let mut routes = vec![
        post("/commands",                             COMMAND, commands::batch,       api::batch),
        post("/commands/{aggregate}/{id}",            COMMAND, commands::single,      domain::command),
        get("/views/{view}",                          READ,    views::rows,           domain::rows),
        get("/views/{view}/{*key}",                   READ,    views::row,            domain::row),
        get("/streams/{aggregate}/{id}",              RAW,     reads::stream,         domain::stream),
        get("/streams/{aggregate}/{id}/views/{view}", RAW,     reads::fold,           domain::fold),
        get("/aggregates/{aggregate}/{id}",           RAW,     reads::state,          domain::state),
        get("/events",                                RAW,     reads::events,         api::events),
        get("/feed",                                  FEED,    reads::feed,           api::internal),
        get("/feed/tail",                             FEED,    reads::tail,           api::internal),
        get("/feed/replacements",                     FEED,    reads::replacements,   api::internal),
        get("/feed/causes/{event}",                   FEED,    why::causes,           api::internal),
        get("/feed/chain",                            FEED,    why::chain,            api::internal),
        get("/why/{position}",                        RAW,     why::event,            api::why),
        get("/why/{position}/test",                   RAW,     why::event_as_test,    api::event_as_test),
        // A declined command may hold what no event ever would, such as a password.
        get("/declined/{aggregate}",                  ADMIN,   why::declined,         api::declined),
        get("/declined/{aggregate}/{number}/test",    ADMIN,   why::declined_as_test, api::declined_as_test),
        get("/healthz",                               OPEN,    ops::health,           api::health),
        get("/readyz",                                OPEN,    ops::readiness,        api::readiness),
        get("/status",                                REPORT,  ops::status,           api::status),
        get("/metrics",                               REPORT,  site::metrics,         api::metrics),
        get("/description",                           REPORT,  ops::description,      api::description),
        get("/links",                                 REPORT,  site::links,           api::internal),
        get("/openapi.json",                          READ,    site::openapi,         api::internal),
        get("/backup",                                ADMIN,   ops::backup,           api::backup),
        get("/dead-letters",                          LETTERS, ops::dead_letters,     api::dead_letters),
        get("/dead-letters/{id}",                     LETTERS, ops::dead_letter,      api::dead_letter),
        post("/dead-letters/{id}/redrive",            ADMIN,   ops::redrive,          api::redrive),
        post("/dead-letters/{id}/discard",            ADMIN,   ops::discard,          api::discard),
        get("/erasures",                              LETTERS, ops::erasures,         api::erasures),
        get("/erasures/{id}",                         LETTERS, ops::erasure,          api::erasure),
        post("/erasures/{aggregate}/{id}",            ADMIN,   ops::erase,            api::erase),
        post("/followers/{context}/forget",           ADMIN,   ops::forget_follower,  api::forget_follower),
        post("/rebuilds/{view}",                      ADMIN,   ops::rebuild,          api::rebuild),
        post("/replays/{relay}",                      ADMIN,   ops::replay,           api::replay),
        post("/upstreams/{context}/rejoin",           ADMIN,   ops::rejoin,           api::rejoin),
        post("/clock",                                ADMIN,   ops::clock,            api::clock),
    ];
    // The console's files hold no data.
    routes.extend(console::FILES.iter().map(|file| get(file.path, OPEN, async || file.response(), api::internal)));
    routes
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use axum::http::Method;

    use super::*;
    use crate::http::{Scope, Server, Tokens};
    use crate::{Context, Store};

    #[tokio::test]
    async fn each_route_takes_the_tokens_that_have_its_scope_and_no_others() {
        let scopes = [Scope::Read, Scope::Command, Scope::Admin];
        let token = |scope: Scope| format!("{:x<32}", scope.name());
        let tokens =
            scopes.iter().fold(Tokens::default(), |all, it| all.grant(&token(*it), *it).unwrap());
        let server = Server::bind_with(([127, 0, 0, 1], 0).into(), tokens).unwrap();
        let (url, runtime) =
            (server.url(), Context::new("empty").start(Store::memory()).await.unwrap());
        let (client, mut open) = (reqwest::Client::new(), BTreeSet::new());
        let walk = async {
            for Route { method, path, policy, .. } in all() {
                let request = || {
                    client.request(
                        method.clone(),
                        format!("{url}{}", path.replace(['{', '*', '}'], "")),
                    )
                };
                if request().send().await.unwrap().status() != 401 {
                    open.insert(path);
                }
                for scope in scopes {
                    let status = request().bearer_auth(token(scope)).send().await.unwrap().status();
                    let is_allowed =
                        policy.scope.is_none_or(|needed| [needed, Scope::Admin].contains(&scope));
                    let text = format!("{method} {path} with `{}` gives {status}", scope.name());
                    assert_eq!(status != 403, is_allowed, "{text}");
                    assert!(
                        method == Method::GET || scope != Scope::Read || status == 403,
                        "{text}"
                    );
                }
            }
        };
        server.serve(&runtime, walk).await.unwrap();
        open.retain(|path| !path.starts_with("/console/"));
        assert_eq!(open, BTreeSet::from(["/", "/healthz", "/readyz"]));
    }
}
