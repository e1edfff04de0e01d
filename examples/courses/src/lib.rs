//! A course-booking service for many schools. Each school is a tenant, which the runtime keeps
//! apart, so nothing here names one.

pub mod access;
pub mod audit;
pub mod catalogue;
pub mod course;
pub mod limits;
pub mod places;
pub mod routes;
pub mod student;

use bailiwick::{Context, every};

pub fn context() -> Context {
    let context = Context::new("courses")
        .aggregate(student::Student)
        .aggregate(course::Course)
        .replying::<course::Seats>()
        .redact(student::redact)
        .users_are::<student::Student>()
        .on_import(student::import)
        .projection(student::project)
        .projection(catalogue::project)
        .projection(places::project)
        .projection(audit::of_students)
        .projection(audit::of_courses)
        .process("expire-holds", every("5s"), places::expire_holds);
    access::rules(context)
}
