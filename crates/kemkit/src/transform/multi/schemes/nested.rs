//! X25519 nested inside the lattice scheme: each slot encrypts M under a pad that only the holder of
//! the X25519 key can compute. Keys and shared parts are the lattice's, followed by a point.

use kemkit_kernels::Backend;
use kemkit_kernels::ct::{Mask, Secret};
use kemkit_kernels::x25519::has_small_order;

use super::lattice::{Lattice, Matrix};
use crate::Error;
use crate::batch::GROUP;
use crate::kem::{LongTerm, Stack};
use crate::pke::kpke::MlKem768;
use crate::transform::multi::hash::{Tag, x};
use crate::transform::multi::kem::MultiRecipient;
use crate::transform::multi::mpke::{Domain, Mpke, Sizes};

type Inner = Lattice<MlKem768>;
type Point = [u8; 32];
type Scalar = Secret<[u8; 32]>;
type Pad = Secret<[u8; 32]>;

pub(crate) enum NestedX25519 {}

impl LongTerm for MultiRecipient<NestedX25519> {}

fn split(bytes: &[u8]) -> (&[u8], &Point) {
    let (lattice, point) = bytes.split_at(bytes.len() - 32);
    (lattice, &point.as_chunks().0[0])
}

#[derive(Clone)]
pub(crate) struct Sender {
    inner: <Inner as Mpke>::Sender,
    y: Scalar,
    /// E = X25519(y, 9).
    point: Point,
    /// The pad that decryption computed, if this sender is a receiver that re-encrypts.
    known_pad: Option<Pad>,
}

/// X(4, X25519(scalar, peer) ‖ E ‖ P).
fn pad(backend: Backend, scalar: &Scalar, peer: &Point, e: &Point, p: &Point) -> Pad {
    let mut agreed = Secret::<Point>::ZERO;
    backend.x25519(scalar, peer, &mut agreed);
    x::<NestedX25519, 32>(backend, Tag::Pad, &*agreed, [*e, *p].as_flattened())
}

fn xor(target: &mut [u8], source: &[u8]) {
    target.iter_mut().zip(source).for_each(|(target, source)| *target ^= source);
}

fn scalar(bytes: &[u8]) -> Scalar {
    let mut scalar = Scalar::ZERO;
    scalar.copy_from_slice(&bytes[..32]);
    scalar
}

impl Mpke for NestedX25519 {
    const DOMAIN: Domain = Domain::Id(4);
    const SIZES: Sizes = Sizes {
        public: Inner::SIZES.public + 32,
        shared: Inner::SIZES.shared + 32,
        ..Inner::SIZES
    };
    const STACK: Stack = Inner::STACK.plus(6 << 10);

    type Parameters = Matrix<MlKem768>;
    type Public = (<Inner as Mpke>::Public, Point);
    type Private = (<Inner as Mpke>::Private, Scalar);
    type Sender = Sender;
    type Receiver = (<Inner as Mpke>::Receiver, Pad);

    fn setup(backend: Backend, rho: &[u8]) -> Self::Parameters {
        Inner::setup(backend, rho)
    }

    fn generate(
        matrix: &Self::Parameters,
        backend: Backend,
        sigma: &[u8],
        x: &[u8],
        public: &mut [u8],
    ) -> Self::Private {
        let (inner, point) = public.split_at_mut(Inner::SIZES.public);
        let private = (Inner::generate(matrix, backend, sigma, &[], inner), scalar(x));
        point.copy_from_slice(&backend.x25519_base(&private.1));
        private
    }

    fn check(backend: Backend, public: &[u8]) -> Result<(), Error> {
        let (inner, point) = split(public);
        Inner::check(backend, inner)?;
        if has_small_order(point) { Err(Error::SmallOrderPoint) } else { Ok(()) }
    }

    fn rho(public: &[u8]) -> &[u8] {
        Inner::rho(public)
    }

    fn blank_key() -> Self::Public {
        (Inner::blank_key(), [0; 32])
    }

    fn decode(backend: Backend, public: &[u8], key: &mut Self::Public) {
        let (inner, point) = split(public);
        Inner::decode(backend, inner, &mut key.0);
        key.1 = *point;
    }

    fn encrypt_shared(
        matrix: &Self::Parameters,
        backend: Backend,
        r: &[u8],
        shared: &mut [u8],
    ) -> Sender {
        let (inner, e) = shared.split_at_mut(Inner::SIZES.shared);
        let y = scalar(&r[32..]);
        let point = backend.x25519_base(&y);
        e.copy_from_slice(&point);
        Sender {
            inner: Inner::encrypt_shared(matrix, backend, r, inner),
            y,
            point,
            known_pad: None,
        }
    }

    fn encrypt_slot(
        backend: Backend,
        sender: &mut Sender,
        (key, p): &Self::Public,
        m: &[u8],
        noise: &[u8; 128],
        slot: &mut [u8],
    ) {
        let known = sender.known_pad.take();
        let mut mu = known.unwrap_or_else(|| pad(backend, &sender.y, p, &sender.point, p));
        xor(&mut *mu, m);
        Inner::encrypt_slot(backend, &mut sender.inner, key, &*mu, noise, slot);
    }

    /// If E is the one received, X25519(y, P) is the X25519(x, E) that decryption computed.
    fn reencrypt_as(sender: &mut Sender, (_, pad): &Self::Receiver) {
        sender.known_pad = Some(pad.clone());
    }

    /// An E of small order is no error: no y gives it, so the comparison fails.
    fn decrypt_shared(
        backend: Backend,
        (private, x): &Self::Private,
        public: &[u8],
        shared: &[u8],
    ) -> Self::Receiver {
        let ((public, p), (shared, e)) = (split(public), split(shared));
        (Inner::decrypt_shared(backend, private, public, shared), pad(backend, x, e, e, p))
    }

    fn decrypt_slot(
        backend: Backend,
        (inner, pad): &mut Self::Receiver,
        slot: &[u8],
        m: &mut [u8],
    ) {
        Inner::decrypt_slot(backend, inner, slot, m);
        xor(m, &**pad);
    }

    fn screen(
        matrix: &Self::Parameters,
        backend: Backend,
        candidates: &[&[u8]],
        shared: &[u8],
    ) -> [Mask; GROUP] {
        Inner::screen(matrix, backend, candidates, split(shared).0)
    }
}
