//! The Stripe gateway: off-session PaymentIntents on a saved payment method.

mod api;
mod intent;
mod webhook;

use bailiwick::{Error, Result};
use futures_util::FutureExt;
use futures_util::future::BoxFuture;

use crate::collection::{Debit, Gateway, Progress};
use api::{Api, Form};
use intent::{Intent, to_stripe};
pub use webhook::{WEBHOOK_PATH, Webhook};

const PROVIDER: &str = "stripe";
const INTENTS: &str = "payment_intents";

pub struct Stripe(Api);

impl Stripe {
    /// `url` is where the API is, if not at Stripe.
    pub fn new(secret_key: &str, url: Option<&str>) -> Result<Self> {
        Api::new(secret_key, url.unwrap_or("https://api.stripe.com")).map(Self)
    }
}

impl Gateway for Stripe {
    fn provider(&self) -> &'static str {
        PROVIDER
    }

    fn prepare<'a>(&'a self, debit: &'a Debit, key: &'a str) -> BoxFuture<'a, Result<String>> {
        async {
            let mut form = amount_and_payer(debit)?;
            form.extend([
                ("currency", debit.currency.code().to_lowercase()),
                ("description", format!("Invoice {}", debit.reference)),
                ("metadata[billing_reference]", debit.reference.clone()),
                ("metadata[billing_customer]", debit.customer.clone()),
                // Nobody is there to follow a redirect.
                ("automatic_payment_methods[enabled]", "true".into()),
                ("automatic_payment_methods[allow_redirects]", "never".into()),
            ]);
            Ok(self.0.post::<Intent>(&[INTENTS], form, key).await?.id)
        }
        .boxed()
    }

    fn look_up<'a>(&'a self, intent: &'a str) -> BoxFuture<'a, Result<Progress>> {
        async move { self.0.get::<Intent>(&[INTENTS, intent]).await?.progress() }.boxed()
    }

    fn confirm<'a>(
        &'a self,
        intent: &'a str,
        debit: &'a Debit,
        key: &'a str,
    ) -> BoxFuture<'a, Result<Progress>> {
        async move {
            let confirmed = async {
                self.0.post::<Intent>(&[INTENTS, intent], amount_and_payer(debit)?, key).await?;
                let method = ("payment_method", debit.payer.payment_method.clone());
                let form = vec![method, ("off_session", "true".into())];
                self.0.post::<Intent>(&[INTENTS, intent, "confirm"], form, key).await
            };
            match confirmed.await {
                // Stripe also refuses an intent that has succeeded since it was looked up.
                Err(Error::Rejected(refusal)) => Ok(match self.look_up(intent).await? {
                    Progress::Unpaid(_) => Progress::Unpaid(refusal.message),
                    moved_on => moved_on,
                }),
                confirmed => confirmed?.progress(),
            }
        }
        .boxed()
    }
}

fn amount_and_payer(debit: &Debit) -> Result<Form> {
    Ok(vec![
        ("amount", to_stripe(debit.amount, debit.currency)?.to_string()),
        ("customer", debit.payer.customer.clone()),
        ("payment_method", debit.payer.payment_method.clone()),
    ])
}
