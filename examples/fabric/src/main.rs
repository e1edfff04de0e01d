use std::net::Ipv4Addr;
use std::process::ExitCode;

use clap::Parser;
use tokio::net::TcpListener;

/// A toy service on loopback, with the management API that consumption calls.
#[derive(Parser)]
struct Arguments {
    #[arg(long, default_value_t = 7703)]
    port: u16,
    /// Answer four polls in five with a 429, a 503, an empty page or a repeated page
    #[arg(long)]
    unreliable: bool,
}

fn main() -> ExitCode {
    let Arguments { port, unreliable } = Arguments::parse();
    bailiwick::cli::main(async move {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await?;
        eprintln!("the fabric is at http://{}", listener.local_addr()?);
        let server = axum::serve(listener, fabric::routes(unreliable));
        Ok(server.with_graceful_shutdown(bailiwick::cli::stop_signal()?).await?)
    })
}
