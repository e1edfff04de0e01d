//! Durable deposits in process, with default settings: `cargo bench -p bank`.

use std::time::{Duration, Instant};

use bailiwick::{Context, Failure, Host, Request, Store};
use bank::account::{Account, AccountCommand};

const ACCOUNTS: u64 = 10_000;
const LENGTH: Duration = Duration::from_secs(5);

#[tokio::main]
async fn main() -> Result<(), Failure> {
    println!("{:<28}{:>12}{:>10}{:>10}", "scenario", "commands/s", "p50", "p99");
    for callers in [1, 64, 256] {
        measure(
            &format!("{callers} callers"),
            Context::new("bank").aggregate(Account),
            callers,
            false,
        )
        .await?;
    }
    measure("256 callers, keys and view", bank::context(), 256, true).await
}

async fn measure(name: &str, context: Context, callers: u64, keyed: bool) -> Result<(), Failure> {
    // Under `target`, because the system's temporary folder may be in memory.
    let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR"))?;
    let runtime = context.start(Store::folder(folder.path())).await?;
    let accounts = runtime.sender::<Account>()?;
    let open = |number| {
        Request::new(format!("account-{number}"), AccountCommand::Open { owner: "Acme".into() })
    };
    accounts
        .batch((0..ACCOUNTS).map(open))
        .await
        .into_iter()
        .try_for_each(|outcome| outcome.map(drop))?;

    let began = Instant::now();
    let caller = |caller: u64| {
        let accounts = accounts.clone();
        tokio::spawn(async move {
            let mut latencies = Vec::new();
            while began.elapsed() < LENGTH {
                let noise =
                    (latencies.len() as u64 * callers + caller).wrapping_mul(0x9E37_79B9_7F4A_7C15);
                let memo = Some(format!(
                    "invoice {noise:016x}, paid by standing order {:x}",
                    noise.rotate_left(17)
                ));
                let request = Request::new(
                    format!("account-{}", (noise >> 20) % ACCOUNTS),
                    AccountCommand::Deposit { amount: 1 + noise % 999, memo },
                );
                let sent = Instant::now();
                accounts
                    .request(if keyed { request.key(noise.to_string()) } else { request })
                    .await?;
                latencies.push(sent.elapsed());
            }
            Ok::<_, Failure>(latencies)
        })
    };
    let mut latencies = Vec::new();
    for caller in (0..callers).map(caller).collect::<Vec<_>>() {
        latencies.extend(caller.await??);
    }
    runtime.settle().await?;
    let rate = latencies.len() as f64 / began.elapsed().as_secs_f64();
    assert_eq!(runtime.head(), ACCOUNTS + latencies.len() as u64, "one event for each command");
    latencies.sort_unstable();
    let [p50, p99] = [50, 99].map(|percent| latencies[latencies.len() * percent / 100]);
    println!("{name:<28}{rate:>12.0}{p50:>10.2?}{p99:>10.2?}");
    Ok(runtime.shutdown().await?)
}
