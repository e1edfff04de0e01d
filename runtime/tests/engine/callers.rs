//! Who a request is from: JWTs, a hook and named tokens. And a context's own routes, and CORS.

use bailiwick::http::axum::Router;
use bailiwick::http::axum::body::Body;
use bailiwick::http::axum::routing::{get, post};
use bailiwick::http::{Client, Jwt, Segments, Server, Tokens};
use bailiwick::*;
use jsonwebtoken::{Algorithm, EncodingKey, Header};
use reqwest::{Method, RequestBuilder};
use serde_json::{Value, json};
use servers::Issuer;

use crate::fixture::*;
use crate::http::Served;

const ADMIN: &str = "an-admins-token-0";
const GATEWAY: &str = "a-gateways-token-0";
const ADD: &str = r#"{"Add":1}"#;

async fn serve(context: Context, tune: impl FnOnce(Server, &Runtime) -> Server) -> Served {
    let runtime = start(context.projection(tallies), &Store::memory()).await;
    let tokens = format!("ops:admin={ADMIN} gateway:read,command,delegate={GATEWAY}");
    let tokens = Tokens::default().grant_all(&tokens).unwrap();
    let server = tune(Server::bind_with(([127, 0, 0, 1], 0).into(), tokens).unwrap(), &runtime);
    let (url, served) = (server.url(), runtime.clone());
    tokio::spawn(async move { server.serve(&served, std::future::pending()).await });
    Served { runtime, url }
}

async fn trusting(issuer: &Issuer) -> Served {
    serve(context(), |server, _| {
        server.jwt(Jwt::new(&issuer.url, "test").unwrap().tenant_claim("org"))
    })
    .await
}

async fn status(request: RequestBuilder) -> u16 {
    request.send().await.unwrap().status().as_u16()
}

async fn read_with(served: &Served, token: &str) -> u16 {
    status(served.get("/views/tallies").bearer_auth(token)).await
}

fn ann(issuer: &Issuer, mut more: Value) -> String {
    let claims = more.as_object_mut().unwrap();
    claims.entry("sub").or_insert("ann".into());
    claims.entry("org").or_insert("acme".into());
    issuer.token(more)
}

/// The tenant and the metadata of the last event.
async fn last(served: &Served) -> Value {
    let events = served.runtime.events(served.runtime.head() - 1, 1).await.unwrap();
    let line = serde_json::to_value(&events[0]).unwrap();
    json!([line["tenant"], line["meta"]])
}

#[tokio::test]
async fn a_jwt_passes_only_with_every_check() {
    let (issuer, stranger) = (Issuer::start(), Issuer::start());
    let (served, now) = (trusting(&issuer).await, Timestamp::now().as_second());
    let add = || served.post("/commands/counter/a", ADD).bearer_auth(ann(&issuer, json!({})));
    assert_eq!(status(add().header("Meta-Request", "7")).await, 200);
    assert_eq!(last(&served).await, json!(["acme", {"request": "7", "user": "ann"}]));
    assert_eq!(status(add().header("tenant", "acme")).await, 200);
    assert_eq!(status(add().header("tenant", "other")).await, 403);

    for (claims, expected) in [
        (json!({"aud": ["other", "test"], "scope": null, "scp": ["read"]}), 200),
        (json!({"scope": "command openid"}), 403),
        (json!({"aud": "other"}), 401),
        (json!({"aud": null}), 401),
        (json!({"iss": stranger.url}), 401),
        (json!({"iss": null}), 401),
        (json!({"exp": now - 60}), 401),
        (json!({"exp": null}), 401),
        (json!({"nbf": now + 600}), 401),
        (json!({"sub": ""}), 401),
        (json!({"org": null}), 401),
        (json!({"org": ""}), 401),
        (json!({"org": "two words"}), 401),
        (json!({"org": ["acme"]}), 401),
    ] {
        assert_eq!(read_with(&served, &ann(&issuer, claims.clone())).await, expected, "{claims}");
    }
    let (good, forged) = (ann(&issuer, json!({})), ann(&stranger, json!({"iss": issuer.url})));
    let (parts, forged_parts) =
        (Vec::from_iter(good.split('.')), Vec::from_iter(forged.split('.')));
    let claims: Value = jsonwebtoken::dangerous::insecure_decode_claims(&good).unwrap();
    let secret = EncodingKey::from_secret(b"anyone-can-choose-a-secret-like-this").unwrap();
    for token in [
        forged.clone(),
        [parts[0], forged_parts[1], forged_parts[2]].join("."),
        // The header `{"alg":"none"}`.
        format!("eyJhbGciOiJub25lIn0.{}.", parts[1]),
        jsonwebtoken::encode(&Header::new(Algorithm::HS256), &claims, &secret).unwrap(),
        "nonsense".into(),
    ] {
        assert_eq!(read_with(&served, &token).await, 401, "{token}");
    }
    assert_mentions(Jwt::new("http://issuer.example.com", "test").err().unwrap(), &["https://"]);
}

#[tokio::test]
async fn keys_rotate_and_unknown_ones_cause_few_fetches() {
    let issuer = Issuer::start();
    let (served, old) = (trusting(&issuer).await, ann(&issuer, json!({})));
    issuer.set_down(true);
    assert_eq!(read_with(&served, &old).await, 503);
    issuer.set_down(false);
    assert_eq!(read_with(&served, &old).await, 200);
    issuer.set_down(true);
    assert_eq!(read_with(&served, &ann(&issuer, json!({"sub": "bob"}))).await, 200);
    issuer.set_down(false);

    issuer.rotate();
    assert_eq!(read_with(&served, &ann(&issuer, json!({}))).await, 200);
    let (before, began) = (issuer.fetches(), std::time::Instant::now());
    let refused = futures_util::future::join_all((0..20).map(|_| read_with(&served, &old))).await;
    assert_eq!(refused, [401; 20]);
    assert!(issuer.fetches() - before <= 1 + began.elapsed().as_secs() as usize);
}

#[tokio::test]
#[ignore = "needs openssl"]
async fn rsa_and_ecdsa_keys_work() {
    let openssl = |script: &str| {
        std::process::Command::new("sh").args(["-c", script]).output().unwrap().stdout
    };
    let rsa = openssl("openssl genrsa 2048 | openssl rsa -traditional -outform DER");
    let ec = openssl(
        "openssl ecparam -genkey -noout -name prime256v1 | openssl pkcs8 -topk8 -nocrypt -outform DER",
    );
    let issuer = Issuer::start();
    let served = trusting(&issuer).await;
    for (algorithm, key) in [
        (Algorithm::RS256, EncodingKey::from_rsa_der(&rsa)),
        (Algorithm::ES256, EncodingKey::from_ec_der(&ec)),
    ] {
        issuer.use_key(algorithm, key);
        assert_eq!(read_with(&served, &ann(&issuer, json!({}))).await, 200);
    }
}

#[tokio::test]
async fn only_a_token_with_the_scope_delegate_passes_a_user_on() {
    let issuer = Issuer::start();
    let served = trusting(&issuer).await;
    let add = |token: &str| served.post("/commands/counter/a", ADD).bearer_auth(token);
    assert_eq!(status(add(ADMIN).header("tenant", "acme")).await, 200);
    assert_eq!(last(&served).await, json!(["acme", {"user": "ops"}]));
    assert_eq!(status(add(GATEWAY).header("meta-user", "bob")).await, 200);
    assert_eq!(last(&served).await, json!([null, {"user": "bob"}]));
    let line = r#"{"aggregate":"counter","id":"a","command":{"Add":1},"meta":{"User":"bob"}}"#;
    for token in [ADMIN.into(), ann(&issuer, json!({"scope": "admin delegate"}))] {
        assert_eq!(status(add(&token).header("meta-user", "bob")).await, 403);
        let answer = served.post("/commands", line).bearer_auth(token).send().await.unwrap();
        assert_eq!(answer.json::<Value>().await.unwrap()["status"], 403);
    }
    assert_eq!(status(add(ADMIN).header("tenant", "")).await, 400);
    assert_eq!(status(add(ADMIN).header("tenant", "a").header("tenant", "b")).await, 400);
    assert_eq!(status(served.get("/backup").bearer_auth(ADMIN).header("tenant", "a")).await, 400);

    // An effect's client stays in its event's tenant, and passes the user on.
    let forward = async |there: Sender<Counter>, call: Call<Did>| {
        there.request(Request::new("b", Do::Add(1)).key(call.key).wait_for_workflows()).await?;
        Ok(Commands::<()>::none())
    };
    let there = Client::new(&served.url, Some(GATEWAY)).unwrap().sender().unwrap();
    let here = start(context().effect("forward", there, forward), &Store::memory()).await;
    crate::tenants::session(&here, "t").send::<Counter>("a", Do::Add(1)).await.unwrap();
    here.settle().await.unwrap();
    assert_eq!(last(&served).await, json!(["t", {"user": "user-of-t"}]));
}

#[tokio::test]
async fn own_routes_are_public_for_users_or_for_programs_and_a_hook_signs_users_in() {
    let tune = |server: Server, runtime: &Runtime| {
        let hook =
            async |request: http::axum::http::request::Parts| match request.headers.get("cookie") {
                Some(cookie) if cookie == "down" => {
                    Err(Error::Unavailable("no sessions".into()).into())
                }
                Some(_) => Ok(Caller::new("ann").tenant("acme").scopes(["read", "command"])),
                None => Err("sign in first".into()),
            };
        let captured = runtime.sender::<Counter>().unwrap();
        let add = async move |Segments(id): Segments<String>| {
            captured.send(id, Do::Add(1)).await.map(drop)
        };
        let whoami = async |session: Session| session.caller().user().to_owned();
        server
            .authenticate(hook)
            .public_routes(
                Router::new().route("/pages/{id}", get(async |Segments(id): Segments<String>| id)),
            )
            .user_routes(Router::new().route("/me", get(whoami)).route("/pages/{id}", post(add)))
            .routes(Router::new().route("/report", get(async || "all")))
    };
    let served = serve(context(), tune).await;
    assert_eq!(served.get("/pages/x").send().await.unwrap().text().await.unwrap(), "x");
    assert_eq!(status(served.get("/pages/x").body(vec![0; 300 << 10])).await, 413);
    assert_eq!(status(served.post("/pages/x", "")).await, 401);
    assert_eq!(status(served.post("/pages/x", "").header("cookie", "ann")).await, 200);
    assert_eq!(last(&served).await, json!(["acme", {"user": "ann"}]));
    assert_eq!(
        served.get("/me").header("cookie", "ann").send().await.unwrap().text().await.unwrap(),
        "ann"
    );
    assert_mentions(
        served.get("/me").send().await.unwrap().text().await.unwrap(),
        &["401", "sign in first"],
    );
    assert_eq!(status(served.get("/me").header("cookie", "down")).await, 503);
    assert_eq!(status(served.get("/report").header("cookie", "ann")).await, 404);
    assert_eq!(status(served.get("/report").bearer_auth(GATEWAY)).await, 200);

    let ruled = serve(context().authorize_view::<Tally>(|_| true), tune).await;
    for path in ["/report", "/events", "/feed/tail", "/dead-letters", "/streams/counter/a"] {
        assert_eq!(status(ruled.get(path).bearer_auth(GATEWAY)).await, 403, "{path}");
    }
    assert_eq!(status(ruled.get("/events").bearer_auth(ADMIN)).await, 200);
    assert_eq!(read_with(&ruled, GATEWAY).await, 200);
}

#[tokio::test]
async fn a_route_that_holds_the_runtime_stays_in_its_users_tenant_while_its_body_streams() {
    for tenant in [None, Some("acme")] {
        let user = tenant.into_iter().fold(Caller::new("ann").scopes(["read"]), Caller::tenant);
        let served = serve(context(), |server, runtime| {
            let (runtime, user) = (runtime.clone(), user.clone());
            let ids = async move {
                let events = runtime.events(0, 100).await?;
                Ok::<_, Error>(String::from_iter(events.iter().map(Recorded::id)))
            };
            let lazily = Body::from_stream(futures_util::stream::once(ids));
            let body = std::sync::Arc::new(std::sync::Mutex::new(Some(lazily)));
            let route = get(async move || body.lock().unwrap().take().unwrap());
            server
                .authenticate(move |_| std::future::ready(Ok(user.clone())))
                .user_routes(Router::new().route("/ids", route))
        })
        .await;
        for (caller, id) in [(user, "mine"), (Caller::new("bob").tenant("other"), "theirs")] {
            served.runtime.as_caller(caller).send::<Counter>(id, Do::Add(1)).await.unwrap();
        }
        assert_eq!(served.get("/ids").send().await.unwrap().text().await.unwrap(), "mine");
    }
}

#[tokio::test]
async fn an_operator_who_names_a_tenant_gets_only_its_dead_letters() {
    let fail = async |(), _: Call<Did>| Err::<Commands, _>(Error::Permanent("no".into()).into());
    let served =
        serve(context().effect("fail", (), fail), |server, _| server.open_path("/metrics")).await;
    for tenant in ["a", "b"] {
        crate::tenants::session(&served.runtime, tenant)
            .send::<Counter>("x", Do::Add(1))
            .await
            .unwrap();
    }
    served.runtime.settle().await.unwrap();
    let all = Client::new(&served.url, Some(ADMIN)).unwrap();
    let (one, letters) =
        (all.clone().tenant("b").unwrap(), all.dead_letters(None, 10).await.unwrap());
    let own = one.dead_letters(None, 1).await.unwrap();
    assert_eq!((letters.len(), own[0].event.tenant()), (2, Some("b")));
    assert_mentions(one.discard(&letters[0].id).await.unwrap_err(), &["no dead letter"]);
    one.discard(&own[0].id).await.unwrap();
    assert_eq!(status(served.get("/metrics")).await, 200);
}

#[tokio::test]
async fn a_context_without_tenants_refuses_reads_in_one_too() {
    let served = serve(context().single_tenant(), |server, _| server).await;
    let read = || served.get("/views/tallies").bearer_auth(ADMIN);
    assert_eq!((status(read()).await, status(read().header("tenant", "a")).await), (200, 403));
}

#[tokio::test]
async fn a_live_feed_ends_when_its_callers_credentials_do() {
    let brief = async |_| Ok(Caller::new("ann").scopes(["read"]).expires(Timestamp::now()));
    let served = serve(context(), |server, _| server.authenticate(brief)).await;
    for path in ["/events", "/views/tallies/a"] {
        let feed = served.get(path).header("accept", "text/event-stream").send().await.unwrap();
        assert_eq!(feed.status(), 200);
        tokio::time::timeout(std::time::Duration::from_secs(60), feed.text())
            .await
            .unwrap()
            .unwrap();
    }
}

#[tokio::test]
async fn only_a_named_origin_is_let_in() {
    const APP: &str = "https://app.example.com";
    let served =
        serve(context(), |server, _| server.allow_origin(&format!("{APP}/")).unwrap()).await;
    let allowed = async |request: RequestBuilder| {
        let response = request.send().await.unwrap();
        (response.status().as_u16(), response.headers().contains_key("access-control-allow-origin"))
    };
    let preflight = |origin| {
        let request =
            served.request(Method::OPTIONS, "/commands/counter/a").header("origin", origin);
        request.header("access-control-request-method", "POST")
    };
    assert_eq!(allowed(preflight(APP)).await, (200, true));
    assert!(!allowed(preflight("https://other.example.com")).await.1);
    assert_eq!(allowed(served.get("/events").header("origin", APP)).await, (401, true));

    let open = Served::with(context(), None, |server| server.allow_origin(APP).unwrap()).await;
    assert_eq!(allowed(open.get("/events").header("origin", APP)).await, (200, true));
    assert_eq!(
        allowed(open.get("/events").header("origin", "https://x.example.com")).await,
        (403, false)
    );
    for origin in ["*", "null", "https://*.example.com", "https://example.com/app"] {
        assert!(
            Server::bind(([127, 0, 0, 1], 0).into(), None).unwrap().allow_origin(origin).is_err()
        );
    }
}
