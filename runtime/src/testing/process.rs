use std::collections::BTreeMap;
use std::sync::Arc;

use futures_util::FutureExt;
use futures_util::future::{BoxFuture, ready};
use jiff::Timestamp;
use parking_lot::Mutex;
use serde::Serialize;
use serde_json::Value;

use super::compare::{assert_same_json, succeed, to_json};
use super::projection::{ProjectionSpec, projection};
use super::prose::{phrase, tell};
use crate::model::aggregate::Target;
use crate::model::error::{Error, Failure, Result};
use crate::model::event::Contract;
use crate::model::needs::{Host, Needs};
use crate::model::process::{CursorPort, Tick};
use crate::model::publisher::Published;
use crate::model::query::FixedView;
use crate::model::reader::Reader;
use crate::model::selection::Indexes;
use crate::model::sender::{CommandPort, Reply, Request, Sender};
use crate::model::view::View;
use crate::store::memory::MemoryTable;

/// Starts the specification of a process. Its views are empty and every command succeeds.
pub fn process<F>(process: F) -> ProcessSpec<F> {
    ProcessSpec { process, world: World::default() }
}

/// A process under test.
#[must_use = "nothing is checked until `when` and `then`"]
pub struct ProcessSpec<F> {
    process: F,
    world: World,
}

impl<F> ProcessSpec<F> {
    /// Fills a view with rows.
    #[track_caller]
    pub fn given<'a, V: View>(self, rows: impl IntoIterator<Item = (&'a str, V)>) -> Self {
        self.given_view(projection().given(rows))
    }

    /// Takes a view as its projections left it.
    pub fn given_view<V: View>(mut self, view: ProjectionSpec<V>) -> Self {
        self.world.views.insert(V::NAME, view.table);
        self
    }

    /// Sets the cursor that an earlier tick saved.
    pub fn given_cursor(self, cursor: impl Serialize) -> Self {
        *self.world.cursor.0.lock() = Some(to_json(&cursor).to_string());
        self
    }

    /// Runs one tick at `now`. Services that the process calls must answer at once.
    #[track_caller]
    pub fn when<N: Needs, Fut>(self, now: Timestamp) -> Ticked
    where
        F: FnOnce(Tick, N) -> Fut,
        Fut: Future<Output = Result<(), Failure>>,
    {
        tell("When", [format!("it runs at {now}")], "");
        let needs = succeed("meeting the needs", N::resolve(&self.world));
        let tick = (self.process)(
            Tick { now, tenant: Default::default(), cursor: self.world.cursor.clone() },
            needs,
        );
        let done = tick.now_or_never().expect("the process waited; give it services that do not");
        succeed("the tick", done.map_err(Error::from_failure));
        Ticked(self.world)
    }
}

/// A tick that has yet to be checked.
#[must_use = "nothing is checked until `then`"]
pub struct Ticked(World);

impl Ticked {
    /// Expects exactly these commands, each with the id of its aggregate, and no other.
    #[track_caller]
    pub fn then<'a, A: Target>(self, commands: impl IntoIterator<Item = (&'a str, A::Command)>) {
        let Self(world) = self.sent::<A>(commands);
        assert_same_json("commands", &[(); 0], &*world.sent.lock());
    }

    /// Expects exactly these published events, each with the id of its stream, and no command.
    #[track_caller]
    pub fn then_published<'a, E: Contract>(self, events: impl IntoIterator<Item = (&'a str, E)>) {
        self.then::<Published<E>>(events);
    }

    /// Expects exactly these commands for aggregates of type `A`, and leaves the rest to check.
    #[track_caller]
    pub fn sent<'a, A: Target>(
        self,
        commands: impl IntoIterator<Item = (&'a str, A::Command)>,
    ) -> Self {
        let expected = commands.into_iter().map(|(id, command)| (A::AGGREGATE, id, command));
        let actual: Vec<_> =
            self.0.sent.lock().extract_if(.., |sent| sent.0 == A::AGGREGATE).collect();
        assert_same_json("commands", &Vec::from_iter(expected), &actual);
        let asked =
            actual.iter().map(|(_, id, command)| format!("{id:?} is asked to {}", phrase(command)));
        tell("Then", asked, &format!("no {} is asked anything", A::AGGREGATE));
        self
    }

    /// Expects this cursor to be saved.
    #[track_caller]
    pub fn saved(self, cursor: impl Serialize) -> Self {
        let saved = self.0.cursor.0.lock().clone();
        let saved = saved.and_then(|json| json.parse::<Value>().ok());
        assert_same_json("cursor", &Some(cursor), &saved);
        self
    }
}

type Sent = Arc<Mutex<Vec<(&'static str, String, Value)>>>;

#[derive(Default)]
struct World {
    views: BTreeMap<&'static str, Arc<MemoryTable>>,
    cursor: Arc<Cursor>,
    sent: Sent,
}

impl Host for World {
    fn sender<A: Target>(&self) -> Result<Sender<A>> {
        Ok(Sender::new(Arc::new(Recorder { aggregate: A::AGGREGATE, sent: self.sent.clone() })))
    }

    fn reader<V: View>(&self) -> Result<Reader<V>> {
        let table: Arc<MemoryTable> = self.views.get(V::NAME).cloned().unwrap_or_default();
        Ok(Reader::new(Arc::new(FixedView { table, indexes: Indexes::of::<V>() })))
    }
}

struct Recorder {
    aggregate: &'static str,
    sent: Sent,
}

impl Recorder {
    fn record(&self, request: Request<impl Serialize>) -> Result<Reply> {
        self.sent.lock().push((self.aggregate, request.id.into(), to_json(&request.command)));
        Ok(Reply::default())
    }
}

impl<C: Serialize> CommandPort<C> for Recorder {
    fn send(&self, request: Request<C>) -> BoxFuture<'_, Result<Reply>> {
        ready(self.record(request)).boxed()
    }

    fn send_batch(&self, requests: Vec<Request<C>>) -> BoxFuture<'_, Vec<Result<Reply>>> {
        ready(requests.into_iter().map(|request| self.record(request)).collect()).boxed()
    }
}

#[derive(Default)]
struct Cursor(Mutex<Option<String>>);

impl CursorPort for Cursor {
    fn load(&self) -> BoxFuture<'_, Result<Option<String>>> {
        ready(Ok(self.0.lock().clone())).boxed()
    }

    fn save(&self, json: String) -> BoxFuture<'_, Result> {
        *self.0.lock() = Some(json);
        ready(Ok(())).boxed()
    }
}
