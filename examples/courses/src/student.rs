//! A student. The id is the user's, and the email address is unique.

use std::collections::BTreeSet;

use bailiwick::{
    Aggregate, Decision, Envelope, Erased, Imported, Involved, Rejection, Result, Rows, State,
    UNIQUE, View,
};
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum StudentCommand {
    Register { email: String },
    ChangeEmail { email: String },
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum StudentEvent {
    Registered { email: String },
    EmailChanged { email: String },
    Joined { course: String },
    Left { course: String },
}

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct StudentState {
    pub email: Option<String>,
    /// The courses where the student has a seat, held or confirmed.
    pub courses: BTreeSet<String>,
}

impl State for StudentState {
    type Event = StudentEvent;

    fn apply(&mut self, event: &StudentEvent) {
        use StudentEvent::*;
        match event {
            Registered { email } | EmailChanged { email } => self.email = Some(email.clone()),
            Joined { course } => _ = self.courses.insert(course.clone()),
            Left { course } => _ = self.courses.remove(course),
        }
    }
}

pub struct Student;

impl Aggregate for Student {
    const NAME: &str = "student";
    type State = StudentState;
    type Command = StudentCommand;
    const INVOLVES: &[&str] = &[UNIQUE];

    fn involves(&self, command: &StudentCommand, state: &StudentState) -> Vec<Involved> {
        let emails = [Some(command.email()), state.email.clone()];
        emails.iter().flatten().map(|email| Involved::unique("email", email)).collect()
    }

    fn decide(
        &self,
        command: StudentCommand,
        it: &mut Decision<StudentState>,
    ) -> Result<(), Rejection> {
        let email = command.email();
        if email.len() > 254 || !email.trim_matches('@').contains('@') {
            return Err(Rejection::new("bad-email", "give an address such as ann@example.com"));
        }
        match (command, it.email.clone()) {
            (_, Some(old)) if old == email => it.explain("that is the address already"),
            (StudentCommand::Register { .. }, Some(_)) => {
                return Err(Rejection::new("registered", "the student is registered already"));
            }
            (StudentCommand::Register { .. }, None) => {
                it.reserve("email", &email)?;
                it.emit(StudentEvent::Registered { email });
            }
            (StudentCommand::ChangeEmail { .. }, Some(old)) => {
                it.reserve("email", &email)?;
                it.release("email", &old);
                it.emit(StudentEvent::EmailChanged { email });
            }
            (StudentCommand::ChangeEmail { .. }, None) => return Err(not_registered()),
        }
        Ok(())
    }
}

impl StudentCommand {
    /// The address as it is compared and stored.
    fn email(&self) -> String {
        let (Self::Register { email } | Self::ChangeEmail { email }) = self;
        email.trim().to_lowercase()
    }
}

pub fn not_registered() -> Rejection {
    Rejection::new("not-registered", "the student is not registered")
}

/// Erasing a student takes out the email addresses, and frees the last for others.
pub fn redact(event: &mut Envelope<StudentEvent>, erased: &Erased) {
    if erased.has(Student::NAME, event.id())
        && let StudentEvent::Registered { email } | StudentEvent::EmailChanged { email } =
            &mut event.data
    {
        email.clear();
    }
}

pub fn import(event: &Envelope<StudentEvent>, imported: &mut Imported) {
    if let StudentEvent::Registered { email } | StudentEvent::EmailChanged { email } = &event.data {
        imported.replace("email", email);
    }
}

impl View for StudentState {
    const NAME: &str = "students";
}

pub fn project(event: &Envelope<StudentEvent>, rows: &mut Rows<StudentState>) -> Result {
    rows.upsert(event.id(), |student| student.apply(&event.data))
}
