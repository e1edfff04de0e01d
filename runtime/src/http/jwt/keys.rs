//! An issuer's public keys, fetched again as they rotate.

use std::sync::Arc;
use std::time::Duration;

use jsonwebtoken::jwk::{Jwk, PublicKeyUse};
use jsonwebtoken::{DecodingKey, Header};
use parking_lot::Mutex;
use quick_cache::sync::Cache;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use tokio::time::{Instant, sleep_until};
use url::{Host, Url};

use crate::http::client::transport::Transport;
use crate::model::caller::Caller;
use crate::model::error::{Error, Result};

/// Keys are fetched again in the background after this long, so that a withdrawn one stops working.
const FRESH: Duration = Duration::from_secs(300);
/// While the issuer is down, its keys serve for this long.
const USABLE: Duration = Duration::from_secs(3600);
/// Tokens with unknown keys cause at most one fetch in this time.
const PAUSE: Duration = Duration::from_secs(1);
const FETCH_TIMEOUT: Duration = Duration::from_secs(5);
const VERIFIED_TOKENS: usize = 10_000;

pub(super) struct Keys {
    source: Transport,
    /// Is set if `source` is the issuer's discovery document, and not the key set itself.
    issuer: Option<String>,
    current: Mutex<Option<Arc<KeySet>>>,
    /// When the last fetch began, and how it went. It is locked during a fetch.
    last_fetch: tokio::sync::Mutex<Option<(Instant, Result<Arc<KeySet>>)>>,
}

pub(super) struct KeySet {
    pub keys: Vec<Key>,
    /// The tokens that these keys have verified, because a signature costs more than a command.
    pub verified: Cache<blake3::Hash, Caller>,
    fetched: Instant,
}

pub(super) struct Key {
    pub key: DecodingKey,
    id: Option<String>,
    algorithm: Option<String>,
}

impl Key {
    fn read(json: Value) -> Option<Self> {
        let algorithm = json["alg"].as_str().map(Into::into);
        let jwk: Jwk = serde_json::from_value(json).ok()?;
        let signs =
            jwk.common.public_key_use.as_ref().is_none_or(|it| *it == PublicKeyUse::Signature);
        let key = DecodingKey::from_jwk(&jwk).ok().filter(|_| signs)?;
        Some(Self { key, id: jwk.common.key_id, algorithm })
    }

    pub fn may_have_signed(&self, header: &Header) -> bool {
        (header.kid.is_none() || header.kid == self.id)
            && self.key.family() == header.alg.family()
            && self
                .algorithm
                .as_ref()
                .is_none_or(|it| it.parse().is_ok_and(|alg| header.alg == alg))
    }
}

impl Keys {
    pub fn discovered(issuer: &str) -> Result<Self> {
        let url = format!("{}/.well-known/openid-configuration", issuer.trim_end_matches('/'));
        Ok(Self { issuer: Some(issuer.into()), ..Self::at(&url)? })
    }

    pub fn at(url: &str) -> Result<Self> {
        let (current, last_fetch) = Default::default();
        Ok(Self { source: secure(url)?, issuer: None, current, last_fetch })
    }

    /// The keys, fetched again first if none of them has this `id`.
    pub async fn with(self: &Arc<Self>, id: Option<&str>) -> Result<Arc<KeySet>> {
        let has_it =
            |set: &KeySet| id.is_none() || set.keys.iter().any(|key| key.id.as_deref() == id);
        let current = self.current.lock().clone();
        let Some(set) = current.filter(|set| has_it(set) && set.fetched.elapsed() < USABLE) else {
            // On a task of its own, so that a caller who leaves does not end the fetch.
            return tokio::spawn(self.clone().refresh(Instant::now()))
                .await
                .map_err(Error::failed)?;
        };
        if set.fetched.elapsed() > FRESH && self.last_fetch.try_lock().is_ok() {
            tokio::spawn(self.clone().refresh(Instant::now()));
        }
        Ok(set)
    }

    /// The outcome of a fetch that began `after` an instant. All who wait together share one.
    async fn refresh(self: Arc<Self>, after: Instant) -> Result<Arc<KeySet>> {
        let mut last = self.last_fetch.lock().await;
        match &*last {
            Some((began, outcome)) if *began >= after => return outcome.clone(),
            Some((began, _)) => sleep_until(*began + PAUSE).await,
            None => {}
        }
        let (began, outcome) = (Instant::now(), self.fetch().await);
        let outcome =
            outcome.inspect(|set| *self.current.lock() = Some(set.clone())).map_err(|cause| {
                tracing::warn!("cannot fetch the issuer's keys: {cause}");
                Error::Unavailable(
                    "the keys of the token's issuer are out of reach; try again".into(),
                )
            });
        last.insert((began, outcome)).1.clone()
    }

    async fn fetch(&self) -> Result<Arc<KeySet>> {
        #[derive(Deserialize)]
        struct Discovery {
            issuer: String,
            jwks_uri: String,
        }
        #[derive(Deserialize)]
        struct Listed {
            keys: Vec<Value>,
        }
        let mut source = self.source.clone();
        if let Some(expected) = &self.issuer {
            let Discovery { issuer, jwks_uri } = get(&source).await?;
            if issuer != *expected {
                return Err(Error::failed(format!("it calls itself {issuer:?}, not {expected:?}")));
            }
            source = secure(&jwks_uri)?;
        }
        // A key of a kind that is not known here must not spoil the others.
        let keys = get::<Listed>(&source).await?.keys.into_iter().filter_map(Key::read).collect();
        Ok(Arc::new(KeySet {
            keys,
            verified: Cache::new(VERIFIED_TOKENS),
            fetched: Instant::now(),
        }))
    }
}

async fn get<T: DeserializeOwned>(source: &Transport) -> Result<T> {
    let (status, body) = source.exchange(source.get().timeout(FETCH_TIMEOUT)).await?;
    let unfit =
        || Error::failed(format!("{} answers {status}, and not as an issuer does", source.url));
    serde_json::from_slice(&body).ok().filter(|_| status.is_success()).ok_or_else(unfit)
}

/// Whoever can change the keys on their way can sign any token.
fn secure(url: &str) -> Result<Transport> {
    let is_secure = Url::parse(url).is_ok_and(|url| match url.host() {
        _ if url.scheme() == "https" => true,
        Some(Host::Domain(name)) => name == "localhost",
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    });
    match is_secure {
        true => Transport::new(url, []),
        false => Err(Error::Setup(format!("{url:?} must be an https:// URL, or one on loopback"))),
    }
}
