//! A payment gateway in memory that remembers every time a card is charged.

use std::collections::BTreeMap;
use std::future::ready;
use std::sync::{Mutex, MutexGuard, PoisonError};

use bailiwick::Result;
use billing::collection::{Debit, Gateway, Progress};
use billing::payment::Transfer;
use futures_util::FutureExt;
use futures_util::future::BoxFuture;

/// It is harsher than a real one: it forgets idempotency keys at once, charges a card whenever it
/// is told to, and declines every fifth attempt.
#[derive(Default)]
pub struct Cards {
    /// A bug to plant: it never admits that an intent has been paid.
    hides_payments: bool,
    books: Mutex<Books>,
}

#[derive(Default)]
struct Books {
    intents: u64,
    attempts: u64,
    paid: BTreeMap<String, Transfer>,
    charges: Vec<Debit>,
}

impl Cards {
    pub fn with_a_bug() -> Self {
        Self { hides_payments: true, ..Self::default() }
    }

    pub fn charges(&self) -> Vec<Debit> {
        self.books().charges.clone()
    }

    fn books(&self) -> MutexGuard<'_, Books> {
        self.books.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Gateway for Cards {
    fn provider(&self) -> &'static str {
        "cards"
    }

    fn prepare(&self, _: &Debit, _: &str) -> BoxFuture<'_, Result<String>> {
        let mut books = self.books();
        books.intents += 1;
        ready(Ok(books.intents.to_string())).boxed()
    }

    fn look_up(&self, intent: &str) -> BoxFuture<'_, Result<Progress>> {
        let paid = self.books().paid.get(intent).cloned().filter(|_| !self.hides_payments);
        ready(Ok(paid.map_or(Progress::Unpaid("not charged".into()), Progress::Paid))).boxed()
    }

    fn confirm<'a>(
        &'a self,
        intent: &'a str,
        debit: &'a Debit,
        _: &str,
    ) -> BoxFuture<'a, Result<Progress>> {
        async move {
            let mut books = self.books();
            books.attempts += 1;
            if books.attempts.is_multiple_of(5) {
                return Ok(Progress::Unpaid("declined".into()));
            }
            let Debit { reference, customer, amount, currency, .. } = debit.clone();
            let amount = amount.to_string().parse().map_err(bailiwick::Error::failed)?;
            let transfer = Transfer { amount, currency, reference, customer: Some(customer) };
            books.paid.insert(intent.into(), transfer.clone());
            books.charges.push(debit.clone());
            Ok(Progress::Paid(transfer))
        }
        .boxed()
    }
}
