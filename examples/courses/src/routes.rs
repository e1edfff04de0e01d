//! A student's own courses, for whoever is signed in.

use bailiwick::http::axum::Router;
use bailiwick::http::axum::routing::{get, put};
use bailiwick::http::{Json, Segments};
use bailiwick::{Host, Result, Session, by};

use crate::course::{Course, CourseCommand, Seats};
use crate::places::Place;

pub fn routes() -> Router {
    Router::new().route("/my/courses", get(mine)).route("/my/courses/{course}", put(enrol))
}

async fn mine(session: Session) -> Result<Json<Vec<Place>>> {
    let scan = by!(Place, "student").equal(session.caller().user());
    let page = session.reader::<Place>()?.latest().scan(scan).await?;
    Ok(Json(page.items.into_iter().map(|item| item.value).collect()))
}

async fn enrol(session: Session, Segments(course): Segments<String>) -> Result<Json<Seats>> {
    let enrol = CourseCommand::Enrol { student: session.caller().user().into() };
    session.send::<Course>(course, enrol).await?.value().map(Json)
}
