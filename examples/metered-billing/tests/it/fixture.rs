//! Both contexts on stores in memory, with services in memory.

use std::io::Cursor;

use bailiwick::{Store, Timestamp, every};
use billing::Services;
use consumption::fabric::MemoryFabric;
use consumption::import::{Options, import_from};
use contracts::catalog::Catalog;
use metered_billing::{System, earliest_start};

pub struct World {
    pub system: System,
    pub fabric: MemoryFabric,
}

/// The start of a day in UTC.
pub fn day(date: &str) -> Timestamp {
    format!("{date}T00:00:00Z").parse().unwrap()
}

/// The customer `c`, whose `units` of the type `use` are summed each month and priced by `charge`.
pub fn catalog(charge: &str) -> String {
    format!(
        "meters.units = {{ event = 'use', aggregate = 'sum', field = 'units' }}
         plans.p = {{ currency = 'USD', every = 'month', charges = [{{ meter = 'units', {charge} }}] }}
         [customers.c]
         name = 'C'
         plan = 'p'
         starts = 2024-01-01
         "
    )
}

pub const ONE_EACH: &str = "model = 'per_unit', unit_price = 1";

impl World {
    pub async fn new(catalog: &str) -> Self {
        let (catalog, fabric) = (Catalog::parse(catalog).unwrap(), MemoryFabric::default());
        let consumption = consumption::context_with(fabric.clone(), every("10s"));
        let consumption = (consumption, Store::memory_with_seed(1));
        let billing = (billing::context(Services::in_memory()), Store::memory_with_seed(2));
        let start = earliest_start(&catalog).unwrap();
        let system = System::start(consumption, billing, start).await.unwrap();
        system.apply(&catalog).await.unwrap();
        Self { system, fabric }
    }

    pub async fn import(&self, file: &str) {
        import_from(&self.system.consumption, Cursor::new(file), &Options::default())
            .await
            .unwrap();
    }

    /// Imports `units` for `c` on a day.
    pub async fn used(&self, date: &str, units: &str) {
        self.import(&format!("time,customer,type,units\n{date},c,use,{units}")).await;
    }

    /// The total of every invoice by that day.
    pub async fn totals_by(&self, date: &str) -> Vec<String> {
        self.system.advance(day(date)).await.unwrap();
        let invoices = billing::invoices(&self.system.billing).await.unwrap();
        invoices.iter().map(|invoice| invoice.document.total.to_string()).collect()
    }
}
