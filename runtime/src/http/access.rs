//! Who makes a request.

use std::net::{IpAddr, SocketAddr};
use std::time::Duration;

use axum::http::request::Parts;
use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderValue, header};
use futures_util::future::BoxFuture;

use super::problem::Problem;
use super::tokens::{Scope, Tokens, program};
use crate::model::caller::{Caller, Kind};
use crate::model::error::{Error, Failure, Result, guarded_async};
use crate::model::meta::{Meta, USER};

/// How long a hook or an issuer may take to say who a caller is.
const TIMEOUT: Duration = Duration::from_secs(15);

pub(super) type Hook =
    Box<dyn Fn(Parts) -> BoxFuture<'static, Result<Caller, Failure>> + Send + Sync>;

/// The ways in which callers prove who they are. With none, any program on this machine is an
/// admin, but no web page in its browser is, unless it is from one of the `origins`.
pub(super) struct Access {
    tokens: Tokens,
    #[cfg(feature = "jwt")]
    pub jwt: Option<super::Jwt>,
    pub hook: Option<Hook>,
    pub origins: Vec<HeaderValue>,
    local: Caller,
}

impl Access {
    pub fn new(tokens: Tokens) -> Self {
        Self {
            tokens,
            #[cfg(feature = "jwt")]
            jwt: None,
            hook: None,
            origins: Vec::new(),
            local: program().scopes([Scope::Admin.name(), "delegate"]),
        }
    }

    pub fn needs_credentials(&self) -> bool {
        #[cfg(feature = "jwt")]
        if self.jwt.is_some() {
            return true;
        }
        !self.tokens.is_empty() || self.hook.is_some()
    }

    pub fn check_address(&self, address: SocketAddr) -> Result {
        if self.needs_credentials() || address.ip().is_loopback() {
            return Ok(());
        }
        Err(Error::Setup(format!(
            "other machines can reach {address}, so it needs a bearer token; set BAILIWICK_TOKEN, \
             or listen on 127.0.0.1"
        )))
    }

    /// Refuses a web page, if there are no credentials to keep it out.
    pub fn check_site(&self, headers: &HeaderMap) -> Result {
        if self.needs_credentials() || is_local(headers, &self.origins) {
            return Ok(());
        }
        let rule =
            "without a token, requests must name a loopback host and come from no other site";
        Err(Error::Forbidden(rule.into()))
    }

    /// The caller, with the tenant and the metadata that the request's headers give it.
    pub async fn caller(&self, request: &Parts) -> Result<Caller, Box<Problem>> {
        let caller = match bearer(&request.headers).and_then(|it| self.tokens.bearer_of(it)) {
            Some(program) => program.clone(),
            None if !self.needs_credentials() => self.local.clone(),
            None => Box::pin(self.user(request)).await?,
        };
        Ok(with_headers(caller, &request.headers).map_err(Problem::from)?)
    }

    async fn user(&self, request: &Parts) -> Result<Caller, Box<Problem>> {
        let ask = async {
            let advice = "send the token as `Authorization: Bearer …`";
            let outcome = Err(Error::Forbidden(advice.into()));
            #[cfg(feature = "jwt")]
            let outcome = match self.jwt.as_ref().zip(bearer(&request.headers)) {
                Some((jwt, token)) => jwt.verify(token).await,
                None => outcome,
            };
            match (outcome, &self.hook) {
                (Err(Error::Forbidden(_)), Some(hook)) => {
                    guarded_async(async { hook(request.clone()).await }).await
                }
                (outcome, _) => outcome,
            }
        };
        let late = |_| Error::Unavailable("authentication took too long; try again".into());
        let user = tokio::time::timeout(TIMEOUT, ask).await.map_err(late).flatten();
        let user = user.and_then(|user| user.check().map(|()| user));
        user.map_err(|error| match error.is_transient() {
            true => Problem::from(error).into(),
            false => Problem::new(401, "unauthorized", error).into(),
        })
    }
}

fn with_headers(mut caller: Caller, headers: &HeaderMap) -> Result<Caller> {
    let mut meta = Meta::default();
    for (name, value) in headers {
        let text = || {
            str::from_utf8(value.as_bytes())
                .map_err(|_| Error::invalid(name.as_str(), "must be UTF-8"))
        };
        let entry = name.as_str().strip_prefix("meta-");
        if (entry.is_some() || name == "tenant") && headers.get_all(name).iter().nth(1).is_some() {
            return Err(Error::invalid(name.as_str(), "is given more than once"));
        } else if let Some(entry) = entry {
            meta.set(entry, text()?);
        } else if name == "tenant" && caller.0.kind == Kind::Program {
            caller = caller.tenant(text()?);
            caller.check()?;
        } else if name == "tenant" && caller.tenant_name() != Some(text()?) {
            return Err(Error::Forbidden("only a static token may pick its tenant".into()));
        }
    }
    if meta.is_empty() {
        return Ok(caller);
    } else if meta.get(USER).is_some() {
        caller.check_delegation()?;
    }
    let meta = caller.meta_with(meta);
    meta.check().map(|()| caller.change(|it| it.meta = meta))
}

fn bearer(headers: &HeaderMap) -> Option<&str> {
    let (scheme, token) = text(headers, header::AUTHORIZATION.as_str())?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then(|| token.trim())
}

/// A foreign `Host` is how DNS rebinding looks, and a foreign `Origin` is another site's script.
fn is_local(headers: &HeaderMap, origins: &[HeaderValue]) -> bool {
    let Some(host) = text(headers, "host") else { return false };
    let is_loopback = host.parse::<Authority>().is_ok_and(|host| {
        let address = host.host().trim_matches(['[', ']']).parse::<IpAddr>();
        address
            .map_or(host.host().eq_ignore_ascii_case("localhost"), |address| address.is_loopback())
    });
    let same_origin = headers
        .get(header::ORIGIN)
        .is_none_or(|origin| origin.as_bytes().strip_prefix(b"http://") == Some(host.as_bytes()));
    let own_or_a_link =
        matches!(text(headers, "sec-fetch-site"), None | Some("same-origin" | "none"))
            || text(headers, "sec-fetch-dest") == Some("document");
    let is_named = headers.get(header::ORIGIN).is_some_and(|origin| origins.contains(origin));
    is_loopback && (is_named || (same_origin && own_or_a_link))
}

fn text<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name)?.to_str().ok()
}
