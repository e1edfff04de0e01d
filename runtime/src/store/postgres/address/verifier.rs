//! Checks a server's certificate as libpq does. The certificates that PostgreSQL's manual has one
//! make break the web's rules in three ways: an authority's own certificate is the server's, one is
//! in version 1 of X.509, and the host is only in the common name.

use std::net::IpAddr;
use std::sync::Arc;

use rustls::client::WebPkiServerVerifier;
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::pki_types::{
    CertificateDer, CertificateRevocationListDer, ServerName, SignatureVerificationAlgorithm,
    SubjectPublicKeyInfoDer, UnixTime,
};
use rustls::{CertificateError, DigitallySignedStruct, Error, RootCertStore, SignatureScheme};
use x509_cert::der::oid::db::rfc4519::COMMON_NAME;
use x509_cert::der::{Decode, Encode};
use x509_cert::ext::pkix::name::GeneralName;
use x509_cert::ext::pkix::{NameConstraints, SubjectAltName};
use x509_cert::{Certificate, Version};

use super::tls::PROVIDER;
use crate::model::error::Failure;

#[derive(Debug)]
pub(super) struct Verifier {
    /// With none, any certificate will do, and TLS only hides the traffic from those who listen.
    pub roots: Option<Roots>,
    pub checks_name: bool,
}

#[derive(Debug)]
pub(super) struct Roots {
    certificates: Vec<CertificateDer<'static>>,
    chains: Arc<WebPkiServerVerifier>,
    has_revocations: bool,
}

impl Roots {
    pub fn new(
        certificates: Vec<CertificateDer<'static>>,
        revoked: Vec<CertificateRevocationListDer<'static>>,
    ) -> Result<Self, Failure> {
        let (mut store, has_revocations) = (RootCertStore::empty(), !revoked.is_empty());
        certificates.iter().try_for_each(|root| store.add(root.clone()))?;
        let chains = WebPkiServerVerifier::builder_with_provider(store.into(), PROVIDER.clone());
        let chains = chains.with_crls(revoked).enforce_revocation_expiration().build()?;
        Ok(Self { certificates, chains, has_revocations })
    }

    /// Whether any of these authorities may sign only some names, or cannot be read.
    fn constrain_names(&self, intermediates: &[CertificateDer]) -> bool {
        let constrains = |encoded: &[u8]| {
            Certificate::from_der(encoded).ok().is_none_or(|it| has_name_constraints(&it))
        };
        self.certificates.iter().any(|it| constrains(it))
            || intermediates.iter().any(|it| constrains(it))
    }

    /// Whether it is one of the roots, or is in version 1 and signed by one. Such a certificate
    /// has no chain and no extensions to check.
    fn vouch_for(&self, encoded: &CertificateDer, certificate: &Certificate) -> bool {
        let mut roots = self.certificates.iter().flat_map(|root| Certificate::from_der(root));
        let is_plain = certificate.tbs_certificate().version() == Version::V1;
        !self.has_revocations
            && (self.certificates.contains(encoded)
                || (is_plain && roots.any(|root| has_signed(&root, certificate) == Ok(true))))
    }
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        encoded: &CertificateDer,
        intermediates: &[CertificateDer],
        host: &ServerName,
        ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        use CertificateError::{Expired, NotValidForName, NotValidForNameContext, NotValidYet};
        let Some(roots) = &self.roots else { return Ok(ServerCertVerified::assertion()) };
        let certificate = Certificate::from_der(encoded).map_err(bad_encoding)?;
        if roots.vouch_for(encoded, &certificate) {
            let validity = certificate.tbs_certificate().validity();
            if now.as_secs() < validity.not_before.to_unix_duration().as_secs() {
                return Err(NotValidYet.into());
            } else if now.as_secs() > validity.not_after.to_unix_duration().as_secs() {
                return Err(Expired.into());
            }
        } else {
            match roots.chains.verify_server_cert(encoded, intermediates, host, ocsp, now) {
                // rustls checks the name last, so the chain is good. But it has held no common
                // name against an authority's constraints.
                Err(Error::InvalidCertificate(NotValidForName | NotValidForNameContext { .. }))
                    if !(self.checks_name && roots.constrain_names(intermediates)) => {}
                verdict => return verdict,
            }
        }
        match !self.checks_name || is_for(&certificate, host)? {
            true => Ok(ServerCertVerified::assertion()),
            false => Err(NotValidForName.into()),
        }
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        encoded: &CertificateDer,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        let key = key_of(&Certificate::from_der(encoded).map_err(bad_encoding)?)?;
        let schemes = PROVIDER.signature_verification_algorithms.mapping.iter();
        let mut algorithms = schemes.filter(|it| it.0 == signed.scheme).flat_map(|it| it.1);
        match algorithms.any(|algorithm| verifies(&key, *algorithm, message, signed.signature())) {
            true => Ok(HandshakeSignatureValid::assertion()),
            false => Err(CertificateError::BadSignature.into()),
        }
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        encoded: &CertificateDer,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        let key = key_of(&Certificate::from_der(encoded).map_err(bad_encoding)?)?;
        let algorithms = &PROVIDER.signature_verification_algorithms;
        rustls::crypto::verify_tls13_signature_with_raw_key(message, &key, signed, algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        PROVIDER.signature_verification_algorithms.supported_schemes()
    }
}

/// A root that may sign only some names signs none here, since nothing would check them.
fn has_signed(root: &Certificate, certificate: &Certificate) -> Result<bool, Error> {
    let (key, signed) =
        (key_of(root)?, certificate.tbs_certificate().to_der().map_err(bad_encoding)?);
    let mut algorithms = PROVIDER.signature_verification_algorithms.all.iter();
    Ok(root.tbs_certificate().subject() == certificate.tbs_certificate().issuer()
        && !has_name_constraints(root)
        && algorithms.any(|it| verifies(&key, *it, &signed, certificate.signature().raw_bytes())))
}

fn has_name_constraints(authority: &Certificate) -> bool {
    authority.tbs_certificate().filter_extensions::<NameConstraints>().next().is_some()
}

/// The common name counts only if no alternative name is of the host's kind.
fn is_for(certificate: &Certificate, host: &ServerName) -> Result<bool, Error> {
    let (fields, host) = (certificate.tbs_certificate(), host.to_str());
    let address = host.parse().ok().map(|address| match address {
        IpAddr::V4(address) => address.octets().to_vec(),
        IpAddr::V6(address) => address.octets().to_vec(),
    });
    let alternatives = fields.get_extension::<SubjectAltName>().map_err(bad_encoding)?;
    let mut has_its_kind = false;
    for name in alternatives.map_or_else(Vec::new, |(_, names)| names.0) {
        match name {
            GeneralName::DnsName(name) if matches(name.as_bytes(), &host) => return Ok(true),
            GeneralName::IpAddress(it) if Some(it.as_bytes()) == address.as_deref() => {
                return Ok(true);
            }
            GeneralName::DnsName(_) => has_its_kind |= address.is_none(),
            GeneralName::IpAddress(_) => has_its_kind |= address.is_some(),
            _ => {}
        }
    }
    let mut subject = fields.subject().iter();
    let common_name = subject.find(|part| part.oid == COMMON_NAME);
    Ok(!has_its_kind && common_name.is_some_and(|name| matches(name.value.value(), &host)))
}

/// A leading `*` stands for one label.
fn matches(name: &[u8], host: &str) -> bool {
    match (name.strip_prefix(b"*."), host.split_once('.')) {
        (Some(domain), Some((_, rest))) => domain.eq_ignore_ascii_case(rest.as_bytes()),
        _ => name.eq_ignore_ascii_case(host.as_bytes()),
    }
}

fn key_of(certificate: &Certificate) -> Result<SubjectPublicKeyInfoDer<'static>, Error> {
    certificate
        .tbs_certificate()
        .subject_public_key_info()
        .to_der()
        .map(Into::into)
        .map_err(bad_encoding)
}

fn verifies(
    key: &SubjectPublicKeyInfoDer,
    algorithm: &dyn SignatureVerificationAlgorithm,
    message: &[u8],
    signature: &[u8],
) -> bool {
    let key = webpki::RawPublicKeyEntity::try_from(key);
    key.and_then(|key| key.verify_signature(algorithm, message, signature)).is_ok()
}

fn bad_encoding(_: x509_cert::der::Error) -> Error {
    CertificateError::BadEncoding.into()
}
