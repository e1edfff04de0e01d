//! A write and an fdatasync for each event, and nothing else.

use std::fs::File;
use std::io::Write;
use std::ops::Range;
use std::path::Path;

use anyhow::Result;

use crate::figures::Figures;
use crate::workload::{Balances, Caller, Load};

struct Appender(File);

impl Caller for Appender {
    async fn call(&mut self, load: &Load, numbers: Range<u64>) -> Result<()> {
        let deposit = load.deposit(numbers.start);
        self.0.write_all(&serde_json::to_vec(&(deposit.account.clone(), deposit.event()))?)?;
        Ok(self.0.sync_data()?)
    }
}

pub async fn commands(folder: &Path, load: Load) -> Result<Figures> {
    let path = folder.join("log");
    let figures = load.drive(vec![Appender(File::create(&path)?)]).await?;
    let mut balances = Balances::default();
    for line in serde_json::Deserializer::from_slice(&std::fs::read(path)?).into_iter() {
        let (account, event): (String, _) = line?;
        balances.add(&account, &event);
    }
    load.check(figures.count, &balances).map(|()| figures)
}
