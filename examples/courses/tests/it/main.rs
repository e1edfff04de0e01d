mod limits;
mod service;
mod specification;

use bailiwick::Timestamp;
use courses::course::Offer;

fn offer(capacity: u32) -> Offer {
    Offer { title: "Rust".into(), subject: "code".into(), starts: Timestamp::UNIX_EPOCH, capacity }
}
