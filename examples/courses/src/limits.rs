//! A course has a capacity, and a student at most five courses. One decision sees both, and one
//! commit changes both, so neither limit is broken even for a moment.

use bailiwick::{Decision, Rejection};

use crate::course::CourseState;
use crate::student::{Student, StudentEvent, not_registered};

pub const MOST_COURSES: usize = 5;

pub fn take_seat(course: &Decision<CourseState>, student: &str) -> Result<(), Rejection> {
    let mut student = course.other::<Student>(student);
    if student.email.is_none() {
        return Err(not_registered());
    } else if course.free() == 0 {
        return Err(Rejection::new("full", "the course has no free seat"));
    } else if student.courses.len() >= MOST_COURSES {
        return Err(Rejection::new(
            "too-many",
            format!("a student has at most {MOST_COURSES} courses"),
        ));
    }
    student.emit(StudentEvent::Joined { course: course.id().into() });
    Ok(())
}

pub fn free_seat(course: &Decision<CourseState>, student: &str) {
    course.other::<Student>(student).emit(StudentEvent::Left { course: course.id().into() });
}
