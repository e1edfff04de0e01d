//! The contexts and replicas that copy this one's events, and how far each has followed its erasures.

use std::collections::BTreeMap;

use parking_lot::Mutex;

use crate::engine::log::erasures::Round;
use crate::engine::log::{Committer, LogReader};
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

    pub async fn forget(&self, log: &LogReader, name: &str) -> Result {
        let all = Vec::from_iter(log.in_turn(Self::all).await?.into_iter().map(|it| it.0));
        if !all.iter().any(|it| it == name) {
            return Err(Error::NotFound(format!(
                "there is no follower {name:?}; this context has {all:?}"
            )));
        }
        self.known.lock().remove(name);
        self.committer.write(vec![Record::delete(format!("{PREFIX}{name}"))]).await
    }

    /// Notes that a follower has followed every erasure up to `round`. One on 0.1.0 has no `name`.
    pub async fn note(&self, name: Option<&str>, round: Round) -> Result {
        let Some(name) = name else { return Ok(()) };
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
