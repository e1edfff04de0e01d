//! `serve`

use std::collections::BTreeMap;
use std::net::ToSocketAddrs;

use super::arguments::Serve;
use super::config::database;
use super::{App, Config, Routes, callers, secrets};
use crate::engine::status::SubscriberKind;
use crate::engine::subscribe::original::Original;
use crate::engine::wiring::Runtime;
use crate::http::{Client, Server};
use crate::model::error::{Error, Failure, Result};

pub(super) async fn serve(app: App, flags: Serve) -> Result<(), Failure> {
    let stop = stop_signal()?;
    let config = Config::load(app.name, flags.place)?;
    config.check_one_store()?;
    let mut context = (app.build)(&config)?;
    context.settings = config.settings(&context.settings)?;
    context.settings.test_clock =
        flags.test_clock.or(context.settings.test_clock).filter(|_| !flags.real_time);
    context.settings.real_time |= flags.real_time;
    let listen =
        flags.listen.or(config.get("listen")?).unwrap_or(format!("127.0.0.1:{}", app.port));
    let advertised = flags.advertise.or(config.get("advertise")?);
    if let Some(url) = flags.follow.or(config.get("follow")?) {
        context = context.follow(original(&url, &config)?);
    }

    let runtime = context.start(config.store()).await?;
    let server = open(&runtime, &config, &listen, &flags.upstream, [app.routes, app.public_routes]);
    let server = server.map(|server| app.tunings.into_iter().fold(server, |it, tune| tune(it)));
    let server = match server.and_then(|server| Ok(server.check_access().map(|()| server)?)) {
        Ok(server) => server,
        Err(failure) => return runtime.abandon().await.map_err(Failure::from).and(Err(failure)),
    };
    let server = advertised.as_deref().into_iter().fold(server, Server::advertise);
    if let Some(now) = runtime.status().test_clock {
        tracing::warn!("this store has a test clock, which stands at {now}");
    }
    let (name, store) = (runtime.name(), config.store());
    tracing::info!(
        "{name} has {} events in {store}, and listens on {}",
        runtime.head(),
        server.url()
    );
    server.serve(&runtime, stop).await?;
    tracing::info!("{name} has shut down");
    Ok(())
}

fn original(url: &str, config: &Config) -> Result<Original> {
    let file = config.get::<std::path::PathBuf>("follow_token_file")?;
    let token = file.as_deref().map(secrets::read).transpose()?.or(config.get("follow_token")?);
    match url.starts_with("postgres") {
        true => database(url).map(Original::from),
        false => Client::new(url, token.as_deref()).map(Original::from),
    }
}

fn open(
    runtime: &Runtime,
    config: &Config,
    listen: &str,
    upstreams: &[String],
    [routes, public_routes]: [Routes; 2],
) -> Result<Server, Failure> {
    connect_upstreams(runtime, config, upstreams)?;
    let (routes, public_routes) = (routes(runtime, config)?, public_routes(runtime, config)?);
    export_telemetry(runtime, config)?;
    let (tokens, connections) = (secrets::tokens(config)?, config.get("max_connections")?);
    let timeout = config.get::<humantime_serde::Serde<_>>("client_timeout")?;
    let address = listen.to_socket_addrs().ok().and_then(|mut addresses| addresses.next());
    let address =
        address.ok_or_else(|| Error::invalid("listen", "must look like 127.0.0.1:7700"))?;
    let server = Server::bind_with(address, tokens)?.routes(routes).public_routes(public_routes);
    let server = callers::admit(server, config)?;
    config.check_all_read()?;
    let server = connections.into_iter().fold(server, Server::max_connections);
    Ok(timeout
        .map(humantime_serde::Serde::into_inner)
        .into_iter()
        .fold(server, Server::client_timeout))
}

#[cfg(feature = "otlp")]
fn export_telemetry(runtime: &Runtime, config: &Config) -> Result {
    let headers: BTreeMap<String, String> = config.get("otlp_headers")?.unwrap_or_default();
    if let Some(url) = config.get::<String>("otlp_endpoint")? {
        tokio::spawn(crate::http::Collector::new(&url, headers)?.export(runtime));
    }
    Ok(())
}

#[cfg(not(feature = "otlp"))]
fn export_telemetry(_: &Runtime, config: &Config) -> Result {
    let advice = "`otlp_endpoint` is set, but this program lacks the feature `bailiwick/otlp`";
    config.get::<String>("otlp_endpoint")?.map_or(Ok(()), |_| Err(Error::Setup(advice.into())))
}

fn connect_upstreams(runtime: &Runtime, config: &Config, flags: &[String]) -> Result {
    // The name of a variable has neither case nor hyphens.
    let plain = |name: &str| name.to_lowercase().replace('-', "_");
    let table = |key| -> Result<BTreeMap<String, String>> {
        let table: BTreeMap<String, String> = config.get(key)?.unwrap_or_default();
        Ok(table.into_iter().map(|(name, value)| (plain(&name), value)).collect())
    };
    let (mut urls, mut tokens) = (table("upstream")?, table("upstream_token")?);
    for (name, file) in table("upstream_token_file")? {
        tokens.insert(name, secrets::read(file.as_ref())?);
    }
    for flag in flags {
        let (name, url) = flag
            .split_once('=')
            .ok_or_else(|| Error::invalid("upstream", "must be CONTEXT=URL"))?;
        urls.insert(plain(name), url.into());
    }
    for upstream in
        runtime.status().subscribers.iter().filter(|s| s.kind == SubscriberKind::Upstream)
    {
        let (name, key) = (&upstream.name, plain(&upstream.name));
        match urls.remove(&key) {
            Some(url) => {
                let client = Client::new(&url, tokens.get(&key).map(String::as_str));
                runtime.connect_to(name, client.map_err(|it| Error::invalid("upstream", it))?)?
            }
            None => {
                tracing::warn!("no events will come from `{name}` without `--upstream {name}=URL`")
            }
        }
    }
    // A replica may share its original's settings, and gets those events from there.
    match urls.first_key_value().filter(|_| !runtime.is_replica()) {
        Some((name, _)) => {
            Err(Error::invalid("upstream", format!("this context does not subscribe to `{name}`")))
        }
        None => Ok(()),
    }
}

/// Completes at SIGTERM or Ctrl-C, or on Windows when the console closes. Neither ends the process from this call on.
pub fn stop_signal() -> std::io::Result<impl Future<Output = ()>> {
    let (mut terminate, mut interrupt) = cfg_select! {
        unix => {{
            use tokio::signal::unix::{SignalKind, signal};
            (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?)
        }}
        _ => (tokio::signal::windows::ctrl_close()?, tokio::signal::windows::ctrl_c()?),
    };
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    })
}
