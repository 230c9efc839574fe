//! The classical half of a hybrid group.

use kemkit::transform::hybrid::{Group, X25519};
use kemkit::{Error, RandomSource};
use kemkit_kernels::ct::Secret;
use kemkit_kernels::protect::WRAPPER_STACK;
use kemkit_kernels::x25519::has_small_order;
use kemkit_kernels::{Backend, protect};
use zeroize::Zeroizing;

const STACK_LEN: usize = X25519::STACK_LEN + WRAPPER_STACK;

/// An X25519 public key that does not have small order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Point([u8; Point::LEN]);

impl Point {
    /// The size of a point, a scalar and an agreed secret.
    pub const LEN: usize = 32;

    /// RFC 8446, section 7.4.2, refuses an all-zero secret. Only a point of small order gives one, so
    /// the point is refused before any secret is touched.
    pub fn new(bytes: &[u8; Self::LEN]) -> Option<Self> {
        (!has_small_order(bytes)).then_some(Self(*bytes))
    }

    /// The point as RFC 7748 encodes it.
    pub fn as_bytes(&self) -> &[u8; Self::LEN] {
        &self.0
    }

    /// A server's side: agrees on `secret` with a fresh key, and returns that key's point.
    pub(crate) fn respond(
        &self,
        rng: &mut dyn RandomSource,
        secret: &mut [u8; Self::LEN],
    ) -> Result<Self, Error> {
        protect!(STACK_LEN, || {
            let mut scalar = Secret::<[u8; Self::LEN]>::ZERO;
            rng.fill(&mut *scalar)?;
            let mut point = [0; Self::LEN];
            X25519::exchange(&*scalar, &self.0, None, &mut point, secret);
            Ok(Self(point))
        })
    }
}

/// A client's X25519 key. The scalar is on the heap, so that moving the key leaves no copy of it.
pub struct X25519Key {
    scalar: Box<Secret<[u8; Point::LEN]>>,
    point: Point,
}

impl X25519Key {
    /// Makes a key whose scalar is the next bytes of `rng`.
    pub fn generate(rng: &mut dyn RandomSource) -> Result<Self, Error> {
        let mut scalar = Box::new(Secret::<[u8; Point::LEN]>::ZERO);
        protect!(STACK_LEN, || {
            rng.fill(&mut **scalar)?;
            Ok(Self { point: Point(Backend::current().x25519_base(&scalar)), scalar })
        })
    }

    /// The private key.
    pub fn scalar(&self) -> &[u8; Point::LEN] {
        &self.scalar
    }

    /// The public key.
    pub fn point(&self) -> &Point {
        &self.point
    }

    /// The secret that this key shares with `peer`.
    pub fn agree(&self, peer: &Point) -> Zeroizing<Vec<u8>> {
        let mut secret = Zeroizing::new(vec![0; Point::LEN]);
        self.agree_into(peer, &mut secret.as_chunks_mut().0[0]);
        secret
    }

    pub(crate) fn agree_into(&self, peer: &Point, secret: &mut [u8; Point::LEN]) {
        protect!(STACK_LEN, || Backend::current().x25519(&self.scalar, &peer.0, secret));
    }
}
