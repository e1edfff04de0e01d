//! How records are encoded, where that differs from how they are held. Later features are further
//! variants, so a record that uses none has the bytes that it had in format 1.

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Commit, Record, Stream};
use crate::model::Text;
use crate::model::tenant::Tenant;

#[derive(Serialize, Deserialize)]
enum StoredRecord<C, K, V> {
    Commit(C),
    KeyValue { key: K, value: V },
    Continuing(C),
}

impl Serialize for Record {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Commit(commit) if commit.continues => StoredRecord::Continuing(commit),
            Self::Commit(commit) => StoredRecord::Commit(commit),
            Self::KeyValue { key, value } => StoredRecord::KeyValue { key, value },
        }
        .serialize(out)
    }
}

impl<'de> Deserialize<'de> for Record {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        Ok(match StoredRecord::deserialize(input)? {
            StoredRecord::Commit(commit) => Self::Commit(commit),
            StoredRecord::Continuing(commit) => Self::Commit(Commit { continues: true, ..commit }),
            StoredRecord::KeyValue { key, value } => Self::KeyValue { key, value },
        })
    }
}

/// The tenant is part of the aggregate's name.
#[derive(Serialize, Deserialize)]
struct StoredStream<T> {
    aggregate: T,
    id: T,
}

impl Serialize for Stream {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        StoredStream { aggregate: &self.kind(), id: &self.id }.serialize(out)
    }
}

impl<'de> Deserialize<'de> for Stream {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        let StoredStream::<Text> { aggregate, id } = StoredStream::deserialize(input)?;
        let (aggregate, tenant) = Tenant::split(aggregate);
        Ok(Self { tenant, aggregate, id })
    }
}

pub(super) mod outcome {
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    use crate::model::error::Rejection;
    use crate::model::sender::Answer;

    type Outcome = Result<Answer, Rejection>;

    #[derive(Serialize, Deserialize)]
    enum Stored<Text, Notes, Value> {
        Accepted { notes: Notes },
        Rejected { code: Text, message: Text, notes: Notes },
        AcceptedWith { notes: Notes, value: Value, other_events: u64 },
        RejectedWith { code: Text, message: Text, notes: Notes, value: Value },
    }

    pub fn serialize<S: Serializer>(outcome: &Outcome, out: S) -> Result<S::Ok, S::Error> {
        match outcome {
            Ok(Answer { notes, value: None, other_events: 0 }) => Stored::Accepted { notes },
            Ok(Answer { notes, value, other_events }) => {
                Stored::AcceptedWith { notes, value, other_events: *other_events }
            }
            Err(Rejection { code, message, notes, value: None }) => {
                Stored::Rejected { code, message, notes }
            }
            Err(Rejection { code, message, notes, value }) => {
                Stored::RejectedWith { code, message, notes, value }
            }
        }
        .serialize(out)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(input: D) -> Result<Outcome, D::Error> {
        Ok(match Stored::deserialize(input)? {
            Stored::Accepted { notes } => Ok(Answer { notes, ..Answer::default() }),
            Stored::AcceptedWith { notes, value, other_events } => {
                Ok(Answer { notes, value, other_events })
            }
            Stored::Rejected { code, message, notes } => {
                Err(Rejection { code, message, notes, value: None })
            }
            Stored::RejectedWith { code, message, notes, value } => {
                Err(Rejection { code, message, notes, value })
            }
        })
    }
}
