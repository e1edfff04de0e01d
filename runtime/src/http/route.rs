//! One row of the table of routes, and what is made from the rows.

use axum::Router;
use axum::handler::Handler;
use axum::http::Method;
use axum::routing::{self, MethodRouter};
use itertools::Itertools;

use super::openapi::{Entry, Operation};
use super::policy::{Policy, Reach};
use super::site::Site;

pub(super) struct Route {
    pub method: Method,
    pub path: &'static str,
    pub policy: Policy,
    handler: MethodRouter<Site>,
    pub entry: Entry,
}

pub(super) fn get<T: 'static>(
    path: &'static str,
    policy: Policy,
    handler: impl Handler<T, Site>,
    entry: Entry,
) -> Route {
    Route { method: Method::GET, path, policy, handler: routing::get(handler), entry }
}

pub(super) fn post<T: 'static>(
    path: &'static str,
    policy: Policy,
    handler: impl Handler<T, Site>,
    entry: Entry,
) -> Route {
    Route { method: Method::POST, path, policy, handler: routing::post(handler), entry }
}

impl Route {
    /// The start of the route's OpenAPI entry.
    pub fn operation(&self) -> Operation {
        let operation = Operation::new(&self.method, self.path, self.policy.scope);
        if self.policy.reach == Reach::Tenant { operation.in_a_tenant() } else { operation }
    }
}

pub(super) fn router(routes: Vec<Route>, site: Site) -> Router {
    let add = |router: Router<Site>, route: Route| router.route(route.path, route.handler);
    routes.into_iter().fold(Router::new(), add).with_state(site)
}

/// Finds a request's policy before its body is read. It matches paths with axum's own library.
pub(super) struct Policies(matchit::Router<Vec<(Method, Policy)>>);

impl Policies {
    pub fn new(routes: &[Route]) -> Self {
        let (mut paths, rows) = (matchit::Router::new(), routes.iter());
        for (path, methods) in
            rows.map(|it| (it.path, (it.method.clone(), it.policy))).into_group_map()
        {
            paths.insert(path, methods).expect("no two built-in paths conflict");
        }
        Self(paths)
    }

    /// `None` unless the request is for a built-in route.
    pub fn of(&self, method: &Method, path: &str) -> Option<Policy> {
        let wanted = if method == Method::HEAD { &Method::GET } else { method };
        let found =
            self.0.at(path).ok().and_then(|found| found.value.iter().find(|it| it.0 == wanted));
        found.map(|found| found.1)
    }
}
