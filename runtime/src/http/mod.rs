//! The HTTP API of a context, and a typed client for it.
//!
//! A context adds routes of its own as an [`axum`] router. Their handlers can take a
//! [`Session`](crate::Session), and return [`Error`](crate::Error), which becomes a problem document.

mod access;
mod body;
mod capacity;
pub(crate) mod client;
mod commands;
mod console;
mod extract;
#[cfg(test)]
mod isolation;
#[cfg(feature = "jwt")]
mod jwt;
mod live;
mod metrics;
mod middleware;
mod openapi;
mod operations;
#[cfg(feature = "otlp")]
mod otlp;
mod outflow;
mod own;
#[cfg(feature = "cluster")]
mod peers;
mod policy;
mod problem;
mod reads;
mod route;
mod routes;
mod server;
mod site;
mod tokens;
mod views;
mod why;
pub(crate) mod wire;

pub use axum;
pub use client::Client;
pub use extract::{Json, Params, Segments};
#[cfg(feature = "jwt")]
pub use jwt::Jwt;
#[cfg(feature = "otlp")]
pub use otlp::Collector;
pub use server::Server;
pub use tokens::{Scope, Tokens};

const EVENT_STREAM: &str = "text/event-stream";
const JSON: &str = "application/json";
const NDJSON: &str = "application/x-ndjson";
