use bailiwick::{Aggregate, Context, Decision, Rejection, State};
use serde::{Deserialize, Serialize};

use crate::contracts::{ParcelNews, ParcelRequest};

pub fn context() -> Context {
    Context::new("shipping").aggregate(Parcel)
}

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct LastNews(Option<ParcelNews>);

impl State for LastNews {
    type Event = ParcelNews;

    fn apply(&mut self, event: &ParcelNews) {
        self.0 = Some(*event);
    }
}

pub struct Parcel;

impl Aggregate for Parcel {
    const NAME: &str = "parcel";
    type State = LastNews;
    type Command = ParcelRequest;

    fn decide(&self, command: ParcelRequest, it: &mut Decision<LastNews>) -> Result<(), Rejection> {
        use {ParcelNews::*, ParcelRequest::*};
        match (command, it.0) {
            (Ship, None) => it.emit(Shipped),
            (Ship, _) => it.explain("it has been shipped already"),
            (Deliver, Some(Shipped)) => it.emit(Delivered),
            (Lose, Some(Shipped)) => it.emit(Lost),
            _ => Err(Rejection::new("not-under-way", "the parcel is not under way"))?,
        }
        Ok(())
    }
}
