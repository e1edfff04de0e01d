//! `examples/courses`, in a tenant and under its rules. `accounts` is the number of courses.

use std::ops::Range;
use std::path::Path;
use std::time::Instant;

use anyhow::{Result, ensure};
use bailiwick::http::Jwt;
use bailiwick::{Host, Reader, Runtime, Scan, Sender, Session, Store, Timestamp, by};
use courses::catalogue::Listing;
use courses::course::{Course, CourseCommand, Offer};
use courses::student::{Student, StudentCommand};
use futures_util::TryStreamExt;
use futures_util::future::try_join_all;
use serde_json::json;
use servers::Issuer;

use super::{send_all, served_by};
use crate::figures::Figures;
use crate::wire::Connection;
use crate::workload::{Caller, Load};

const SEATS: u32 = 1_000_000;
const SUBJECTS: u64 = 10;
const WORDS: u64 = 1000;

fn staff(runtime: &Runtime) -> Session {
    runtime.as_caller(bailiwick::Caller::new("sue").tenant("north").scopes(["staff"]))
}

async fn school(store: Store, courses: u64, students: u64) -> Result<Runtime> {
    let runtime = courses::context().start(store).await?;
    let offer = |number: u64| {
        let title = format!("word{} for level{}", number % WORDS, number % 7);
        let (subject, starts) = (format!("s{}", number % SUBJECTS), Timestamp::UNIX_EPOCH);
        (
            number.to_string(),
            CourseCommand::Offer(Offer { title, subject, starts, capacity: SEATS }),
        )
    };
    send_all(&staff(&runtime).sender::<Course>()?, courses, offer).await?;
    let register =
        |it: u64| (it.to_string(), StudentCommand::Register { email: format!("{it}@example.com") });
    send_all(&staff(&runtime).sender::<Student>()?, students, register).await?;
    runtime.settle().await?;
    Ok(runtime)
}

/// Each command has a student of its own.
#[derive(Clone)]
struct Enroller(Sender<Course>);

impl Caller for Enroller {
    async fn call(&mut self, load: &Load, numbers: Range<u64>) -> Result<()> {
        let enrol = CourseCommand::Enrol { student: numbers.start.to_string() };
        self.0.send((numbers.start % load.accounts).to_string(), enrol).await?;
        Ok(())
    }
}

/// With a watcher on each of the first `watched` courses, until all have seen their last seat go.
pub async fn enrolments(folder: &Path, load: Load, watched: u64) -> Result<Figures> {
    let runtime = school(Store::folder(folder), load.accounts.max(watched), load.commands).await?;
    let catalogue = staff(&runtime).reader::<Listing>()?;
    let each = (load.commands / load.accounts) as u32;
    let mut watchers = Vec::new();
    for course in 0..watched {
        let mut row = catalogue.watch(&course.to_string());
        row.try_next().await?;
        let watcher = tokio::spawn(async move {
            while row.try_next().await?.flatten().is_some_and(|it| it.free > SEATS - each) {}
            anyhow::Ok(())
        });
        watchers.extend((course < load.accounts).then_some(watcher));
    }
    let began = Instant::now();
    let figures = load.drive_clones(Enroller(staff(&runtime).sender()?)).await?;
    ensure!(figures.count == load.commands, "it ran out of time");
    runtime.settle().await?;
    try_join_all(watchers).await?.into_iter().collect::<Result<()>>()?;
    let figures = figures.lasting_since(began);
    for course in 0..load.accounts {
        let free = catalogue.get(&course.to_string()).await?.map(|it| it.free);
        ensure!(free == Some(SEATS - each), "course {course} has {free:?} free seats");
    }
    Ok(figures)
}

#[derive(Clone)]
struct Counter(Reader<Listing>);

impl Caller for Counter {
    async fn call(&mut self, load: &Load, numbers: Range<u64>) -> Result<()> {
        let scan = by!(Listing, "subject").within(format!("s{}", numbers.start % SUBJECTS));
        ensure!(self.0.count(scan).await? == load.accounts / SUBJECTS, "a wrong count");
        Ok(())
    }
}

#[derive(Clone)]
struct Searcher(Reader<Listing>);

impl Caller for Searcher {
    async fn call(&mut self, _: &Load, numbers: Range<u64>) -> Result<()> {
        let words = format!("word{} level{}", numbers.start % WORDS, numbers.start % 7);
        let scan: Scan = by!(Listing, "title").equal(words).limit(10);
        ensure!(self.0.scan(scan).await?.items.len() == 10, "too few were found");
        Ok(())
    }
}

pub async fn counts(folder: &Path, load: Load) -> Result<Figures> {
    let runtime = school(Store::folder(folder), load.accounts, 0).await?;
    load.drive_clones(Counter(staff(&runtime).reader()?)).await
}

pub async fn searches(folder: &Path, load: Load) -> Result<Figures> {
    let runtime = school(Store::folder(folder), load.accounts, 0).await?;
    load.drive_clones(Searcher(staff(&runtime).reader()?)).await
}

struct User(Connection);

impl Caller for User {
    async fn call(&mut self, load: &Load, numbers: Range<u64>) -> Result<()> {
        let path = format!("/views/catalogue/{}", numbers.start * 7919 % load.accounts);
        ensure!(self.0.get(&path).await?.starts_with(b"{\"title\""), "no row came back");
        Ok(())
    }
}

/// Rows over HTTP, for users who each have a JWT.
pub async fn signed_in_reads(folder: &Path, load: Load) -> Result<Figures> {
    let (issuer, store) = (Issuer::start(), Store::folder(folder));
    let jwt = Jwt::new(&issuer.url, "test")?.tenant_claim("school");
    let start = async move || school(store, load.accounts, 0).await;
    let (_, address) = served_by(|server| server.jwt(jwt), start).await?;
    let token = || issuer.token(json!({"sub": fastrand::u64(..).to_string(), "school": "north"}));
    load.drive(Connection::many(address, load.callers, |it| User(it.bearing(&token()))).await?)
        .await
}
