//! The domain services, and the settings that choose them.

use std::path::Path;
use std::sync::Arc;

use bailiwick::cli::Config;
use bailiwick::{Error, Result};
use lettre::message::Mailbox;
use serde::Deserialize;

use crate::collection::Gateway;
use crate::mail::{Folder, Mailer, Outbox, Smtp};
use crate::pricing::{CatalogPricing, Pricing};
use crate::stripe::{Stripe, Webhook};

const LOCAL_SENDER: &str = "billing@localhost";

#[derive(Clone)]
pub struct Services {
    pub pricing: Arc<dyn Pricing>,
    pub mailer: Arc<dyn Mailer>,
    /// With none, customers pay by bank transfer.
    pub gateway: Option<Arc<dyn Gateway>>,
    pub webhook: Option<Webhook>,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct MailSettings {
    from: Option<String>,
    smtp_url: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct StripeSettings {
    secret_key: Option<String>,
    webhook_secret: Option<String>,
    url: Option<String>,
}

impl Services {
    /// Services that touch nothing outside the process.
    pub fn in_memory() -> Self {
        Self {
            pricing: Arc::new(CatalogPricing),
            mailer: Arc::new(Outbox::default()),
            gateway: None,
            webhook: None,
        }
    }

    /// Services that need no set-up: mail is written to `mail` in the folder `data`.
    pub fn local(data: impl AsRef<Path>) -> Self {
        let from = LOCAL_SENDER.parse().expect("a valid address");
        Self { mailer: folder(data.as_ref(), from), ..Self::in_memory() }
    }

    /// The local services, but for those that `[mail]` and `[stripe]` set up.
    pub fn configured(config: &Config) -> Result<Self> {
        let MailSettings { from, smtp_url } = config.get("mail")?.unwrap_or_default();
        let sender = from.as_deref().or(smtp_url.is_none().then_some(LOCAL_SENDER));
        let sender = sender.and_then(|from| from.parse::<Mailbox>().ok()).ok_or_else(|| {
            Error::invalid("mail.from", "must be the sender, such as Acme <billing@example.com>")
        })?;
        // The folder is made private also where SMTP has taken its place.
        let folder = folder(config.data(), sender.clone());
        let mailer = match smtp_url {
            Some(url) => Arc::new(Smtp::new(&url, sender)?),
            None => folder,
        };
        let StripeSettings { secret_key, webhook_secret, url } =
            config.get("stripe")?.unwrap_or_default();
        let stripe = secret_key.map(|key| Stripe::new(&key, url.as_deref())).transpose()?;
        let gateway = stripe.map(|stripe| Arc::new(stripe) as _);
        let webhook = webhook_secret.as_deref().map(Webhook::new).transpose()?;
        Ok(Self { mailer, gateway, webhook, ..Self::in_memory() })
    }
}

fn folder(data: &Path, from: Mailbox) -> Arc<dyn Mailer> {
    let folder = Folder { path: data.join("mail"), from };
    #[cfg(unix)]
    if let Err(error) = folder.make_private() {
        log::warn!("cannot keep other users out of {}: {error}", folder.path.display());
    }
    Arc::new(folder)
}
