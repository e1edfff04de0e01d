//! One context's or node's use of a store in memory.

use std::collections::BTreeSet;
use std::sync::Arc;

use parking_lot::MutexGuard;

use super::data::{Data, Fault, Memory};
#[cfg(feature = "simulator")]
use super::node::{Connection, Node};
use super::user::{Owner, User};
use crate::model::error::{Error, Result};
use crate::model::hash::Digest;
use crate::model::recorded::Recorded;
use crate::store::key_values::{KeyValue, KeyValuePage};
use crate::store::record::{Commit, Head, Record, Stream};
use crate::store::watched::Watched;
use crate::store::{
    After, Condition, DedupKeys, DerivedTable, Dump, Edit, EventLog, EventPage, Events, KeyValues,
    Storage, Tables, check_context,
};

/// Opens the store for one context alone.
pub(crate) fn open(memory: &Arc<Memory>, context: &str) -> Result<Arc<dyn Storage>> {
    claim(memory, context)?;
    if std::mem::replace(&mut memory.data.lock().is_open, true) {
        return Err(Error::Setup("this store is in use; shut its context down first".into()));
    }
    let owner = Owner::new(memory.clone());
    Ok(Arc::new(Opened { memory: memory.clone(), user: Arc::new(owner) }))
}

/// Opens the store for one of several nodes. Call it inside a tokio runtime.
#[cfg(feature = "simulator")]
pub(crate) fn open_node(
    memory: &Arc<Memory>,
    context: &str,
    connection: Arc<dyn Connection>,
) -> Result<Arc<dyn Storage>> {
    claim(memory, context)?;
    Ok(Arc::new(Opened { memory: memory.clone(), user: Node::join(memory.clone(), connection)? }))
}

fn claim(memory: &Memory, context: &str) -> Result {
    check_context(memory.data.lock().context.get_or_insert(context.into()), context, "this store")
}

struct Opened {
    memory: Arc<Memory>,
    user: Arc<dyn User>,
}

impl Opened {
    fn data(&self) -> Result<MutexGuard<'_, Data>> {
        self.user.check_read().map(|()| self.memory.data.lock())
    }
}

impl EventLog for Opened {
    fn head(&self) -> Watched<Head> {
        self.user.head()
    }

    fn refresh(&self) -> Result {
        self.user.check_read().map(|()| self.user.refresh())
    }

    fn append_if(&self, conditions: &BTreeSet<Condition>, group: &mut [Vec<Record>]) -> Result {
        let mut data = self.memory.data.lock();
        self.user.check_write(conditions)?;
        let fault = data.faults.pop_front();
        if matches!(fault, None | Some(Fault::Unconfirmed)) {
            let mut head = self.memory.head.get();
            for record in group.iter_mut().flatten() {
                head.place(record);
                data.add(record);
            }
            self.memory.head.set(head);
        }
        match fault {
            None => self.user.refresh(),
            Some(Fault::Refused) => {
                return Err(Error::Unavailable("the store refused the write".into()));
            }
            Some(Fault::Lost | Fault::Unconfirmed) => {
                self.user.fence_self();
                return Err(Error::OutcomeUnknown("the store did not confirm the write".into()));
            }
        }
        Ok(())
    }

    fn events(&self, after: After) -> Result<Events<'_>> {
        let data = self.data()?;
        let (end, start) = (
            data.events.len(),
            match after {
                After::Offset(offset) => Some(offset as usize),
                After::Position(position) => data.positions.get(position as usize).copied(),
            },
        );
        let events =
            (start.unwrap_or(end)..end).map(|at| self.memory.data.lock().events[at].clone());
        Ok(Box::new(events.filter(move |event| after.precedes(event)).map(Ok)))
    }

    fn stream(&self, stream: &Stream, after_version: u64, limit: usize) -> Result<Vec<Recorded>> {
        let data = self.data()?;
        let indexes = data.streams.get(stream).map_or(&[][..], Vec::as_slice);
        let mut page = EventPage::up_to(limit);
        page.take_from(
            indexes.iter().skip(after_version as usize).map(|at| data.events[*at].clone()),
        );
        Ok(page.events)
    }

    fn dump(&self) -> Dump {
        Box::new(std::iter::once(Ok(self.memory.data.lock().records.clone())))
    }

    fn rewrite(&self, edit: &mut Edit) -> Result {
        let mut records = self.data()?.records.clone();
        if edit(&mut records)? {
            self.user.check_write(&BTreeSet::new())?;
            self.data()?.replace_first(records);
        }
        Ok(())
    }
}

impl DedupKeys for Opened {
    fn receipts(&self, keys: &[Digest]) -> Result<Vec<Option<Commit>>> {
        let data = self.data()?;
        Ok(keys.iter().map(|key| data.receipts.get(key).cloned()).collect())
    }

    fn claims(&self, claims: &[Digest]) -> Result<Vec<Option<u64>>> {
        let data = self.data()?;
        Ok(claims.iter().map(|claim| data.claims.get(claim).copied()).collect())
    }
}

impl KeyValues for Opened {
    fn value(&self, key: &str) -> Result<Option<Vec<u8>>> {
        Ok(self.data()?.values.get(key).cloned())
    }

    fn values(&self, prefix: &str, after: &str, limit: usize) -> Result<Vec<KeyValue>> {
        let (data, mut page) = (self.data()?, KeyValuePage::up_to(limit));
        let pairs =
            data.values.range(prefix.max(after).to_owned()..).filter(|pair| pair.0 != after);
        let mut pairs = pairs.take_while(|(key, _)| key.starts_with(prefix));
        let _ = pairs.try_for_each(|(key, value)| page.push(key, value));
        Ok(page.pairs)
    }
}

impl Tables for Opened {
    fn table(&self, name: &str) -> Result<Arc<dyn DerivedTable>> {
        Ok(self.data()?.tables.entry(name.into()).or_default().clone())
    }

    fn tables(&self) -> Result<Vec<String>> {
        Ok(self.data()?.tables.keys().cloned().collect())
    }

    fn keep_tables(&self, keep: &dyn Fn(&str) -> bool) -> Result {
        self.user.check_write(&BTreeSet::new())?;
        self.data()?.tables.retain(|name, _| keep(name));
        Ok(())
    }

    fn build(&self) -> u64 {
        0
    }
}

impl Storage for Opened {
    #[cfg(feature = "simulator")]
    fn membership(&self) -> Option<Arc<dyn crate::store::membership::Membership>> {
        self.user.clone().membership()
    }

    fn halted(&self) -> Watched<Option<Error>> {
        self.user.halted()
    }

    fn close(&self, tidy: bool) -> Result {
        self.user.close(tidy);
        Ok(())
    }
}
