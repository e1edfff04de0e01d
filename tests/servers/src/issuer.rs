//! The part of an OpenID Connect provider that a resource server sees: discovery and keys.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::{Arc, Mutex};

use jsonwebtoken::jwk::Jwk;
use jsonwebtoken::{Algorithm, EncodingKey, Header};
use serde_json::{Value, json};

/// How an Ed25519 private key starts in PKCS #8, by RFC 8410.
const ED25519: [u8; 16] = [48, 46, 2, 1, 0, 48, 5, 6, 3, 43, 101, 112, 4, 34, 4, 32];

pub struct Issuer {
    pub url: String,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
struct State {
    key: Option<(Header, EncodingKey)>,
    is_down: bool,
    fetches: usize,
}

impl Issuer {
    /// Its tokens are for the audience `test`.
    pub fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let issuer = Self { url: url.clone(), state: Arc::default() };
        issuer.rotate();
        let state = Arc::downgrade(&issuer.state);
        std::thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let Some(state) = state.upgrade() else { return };
                let lines = BufReader::new(&stream).lines().map_while(Result::ok);
                let head = Vec::from_iter(lines.take_while(|line| !line.is_empty()));
                let path = head.first().and_then(|line| line.split(' ').nth(1)).unwrap_or_default();
                let body = state.lock().unwrap().answer(&url, path);
                let (status, body) = body.map_or((503, String::new()), |it| (200, it.to_string()));
                _ = write!(stream, "HTTP/1.1 {status} X\r\nconnection: close\r\n\r\n{body}");
            }
        });
        issuer
    }

    /// Replaces its key with a new one.
    pub fn rotate(&self) {
        let seed = std::array::from_fn::<_, 32, _>(|_| fastrand::u8(..));
        self.use_key(Algorithm::EdDSA, EncodingKey::from_ed_der(&[&ED25519[..], &seed].concat()));
    }

    pub fn use_key(&self, algorithm: Algorithm, key: EncodingKey) {
        let header = Header { kid: Some(fastrand::u64(..).to_string()), ..Header::new(algorithm) };
        self.state.lock().unwrap().key = Some((header, key));
    }

    pub fn set_down(&self, is_down: bool) {
        self.state.lock().unwrap().is_down = is_down;
    }

    /// How often its keys have been fetched.
    pub fn fetches(&self) -> usize {
        self.state.lock().unwrap().fetches
    }

    /// A token for an hour, with `claims` laid over the usual ones. A null takes one out.
    pub fn token(&self, claims: Value) -> String {
        let expires = jsonwebtoken::get_current_timestamp() + 3600;
        let mut all =
            json!({"iss": self.url, "aud": "test", "exp": expires, "scope": "read command"});
        let all = all.as_object_mut().unwrap();
        all.extend(claims.as_object().unwrap().clone());
        all.retain(|_, value| !value.is_null());
        let (header, key) = self.state.lock().unwrap().key.clone().unwrap();
        jsonwebtoken::encode(&header, all, &key).unwrap()
    }
}

impl State {
    fn answer(&mut self, url: &str, path: &str) -> Option<Value> {
        match path {
            _ if self.is_down => None,
            "/.well-known/openid-configuration" => {
                Some(json!({"issuer": url, "jwks_uri": format!("{url}/keys/")}))
            }
            "/keys/" => {
                self.fetches += 1;
                let (header, key) = self.key.as_ref()?;
                let mut jwk = Jwk::from_encoding_key(key, header.alg).unwrap();
                jwk.common.key_id.clone_from(&header.kid);
                Some(json!({"keys": [{"kty": "of-the-future", "kid": 7}, jwk]}))
            }
            _ => None,
        }
    }
}
