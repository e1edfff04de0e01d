use std::path::PathBuf;

use clap::{Args, Parser, Subcommand};
use jiff::Timestamp;

#[derive(Parser)]
#[command(max_term_width = 100)]
pub struct Arguments {
    #[command(subcommand)]
    command: Command,
    /// The running context to talk to [default: the one that `serve` starts]
    #[arg(long, global = true, env = "BAILIWICK_URL")]
    url: Option<String>,
    /// Act in this tenant
    #[arg(long, global = true, value_name = "NAME")]
    tenant: Option<String>,
    /// Print JSON, for programs
    #[arg(long, global = true)]
    json: bool,
}

#[derive(Subcommand)]
pub enum Command {
    /// Run the context
    Serve(Serve),
    #[command(flatten)]
    Remote(RemoteCommand),
    #[command(flatten)]
    Offline(OfflineCommand),
}

#[derive(Args)]
pub struct Place {
    /// The store's folder [default: CONTEXT-data]
    #[arg(long, value_name = "DIR")]
    pub data: Option<PathBuf>,
    /// A postgres:// URL to keep the store at, in place of the folder. Set one that has a password
    /// as BAILIWICK_STORE
    #[arg(long, value_name = "URL")]
    pub store: Option<String>,
    /// A TOML file of settings. Flags win over BAILIWICK_* variables, and those over the file
    #[arg(long, value_name = "FILE", env = "BAILIWICK_CONFIG")]
    pub config: Option<PathBuf>,
}

#[derive(Args)]
pub struct Serve {
    #[command(flatten)]
    pub place: Place,
    /// Where to listen. Any address but loopback needs BAILIWICK_TOKEN, or other credentials
    #[arg(long, value_name = "ADDR")]
    pub listen: Option<String>,
    /// Where the other nodes on this store reach this one [default: where it listens]
    #[arg(long, value_name = "URL")]
    pub advertise: Option<String>,
    /// Be a read-only replica of the context at this http(s):// or postgres:// URL
    #[arg(long, value_name = "URL")]
    pub follow: Option<String>,
    /// Where another context is; once for each
    #[arg(long, value_name = "CONTEXT=URL")]
    pub upstream: Vec<String>,
    /// Give a new store a clock that stands still until `clock` moves it, or stay on one
    #[arg(long, value_name = "INSTANT")]
    pub test_clock: Option<Timestamp>,
    /// Move a store that has a test clock to real time, for good
    #[arg(long, conflicts_with = "test_clock")]
    pub real_time: bool,
}

#[derive(Subcommand)]
pub enum RemoteCommand {
    /// Send a command
    Send {
        aggregate: String,
        id: String,
        /// Such as '{"Deposit":{"amount":5}}'
        #[arg(value_name = "JSON")]
        command: String,
        /// An idempotency key, which makes it safe to send again
        #[arg(long)]
        key: Option<String>,
        /// Only if the aggregate has this many events
        #[arg(long, value_name = "N")]
        if_version: Option<u64>,
        /// Metadata for its events; once for each entry
        #[arg(long, value_name = "NAME=VALUE")]
        meta: Vec<String>,
        /// Also wait for the workflows that follow from it
        #[arg(long)]
        wait: bool,
    },
    /// Print a view, or one row of it
    View(ViewFlags),
    /// Print events
    Events {
        /// Start after this position [default: print the last ones]
        #[arg(long, value_name = "POSITION")]
        after: Option<u64>,
        /// At most so many
        #[arg(long, value_name = "N", default_value_t = 100)]
        limit: u64,
    },
    /// Print the log's head, and how each subscriber is doing
    Status,
    /// Print an event's causes, and what followed from it
    Why {
        position: u64,
        /// Look for what followed among so many later events
        #[arg(long, value_name = "N", default_value_t = crate::Why::WITHIN)]
        within: u64,
        /// Print it as a given-when-then test
        #[arg(long, conflicts_with = "within")]
        test: bool,
    },
    /// Print the recent commands that were rejected, failed or did nothing
    WhyNot {
        aggregate: String,
        /// Only this aggregate's
        id: Option<String>,
        /// At most so many
        #[arg(long, value_name = "N", default_value_t = 100)]
        limit: usize,
        /// Print the one with this number as a given-when-then test
        #[arg(long, value_name = "NUMBER")]
        test: Option<u64>,
    },
    /// Move the test clock forward, and run the processes that are due
    Clock { instant: Timestamp },
    /// List, inspect, redrive or discard dead letters
    DeadLetters {
        #[command(subcommand)]
        action: Option<LetterAction>,
    },
    /// Erase subjects' personal data for good, and wait until this context holds none of it
    Erase {
        aggregate: String,
        /// Several cost no more than one
        #[arg(required = true, value_name = "ID")]
        ids: Vec<String>,
    },
    /// Print every erasure and how far it has come, as JSON Lines. Keep it with the backups
    Erasures,
    /// Stop waiting for a subscribing context or a replica that is gone to follow erasures
    ForgetFollower { name: String },
    /// Go on with an upstream that was restored or replaced
    Rejoin { context: String },
    /// Build a view again from the log, beside the one that is served
    Rebuild { view: String },
    /// Make a relay publish its events again
    Replay {
        relay: String,
        /// Start after this position
        #[arg(long, value_name = "POSITION", default_value_t = 0)]
        after: u64,
    },
    /// Print an aggregate's state
    State {
        aggregate: String,
        id: String,
        /// As it was then
        #[arg(long, value_name = "POSITION|INSTANT")]
        at: Option<String>,
    },
    /// Save a backup of the running context
    Backup { file: PathBuf },
    /// Print every event as JSON Lines
    Export {
        /// Start after this position
        #[arg(long, value_name = "POSITION", default_value_t = 0)]
        after: u64,
    },
}

#[derive(Args)]
pub struct ViewFlags {
    pub name: String,
    #[arg(conflicts_with_all = ["prefix", "index", "value", "within", "with", "limit", "count"])]
    pub key: Option<String>,
    /// Only keys, or index values, that start with this
    #[arg(long)]
    pub prefix: Option<String>,
    /// In the order of a secondary index
    #[arg(long)]
    pub index: Option<String>,
    /// Only rows with this value in the index
    #[arg(long, requires = "index")]
    pub value: Option<String>,
    /// Only rows with this value in the index's leading field; once for each field
    #[arg(long, requires = "index", value_name = "VALUE")]
    pub within: Vec<String>,
    /// Only rows that also have this value in a field of any index
    #[arg(long, value_name = "FIELD:VALUE")]
    pub with: Vec<String>,
    /// Print only how many rows there are
    #[arg(long, conflicts_with = "limit")]
    pub count: bool,
    /// Print the row, the first page or the count again whenever it changes, as JSON
    #[arg(long)]
    pub watch: bool,
    /// At most so many rows [default: all]
    #[arg(long, value_name = "N")]
    pub limit: Option<usize>,
}

#[derive(Subcommand)]
pub enum LetterAction {
    /// List them (the default)
    List,
    /// Print one in full
    Show { id: String },
    /// Try again, and go on with the events behind them
    Redrive {
        #[arg(required_unless_present = "all")]
        ids: Vec<String>,
        /// Every dead letter
        #[arg(long, conflicts_with = "ids")]
        all: bool,
    },
    /// Give up for good, and go on with the events behind them
    Discard {
        #[arg(required = true)]
        ids: Vec<String>,
    },
}

#[derive(Subcommand)]
pub enum OfflineCommand {
    /// Make a new store from a backup
    Restore {
        file: PathBuf,
        /// What `erasures` has printed, so that nobody who was erased comes back
        #[arg(long, value_name = "FILE")]
        erasures: Option<PathBuf>,
        #[command(flatten)]
        place: Place,
    },
    /// Make a new store from events in JSON Lines, such as `export` prints. No reaction fires
    ImportEvents {
        /// `-` is standard input
        file: PathBuf,
        #[command(flatten)]
        place: Place,
    },
    /// Check a stopped context's log, and compare its indexes, snapshots and views with a replay
    Verify {
        #[command(flatten)]
        place: Place,
    },
    /// Replay a backup with this program, and report what would change. Nothing is fired
    Rehearse {
        file: PathBuf,
        #[command(flatten)]
        place: Place,
    },
    /// Print the context's commands, events, views and reactions as Markdown, with a diagram
    Describe {
        #[command(flatten)]
        place: Place,
    },
    /// Save the intact beginning of a damaged log as a backup
    Salvage {
        file: PathBuf,
        #[command(flatten)]
        place: Place,
    },
}
