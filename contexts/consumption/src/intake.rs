//! The one path by which usage reaches accounts: from a file, a request or the fabric.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use bailiwick::{Error, Host, Needs, Rejection, Request, Result, Sender, limits};

use crate::account::{Account, AccountCommand, Batch, Counts, Refusal};
use crate::usage::{RECORD_BYTES, Text, Usage, malformed};

/// A batch is full at this weight. Even with every byte escaped, it fits in one event.
const BATCH_BYTES: usize = RECORD_BYTES;
/// Waits for an account that is busy, or whose terms have just changed.
const MOST_WAITS: u32 = 6;

/// A record, and whose it is.
#[derive(Debug, Clone, PartialEq)]
pub struct Entry {
    pub customer: Text,
    pub usage: Usage,
}

/// Records on their way in, gathered into batches by customer.
#[derive(Default)]
pub struct Delivery {
    parcels: BTreeMap<Text, Vec<Parcel>>,
    refused: Vec<Refusal>,
    weight: usize,
}

/// One batch, and the number that the caller gave each record in it.
#[derive(Default)]
struct Parcel {
    records: Arc<Vec<Usage>>,
    numbers: Vec<u64>,
    weight: usize,
}

/// What became of a delivery.
#[derive(Debug, Default, PartialEq)]
pub struct Receipt {
    pub counts: Counts,
    /// In order of number.
    pub refused: Vec<Refusal>,
}

#[derive(Clone)]
pub struct Intake(Sender<Account>);

impl Delivery {
    /// Adds record `number`, or the reason why it could not be read.
    pub fn add(&mut self, number: u64, entry: Result<Entry, Rejection>) {
        match entry.and_then(Entry::checked) {
            Ok(Entry { customer, usage }) => {
                self.weight += usage.weight();
                let parcels = self.parcels.entry(customer).or_default();
                match parcels.last_mut().filter(|parcel| parcel.weight < BATCH_BYTES) {
                    Some(parcel) => parcel.add(number, usage),
                    None => parcels.push_mut(Parcel::default()).add(number, usage),
                }
            }
            Err(cause) => {
                self.weight += size_of::<Refusal>() + cause.message.len();
                self.refused.push(Refusal { number, cause });
            }
        }
    }

    /// About how many bytes it holds.
    pub fn weight(&self) -> usize {
        self.weight
    }
}

impl FromIterator<Result<Entry, Rejection>> for Delivery {
    /// Numbers the records from 1.
    fn from_iter<I: IntoIterator<Item = Result<Entry, Rejection>>>(entries: I) -> Self {
        let mut delivery = Self::default();
        (1..).zip(entries).for_each(|(number, entry)| delivery.add(number, entry));
        delivery
    }
}

impl Entry {
    fn checked(self) -> Result<Self, Rejection> {
        if !(1..=limits::ID_BYTES).contains(&self.customer.len()) {
            return Err(malformed(format!("a customer's id has 1 to {} bytes", limits::ID_BYTES)));
        }
        self.usage.check().map(|()| self)
    }
}

impl Parcel {
    fn add(&mut self, number: u64, usage: Usage) {
        self.weight += usage.weight();
        self.numbers.push(number);
        Arc::make_mut(&mut self.records).push(usage);
    }

    fn halves(self) -> [Self; 2] {
        let (mut halves, count) = (<[Self; 2]>::default(), self.numbers.len());
        for (place, (number, usage)) in self.numbers.into_iter().zip(&*self.records).enumerate() {
            halves[2 * place / count].add(number, usage.clone());
        }
        halves
    }

    /// Moves the records that `rejection` is about to `refused`, and gives the rest.
    fn sift(self, rejection: Rejection, refused: &mut Vec<Refusal>) -> Option<Self> {
        let named = rejection.value::<Vec<Refusal>>().into_iter().flatten();
        let mut named: BTreeMap<_, _> = named.map(|one| (one.number, one.cause)).collect();
        let of_all = named.is_empty().then_some(rejection);
        let mut rest = Self::default();
        for ((place, number), usage) in (1..).zip(self.numbers).zip(self.records.iter()) {
            match named.remove(&place).or_else(|| of_all.clone()) {
                Some(cause) => refused.push(Refusal { number, cause }),
                None => rest.add(number, usage.clone()),
            }
        }
        Some(rest).filter(|rest| !rest.numbers.is_empty())
    }
}

impl Intake {
    /// Stores every new record that can be billed, and names those that cannot. After an error
    /// it is safe to deliver the same records again.
    pub async fn record(&self, delivery: Delivery) -> Result<Receipt> {
        self.deliver(delivery, AccountCommand::Record).await
    }

    /// Tells what [`record`](Self::record) would do, and stores nothing.
    pub async fn check(&self, delivery: Delivery) -> Result<Receipt> {
        self.deliver(delivery, AccountCommand::Check).await
    }

    async fn deliver(
        &self,
        Delivery { parcels, refused, .. }: Delivery,
        command: fn(Batch) -> AccountCommand,
    ) -> Result<Receipt> {
        let (mut receipt, mut waits) = (Receipt { refused, ..Receipt::default() }, 0);
        let mut pending = Vec::new();
        for (customer, parcels) in parcels {
            pending.extend(parcels.into_iter().map(|parcel| (customer.clone(), parcel)));
        }
        while !pending.is_empty() {
            let request = |(customer, parcel): &(Text, Parcel)| {
                let batch = Batch { records: parcel.records.clone(), schedule: None };
                Request::new(customer, command(batch))
            };
            let outcomes = self.0.batch(Vec::from_iter(pending.iter().map(request))).await;
            let mut must_wait = false;
            for ((customer, parcel), outcome) in
                std::mem::take(&mut pending).into_iter().zip(outcomes)
            {
                match outcome {
                    Ok(reply) => receipt.counts += reply.value()?,
                    Err(error) if passes(&error) && waits < MOST_WAITS => {
                        must_wait = true;
                        pending.push((customer, parcel));
                    }
                    Err(Error::Rejected(rejection)) => {
                        let rest = parcel.sift(rejection, &mut receipt.refused);
                        pending.extend(rest.map(|rest| (customer, rest)));
                    }
                    // A batch's events also hold every meter of each period that it touches.
                    Err(Error::TooLarge(_)) if parcel.numbers.len() > 1 => {
                        pending.extend(parcel.halves().map(|half| (customer.clone(), half)));
                    }
                    Err(error) => return Err(error),
                }
            }
            if must_wait {
                tokio::time::sleep(Duration::from_millis(50 << waits)).await;
                waits += 1;
            }
        }
        receipt.refused.sort_by_key(|refusal| refusal.number);
        Ok(receipt)
    }
}

fn passes(error: &Error) -> bool {
    match error {
        Error::Rejected(rejection) => rejection.code == "terms-changed",
        other => matches!(other, Error::Busy | Error::ViewBehind(_)),
    }
}

impl Needs for Intake {
    fn resolve(host: &impl Host) -> Result<Self> {
        host.sender().map(Self)
    }
}
