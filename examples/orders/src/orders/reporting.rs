//! A table for those who ask their questions in SQL.

use bailiwick::{Envelope, Result, Sql, SqlView};

use super::order::OrderEvent;

const TABLES: &str = "
    drop table if exists sales;
    create table sales (
        id text primary key,
        customer text not null,
        placed timestamptz not null,
        cents numeric not null,
        credited numeric not null default 0
    )";

pub fn sales(url: &str) -> SqlView {
    SqlView::new("sales", url, TABLES).projection(record)
}

fn record(event: &Envelope<OrderEvent>, sql: &mut Sql) -> Result {
    let id = event.id();
    match &event.data {
        // Two ids that differ only in a NUL are one id to PostgreSQL.
        OrderEvent::Placed { customer, cents } => sql.run(
            "insert into sales values ($1, $2, $3, $4) on conflict do nothing",
            (id, customer, event.time(), cents),
        ),
        OrderEvent::Credited { cents } => {
            sql.run("update sales set credited = credited + $2 where id = $1", (id, cents))
        }
        OrderEvent::Cancelled => sql.run("delete from sales where id = $1", [id]),
        OrderEvent::Paid => Ok(()),
    }
}
