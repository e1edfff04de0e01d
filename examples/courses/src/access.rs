//! Students act for themselves. Staff, who have the scope `staff`, act for anyone.

use bailiwick::{Caller, Context, Rejection};

use crate::audit::Entry;
use crate::catalogue::Listing;
use crate::course::Course;
use crate::places::Place;
use crate::student::{Student, StudentState};

pub fn rules(context: Context) -> Context {
    context
        .authorize::<Student>(|caller, id, _| acts_for(caller, Some(id)))
        .authorize::<Course>(|caller, _, command| acts_for(caller, command.student()))
        .authorize_view::<Listing>(|_| true)
        .authorize_view::<Entry>(is_staff)
        .authorize_view::<Place>(is_staff)
        .authorize_rows::<Place>(|caller, _, place| place.student == caller.user())
        .authorize_view::<StudentState>(is_staff)
        .authorize_rows::<StudentState>(|caller, id, _| id == caller.user())
}

fn is_staff(caller: &Caller) -> bool {
    caller.has_scope("staff")
}

fn acts_for(caller: &Caller, student: Option<&str>) -> Result<(), Rejection> {
    match is_staff(caller) || student == Some(caller.user()) {
        true => Ok(()),
        false => Err(Rejection::new("staff-only", "only staff may do that")),
    }
}
