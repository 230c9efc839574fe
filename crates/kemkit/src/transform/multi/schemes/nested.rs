//! X25519 nested inside the lattice scheme: each slot encrypts M under a pad that only the holder of
//! the X25519 key can compute. Keys and shared parts are the lattice's, followed by a point.

use core::array::from_fn;
use core::slice::from_ref;

use kemkit_kernels::Backend;
use kemkit_kernels::ct::{Mask, Secret};
use kemkit_kernels::x25519::{self, has_small_order};

use super::lattice::{Lattice, Matrix};
use crate::Error;
use crate::batch::{Digests, GROUP, digests};
use crate::kem::{LongTerm, Stack};
use crate::pke::kpke::MlKem768;
use crate::transform::multi::hash::{Tag, X, feed_x};
use crate::transform::multi::kem::MultiRecipient;
use crate::transform::multi::mpke::{Domain, Key, Mpke, Sizes};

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
    /// The pads of a group of recipients.
    pads: Digests<32>,
    /// Which of them the next slot takes.
    next: usize,
    /// Whether this is a receiver that re-encrypts, and already has its one pad from decryption.
    has_pad: bool,
}

/// X(4, Z ‖ E ‖ P), for each recipient's point P and the secret Z that was agreed with it.
fn pads(backend: Backend, agreed: &[Point], e: &Point, points: &[Point]) -> Digests<32> {
    digests(backend, X, agreed.iter().zip(points), |hash, (z, p)| {
        feed_x::<NestedX25519>(hash, Tag::Pad, [*z, *e].as_flattened(), p);
    })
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
    const STACK: Stack = Inner::STACK.plus(x25519::STACK + (4 << 10));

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
        z_and_x: &[u8],
        public: &mut [u8],
    ) -> Self::Private {
        let (inner, point) = public.split_at_mut(Inner::SIZES.public);
        let private = (Inner::generate(matrix, backend, sigma, &[], inner), scalar(&z_and_x[32..]));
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
            pads: Digests::ZERO,
            next: 0,
            has_pad: false,
        }
    }

    /// Computes the group's pads, with their ladders side by side.
    fn begin_group<'a>(
        backend: Backend,
        sender: &mut Sender,
        keys: impl Iterator<Item = Key<'a, Self>>,
    ) {
        sender.next = 0;
        if sender.has_pad {
            return;
        }
        let (mut points, mut count) = ([[0; 32]; GROUP], 0);
        for (point, key) in points.iter_mut().zip(keys) {
            *point = match key {
                Key::Encoded(public) => *split(public).1,
                Key::Decoded((_, point)) => *point,
            };
            count += 1;
        }
        let products: [_; GROUP] = from_fn(|i| (&*sender.y, x25519::Point::Encoded(&points[i])));
        let mut agreed = Digests::ZERO;
        backend.x25519_each(&products[..count], &mut agreed[..count]);
        sender.pads = pads(backend, &agreed[..count], &sender.point, &points);
    }

    fn encrypt_slot(
        backend: Backend,
        sender: &mut Sender,
        (key, _): &Self::Public,
        m: &[u8],
        noise: &[u8; 128],
        slot: &mut [u8],
    ) {
        let mu = &mut sender.pads[sender.next];
        xor(mu, m);
        Inner::encrypt_slot(backend, &mut sender.inner, key, mu, noise, slot);
        sender.next += 1;
    }

    /// If E is the one received, X25519(y, P) is the X25519(x, E) that decryption computed.
    fn reencrypt_shared(
        matrix: &Self::Parameters,
        backend: Backend,
        (_, pad): &mut Self::Receiver,
        r: &[u8],
        shared: &mut [u8],
    ) -> Sender {
        let mut sender = Self::encrypt_shared(matrix, backend, r, shared);
        (sender.pads[0], sender.has_pad) = (**pad, true);
        sender
    }

    /// An E of small order is no error: no y gives it, so the comparison fails.
    fn decrypt_shared(
        backend: Backend,
        (private, x): &Self::Private,
        public: &[u8],
        shared: &[u8],
        ciphertext: &[u8],
    ) -> Self::Receiver {
        let ((public, p), (shared, e)) = (split(public), split(shared));
        let (mut agreed, mut pad) = (Secret::<Point>::ZERO, Pad::ZERO);
        backend.x25519(x, e, &mut agreed);
        *pad = pads(backend, from_ref(&*agreed), e, from_ref(p))[0];
        (Inner::decrypt_shared(backend, private, public, shared, ciphertext), pad)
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
