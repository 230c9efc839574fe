//! TLS 1.3 with a cached certificate, as in section 5 of the KEMTLS-PDK paper, on rustls.
//!
//! The server sends its certificate's hash in the certificate's place. The client looks the certificate
//! up, and validates it as usual. The hello lacks the extension that would announce the cache.

use std::io::{Read, Write};
use std::sync::Arc;

use kemkit::mlkem::{DecapsulationKey, EncapsulationKey, MlKem512};
use kemkit_kernels::Backend;
use kemkit_kernels::keccak::{Function, Hash};
use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, IsCa, KeyPair};
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{Resumption, WebPkiServerVerifier};
use rustls::crypto::aws_lc_rs::{cipher_suite, default_provider, kx_group};
use rustls::crypto::{
    ActiveKeyExchange, CompletedKeyExchange, CryptoProvider, SharedSecret, SupportedKxGroup,
};
use rustls::pki_types::{CertificateDer, PrivateKeyDer, ServerName, UnixTime};
use rustls::server::WebPkiClientVerifier;
use rustls::sign::{CertifiedKey, SingleCertAndKey};
use rustls::{
    CertificateError, ClientConfig, ClientConnection, Connection, DigitallySignedStruct, Error,
    NamedGroup, PeerMisbehaved, RootCertStore, ServerConfig, ServerConnection, SignatureScheme,
};

use crate::link::{End, Ends};

/// A key exchange and a signature scheme.
pub struct Primitives {
    group: &'static dyn SupportedKxGroup,
    signature: &'static rcgen::SignatureAlgorithm,
    /// The bytes of both key shares, of a public key and of a signature.
    pub lengths: [usize; 3],
}

pub static CLASSICAL: Primitives = Primitives {
    group: kx_group::X25519,
    signature: &rcgen::PKCS_RSA_SHA256,
    lengths: [32 + 32, 270, 256],
};
pub static POST_QUANTUM: Primitives = Primitives {
    group: &MlKem512Group,
    signature: &rcgen::PKCS_ML_DSA_44,
    lengths: [800 + 768, 1312, 2420],
};

/// kemkit's ML-KEM-512, which rustls lacks. Both protocols then have the same ephemeral KEM.
#[derive(Debug)]
struct MlKem512Group;

struct Share(DecapsulationKey<MlKem512>);

impl SupportedKxGroup for MlKem512Group {
    fn start(&self) -> Result<Box<dyn ActiveKeyExchange>, Error> {
        Ok(Box::new(Share(
            DecapsulationKey::generate().map_err(|_| Error::FailedToGetRandomBytes)?,
        )))
    }

    fn start_and_complete(&self, share: &[u8]) -> Result<CompletedKeyExchange, Error> {
        let sent =
            EncapsulationKey::<MlKem512>::from_bytes(share).and_then(|key| key.encapsulate());
        let (ciphertext, secret) = sent.map_err(|_| PeerMisbehaved::InvalidKeyShare)?;
        Ok(CompletedKeyExchange {
            group: self.name(),
            pub_key: ciphertext.to_vec(),
            secret: secret.as_bytes().into(),
        })
    }

    fn name(&self) -> NamedGroup {
        NamedGroup::MLKEM512
    }
}

impl ActiveKeyExchange for Share {
    fn complete(self: Box<Self>, ciphertext: &[u8]) -> Result<SharedSecret, Error> {
        Ok(self
            .0
            .decapsulate(ciphertext)
            .map_err(|_| PeerMisbehaved::InvalidKeyShare)?
            .as_bytes()
            .into())
    }

    fn pub_key(&self) -> &[u8] {
        self.0.encapsulation_key().as_bytes()
    }

    fn group(&self) -> NamedGroup {
        MlKem512Group.name()
    }
}

/// rustls's own verifier, behind a cache of one certificate.
#[derive(Debug)]
struct Cache {
    hash: [u8; 32],
    certificate: CertificateDer<'static>,
    verifier: Arc<WebPkiServerVerifier>,
}

impl Cache {
    fn look_up(&self, hash: &[u8]) -> Result<&CertificateDer<'static>, CertificateError> {
        (hash == self.hash).then_some(&self.certificate).ok_or(CertificateError::BadEncoding)
    }
}

impl ServerCertVerifier for Cache {
    fn verify_server_cert(
        &self,
        hash: &CertificateDer,
        intermediates: &[CertificateDer],
        name: &ServerName,
        ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        self.verifier.verify_server_cert(self.look_up(hash)?, intermediates, name, ocsp, now)
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        hash: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        self.verifier.verify_tls12_signature(message, self.look_up(hash)?, signature)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        hash: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        self.verifier.verify_tls13_signature(message, self.look_up(hash)?, signature)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.verifier.supported_verify_schemes()
    }
}

/// Makes the keys and certificates, and returns a source of ends that use them.
pub fn prepare(primitives: &Primitives, is_mutual: bool) -> impl Fn() -> Ends + use<> {
    let provider = Arc::new(CryptoProvider {
        kx_groups: vec![primitives.group],
        cipher_suites: vec![cipher_suite::TLS13_AES_128_GCM_SHA256],
        ..default_provider()
    });
    let generate = || KeyPair::generate_for(primitives.signature).unwrap();
    let mut authority = CertificateParams::default();
    authority.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    let authority = CertifiedIssuer::self_signed(authority, generate()).unwrap();
    let mut roots = RootCertStore::empty();
    roots.add(authority.der().clone()).unwrap();
    let roots = Arc::new(roots);
    let identity = || {
        let (key, leaf) = (generate(), CertificateParams::new(["localhost".to_owned()]).unwrap());
        assert_eq!(key.public_key_raw().len(), primitives.lengths[1]);
        (CertificateDer::from(leaf.signed_by(&key, &authority).unwrap()), PrivateKeyDer::from(key))
    };

    let ((certificate, key), mut hash) = (identity(), [0; 32]);
    Hash::of(Backend::current(), Function::SHA3_256, &[], &certificate).read(&mut hash);
    let key = provider.key_provider.load_private_key(key).unwrap();
    let resolver = SingleCertAndKey::from(CertifiedKey::new(vec![hash.to_vec().into()], key));
    let verifier = WebPkiServerVerifier::builder_with_provider(roots.clone(), provider.clone());
    let cache = Arc::new(Cache { hash, certificate, verifier: verifier.build().unwrap() });

    let versions = [&rustls::version::TLS13];
    let client =
        ClientConfig::builder_with_provider(provider.clone()).with_protocol_versions(&versions);
    let client = client.unwrap().dangerous().with_custom_certificate_verifier(cache);
    let server =
        ServerConfig::builder_with_provider(provider.clone()).with_protocol_versions(&versions);
    let (mut client, server) = if is_mutual {
        let (certificate, key) = identity();
        let clients =
            WebPkiClientVerifier::builder_with_provider(roots, provider).clear_root_hint_subjects();
        (
            client.with_client_auth_cert(vec![certificate], key).unwrap(),
            server.unwrap().with_client_cert_verifier(clients.build().unwrap()),
        )
    } else {
        (client.with_no_client_auth(), server.unwrap().with_no_client_auth())
    };
    let mut server = server.with_cert_resolver(Arc::new(resolver));
    (client.resumption, server.send_tls13_tickets) = (Resumption::disabled(), 0);

    let configs = (Arc::new(client), Arc::new(server));
    move || -> Ends {
        let ((client, server), name) = (configs.clone(), "localhost".try_into().unwrap());
        [
            Box::new(|| Box::new(Connection::from(ClientConnection::new(client, name).unwrap()))),
            Box::new(|| Box::new(Connection::from(ServerConnection::new(server).unwrap()))),
        ]
    }
}

impl End for Connection {
    fn flight(&mut self) -> Vec<u8> {
        let mut flight = Vec::new();
        while self.wants_write() {
            self.write_tls(&mut flight).unwrap();
        }
        flight
    }

    fn receive(&mut self, mut flight: &[u8]) {
        while !flight.is_empty() {
            self.read_tls(&mut flight).unwrap();
            self.process_new_packets().unwrap();
        }
    }

    fn is_peer_confirmed(&self) -> bool {
        !self.is_handshaking()
    }

    fn try_send(&mut self) -> bool {
        !self.is_handshaking() && self.writer().write(&[0]).unwrap() == 1
    }

    fn try_read(&mut self) -> bool {
        self.reader().read_exact(&mut [0]).is_ok()
    }
}
