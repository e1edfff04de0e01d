use std::io::Cursor;

use bailiwick::http::{Client, Server};
use bailiwick::{Context, Runtime, Settings, Store};
use billing::Services;
use consumption::import::{Options, import_from};
use contracts::catalog::Catalog;
use metered_billing::{SAMPLE_CATALOG, SAMPLE_USAGE, System, earliest_start};
use servers::Postgres;

use crate::fixture::day;

async fn node(context: Context, store: &Store, catalog: &Catalog) -> (Runtime, Client) {
    let settings = Settings { test_clock: earliest_start(catalog).ok(), ..Settings::default() };
    let runtime = context.settings(settings).start(store.clone()).await.unwrap();
    let server = Server::bind(([127, 0, 0, 1], 0).into(), None).unwrap();
    let (client, served) = (Client::new(&server.url(), None).unwrap(), runtime.clone());
    tokio::spawn(async move { server.serve(&served, std::future::pending()).await });
    (runtime, client)
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL"]
async fn two_nodes_of_each_context_bill_the_sample_as_one_process_does() {
    let (postgres, catalog) = (Postgres::start(), Catalog::parse(SAMPLE_CATALOG).unwrap());
    let (store, services) = (Store::postgres(&postgres.url()).unwrap(), Services::in_memory());
    let mut pairs = Vec::new();
    for _ in 0..2 {
        let (consumption, to_consumption) = node(consumption::context(), &store, &catalog).await;
        let (billing, to_billing) =
            node(billing::context(services.clone()), &store, &catalog).await;
        consumption.connect_to("billing", to_billing).unwrap();
        billing.connect_to("consumption", to_consumption).unwrap();
        pairs.push(System { consumption, billing });
    }
    pairs[0].apply(&catalog).await.unwrap();
    for pair in &pairs {
        import_from(&pair.consumption, Cursor::new(SAMPLE_USAGE), &Options::default())
            .await
            .unwrap();
    }
    pairs[1].advance(day("2024-02-02")).await.unwrap();
    for pair in &pairs {
        let invoices = billing::invoices(&pair.billing).await.unwrap();
        let mut totals = Vec::from_iter(invoices.iter().map(|it| it.document.total.to_string()));
        totals.sort();
        assert_eq!(totals, ["123.71", "15.39"]);
    }
}
