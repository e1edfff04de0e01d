//! What one node asks of another. Each answer is a `Result<_, Refusal>`, as JSON.

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::reachability::SenderGeneration;
use crate::engine::command::{Expected, Key};
use crate::engine::subscribe::Control;
use crate::engine::subscribe::view::JournalCursor;
use crate::model::Text;
use crate::model::provenance::Provenance;
use crate::model::query::Query;
use crate::model::tenant::Address;
use crate::store::membership::{Lease, NodeId};

/// Raise it when a message or a report changes. Nodes of two versions do not run together.
pub const PROTOCOL: u32 = 4;

#[derive(Serialize, Deserialize)]
pub enum PeerRequest {
    Commands { aggregate: Text, to: NodeId, from: SenderGeneration, commands: Vec<Forwarded> },
    Ping { to: NodeId, from: SenderGeneration },
    Read { view: Text, query: Query },
    Changes { view: Text, after: Option<JournalCursor> },
    Control { role: String, control: Control },
    ReadClock,
    Forget,
}

impl PeerRequest {
    /// Whether the request changes nothing, so that it can be sent again if its answer is lost.
    pub fn only_reads(&self) -> bool {
        matches!(
            self,
            Self::Read { .. }
                | Self::Changes { .. }
                | Self::Control { control: Control::Settle, .. }
        )
    }
}

/// An admitted command, on its way to another node.
#[derive(Serialize, Deserialize)]
pub struct Forwarded {
    pub address: Address,
    pub command: Box<RawValue>,
    pub key: Option<Key>,
    pub expected_version: Option<Expected>,
    pub provenance: Provenance,
    /// The leases that must still hold when it is committed.
    pub leases: Vec<Lease>,
}
