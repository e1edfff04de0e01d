//! `orders` takes orders and payments, `shipping` moves parcels, and `storefront`, which has no
//! aggregate, follows both and tells each what the other's news means for it.

pub mod contracts;
pub mod orders;
pub mod shipping;
pub mod storefront;
