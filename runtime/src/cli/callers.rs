//! The settings on who may call, besides static tokens.

use super::Config;
use crate::http::Server;
use crate::model::error::{Error, Result};

pub(super) fn admit(server: Server, config: &Config) -> Result<Server> {
    // A file has a list, and a variable has text.
    let origins = config.get::<Vec<String>>("cors_origins").or_else(|_| {
        let text = config.get::<String>("cors_origins")?.unwrap_or_default();
        Result::<_>::Ok(Some(text.replace(',', " ").split_whitespace().map(Into::into).collect()))
    });
    let server =
        origins?.iter().flatten().try_fold(server, |it, origin| it.allow_origin(origin))?;
    accept_jwts(server, config)
}

#[cfg(feature = "jwt")]
fn accept_jwts(server: Server, config: &Config) -> Result<Server> {
    use crate::http::Jwt;

    /// A misspelt `tenant_claim` would put every user in one tenant.
    #[derive(serde::Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Table {
        issuer: Option<String>,
        audience: Option<String>,
        jwks_url: Option<String>,
        tenant_claim: Option<String>,
    }
    let Some(Table { issuer, audience, jwks_url, tenant_claim }) = config.get("jwt")? else {
        return Ok(server);
    };
    let Some((issuer, audience)) = issuer.zip(audience) else {
        return Err(Error::Setup("set both `jwt.issuer` and `jwt.audience`".into()));
    };
    let jwt = match jwks_url {
        Some(url) => Jwt::with_keys_at(&issuer, &audience, &url),
        None => Jwt::new(&issuer, &audience),
    };
    let jwt = jwt.map_err(|error| Error::Setup(format!("the setting `jwt`: {error}")))?;
    Ok(server.jwt(tenant_claim.as_deref().into_iter().fold(jwt, Jwt::tenant_claim)))
}

#[cfg(not(feature = "jwt"))]
fn accept_jwts(server: Server, config: &Config) -> Result<Server> {
    let advice = "`jwt` is set, but this program lacks the feature `bailiwick/jwt`";
    let table = config.get::<serde::de::IgnoredAny>("jwt")?;
    table.map_or(Ok(server), |_| Err(Error::Setup(advice.into())))
}
