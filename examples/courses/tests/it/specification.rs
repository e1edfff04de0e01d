use bailiwick::testing::{Given, given, process, projection};
use bailiwick::{Sortable, Timestamp};
use courses::audit::{self, Entry};
use courses::course::{Course, CourseCommand::*, CourseEvent::*, HOLD, Seats};
use courses::places::{self, Place};
use courses::student::{Student, StudentCommand::*, StudentEvent::*};

use crate::offer;

const START: Timestamp = Timestamp::UNIX_EPOCH;

fn ann() -> String {
    "ann".into()
}

/// The course `rust`, and Ann with so many other courses.
fn course(capacity: u32, anns_courses: usize) -> Given<Course> {
    let joined = (0..anns_courses).map(|number| Joined { course: number.to_string() });
    let history = [Registered { email: "ann@x".into() }].into_iter().chain(joined);
    given(Course, [Offered(offer(capacity))]).id("rust").other::<Student>("ann", history)
}

#[test]
fn enrolling_changes_the_course_and_the_student_together() {
    course(2, 4)
        .when(Enrol { student: ann() })
        .then_other::<Student>("ann", [Joined { course: "rust".into() }])
        .then([Enrolled { student: ann() }])
        .replies(Seats { free: 1 })
        .and()
        .when(Enrol { student: ann() })
        .then([])
        .and()
        .when(Withdraw { student: ann() })
        .then_other::<Student>("ann", [Left { course: "rust".into() }])
        .then([Withdrawn { student: ann() }])
        .replies(Seats { free: 2 });
}

#[test]
fn both_limits_hold_for_holds_too() {
    for command in [Enrol { student: ann() }, Hold { student: ann() }] {
        course(0, 0).when(command.clone()).rejects("full");
        course(1, 5).when(command).rejects("too-many");
    }
    let stranger = course(1, 0).other::<Student>("bob", []);
    stranger.when(Enrol { student: "bob".into() }).rejects("not-registered");
}

#[test]
fn a_hold_expires_unless_it_is_confirmed() {
    let held = || {
        course(1, 0)
            .when(Hold { student: ann() })
            .then_other::<Student>("ann", [Joined { course: "rust".into() }])
            .then([Held { student: ann(), until: START + HOLD }])
            .and()
    };
    let expire = || Expire { student: ann() };
    held()
        .when(expire())
        .then([])
        .and()
        .at(START + HOLD)
        .when(expire())
        .then_other::<Student>("ann", [Left { course: "rust".into() }])
        .then([Expired { student: ann() }]);
    let confirmed = held().when(Enrol { student: ann() }).then([Confirmed { student: ann() }]);
    confirmed.and().at(START + HOLD).when(expire()).then([]);

    let place = |held_until| Place { course: "rust".into(), student: ann(), held_until };
    process(places::expire_holds)
        .given([
            ("due", place(Some(START))),
            ("later", place(Some(START + HOLD))),
            ("kept", place(None)),
        ])
        .when(START)
        .then::<Course>([("rust", expire())]);
}

#[test]
fn an_email_address_is_unique_in_any_case_and_free_again_after_a_change() {
    given(Student, [])
        .taken("email", "bob@x")
        .when(Register { email: " Bob@X".into() })
        .rejects("email-taken")
        .and()
        .when(Register { email: "ann@x".into() })
        .reserves("email", "ann@x")
        .then([Registered { email: "ann@x".into() }])
        .and()
        .when(ChangeEmail { email: "bob@x".into() })
        .rejects("email-taken")
        .and()
        .when(ChangeEmail { email: "ann@y".into() })
        .reserves("email", "ann@y")
        .releases("email", "ann@x")
        .then([EmailChanged { email: "ann@y".into() }]);
}

#[test]
fn the_audit_trail_says_who_did_it() {
    let entry =
        Entry { time: START, user: Some("sue".into()), what: "ann is enrolled in rust".into() };
    projection()
        .meta("user", "sue")
        .when(audit::of_courses, "rust", [Enrolled { student: ann() }])
        .then([(&*1.sort_key(), entry)]);
}
