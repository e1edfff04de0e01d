//! The binary, as a school's web application uses it.

use std::process::Command;

use reqwest::{Method, RequestBuilder};
use serde_json::{Value, json};
use servers::{Issuer, Process, free_port};

struct User {
    url: String,
    token: String,
}

impl User {
    fn request(&self, method: Method, path: &str) -> RequestBuilder {
        let client = reqwest::Client::builder().no_proxy().build().unwrap();
        client.request(method, format!("{}{path}", self.url)).bearer_auth(&self.token)
    }

    async fn call(&self, request: RequestBuilder) -> (u16, Value) {
        let response = request.send().await.unwrap();
        (response.status().as_u16(), response.json().await.unwrap())
    }

    async fn send(&self, path: &str, command: Value) -> (u16, Value) {
        self.call(self.request(Method::POST, &format!("/commands/{path}")).json(&command)).await
    }

    async fn view(&self, query: &str) -> (u16, Value) {
        self.call(self.request(Method::GET, &format!("/views/{query}&latest=true"))).await
    }

    async fn column(&self, query: &str, pointer: &str) -> Vec<Value> {
        let page = self.view(query).await.1;
        page["items"]
            .as_array()
            .unwrap()
            .iter()
            .map(|it| it.pointer(pointer).unwrap().clone())
            .collect()
    }
}

#[tokio::test]
async fn two_schools_share_one_service() {
    let (issuer, folder) =
        (Issuer::start(), tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap());
    let address = format!("127.0.0.1:{}", free_port());
    let courses = || {
        let mut command = Command::new(env!("CARGO_BIN_EXE_courses"));
        command.current_dir(&folder).env("BAILIWICK_URL", format!("http://{address}"));
        command.env("BAILIWICK_TOKEN", "the-operators-token");
        command
    };
    let settings = [("ISSUER", &*issuer.url), ("AUDIENCE", "test"), ("TENANT_CLAIM", "school")];
    let settings = settings.map(|(name, value)| (format!("BAILIWICK_JWT__{name}"), value));
    let _server = Process::spawn(courses().args(["serve", "--listen", &address]).envs(settings));
    while !courses().arg("status").output().unwrap().status.success() {}
    let user = |name: &str, school: &str, scope: &str| User {
        url: format!("http://{address}"),
        token: issuer.token(
            json!({"sub": name, "school": school, "scope": format!("read command {scope}")}),
        ),
    };
    let (sue, ann, bob) =
        (user("sue", "north", "staff"), user("ann", "north", ""), user("bob", "north", ""));
    let other_ann = user("ann", "south", "");

    for (id, title, subject, month) in [
        ("async", "Async Rust in depth", "code", 3),
        ("rust", "Rust for beginners", "code", 2),
        ("metal", "Removing rust", "craft", 1),
    ] {
        let starts = format!("2030-0{month}-01T00:00:00Z");
        let offer =
            json!({"Offer": {"title": title, "subject": subject, "starts": starts, "capacity": 2}});
        assert_eq!(ann.send(&format!("course/{id}"), offer.clone()).await.0, 403);
        assert_eq!(sue.send(&format!("course/{id}"), offer).await.1["reply"], json!({"free": 2}));
    }
    let register = json!({"Register": {"email": "ann@example.com"}});
    assert_eq!(ann.send("student/ann", register.clone()).await.0, 200);
    assert_eq!(other_ann.send("student/ann", register.clone()).await.0, 200);
    assert_eq!(bob.send("student/bob", register.clone()).await.1["code"], "email-taken");
    assert_eq!(
        ann.send("student/ann", json!({"ChangeEmail": {"email": "a@example.com"}})).await.0,
        200
    );
    assert_eq!(bob.send("student/bob", register).await.0, 200);

    assert_eq!(ann.column("catalogue?index=subject&value=code", "/key").await, ["rust", "async"]);
    assert_eq!(
        ann.column("catalogue?index=title&value=RUST&with=subject:craft", "/key").await,
        ["metal"]
    );
    assert_eq!(ann.column("catalogue?index=title&value=rust+async", "/key").await, ["async"]);
    let later = "catalogue?index=subject&within=code&from=2030-02-15T00:00:00Z&count=true";
    assert_eq!(
        (ann.view(later).await.1, other_ann.view(later).await.1),
        (json!({"count": 1}), json!({"count": 0}))
    );

    let watch =
        bob.request(Method::GET, "/views/catalogue/rust").header("accept", "text/event-stream");
    let mut seats = watch.send().await.unwrap();
    let mut free = async || {
        let data = seats.chunk().await.unwrap().unwrap();
        serde_json::from_slice::<Value>(data.strip_prefix(b"data:").unwrap()).unwrap()["free"]
            .clone()
    };
    assert_eq!(free().await, 2);
    let enrol = || ann.request(Method::PUT, "/my/courses/rust").header("idempotency-key", "k");
    assert_eq!(ann.call(enrol()).await, (200, json!({"free": 1})));
    assert_eq!(free().await, 1);
    assert_eq!(ann.send("course/rust", json!({"Hold": {"student": "bob"}})).await.0, 403);
    assert_eq!(sue.send("course/rust", json!({"Hold": {"student": "bob"}})).await.0, 200);
    assert_eq!(free().await, 0);
    assert_eq!(ann.call(enrol()).await, (200, json!({"free": 1})));
    assert_eq!(ann.view("catalogue?withn=code").await.0, 400);
    assert_eq!(
        other_ann.call(other_ann.request(Method::PUT, "/my/courses/rust")).await.1["code"],
        "no-course"
    );

    assert_eq!(ann.column("places?", "/key").await, ["rust/ann"]);
    assert_eq!(sue.column("places?", "/key").await, ["rust/ann", "rust/bob"]);
    assert_eq!(ann.call(ann.request(Method::GET, "/my/courses")).await.1[0]["course"], "rust");
    assert_eq!(ann.view("audit?").await.0, 403);
    assert_eq!(sue.column("audit?index=what&value=bob", "/value/user").await, ["bob", "sue"]);

    let operator = |arguments: &[&str]| servers::output_of(courses().args(arguments));
    assert_eq!(operator(&["--tenant", "north", "view", "places", "--count"]), "2\n");
    assert_eq!(operator(&["view", "places", "--count"]), "0\n");
    let events = operator(&["events", "--tenant", "south", "--limit", "2", "--json"]);
    assert_eq!(events.matches(r#""tenant":"south""#).count(), 2, "{events}");
    let why = operator(&["why", "1"]);
    assert!(why.contains("course@north/async") && why.contains("sue"), "{why}");
}
