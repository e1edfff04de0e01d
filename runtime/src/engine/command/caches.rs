//! What a node keeps of its aggregates besides their events: states, snapshots and declined commands.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::sync::Arc;

use foldhash::HashSet;
use itertools::Itertools;

use super::memory::SharedMemory;
use super::metrics::AggregateMetrics;
use super::snapshots::{snapshot_key, snapshot_table};
use crate::engine::log::erasures::{Round, Rounds};
use crate::engine::log::{Committer, LogReader};
use crate::model::error::{Error, Result};
use crate::model::limits::{PAGE_BYTES, PAGE_ITEMS};
use crate::store::record::Stream;
use crate::store::watched::Watched;
use crate::store::{DerivedTable, Storage};

/// The part of one aggregate type.
pub struct TypeCache {
    /// As in [`snapshot_table`].
    pub label: Option<String>,
    pub snapshots: Watched<Arc<dyn DerivedTable>>,
    pub memories: Vec<SharedMemory>,
    pub metrics: Arc<AggregateMetrics>,
}

pub struct Caches {
    pub log: Arc<LogReader>,
    pub committer: Committer,
    pub types: Vec<TypeCache>,
    #[cfg(feature = "cluster")]
    pub held_back: Watched<super::HeldBack>,
    /// The round of erasure that the states and the tables are from.
    pub round: tokio::sync::Mutex<Round>,
}

impl Caches {
    pub fn table_names(&self, round: Round) -> Vec<String> {
        let name = |it: &TypeCache| snapshot_table(&*self.log.storage, round, it.label.as_deref());
        self.types.iter().map(name).collect()
    }

    /// Goes on to the latest round of erasure. It also creates the tables of snapshots, which other
    /// nodes may have dropped while this one was away.
    pub async fn refresh(self: &Arc<Self>) -> Result {
        let (mut known, caches) = (self.round.lock().await, self.clone());
        let open = self.log.blocking(move |log| -> Result<_> {
            let round = Rounds::read(log)?.of_aggregates();
            let names = caches.table_names(round);
            let opened: BTreeMap<_, _> = names
                .iter()
                .unique()
                .map(|name| Ok::<_, Error>((name, log.table(name)?)))
                .try_collect()?;
            Ok((round, Vec::from_iter(names.iter().map(|name| opened[name].clone()))))
        });
        let (round, tables) = open.await?;
        if round != *known {
            for (cache, table) in self.types.iter().zip(tables) {
                cache.snapshots.set(table);
                for memory in &cache.memories {
                    memory.lock().await.forget();
                }
            }
            *known = round;
        }
        Ok(())
    }

    /// Leaves nothing in memory that the latest round of erasure has taken out of the log. All that
    /// was decided with it has been committed by then.
    pub async fn forget(self: &Arc<Self>) -> Result {
        self.refresh().await?;
        self.committer.barrier().await;
        self.types.iter().for_each(|cache| cache.metrics.declined.lock().clear());
        Ok(())
    }

    /// Has the shards refuse these `kinds` and no others. All that they had decided is committed by the end.
    #[cfg(feature = "cluster")]
    pub async fn hold_back(&self, kinds: Vec<super::EventKind>) {
        let is_any = !kinds.is_empty();
        self.held_back.set(super::HeldBack(kinds.into()));
        if is_any {
            for memory in self.types.iter().flat_map(|it| &it.memories) {
                drop(memory.lock().await);
            }
            self.committer.barrier().await;
        }
    }

    /// Copies the snapshots of one round to the tables of the next, but for those of the `changed`
    /// streams. It blocks.
    pub fn carry_over(
        &self,
        log: &dyn Storage,
        [from, to]: [Round; 2],
        changed: &HashSet<Stream>,
    ) -> Result {
        let keys = changed.iter().map(|it| snapshot_key(&it.aggregate, &it.address()));
        let (void, names) = (HashSet::from_iter(keys), self.table_names(from).into_iter());
        for (from, to) in names.zip(self.table_names(to)).unique().filter(|(from, to)| from != to) {
            copy(&*log.table(&from)?, &*log.table(&to)?, &void)?;
        }
        Ok(())
    }
}

fn copy(from: &dyn DerivedTable, to: &dyn DerivedTable, void: &HashSet<Vec<u8>>) -> Result {
    let mut next = vec![0];
    loop {
        let (mut page, mut bytes) = (Vec::new(), 0);
        from.scan(next..vec![u8::MAX], false, PAGE_ITEMS, &mut |key, value| {
            page.push((key.to_vec(), Some(value.to_vec())));
            bytes += value.len();
            let has_room = bytes < PAGE_BYTES && page.len() < PAGE_ITEMS;
            if has_room { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        })?;
        let Some((last, _)) = page.last() else { return to.save() };
        next = [last, &[0][..]].concat();
        page.retain(|(key, _)| !void.contains(key));
        to.write(page, 0)?;
    }
}
