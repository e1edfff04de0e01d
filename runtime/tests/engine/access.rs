//! Tokens and their scopes.

use bailiwick::Store;
use bailiwick::http::{Server, Tokens};
use reqwest::Method;

use crate::fixture::*;
use crate::http::Served;

const LIST: &str = "# billing\nread=read-0123456789abcdef\n\
                    command=command-0123456789abcdef read,command=both-0123456789abcdef\n\
                    admin=admin-0123456789abcdef\n";

#[tokio::test]
async fn each_token_reaches_the_routes_of_its_scopes_and_no_others() {
    let runtime = start(context().projection(tallies), &Store::memory()).await;
    let tokens = Tokens::default().grant_all(LIST).unwrap();
    let server = Server::bind_with(([127, 0, 0, 1], 0).into(), tokens).unwrap();
    let served = Served { url: server.url(), runtime: runtime.clone() };
    tokio::spawn(async move { server.serve(&runtime, std::future::pending()).await });

    let routes = [
        (Method::GET, "/ /console/main.js /healthz /readyz", "stranger read command both admin"),
        (
            Method::GET,
            "/events /feed /status /metrics /why/1 /links /openapi.json",
            "read both admin",
        ),
        (Method::POST, "/commands /commands/counter/a", "command both admin"),
        (Method::GET, "/backup /declined/counter /declined/counter/1/test", "admin"),
        (
            Method::POST,
            "/clock /rebuilds/tallies /dead-letters/a.1/discard /upstreams/a/rejoin",
            "admin",
        ),
    ];
    for (method, paths, allowed) in routes {
        for path in paths.split(' ') {
            for bearer in ["stranger", "read", "command", "both", "admin"] {
                let request = served.request(method.clone(), path);
                let response =
                    request.bearer_auth(format!("{bearer}-0123456789abcdef")).send().await;
                let refusal =
                    Some(response.unwrap().status().as_u16()).filter(|it| [401, 403].contains(it));
                let expected = if bearer == "stranger" { 401 } else { 403 };
                assert_eq!(
                    refusal,
                    (!allowed.contains(bearer)).then_some(expected),
                    "{bearer} {path}"
                );
            }
        }
    }
}

#[test]
fn a_bad_list_is_refused_without_being_repeated() {
    for list in
        ["", "# none", "secret-0123456789abcdef", "secret-0123456789abcdef=read", "read=secret"]
    {
        let complaint = Tokens::default().grant_all(list).err().unwrap().to_string();
        assert!(!complaint.contains("secret"), "{complaint}");
    }
}
