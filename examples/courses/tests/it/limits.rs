//! The two limits under load, on each store and under faults.

use bailiwick::http::Server;
use bailiwick::testing::{History, Simulation};
use bailiwick::{Caller, Error, Host, Request, Result, Runtime, Store, Timestamp};
use courses::course::{Course, CourseCommand::*};
use courses::limits::MOST_COURSES;
use courses::student::{Student, StudentCommand::Register};
use futures_util::future::join_all;
use servers::Postgres;

use crate::offer;

/// 100 students each ask for 20 courses at once, through any of the `nodes`.
async fn rush(nodes: &[Runtime], school: &str, capacity: u32) -> Vec<usize> {
    let staff = Caller::new("sue").tenant(school).scopes(["staff"]);
    let via = |number: usize| nodes[number % nodes.len()].as_caller(staff.clone());
    for number in 0..20 {
        via(number).send::<Course>(number.to_string(), Offer(offer(capacity))).await.unwrap();
    }
    let student = async |student: usize| {
        via(student)
            .send::<Student>(student.to_string(), Register { email: format!("{student}@x") })
            .await
            .unwrap();
        let enrol = |course: usize| {
            let (session, enrol) = (via(student + course), Enrol { student: student.to_string() });
            tokio::spawn(async move { session.send::<Course>(course.to_string(), enrol).await })
        };
        let outcomes = join_all((0..20).map(enrol)).await.into_iter().map(Result::unwrap);
        let (seats, refusals): (Vec<_>, Vec<_>) = outcomes.partition(Result::is_ok);
        assert!(refusals.iter().all(|it| matches!(it, Err(Error::Rejected(_)))), "{refusals:?}");
        seats.len()
    };
    join_all((0..100).map(student)).await
}

async fn all_get_exactly_five_unless_the_seats_run_out(nodes: &[Runtime]) {
    let (roomy, tight) = tokio::join!(rush(nodes, "roomy", 100), rush(nodes, "tight", 3));
    assert_eq!(roomy, [5; 100]);
    assert_eq!((tight.iter().sum::<usize>(), tight.iter().max() <= Some(&5)), (60, true));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_rush_on_the_embedded_store() {
    let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let store = Store::folder(folder.path());
    let runtime = courses::context().start(store.clone()).await.unwrap();
    all_get_exactly_five_unless_the_seats_run_out(std::slice::from_ref(&runtime)).await;
    runtime.settle().await.unwrap();
    runtime.shutdown().await.unwrap();
    assert_eq!(courses::context().verify(store, |_| {}).unwrap().rebuild_because, None);
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL"]
async fn a_rush_on_three_nodes() {
    let (postgres, mut nodes) = (Postgres::start(), Vec::new());
    for _ in 0..3 {
        let store = Store::postgres(&Postgres::url_through(&[postgres.port])).unwrap();
        let runtime = courses::context().start(store).await.unwrap();
        let server = Server::bind(([127, 0, 0, 1], 0).into(), None).unwrap();
        nodes.push(runtime.clone());
        tokio::spawn(async move { server.serve(&runtime, std::future::pending()).await });
    }
    all_get_exactly_five_unless_the_seats_run_out(&nodes).await;
    let sql = "select tenant, count(*) from bailiwick_courses.events
        where type = 'Enrolled' and meta ->> 'user' = 'sue' group by 1 order by 1";
    assert_eq!(postgres.sql(sql), "roomy|500\ntight|60");
}

const SCHOOLS: [&str; 2] = ["north", "south"];

fn both_sides_agree_within_the_limits(history: &History) -> Result<(), bailiwick::Failure> {
    for school in SCHOOLS.map(Some) {
        let courses = history.states_in::<Course>("courses", school)?;
        let students = history.states_in::<Student>("courses", school)?;
        assert!(courses.values().all(|it| Some(it.seats.len() as u32) <= it.capacity));
        for (id, student) in &students {
            let seated = courses.iter().filter(|it| it.1.seats.contains_key(*id)).map(|it| it.0);
            assert!(seated.eq(&student.courses) && student.courses.len() <= MOST_COURSES);
            assert_eq!(students.values().filter(|it| it.email == student.email).count(), 1);
        }
    }
    Ok(())
}

#[test]
fn no_fault_breaks_a_limit_even_for_a_moment() {
    let first = std::env::var("FIRST_SEED").map_or(0, |it| it.parse().unwrap());
    let more = std::env::var("COURSE_SEEDS").map_or(12, |it| it.parse().unwrap());
    for seed in first..first + more {
        let simulation = Simulation::new(seed, Timestamp::UNIX_EPOCH)
            .nodes(if seed % 3 == 0 { 3 } else { 1 })
            .context(courses::context)
            .always("both sides agree, within the limits", both_sides_agree_within_the_limits);
        let run = simulation.run(async |world| {
            for round in 0..6 {
                let school = SCHOOLS[round % 2];
                let staff = Caller::new("sue").tenant(school).scopes(["admin"]);
                let key = |number: usize| format!("{round}/{number}");
                let students = Vec::from_iter((0..4).map(|number| {
                    let email = format!("{}@x", world.random(6));
                    Request::new(number.to_string(), Register { email }).key(key(number))
                }));
                let courses = Vec::from_iter((0..60).map(|number| {
                    let student = world.random(4).to_string();
                    let command = match world.random(6) {
                        _ if number < 7 => Offer(offer(3)),
                        0 => Withdraw { student },
                        1 | 2 => Hold { student },
                        _ => Enrol { student },
                    };
                    Request::new((number % 7).to_string(), command).key(key(number))
                }));
                let send = async |world: &bailiwick::testing::World| {
                    let session = world.runtime("courses").as_caller(staff.clone());
                    let (first, second) =
                        (session.sender::<Student>()?, session.sender::<Course>()?);
                    let (one, other) =
                        tokio::join!(first.batch(students.clone()), second.batch(courses.clone()));
                    let mut errors = one.into_iter().chain(other).filter_map(Result::err);
                    errors
                        .find(|it| !matches!(it, Error::Rejected(_)))
                        .map_or(Ok(()), |it| Err(it.into()))
                };
                world.act(send).await?;
                world.advance_in_steps("10m", "10m").await?;
            }
            world.advance_in_steps("20m", "10m").await?;
            for school in SCHOOLS {
                let admin = Caller::new("sue").tenant(school).scopes(["admin"]);
                let session = world.runtime("courses").as_caller(admin);
                for course in 0..7 {
                    let seats = session.state::<Course>(&course.to_string()).await?.1.seats;
                    assert!(seats.values().all(Option::is_none), "a hold has not expired");
                }
            }
            Ok(())
        });
        assert!(run.unwrap().events > 50);
    }
}
