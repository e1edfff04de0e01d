//! What consumption shows. Most views subscribe to just the events that they need, so that they
//! never decode the records themselves.

pub mod accounts;
pub mod breakdown;
pub mod recent;
pub mod top;

/// Makes an enum a choice of the account's events.
macro_rules! account_events {
    ($choice:ty) => {
        impl bailiwick::Contract for $choice {
            const CONTEXT: &str = $crate::NAME;
            const AGGREGATE: &str = <$crate::account::Account as bailiwick::Aggregate>::NAME;
        }
    };
}
pub(crate) use account_events;
