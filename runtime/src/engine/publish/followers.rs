//! The contexts and replicas that copy this one's events, and how far each has followed its erasures.

use std::collections::BTreeMap;

use parking_lot::Mutex;

use crate::engine::log::Committer;
use crate::engine::log::erasures::Round;
use crate::model::error::{Error, Result};
use crate::model::name::is_a_name;
use crate::store::record::Record;
use crate::store::{Storage, key_values};

const PREFIX: &str = "follower/";
const MOST_FOLLOWERS: usize = 1000;

pub struct Followers {
    committer: Committer,
    /// What this node has written, so that most pulls write nothing.
    known: Mutex<BTreeMap<String, Round>>,
}

impl Followers {
    pub fn new(committer: Committer) -> Self {
        Self { committer, known: Mutex::default() }
    }

    pub fn all(log: &dyn Storage) -> Result<Vec<(String, Round)>> {
        key_values::all(log, PREFIX).collect()
    }

    /// Notes that the follower `name` has followed every erasure up to `round`.
    pub async fn note(&self, name: &str, round: Round) -> Result {
        if !is_a_name(name) {
            return Err(Error::invalid("follower", "must be a context's name"));
        }
        let is_news = {
            let known = self.known.lock();
            known.get(name).map_or(known.len() < MOST_FOLLOWERS, |noted| *noted != round)
        };
        // A store that takes no writes still serves its events, and the next pull tries again.
        if is_news
            && self
                .committer
                .write(vec![Record::put(format!("{PREFIX}{name}"), &round)])
                .await
                .is_ok()
        {
            self.known.lock().insert(name.into(), round);
        }
        Ok(())
    }
}
