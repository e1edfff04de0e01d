//! The runtime, through its public API.

#[cfg(feature = "http")]
mod access;
mod backfills;
mod boundaries;
#[cfg(feature = "jwt")]
mod callers;
mod changes;
mod commands;
mod dead_letters;
mod erasure;
mod erasure_elsewhere;
#[cfg(feature = "http")]
mod feeds;
mod fixture;
mod follow_ups;
mod format;
mod history;
#[cfg(feature = "http")]
mod http;
#[cfg(feature = "http")]
mod http_limits;
mod import;
mod joint;
#[cfg(feature = "http")]
mod keys;
mod lists;
mod live;
mod loading;
mod model;
#[cfg(feature = "postgres")]
mod nodes;
#[cfg(feature = "postgres")]
mod nodes_apart;
mod people;
#[cfg(feature = "postgres")]
mod postgres;
#[cfg(feature = "postgres")]
mod postgres_connections;
mod processes;
mod reactions;
mod readiness;
mod rebuilds;
mod replicas;
mod rollout;
mod shapes;
mod simulations;
mod specifications;
mod storage;
#[cfg(feature = "http")]
mod telemetry;
mod tenants;
mod upstreams;
mod views;
mod why;
mod wiring;
