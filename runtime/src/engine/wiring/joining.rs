//! Starting as one of the nodes that share a store.

use std::sync::Arc;

use itertools::Itertools;

use super::Context;
use super::reconcile::retire;
use super::start::Joined;
use crate::engine::command::is_snapshot_table;
use crate::engine::log::LogReader;
use crate::engine::placement::{Members, PROTOCOL, Program, Rollout};
use crate::engine::subscribe::view::Generation;
use crate::model::error::{Error, Result};
use crate::model::json;
use crate::store::Storage;
use crate::store::membership::{NodeInfo, ProgramId};
use crate::store::record::Record;

impl Context {
    /// Gives `None` if the store is not one that nodes share.
    pub(super) async fn join(self, log: &LogReader, run: u64) -> Result<(Self, Option<Joined>)> {
        let Some(store) = log.storage.membership() else { return Ok((self, None)) };
        let commands = self.aggregates.iter().map(|it| (it.name.into(), (it.commands)()));
        let program = Program::new(self.fingerprint()?, commands.collect(), &self.sources);
        let (membership, key) = (store.clone(), format!("ran/{:016x}", program.id));
        let mark = Record::put(key.clone(), &());
        // A program that cannot start is refused before it disturbs the running nodes.
        let check = log.blocking(move |log| {
            let welcome = membership.introduce(self.settings.shards, false)?;
            let has_run_before = log.value(&key)?.is_some();
            self.check_against(log, true, has_run_before)?;
            Ok::<_, Error>((self, welcome, has_run_before))
        });
        let (context, welcome, has_run_before) = check.await?;
        let rollout = Rollout::join(log, &*store, program, Arc::new(context.tidy()?)).await?;
        let runs_it = |node: &&(_, NodeInfo)| node.1.deployment.program == Some(rollout.program.id);
        let is_first = store.roster().read(|it| it.nodes.iter().filter(runs_it).count() == 1);
        let (mark, cluster) = (
            (!has_run_before).then_some(mark),
            (Members::new(store, welcome.shards, run), rollout),
        );
        Ok((
            context,
            Some(Joined { is_alone: welcome.is_alone, has_run_before, is_first, mark, cluster }),
        ))
    }

    /// Nodes with the same fingerprint can take over any of each other's work.
    fn fingerprint(&self) -> Result<ProgramId> {
        let tables = self.views.iter().map(|view| &view.fingerprint);
        #[cfg(feature = "sinks")]
        let tables = tables.chain(self.sinks.iter().map(|sink| &sink.fingerprint));
        let events = (self.sources.shapes(), self.sources.upstreams(), self.redactors.is_empty());
        let program =
            (PROTOCOL, self.outline()?, events, Vec::from_iter(tables), self.snapshot_labels()?);
        Ok(xxhash_rust::xxh3::xxh3_64(json::write(&program)?.as_bytes()))
    }

    /// What to do once all nodes run this program.
    fn tidy(&self) -> Result<impl Fn(&dyn Storage, bool) -> Result + use<>> {
        let (sources, retired, views) =
            (self.sources.clone(), self.retired.clone(), self.views.clone());
        let labels = self.snapshot_labels()?;
        Ok(move |log: &dyn Storage, has_built_views: bool| {
            retire(log, &retired)?;
            log.refresh()?;
            if let (objections, Some(shapes)) = sources.check_drift(log, true)?
                && objections.is_empty()
            {
                log.append(&mut [vec![shapes]])?;
            }
            log.keep_tables(&|table| match views
                .iter()
                .find_map(|plan| Generation::is_ours(table, plan))
            {
                Some(is_ours) => is_ours || !has_built_views,
                None => labels.iter().any(|label| is_snapshot_table(table, log, label.as_deref())),
            })
        })
    }

    fn snapshot_labels(&self) -> Result<Vec<Option<String>>> {
        self.aggregates.iter().map(|plan| plan.snapshot_label()).try_collect()
    }
}
