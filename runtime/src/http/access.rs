//! Who may make a request.

use std::net::{IpAddr, SocketAddr};

use axum::http::request::Parts;
use axum::http::uri::Authority;
use axum::http::{HeaderMap, header};
use subtle::ConstantTimeEq;

use super::problem::Problem;
use crate::model::error::{Error, Result};

const SHORTEST_TOKEN: usize = 16;

pub(super) enum Access {
    /// Any program on this machine, but no web page in its browser.
    Loopback,
    /// Whoever has the token with this hash.
    Token(blake3::Hash),
}

impl Access {
    pub fn new(address: SocketAddr, token: Option<&str>) -> Result<Self> {
        match token {
            Some(token) if token.len() >= SHORTEST_TOKEN => {
                Ok(Self::Token(blake3::hash(token.as_bytes())))
            }
            Some(_) => Err(Error::Setup(format!(
                "the token must have at least {SHORTEST_TOKEN} characters"
            ))),
            None if address.ip().is_loopback() => Ok(Self::Loopback),
            None => Err(Error::Setup(format!(
                "other machines can reach {address}, so it needs a bearer token; set BAILIWICK_TOKEN, \
                 or listen on 127.0.0.1"
            ))),
        }
    }

    pub fn check(&self, request: &Parts) -> Result<(), Box<Problem>> {
        let refusal = match self {
            Self::Token(_) if matches!(request.uri.path(), "/healthz" | "/readyz") => return Ok(()),
            Self::Token(token) if bears(&request.headers, token) => return Ok(()),
            Self::Token(_) => {
                Problem::new(401, "unauthorized", "send the token as `Authorization: Bearer …`")
            }
            Self::Loopback if is_local(&request.headers) => return Ok(()),
            Self::Loopback => Problem::new(
                403,
                "forbidden",
                "without a token, requests must name a loopback host and come from no other site",
            ),
        };
        Err(Box::new(refusal))
    }
}

fn bears(headers: &HeaderMap, token: &blake3::Hash) -> bool {
    let offered =
        text(headers, header::AUTHORIZATION.as_str()).and_then(|value| value.split_once(' '));
    offered.is_some_and(|(scheme, offered)| {
        let offered = blake3::hash(offered.trim().as_bytes());
        scheme.eq_ignore_ascii_case("bearer") && offered.as_bytes().ct_eq(token.as_bytes()).into()
    })
}

/// A foreign `Host` is how DNS rebinding looks, and a foreign `Origin` is another site's script.
fn is_local(headers: &HeaderMap) -> bool {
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
    is_loopback && same_origin && own_or_a_link
}

fn text<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name)?.to_str().ok()
}
