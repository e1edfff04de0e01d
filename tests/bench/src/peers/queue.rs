//! How callers reach the one writer of a hand-written baseline.

use std::ops::Range;

use anyhow::Result;
use tokio::sync::{mpsc, oneshot};

use crate::workload::{Caller, Deposit, Load};

pub const GROUP: usize = 4096;

pub type Job = (Vec<Deposit>, oneshot::Sender<()>);

#[derive(Clone)]
pub struct Queue(pub mpsc::UnboundedSender<Job>);

impl Caller for Queue {
    async fn call(&mut self, load: &Load, numbers: Range<u64>) -> Result<()> {
        let (answer, answered) = oneshot::channel();
        self.0.send((numbers.map(|number| load.deposit(number)).collect(), answer))?;
        Ok(answered.await?)
    }
}
