//! Mails each invoice to its customer.

use std::io::Write;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use bailiwick::{Call, Commands, Contract, Error, Failure, Result};
use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use lettre::message::{Mailbox, MultiPart};
use lettre::{AsyncSmtpTransport, AsyncTransport, Message, Tokio1Executor};
use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};

use crate::invoice::Document;
use crate::invoice::views::Statement;
use crate::render;

/// Delivers mail. An outage is `Error::Unavailable`.
pub trait Mailer: Send + Sync {
    fn send(&self, mail: Mail) -> BoxFuture<'_, Result>;
}

#[derive(Debug, Clone, PartialEq)]
pub struct Mail {
    /// The same on every attempt to send it. It is safe in a file name or a header.
    pub key: String,
    pub to: String,
    pub subject: String,
    pub date: bailiwick::Timestamp,
    pub text: String,
    pub html: String,
}

/// The events that the effect acts on.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub enum Mailable {
    Written { document: Box<Document>, due: Decimal },
}

impl Contract for Mailable {
    const CONTEXT: &str = crate::NAME;
    const AGGREGATE: &str = "invoice";
}

/// An effect. A customer with no address gets no mail.
pub async fn mail_invoice(
    mailer: Arc<dyn Mailer>,
    Call { event, key, .. }: Call<Mailable>,
) -> Result<Commands, Failure> {
    let Mailable::Written { document, due } = event.data;
    let Some(to) = document.buyer.email.clone() else { return Ok(Commands::none()) };
    let (subject, date) = (format!("{} {}", document.title(), document.number), document.issued);
    let statement = Statement::new(*document, due);
    let (html, text) = (render::html(&statement), render::text(&[statement]));
    mailer.send(Mail { key, to, subject, date, text, html }).await?;
    Ok(Commands::none())
}

impl Mail {
    /// Its id comes from the key, so that a mail program can tell a second copy.
    fn message(self, from: &Mailbox) -> Result<Message> {
        Message::builder()
            .from(from.clone())
            .to(Mailbox::new(None, self.to.parse().map_err(Error::failed)?))
            .subject(self.subject)
            .date(self.date.try_into().map_err(Error::failed)?)
            .message_id(Some(format!("<{}@{}>", self.key, from.email.domain())))
            .multipart(MultiPart::alternative_plain_html(self.text, self.html))
            .map_err(Error::failed)
    }
}

/// Writes each mail as an `.eml` file.
pub struct Folder {
    pub path: PathBuf,
    pub from: Mailbox,
}

impl Mailer for Folder {
    fn send(&self, mail: Mail) -> BoxFuture<'_, Result> {
        async {
            let (folder, name) = (self.path.clone(), format!("{}.eml", mail.key));
            let bytes = mail.message(&self.from)?.formatted();
            let write = move || {
                std::fs::create_dir_all(&folder)?;
                let mut file = tempfile::NamedTempFile::new_in(&folder)?;
                file.write_all(&bytes)?;
                file.as_file().sync_all()?;
                file.persist(folder.join(name))?;
                std::fs::File::open(folder)?.sync_all()
            };
            let written = tokio::task::spawn_blocking(write).await.map_err(Error::failed)?;
            written.map_err(|error| {
                Error::failed(format!("cannot write mail in {}: {error}", self.path.display()))
            })
        }
        .boxed()
    }
}

/// Sends mail through an SMTP server.
pub struct Smtp {
    transport: AsyncSmtpTransport<Tokio1Executor>,
    from: Mailbox,
}

impl Smtp {
    /// `url` is `smtps://USER:PASSWORD@HOST`, or `smtp://…?tls=required` for STARTTLS.
    pub fn new(url: &str, from: Mailbox) -> Result<Self> {
        // The URL may hold a password, so no error repeats it.
        let bad = |advice: &str| Error::invalid("mail.smtp_url", advice);
        let shape = "must look like smtps://USER:PASSWORD@HOST or smtp://HOST:587?tls=required";
        let parsed = url::Url::parse(url).map_err(|_| bad(shape))?;
        let encrypted = parsed.scheme() == "smtps" || parsed.query() == Some("tls=required");
        if parsed.password().is_some() && !encrypted && !crate::services::is_loopback(&parsed) {
            return Err(bad("would send its password in the clear; use smtps:// or ?tls=required"));
        }
        let builder =
            AsyncSmtpTransport::<Tokio1Executor>::from_url(url).map_err(|_| bad(shape))?;
        Ok(Self { transport: builder.build(), from })
    }
}

impl Mailer for Smtp {
    fn send(&self, mail: Mail) -> BoxFuture<'_, Result> {
        async {
            match self.transport.send(mail.message(&self.from)?).await {
                Ok(_) => Ok(()),
                Err(error) if error.is_permanent() || error.is_client() => {
                    Err(Error::failed(format!("the mail server refused: {error}")))
                }
                Err(error) => Err(Error::Unavailable(format!("the mail server: {error}"))),
            }
        }
        .boxed()
    }
}

/// Keeps mail in memory.
#[derive(Default)]
pub struct Outbox(Mutex<Vec<Mail>>);

impl Outbox {
    pub fn sent(&self) -> Vec<Mail> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }
}

impl Mailer for Outbox {
    fn send(&self, mail: Mail) -> BoxFuture<'_, Result> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).push(mail);
        std::future::ready(Ok(())).boxed()
    }
}
