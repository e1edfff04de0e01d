//! The part of Stripe's API that billing uses, on loopback.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard};

use bailiwick::http::axum::body::Bytes;
use bailiwick::http::axum::extract::State;
use bailiwick::http::axum::http::{HeaderMap, Method, StatusCode, Uri};
use bailiwick::http::axum::{self, Json, Router};
use serde_json::{Value, json};

pub const SECRET_KEY: &str = "sk_test_for_the_fake_only";

type Form = BTreeMap<String, String>;
type Answer = (u16, Value);

#[derive(Default)]
pub struct Books {
    pub intents: Vec<Value>,
    /// The amounts that were taken.
    pub charges: Vec<u64>,
    pub confirmations: usize,
    pub keys: BTreeMap<String, (Form, Answer)>,
    /// Once it has charged, it answers everything with this status, so many times.
    pub trouble_after_charging: Option<(u16, usize)>,
}

#[derive(Clone, Default)]
pub struct FakeStripe(Arc<Mutex<Books>>);

impl FakeStripe {
    pub async fn serve(&self) -> String {
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let routes = Router::new().fallback(request).with_state(self.clone());
        tokio::spawn(axum::serve(listener, routes).into_future());
        url
    }

    pub fn books(&self) -> MutexGuard<'_, Books> {
        self.0.lock().unwrap()
    }
}

async fn request(
    State(stripe): State<FakeStripe>,
    method: Method,
    uri: Uri,
    headers: HeaderMap,
    body: Bytes,
) -> (StatusCode, Json<Value>) {
    let (mut books, form) =
        (stripe.books(), url::form_urlencoded::parse(&body).into_owned().collect());
    let mut answer = match method {
        _ if headers["authorization"] != format!("Bearer {SECRET_KEY}") => {
            refuse(401, &format!("Invalid API Key provided: {:?}", headers["authorization"]))
        }
        Method::GET => books.route(uri.path(), Form::new()),
        _ => books.once(headers["idempotency-key"].to_str().unwrap(), uri.path(), form),
    };
    if !books.charges.is_empty()
        && let Some((status, times @ 1..)) = &mut books.trouble_after_charging
    {
        *times -= 1;
        answer = refuse(*status, "trouble");
    }
    (StatusCode::from_u16(answer.0).unwrap(), Json(answer.1))
}

impl Books {
    fn once(&mut self, key: &str, path: &str, form: Form) -> Answer {
        match self.keys.get(key) {
            Some((first, answer)) if *first == form => answer.clone(),
            Some(_) => refuse(400, "This key was used with other parameters."),
            None => {
                let answer = self.route(path, form.clone());
                self.keys.insert(key.into(), (form, answer.clone()));
                answer
            }
        }
    }

    fn route(&mut self, path: &str, form: Form) -> Answer {
        let path = path.strip_prefix("/v1/payment_intents").unwrap();
        let number = match path.strip_prefix("/pi_") {
            Some(rest) => rest.trim_end_matches("/confirm").parse().unwrap(),
            None if form["amount"].parse::<u64>().unwrap() < 50 => {
                return refuse(400, "Amount must be at least 50 cents.");
            }
            None => {
                let id = format!("pi_{}", self.intents.len());
                self.intents.push(json!({ "id": id, "status": "requires_confirmation", "client_secret": "pi_secret" }));
                self.intents.len() - 1
            }
        };
        let intent = &mut self.intents[number];
        if !form.is_empty() && !intent["status"].as_str().unwrap().starts_with("requires") {
            return refuse(400, "This PaymentIntent is in an unexpected state.");
        }
        for (name, value) in &form {
            match name.strip_prefix("metadata[") {
                Some(name) => intent["metadata"][name.trim_end_matches(']')] = json!(value),
                None => intent[name] = json!(value),
            }
        }
        if path.ends_with("/confirm") {
            assert_eq!(form["off_session"], "true");
            self.confirmations += 1;
            match form["payment_method"].as_str() {
                "pm_declined" => {
                    intent["status"] = json!("requires_payment_method");
                    return refuse(402, "Your card was declined.");
                }
                "pm_slow" => intent["status"] = json!("processing"),
                _ => self.succeed(number),
            }
        }
        (200, self.intents[number].clone())
    }

    pub fn succeed(&mut self, number: usize) {
        let intent = &mut self.intents[number];
        let amount: u64 = intent["amount"].as_str().unwrap().parse().unwrap();
        (intent["status"], intent["amount_received"]) = (json!("succeeded"), json!(amount));
        self.charges.push(amount);
    }
}

fn refuse(status: u16, message: &str) -> Answer {
    (status, json!({ "error": { "message": message } }))
}
