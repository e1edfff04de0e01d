//! Keeps one view. Its rows and its checkpoint are written together.

use std::any::{Any, TypeId};
use std::sync::Arc;

use super::actor::{Bell, Child, Mailbox, Worker};
use super::core::Core;
use super::source::{EventType, Sources};
use super::status::Gauge;
use crate::model::error::{Result, guarded};
use crate::model::event::{Envelope, Event};
use crate::model::recorded::Recorded;
use crate::model::rows::Rows;
use crate::model::scan::{Changes, Table};
use crate::model::view::{View, index_names};
use crate::store::record::Head;
use crate::store::{After, DerivedTable, Log, codec};

const CHECKPOINT: &[u8] = b"c";
/// A view that is catching up writes its rows after so many events, or bytes of them.
const EVENTS_A_WRITE: usize = 1 << 17;
const BYTES_A_WRITE: usize = 32 << 20;

/// A view and the functions that keep it.
#[derive(Clone)]
pub(super) struct ViewPlan {
    pub name: &'static str,
    pub row: TypeId,
    pub table: String,
    pub indexes: Vec<&'static str>,
    new_rows: fn(Arc<dyn Table>) -> Box<dyn AnyRows>,
    steps: Vec<Step>,
}

#[derive(Clone)]
struct Step {
    event: EventType,
    sources: Sources,
    apply: Arc<Apply>,
}

type Apply = dyn Fn(&Recorded, &mut dyn Any) -> Result + Send + Sync;

trait AnyRows: Any + Send {
    fn is_full(&self) -> bool;
    fn take_changes(&mut self) -> Result<Changes>;
}

impl<V: View> AnyRows for Rows<V> {
    fn is_full(&self) -> bool {
        self.is_full()
    }

    fn take_changes(&mut self) -> Result<Changes> {
        self.take_changes()
    }
}

impl ViewPlan {
    pub fn new<V: View>() -> Self {
        let indexes = index_names::<V>();
        // A view whose indexes change is built again, as it is for a new version.
        let shape = xxhash_rust::xxh3::xxh3_64(indexes.join(",").as_bytes()) as u32;
        Self {
            name: V::NAME,
            row: TypeId::of::<V>(),
            table: format!("view.{}.{}.{shape:08x}", V::NAME, V::VERSION),
            indexes,
            new_rows: |table| Box::new(Rows::<V>::new(table)),
            steps: Vec::new(),
        }
    }

    pub fn add<E: Event, V: View>(
        &mut self,
        project: impl Fn(&Envelope<E>, &mut Rows<V>) -> Result + Send + Sync + 'static,
    ) {
        let apply = Arc::new(move |event: &Recorded, rows: &mut dyn Any| {
            let rows = rows.downcast_mut().expect("a view's steps share its row type");
            project(&event.open()?, rows)
        });
        self.steps.push(Step { event: EventType::of::<E>(), sources: Sources::default(), apply });
    }

    pub fn wire(&mut self, sources: &Sources) -> Result {
        for step in &mut self.steps {
            step.sources = sources.of(step.event, &format!("the view `{}`", self.name))?;
        }
        Ok(())
    }
}

pub(super) fn checkpoint(table: &dyn DerivedTable) -> Result<Head> {
    Ok(table.get(CHECKPOINT)?.as_deref().map(codec::decode).transpose()?.unwrap_or_default())
}

/// Folds the log into a table. Its calls block.
pub(super) struct Projector {
    plan: Arc<ViewPlan>,
    table: Arc<dyn DerivedTable>,
    rows: Box<dyn AnyRows>,
    pub done: Head,
    /// How many events to write at once. It narrows round a failure.
    stride: usize,
}

impl Projector {
    pub fn open(plan: Arc<ViewPlan>, table: Arc<dyn DerivedTable>) -> Result<Self> {
        let (rows, done) = ((plan.new_rows)(table.clone()), checkpoint(&*table)?);
        Ok(Self { plan, table, rows, done, stride: EVENTS_A_WRITE })
    }

    /// Writes some more of the view, up to the offset `until`. If that fails, the view has every
    /// event before the one at fault, and nothing of that one.
    pub fn advance(&mut self, log: &dyn Log, until: u64) -> Result {
        loop {
            let events = self.stride.min(until.saturating_sub(self.done.offset) as usize);
            let Err(error) = guarded(|| self.write(log, events)).flatten() else {
                self.stride = EVENTS_A_WRITE.min(self.stride * 2);
                return Ok(());
            };
            self.rows = (self.plan.new_rows)(self.table.clone());
            if events <= 1 || error.is_transient() {
                return Err(error);
            }
            self.stride = events.div_ceil(4);
        }
    }

    fn write(&mut self, log: &dyn Log, events: usize) -> Result {
        let (mut done, mut bytes) = (self.done, 0);
        for event in log.events(After::Offset(done.offset))?.take(events) {
            let event = event?;
            self.apply(&event)?;
            bytes += event.payload.json().len();
            done.offset = event.offset;
            if event.origin.is_none() {
                done.position = event.position();
            }
            if bytes >= BYTES_A_WRITE || self.rows.is_full() {
                break;
            }
        }
        let mut changes = self.rows.take_changes()?;
        changes.push((CHECKPOINT.into(), Some(codec::encode(&done))));
        self.table.write(changes, done.offset - self.done.offset)?;
        self.done = done;
        Ok(())
    }

    fn apply(&mut self, event: &Recorded) -> Result {
        for step in self.plan.steps.iter().filter(|step| step.sources.matches(event)) {
            let applied = guarded(|| (step.apply)(event, &mut *self.rows)).flatten();
            applied
                .map_err(|error| if error.is_transient() { error } else { event.blame(&error) })?;
        }
        Ok(())
    }
}

/// The actor, and the bell that tells it of commits.
pub(super) fn child(
    core: &Arc<Core>,
    plan: ViewPlan,
    table: &Arc<dyn DerivedTable>,
    gauge: &Arc<Gauge>,
) -> (Child, Bell) {
    let mailbox = Mailbox::default();
    let template = Projection {
        core: core.clone(),
        plan: Arc::new(plan),
        table: table.clone(),
        gauge: gauge.clone(),
        bell: mailbox.bell.clone(),
    };
    let child = Child::new(gauge.title(), &mailbox, move || (template.clone(), None));
    (gauge.watch_over(child), mailbox.bell)
}

#[derive(Clone)]
struct Projection {
    core: Arc<Core>,
    plan: Arc<ViewPlan>,
    table: Arc<dyn DerivedTable>,
    gauge: Arc<Gauge>,
    bell: Bell,
}

impl Worker for (Projection, Option<Projector>) {
    type Message = ();

    async fn handle(&mut self, _: Vec<()>) -> Result {
        let Projection { core, plan, table, gauge, bell } = &self.0;
        let mut projector = match self.1.take() {
            Some(projector) => projector,
            None => {
                let (plan, table) = (plan.clone(), table.clone());
                core.threads.run(|| Projector::open(plan, table)).await?
            }
        };
        let (until, log) = (core.head().offset, core.log.clone());
        if projector.done.offset < until {
            gauge.has_work();
            let brief = core.is_near_head(After::Offset(projector.done.offset));
            let advance = move || projector.advance(&*log, until).map(|()| projector);
            projector = core.threads.run_unless(brief, advance).await?;
        }
        gauge.report(core.head(), |reading| reading.done = Some(projector.done));
        if projector.done.offset < until {
            bell.ring();
        }
        self.1 = Some(projector);
        Ok(())
    }
}
