//! The runtime, through its public API.

mod commands;
mod fixture;
#[cfg(feature = "http")]
mod http;
#[cfg(feature = "http")]
mod http_limits;
mod loading;
mod model;
mod processes;
mod reactions;
mod specifications;
mod storage;
mod upstreams;
mod views;
mod wiring;
