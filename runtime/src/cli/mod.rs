//! The command line that every context binary gets.
//!
//! The least `main` is [`Context::run`]. Use an [`App`] to read settings of the context's own,
//! or to add routes and subcommands.

mod arguments;
mod callers;
mod config;
mod erasures;
mod files;
mod letters;
mod logs;
mod output;
mod rehearsal;
mod remote;
mod scratch;
mod secrets;
mod serve;
mod view;
mod why;

use std::process::ExitCode;
use std::time::Duration;

use axum::Router;
use clap::{ArgMatches, CommandFactory, FromArgMatches, Subcommand};
use futures_util::FutureExt;
use futures_util::future::LocalBoxFuture;

use crate::engine::wiring::Context;
use crate::engine::wiring::Runtime;
use crate::http::{Client, Server};
use crate::model::error::{Error, Failure, Result, with_causes};
use arguments::{Arguments, Command};
pub use clap;
pub use config::Config;
pub use output::{print, printable, table};
pub use serve::stop_signal;

/// How long a subcommand waits for a context that was started just before it.
const STARTING: Duration = Duration::from_secs(2);

type Build = Box<dyn FnOnce(&Config) -> Result<Context, Failure>>;
type Routes = Box<dyn FnOnce(&Runtime, &Config) -> Result<Router, Failure>>;
type RunOwn = Box<dyn FnOnce(&ArgMatches, Remote) -> LocalBoxFuture<'static, Result<(), Failure>>>;

/// A context binary.
#[must_use = "call `run`"]
pub struct App {
    name: &'static str,
    port: u16,
    build: Build,
    routes: Routes,
    public_routes: Routes,
    tunings: Vec<Box<dyn FnOnce(Server) -> Server>>,
    command: clap::Command,
    run_own: Option<RunOwn>,
}

/// What a subcommand gets from the flags that all of them share.
#[non_exhaustive]
pub struct Remote {
    /// The running context that `--url` names.
    pub client: Client,
    /// Whether `--json` asks for output for programs.
    pub json: bool,
}

impl Context {
    /// Runs this context's command line. Return its result from `main`.
    pub fn run(self) -> ExitCode {
        App::new(self.name, |_| Ok(self)).run()
    }
}

impl App {
    /// The binary of the context `name`, which `build` makes from the configuration.
    pub fn new(
        name: &'static str,
        build: impl FnOnce(&Config) -> Result<Context, Failure> + 'static,
    ) -> Self {
        let command = Arguments::command().name(name).about(format!("The `{name}` context"));
        let no_routes = |_: &_, _: &_| Ok(Router::new());
        Self {
            name,
            port: 7700,
            build: Box::new(build),
            routes: Box::new(no_routes),
            public_routes: Box::new(no_routes),
            tunings: Vec::new(),
            command,
            run_own: None,
        }
    }

    /// The loopback port that `--listen` and `--url` default to, in place of 7700.
    pub fn port(self, port: u16) -> Self {
        Self { port, ..self }
    }

    /// Adds HTTP routes, made once the context runs.
    pub fn routes(
        self,
        routes: impl FnOnce(&Runtime, &Config) -> Result<Router, Failure> + 'static,
    ) -> Self {
        Self { routes: Box::new(routes), ..self }
    }

    /// As [`Server::user_routes`](crate::http::Server::user_routes).
    pub fn user_routes(self, routes: Router) -> Self {
        self.server(move |server| server.user_routes(routes))
    }

    /// As [`Server::public_routes`](crate::http::Server::public_routes), made once the context runs.
    pub fn public_routes(
        self,
        routes: impl FnOnce(&Runtime, &Config) -> Result<Router, Failure> + 'static,
    ) -> Self {
        Self { public_routes: Box::new(routes), ..self }
    }

    /// As [`Server::open_path`](crate::http::Server::open_path).
    pub fn open_path(self, path: &'static str) -> Self {
        self.server(move |server| server.open_path(path))
    }

    /// Changes the [`Server`] before it serves, as to add a link or to document a route.
    pub fn server(mut self, tune: impl FnOnce(Server) -> Server + 'static) -> Self {
        self.tunings.push(Box::new(tune));
        self
    }

    /// Adds the subcommands in `C`, an enum that derives [`clap::Subcommand`].
    pub fn subcommands<C: Subcommand + 'static>(
        self,
        run: impl AsyncFnOnce(C, Remote) -> Result<(), Failure> + 'static,
    ) -> Self {
        let run_own: RunOwn = Box::new(|matches, remote| {
            let command = C::from_arg_matches(matches);
            async { run(command?, remote).await }.boxed_local()
        });
        let about = self.command.get_about().cloned().unwrap_or_default();
        Self {
            command: C::augment_subcommands(self.command).about(about),
            run_own: Some(run_own),
            ..self
        }
    }

    /// Parses the command line and does what it says.
    pub fn run(self) -> ExitCode {
        let matches = self.command.clone().get_matches();
        main(self.dispatch(matches))
    }

    async fn dispatch(self, matches: ArgMatches) -> Result<(), Failure> {
        let json = matches.get_flag("json");
        let remote = async || -> Result<_> {
            let url = matches
                .get_one("url")
                .cloned()
                .unwrap_or(format!("http://127.0.0.1:{}", self.port));
            let file = std::env::var_os("BAILIWICK_CLIENT_TOKEN_FILE");
            let token = file.map(|file| secrets::read(file.as_ref())).transpose()?;
            let token = token.or(std::env::var("BAILIWICK_TOKEN").ok());
            let mut client = Client::new(&url, token.as_deref())?;
            if let Some(tenant) = matches.get_one::<String>("tenant") {
                client = client.tenant(tenant)?;
            }
            client.wait_for_a_listener(STARTING).await;
            Ok(Remote { client, json })
        };
        if !matches.subcommand_name().is_some_and(Command::has_subcommand) {
            let remote = remote().await?;
            return self.run_own.ok_or("there is no such subcommand")?(&matches, remote).await;
        }
        match Command::from_arg_matches(&matches)? {
            Command::Serve(_) | Command::Offline(_) if matches.contains_id("tenant") => {
                Err(Error::invalid("--tenant", "this subcommand covers all tenants"))?
            }
            Command::Serve(flags) => serve::serve(self, flags).await,
            Command::Remote(command) => remote::run(command, remote().await?).await,
            Command::Offline(command) => files::run(self, command, json),
        }
    }
}

/// Runs a binary's work on a new tokio runtime, with logs and any error on standard error.
/// `BAILIWICK_LOG` filters the logs, as in `warn` or `info,bailiwick=debug`.
/// `BAILIWICK_LOG_FORMAT=json` makes each line JSON.
pub fn main(work: impl Future<Output = Result<(), Failure>>) -> ExitCode {
    let logs_are_json = logs::start();
    let started = logs_are_json.clone().map_err(Failure::from);
    let outcome = started.and_then(|_| {
        let runtime = tokio::runtime::Runtime::new()?;
        let outcome = runtime.block_on(work);
        // Domain code that never returns must not keep the process alive.
        runtime.shutdown_background();
        outcome
    });
    let Err(failure) = outcome else { return ExitCode::SUCCESS };
    let reader_left = failure
        .downcast_ref::<std::io::Error>()
        .is_some_and(|e| e.kind() == std::io::ErrorKind::BrokenPipe);
    match failure.downcast_ref() {
        _ if reader_left => {}
        _ if logs_are_json == Ok(true) => tracing::error!("{}", with_causes(&*failure)),
        Some(Error::Rejected(rejection)) => eprintln!("rejected: {rejection}"),
        _ => eprintln!("error: {}", with_causes(&*failure)),
    }
    ExitCode::FAILURE
}
