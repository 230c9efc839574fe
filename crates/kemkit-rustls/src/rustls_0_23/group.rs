//! A group of `kemkit-keyshare`, behind rustls's traits.

use kemkit::OsRandom;
use kemkit::any::EphemeralKey;
use kemkit_keyshare::{Point, Secret, X25519Key, groups, respond, share};
use rustls::crypto::{ActiveKeyExchange, CompletedKeyExchange, SharedSecret, SupportedKxGroup};
use rustls::{Error, NamedGroup, PeerMisbehaved, ProtocolVersion};

const INVALID_SHARE: Error = Error::PeerMisbehaved(PeerMisbehaved::InvalidKeyShare);

fn convert(error: kemkit::Error) -> Error {
    if error == kemkit::Error::Randomness { Error::FailedToGetRandomBytes } else { INVALID_SHARE }
}

/// rustls takes the buffer itself, and wipes it.
fn hand_over(mut secret: Secret) -> SharedSecret {
    std::mem::take(&mut *secret).into()
}

#[derive(Clone, Copy, Debug)]
pub struct Group(pub groups::Group);

impl SupportedKxGroup for Group {
    fn start(&self) -> Result<Box<dyn ActiveKeyExchange>, Error> {
        let key = EphemeralKey::generate(self.0.exchange.kem()).map_err(convert)?;
        let x25519 = self.0.exchange.generate_x25519(&mut OsRandom).map_err(convert)?;
        let share =
            share(key.encapsulation_key().as_bytes(), x25519.as_ref().map(X25519Key::point));
        Ok(Box::new(Offer { group: *self, key, x25519, share }))
    }

    fn start_and_complete(&self, client_share: &[u8]) -> Result<CompletedKeyExchange, Error> {
        let (key, point) = self.0.exchange.parse(client_share).map_err(convert)?;
        let (pub_key, secret) = respond(&key, point.as_ref(), &mut OsRandom).map_err(convert)?;
        Ok(CompletedKeyExchange { group: self.name(), pub_key, secret: hand_over(secret) })
    }

    fn name(&self) -> NamedGroup {
        self.0.code_point.into()
    }

    fn usable_for_version(&self, version: ProtocolVersion) -> bool {
        version == ProtocolVersion::TLSv1_3
    }
}

/// A client's keys. Completing consumes them, so an ML-KEM-EtM key decapsulates once.
struct Offer {
    group: Group,
    key: EphemeralKey,
    x25519: Option<X25519Key>,
    share: Vec<u8>,
}

impl ActiveKeyExchange for Offer {
    fn complete(self: Box<Self>, server_share: &[u8]) -> Result<SharedSecret, Error> {
        let Self { group: Group(group), key, x25519, .. } = *self;
        let decapsulate = |ciphertext: &[u8]| key.decapsulate(ciphertext);
        let secret = group.exchange.complete(server_share, decapsulate, x25519.as_ref());
        secret.map(hand_over).map_err(convert)
    }

    /// Lets a server without the hybrid take the X25519 half, instead of costing a round trip.
    fn hybrid_component(&self) -> Option<(NamedGroup, &[u8])> {
        self.x25519.as_ref().map(|key| (NamedGroup::X25519, &key.point().as_bytes()[..]))
    }

    fn complete_hybrid_component(self: Box<Self>, point: &[u8]) -> Result<SharedSecret, Error> {
        let point = point.try_into().ok().and_then(Point::new);
        let (key, point) = self.x25519.as_ref().zip(point).ok_or(INVALID_SHARE)?;
        Ok(hand_over(key.agree(&point)))
    }

    fn pub_key(&self) -> &[u8] {
        &self.share
    }

    fn group(&self) -> NamedGroup {
        self.group.name()
    }
}
