//! A domain that puts personal data wherever the runtime can keep any.

use std::path::Path;

use bailiwick::*;
use serde::{Deserialize, Serialize};

use crate::fixture::*;

/// These do not compress, so a search of packed bytes finds them.
pub const ANN: &str = "qz7xk2vw9jr4hp6tn8yb";
pub const BOB: &str = "m3fd5gc1ls0ue7ao2iw9";

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Ask {
    Register { name: String },
    Pay(u64),
    Mention { about: String, text: String },
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Life {
    Registered { name: String },
    Paid(u64),
    Mentioned { about: String, text: String },
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Profile {
    pub name: String,
    pub paid: u64,
    pub mentions: Vec<String>,
}

impl State for Profile {
    type Event = Life;

    fn apply(&mut self, event: &Life) {
        match event {
            Life::Registered { name } => self.name = name.clone(),
            Life::Paid(amount) => self.paid += amount,
            Life::Mentioned { text, .. } => self.mentions.push(text.clone()),
        }
    }
}

impl View for Profile {
    const NAME: &str = "profiles";
    const INDEXES: &[Index<Self>] = &[Index::words("name", |it| it.name.clone())];
}

pub struct Person;

impl Aggregate for Person {
    const NAME: &str = "person";
    const INVOLVES: &[&str] = &[UNIQUE];
    type State = Profile;
    type Command = Ask;

    fn involves(&self, command: &Ask, _: &Profile) -> Vec<Involved> {
        let Ask::Register { name } = command else { return Vec::new() };
        vec![Involved::unique("name", name)]
    }

    fn decide(&self, command: Ask, it: &mut Decision<Profile>) -> Result<(), Rejection> {
        match command {
            Ask::Register { name } => {
                it.reserve("name", &name)?;
                it.emit(Life::Registered { name });
            }
            Ask::Pay(0) => Err(Rejection::new("nothing", format!("{} pays nothing", it.name)))?,
            Ask::Pay(amount) => {
                it.explain(format!("{} pays", it.name));
                it.reply(it.name.clone());
                it.emit(Life::Paid(amount));
            }
            Ask::Mention { about, text } => it.emit(Life::Mentioned { about, text }),
        }
        Ok(())
    }
}

pub fn redact(event: &mut Envelope<Life>, erased: &Erased) {
    let id = event.id().to_owned();
    let has = |id: &str| erased.has("person", id) || erased.has("people.person", id);
    match &mut event.data {
        Life::Registered { name } if has(&id) => name.clear(),
        Life::Mentioned { about, text } if has(about) => text.clear(),
        _ => {}
    }
}

pub fn profiles(event: &Envelope<Life>, rows: &mut Rows<Profile>) -> Result {
    rows.upsert(event.id(), |profile| profile.apply(&event.data))
}

fn mention(by: &str, about: &str, text: &str) -> Commands<Person> {
    Commands::to(by, Ask::Mention { about: about.into(), text: text.into() })
}

pub fn greet(event: &Envelope<Life>) -> Commands<Person> {
    let Life::Registered { name } = &event.data else { return Commands::none() };
    mention("greeter", event.id(), name)
}

/// It answers with the name, and fails with the name at a payment of 13.
async fn tell(_: (), call: Call<Life, Reader<Profile>>) -> Result<Commands<Person>, Failure> {
    let name = async || {
        Ok::<_, Error>(call.needs.clone().latest().get(call.event.id()).await?.unwrap().name)
    };
    match &call.event.data {
        Life::Registered { name } => Ok(mention("teller", call.event.id(), name)),
        Life::Paid(13) => Err(Error::Permanent(format!("{} is unlucky", name().await?)))?,
        _ => Ok(Commands::none()),
    }
}

pub fn settings() -> Settings {
    Settings { snapshot_every: 2, ..Settings::default() }
}

pub fn people() -> Context {
    let context = Context::new("people").settings(settings()).aggregate(Person).redact(redact);
    context.projection(profiles).workflow("greet", greet).effect("tell", (), tell)
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub enum Joined {
    Registered { name: String },
}

impl Contract for Joined {
    const CONTEXT: &str = "people";
    const AGGREGATE: &str = "person";
}

/// It copies the names, and puts them into events of its own.
pub fn club() -> Context {
    let welcome = |event: &Envelope<Joined>| {
        let Joined::Registered { name } = &event.data;
        mention("club", event.id(), name)
    };
    let context = Context::new("club").aggregate(Person).redact(redact).projection(profiles);
    context.subscribe::<Joined>().workflow("welcome", welcome)
}

pub fn payment(id: &str, name: &str, amount: u64) -> Request<Ask> {
    Request::new(id, Ask::Pay(amount)).key(format!("pay-{amount}")).meta("device", name)
}

/// It leaves one dead letter discarded and one parked.
pub async fn live(runtime: &Runtime, id: &str, name: &str) {
    let sender = runtime.sender::<Person>().unwrap();
    sender.send(id, Ask::Register { name: name.into() }).await.unwrap();
    sender.request(payment(id, name, 0)).await.unwrap_err();
    for amount in (1..=40).chain([13]) {
        let request =
            if amount == 13 { Request::new(id, Ask::Pay(13)) } else { payment(id, name, amount) };
        sender.request(request).await.unwrap();
    }
    runtime.settle().await.unwrap();
    let letters = runtime.dead_letters(None, 10).await.unwrap();
    runtime.discard(&letters.iter().find(|it| it.event.id() == id).unwrap().id).await.unwrap();
    runtime.settle().await.unwrap();
}

pub async fn profile(runtime: &Runtime, id: &str) -> Profile {
    let row = runtime.reader::<Profile>().unwrap().latest().get(id).await.unwrap().unwrap();
    assert_eq!(runtime.state::<Person>(id).await.unwrap().1, row);
    row
}

pub fn has(bytes: &[u8], text: &str) -> bool {
    bytes.windows(text.len()).any(|window| window == text.as_bytes())
}

/// The files under `folder` that have `text`.
pub fn files_with(folder: &Path, text: &str) -> Vec<String> {
    let search = |entry: std::io::Result<std::fs::DirEntry>| match entry.unwrap().path() {
        path if path.is_dir() => files_with(&path, text),
        // A file may go while a context runs.
        path if std::fs::read(&path).is_ok_and(|bytes| has(&bytes, text)) => {
            vec![path.display().to_string()]
        }
        _ => Vec::new(),
    };
    std::fs::read_dir(folder).into_iter().flatten().flat_map(search).collect()
}

#[track_caller]
pub fn assert_only_bob_is_in(folder: &tempfile::TempDir) {
    assert_eq!(files_with(folder.path(), ANN), [""; 0]);
    assert_mentions(files_with(folder.path(), BOB).concat(), &["log"]);
}
