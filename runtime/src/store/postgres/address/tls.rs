//! The TLS that an address asks for.

use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use rustls::client::danger::ServerCertVerifier;
use rustls::crypto::CryptoProvider;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::sign::{CertifiedKey, SingleCertAndKey};
use rustls::version::{TLS12, TLS13};
use rustls::{ClientConfig, SupportedProtocolVersion};
use tokio_postgres::config::SslMode;
use tokio_postgres_rustls::MakeRustlsConnect;

use super::parameters::{Parameters, Parsed};
use super::verifier::{Roots, Verifier};
use crate::model::error::Failure;
use crate::store::files::is_shared;

#[allow(deprecated, reason = "ring lacks post-quantum key exchange, but is quick to build")]
pub(super) static PROVIDER: LazyLock<Arc<CryptoProvider>> =
    LazyLock::new(|| Arc::new(rustls::crypto::ring::default_provider()));

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Mode {
    Disable,
    Allow,
    Prefer,
    VerifyCa,
    VerifyFull,
}

enum Trust {
    Anyone,
    System(Arc<dyn ServerCertVerifier>),
    File { roots: PathBuf, revoked: Option<PathBuf> },
}

pub(super) struct Tls {
    mode: Mode,
    trust: Trust,
    /// The files of the client's certificate and key.
    identity: Option<(PathBuf, PathBuf)>,
    versions: Vec<&'static SupportedProtocolVersion>,
    sends_name: bool,
}

impl Tls {
    pub fn new(parameters: &Parameters) -> Parsed<Self> {
        let modes = [
            ("disable", Mode::Disable),
            ("allow", Mode::Allow),
            ("prefer", Mode::Prefer),
            // Unlike libpq's, it does not take just any certificate.
            ("require", Mode::VerifyFull),
            ("verify-ca", Mode::VerifyCa),
            ("verify-full", Mode::VerifyFull),
        ];
        let trusts_system = parameters.get("sslrootcert") == Some("system");
        let usual = if trusts_system { Mode::VerifyFull } else { Mode::Prefer };
        let mode = parameters.choice("sslmode", &modes)?.unwrap_or(usual);
        if mode <= Mode::Prefer && parameters.get("sslnegotiation") == Some("direct") {
            return Err("`sslnegotiation=direct` needs an `sslmode` that insists on TLS".into());
        }
        let roots =
            parameters.file("sslrootcert", ".postgresql/root.crt").filter(|_| !trusts_system);
        let revoked = parameters.file("sslcrl", ".postgresql/root.crl");
        let trust = match roots {
            _ if mode == Mode::Disable => Trust::Anyone,
            Some(roots) if mode > Mode::Prefer || roots.exists() => Trust::File { roots, revoked },
            None if mode > Mode::Prefer && parameters.get("sslcrl").is_some() => {
                return Err("`sslcrl` needs a file as `sslrootcert`".into());
            }
            None if mode > Mode::Prefer => Trust::System(Arc::new(
                rustls_platform_verifier::Verifier::new(PROVIDER.clone()).map_err(|error| {
                    format!("the system's certificates cannot be read: {error}")
                })?,
            )),
            _ if trusts_system => {
                return Err("`sslrootcert=system` needs `sslmode=verify-full`".into());
            }
            _ => Trust::Anyone,
        };
        let sends_certificate =
            parameters.choice("sslcertmode", &[("allow", true), ("disable", false)])?;
        let certificate = parameters.file("sslcert", ".postgresql/postgresql.crt");
        let identity = match certificate
            .filter(|_| mode != Mode::Disable && sends_certificate != Some(false))
        {
            Some(certificate) => {
                let key = parameters.file("sslkey", ".postgresql/postgresql.key");
                Some((certificate, key.ok_or("a client certificate needs `sslkey`")?))
            }
            None => None,
        };
        let minors = [("TLSv1", 0), ("TLSv1.1", 1), ("TLSv1.2", 2), ("TLSv1.3", 3)];
        let least = parameters.choice("ssl_min_protocol_version", &minors)?.unwrap_or(2);
        let most = parameters.choice("ssl_max_protocol_version", &minors[2..])?.unwrap_or(3);
        let versions = [(2, &TLS12), (3, &TLS13)].into_iter();
        let versions =
            versions.filter(|it| (least..=most).contains(&it.0)).map(|it| it.1).collect();
        let sends_name = parameters.choice("sslsni", &[("0", false), ("1", true)])?.unwrap_or(true);
        let tls = Self { mode, trust, identity, versions, sends_name };
        tls.connector().map_err(|error| error.to_string())?;
        Ok(tls)
    }

    /// How to try a host, and how to try it again if it refuses that way.
    pub fn attempts(&self) -> (SslMode, Option<SslMode>) {
        match self.mode {
            Mode::Disable => (SslMode::Disable, None),
            Mode::Allow => (SslMode::Disable, Some(SslMode::Require)),
            Mode::Prefer => (SslMode::Prefer, Some(SslMode::Disable)),
            Mode::VerifyCa | Mode::VerifyFull => (SslMode::Require, None),
        }
    }

    /// It reads the files each time, so that a renewed certificate needs no restart.
    pub fn connector(&self) -> Result<MakeRustlsConnect, Failure> {
        let verifier: Arc<dyn ServerCertVerifier> = match &self.trust {
            Trust::Anyone => Arc::new(Verifier { roots: None, checks_name: false }),
            // Anyone can get a certificate from the system's authorities, so the name always counts.
            Trust::System(verifier) => verifier.clone(),
            Trust::File { roots, revoked } => {
                let revoked = revoked.as_deref().map(read_all).transpose()?;
                let roots = Some(Roots::new(read_all(roots)?, revoked.unwrap_or_default())?);
                Arc::new(Verifier { roots, checks_name: self.mode == Mode::VerifyFull })
            }
        };
        let config = ClientConfig::builder_with_provider(PROVIDER.clone())
            .with_protocol_versions(&self.versions)?
            .dangerous()
            .with_custom_certificate_verifier(verifier);
        let mut config = match &self.identity {
            Some((certificate, key)) => {
                config.with_client_cert_resolver(Arc::new(identity(certificate, key)?))
            }
            None => config.with_no_client_auth(),
        };
        // `sslnegotiation=direct` needs it.
        config.alpn_protocols = vec![b"postgresql".to_vec()];
        config.enable_sni = self.sends_name;
        Ok(MakeRustlsConnect::new(config))
    }
}

/// Not `with_client_auth_cert`, which refuses a certificate in version 1 of X.509.
fn identity(certificate: &Path, key: &Path) -> Result<SingleCertAndKey, Failure> {
    if is_shared(key, true).map_err(unreadable(key))? {
        return Err(format!("others may read {}; `chmod 600` it", key.display()).into());
    }
    let secret = PrivateKeyDer::from_pem_file(key)
        .map_err(|_| format!("{} must hold a key in PEM, with no passphrase", key.display()))?;
    let chain = read_all::<CertificateDer>(certificate)?;
    Ok(CertifiedKey::new(chain, PROVIDER.key_provider.load_private_key(secret)?).into())
}

fn read_all<T: PemObject>(file: &Path) -> Result<Vec<T>, Failure> {
    let items = T::pem_file_iter(file).and_then(Iterator::collect::<Result<Vec<_>, _>>);
    match items.map_err(unreadable(file))? {
        items if items.is_empty() => {
            Err(unreadable(file)("it has nothing of the right kind in PEM"))
        }
        items => Ok(items),
    }
}

fn unreadable<E: std::fmt::Display>(file: &Path) -> impl Fn(E) -> Failure {
    move |error| format!("{} cannot be read: {error}", file.display()).into()
}
