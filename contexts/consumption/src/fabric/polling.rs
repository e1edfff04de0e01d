//! The process that polls the fabric for usage.

use bailiwick::{Failure, Request, Sender, Tick};

use super::Fabric;
use super::parked::{Parked, ParkedCommand};
use crate::cloud_event;
use crate::intake::Intake;

/// A tick ends even if the fabric never stops saying that there is more.
const PAGES_A_TICK: usize = 1000;

/// The cursor moves only once every event before it is stored or parked. After a crash a page
/// comes again, and its records are known.
pub async fn poll(
    fabric: impl Fabric,
    tick: Tick,
    (intake, parked): (Intake, Sender<Parked>),
) -> Result<(), Failure> {
    let mut cursor: Option<String> = tick.cursor().await?;
    for _ in 0..PAGES_A_TICK {
        let page = fabric.usage(cursor.as_deref()).await?;
        let entries = page.events.iter().map(|event| cloud_event::read(event.get(), None));
        let refused = intake.record(entries.collect()).await?.refused;
        let park: Vec<Request<_>> = refused
            .into_iter()
            .map(|one| ParkedCommand::park(page.events[one.number as usize - 1].get(), one.cause))
            .collect();
        parked.batch(park).await.into_iter().try_for_each(|outcome| outcome.map(drop))?;

        let Some(next) = page.next.filter(|next| Some(next) != cursor.as_ref()) else { break };
        tick.save_cursor(&next).await?;
        cursor = Some(next);
        if !page.more {
            break;
        }
    }
    Ok(())
}
