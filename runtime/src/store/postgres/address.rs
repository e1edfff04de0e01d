//! A database's URL, and the TLS that it asks for.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use itertools::Itertools;
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use rustls::{ClientConfig, RootCertStore};
use rustls_platform_verifier::BuilderVerifierExt;
use tokio_postgres::Config;
use tokio_postgres::config::{Host, SslMode, TargetSessionAttrs};
use tokio_postgres_rustls::MakeRustlsConnect;

use crate::model::error::{Error, Failure, Result, with_causes};

/// It displays without the user or the password.
#[derive(Clone)]
pub(crate) struct Address {
    pub config: Config,
    pub tls: MakeRustlsConnect,
}

impl Address {
    pub fn parse(url: &str) -> Result<Self> {
        let wrong = |cause: &str| Error::Setup(format!("the PostgreSQL URL is wrong: {cause}"));
        if !url.starts_with("postgres://") && !url.starts_with("postgresql://") {
            return Err(wrong("it must look like postgres://user:password@host:5432/database"));
        }
        // The driver knows neither `verify-full` nor `sslrootcert`.
        let (base, query) = url.split_once('?').unwrap_or((url, ""));
        // Or else part of the password would be taken for the host, and shown in messages.
        if base.matches('@').count() > 1 || query.contains('@') {
            return Err(wrong("percent-encode any `@` or `?` in the password or a parameter"));
        }
        let (ours, theirs): (Vec<_>, Vec<_>) = query
            .split('&')
            .partition(|pair| pair.starts_with("sslmode=") || pair.starts_with("sslrootcert="));
        let setting = |name: &str| {
            let mut pairs = ours.iter().flat_map(|pair| form_urlencoded::parse(pair.as_bytes()));
            pairs.find(|pair| pair.0 == name).map(|pair| pair.1.into_owned())
        };
        let roots = setting("sslrootcert");
        let is_secure = match setting("sslmode").as_deref() {
            None => roots.is_some(),
            Some("disable") => false,
            Some("require" | "verify-ca" | "verify-full") => true,
            Some(_) => return Err(wrong("`sslmode` must be `disable` or `verify-full`")),
        };
        let config = format!("{base}?{}", theirs.join("&")).parse::<Config>();
        // Its reason may quote part of a password that has a `?` or a `/` in it.
        let mut config = config.map_err(|_| {
            wrong("check its port and its parameters, and percent-encode the password")
        })?;
        config.ssl_mode(if is_secure { SslMode::Require } else { SslMode::Disable });
        if config.get_connect_timeout().is_none() {
            config.connect_timeout(Duration::from_secs(2));
        }
        if config.get_application_name().is_none() {
            config.application_name("bailiwick");
        }
        let tls = trust(is_secure, roots.as_deref()).map_err(|cause| {
            wrong(&format!("the certificates to trust cannot be read: {}", with_causes(&*cause)))
        })?;
        Ok(Self { config, tls: MakeRustlsConnect::new(tls) })
    }

    /// Of the hosts that it lists, whichever takes writes.
    pub fn primary(&self) -> Self {
        let mut primary = self.clone();
        primary.config.target_session_attrs(TargetSessionAttrs::ReadWrite);
        primary
    }
}

fn trust(is_secure: bool, file: Option<&str>) -> Result<ClientConfig, Failure> {
    #[allow(deprecated, reason = "ring lacks post-quantum key exchange, but is quick to build")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let tls =
        ClientConfig::builder_with_provider(provider).with_safe_default_protocol_versions()?;
    let mut roots = RootCertStore::empty();
    match file {
        None | Some("system") if is_secure => {
            return Ok(tls.with_platform_verifier()?.with_no_client_auth());
        }
        Some(file) if is_secure => {
            for certificate in CertificateDer::pem_file_iter(file)? {
                roots.add(certificate?)?;
            }
        }
        _ => {}
    }
    Ok(tls.with_root_certificates(roots).with_no_client_auth())
}

impl fmt::Display for Address {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let ports = self.config.get_ports().iter().cycle().chain([&5432].into_iter().cycle());
        let hosts = self.config.get_hosts().iter().zip(ports).map(|(host, port)| match host {
            Host::Tcp(name) => format!("{name}:{port}"),
            Host::Unix(path) => format!("{}:{port}", path.display()),
        });
        write!(out, "postgres://{}/{}", hosts.format(","), self.config.get_dbname().unwrap_or(""))
    }
}
