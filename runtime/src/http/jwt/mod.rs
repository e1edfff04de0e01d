//! Callers with a JSON Web Token from one issuer.

mod keys;

use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};
use jsonwebtoken::{AlgorithmFamily, Validation};
use serde_json::{Map, Value};

use crate::model::caller::Caller;
use crate::model::error::{Error, Result};
use keys::{Key, Keys};

/// How far the issuer's clock may be from ours.
const LEEWAY: SignedDuration = SignedDuration::from_secs(5);

/// Accepts the bearer tokens that an OpenID Connect provider has signed for one audience.
///
/// A token's `sub` is the user, its `scope` or `scp` has the scopes, and all of its claims are the
/// caller's [attributes](Caller::attribute). It must have `exp`, and an RSA, ECDSA or Ed25519
/// signature.
#[must_use]
pub struct Jwt {
    issuer: String,
    audience: String,
    tenant_claim: Option<String>,
    keys: Arc<Keys>,
}

impl Jwt {
    /// The tokens of `issuer`, whose keys are found by discovery when they are first needed.
    /// Its URL must be `https://`, unless it is on loopback.
    pub fn new(issuer: &str, audience: &str) -> Result<Self> {
        Ok(Self::with(issuer, audience, Keys::discovered(issuer)?))
    }

    /// The tokens of `issuer`, whose keys are the JSON Web Key Set at `url`.
    pub fn with_keys_at(issuer: &str, audience: &str, url: &str) -> Result<Self> {
        Ok(Self::with(issuer, audience, Keys::at(url)?))
    }

    /// Confines each caller to the tenant that this claim names, and refuses a token without it.
    pub fn tenant_claim(self, claim: &str) -> Self {
        Self { tenant_claim: Some(claim.into()), ..self }
    }

    fn with(issuer: &str, audience: &str, keys: Keys) -> Self {
        // The program may have chosen a provider. If it has turned on two, none is chosen for it.
        _ = jsonwebtoken::crypto::rust_crypto::DEFAULT_PROVIDER.install_default();
        Self {
            issuer: issuer.into(),
            audience: audience.into(),
            tenant_claim: None,
            keys: keys.into(),
        }
    }

    pub(super) async fn verify(&self, token: &str) -> Result<Caller> {
        let header = jsonwebtoken::decode_header(token).map_err(|_| refused("it is not a JWT"))?;
        if header.alg.family() == AlgorithmFamily::Hmac {
            return Err(refused("it is signed with a shared secret"));
        }
        let set = self.keys.with(header.kid.as_deref()).await?;
        let hash = blake3::hash(token.as_bytes());
        if let Some(known) =
            set.verified.get(&hash).filter(|it| it.0.expires > Some(Timestamp::now()))
        {
            return Ok(known);
        }
        let mut validation = Validation::new(header.alg);
        validation.set_issuer(&[&self.issuer]);
        validation.set_audience(&[&self.audience]);
        validation.set_required_spec_claims(&["exp", "iss", "aud", "sub"]);
        (validation.leeway, validation.validate_nbf) = (LEEWAY.as_secs() as u64, true);
        let mut outcome = Err(refused("the issuer has no key for it"));
        for Key { key, .. } in set.keys.iter().filter(|key| key.may_have_signed(&header)) {
            let decoded = || jsonwebtoken::decode(token, key, &validation).map_err(explained);
            outcome = outcome.or_else(|_| decoded());
        }
        let caller = self.caller(outcome?.claims)?;
        set.verified.insert(hash, caller.clone());
        Ok(caller)
    }

    fn caller(&self, claims: Map<String, Value>) -> Result<Caller> {
        let text = |name: &str| match claims.get(name) {
            Some(Value::String(text)) if !text.is_empty() => Ok(text.clone()),
            Some(Value::Number(number)) if number.is_u64() => Ok(number.to_string()),
            _ => Err(refused(format_args!("it has no claim `{name}`"))),
        };
        let mut caller = Caller::new(text("sub")?);
        if let Some(claim) = &self.tenant_claim {
            caller = caller.tenant(text(claim)?);
        }
        caller = match claims.get("scope").or(claims.get("scp")) {
            Some(Value::String(scopes)) => caller.scopes(scopes.split_whitespace()),
            Some(Value::Array(scopes)) => caller.scopes(scopes.iter().filter_map(Value::as_str)),
            _ => caller,
        };
        let seconds = claims.get("exp").and_then(Value::as_f64).unwrap_or(0.0) as i64;
        let expires = Timestamp::from_second(seconds).and_then(|it| it.checked_add(LEEWAY));
        Ok(caller.expires(expires.unwrap_or(Timestamp::MAX)).change(|it| it.attributes = claims))
    }
}

fn explained(error: jsonwebtoken::errors::Error) -> Error {
    use jsonwebtoken::errors::ErrorKind::*;
    match error.kind() {
        ExpiredSignature => refused("it has expired"),
        ImmatureSignature => refused("it is not valid yet"),
        InvalidAudience => refused("it is for another audience"),
        InvalidIssuer => refused("it is from another issuer"),
        InvalidSignature => refused("its signature is wrong"),
        _ => refused(error),
    }
}

fn refused(cause: impl std::fmt::Display) -> Error {
    Error::Forbidden(format!("the token is not accepted: {cause}"))
}
