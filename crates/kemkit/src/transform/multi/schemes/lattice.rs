//! K-PKE as a decomposable scheme (figure 5): c₁ is shared, and c₂ is the slot.

use core::array::from_fn;
use core::marker::PhantomData;

use kemkit_kernels::Backend;
use kemkit_kernels::ct::{Mask, Secret, Zeroed};
use kemkit_kernels::lattice::{MatrixSampler, NoiseSampler, NttPoly, SEGMENTS, Width};
use kemkit_kernels::protect::allowance;

use crate::Error;
use crate::batch::GROUP;
use crate::kem::{LongTerm, Stack};
use crate::pke::kpke::{self, DecryptionKey, Decryptor, Encryptor, KeyMaker, Params};
use crate::transform::multi::kem::MultiRecipient;
use crate::transform::multi::mpke::{Domain, Mpke, Sizes};

pub(crate) struct Lattice<P: Params>(PhantomData<P>);

impl<P: Params> LongTerm for MultiRecipient<Lattice<P>> {}

/// Â, and its seed.
pub(crate) struct Matrix<P: Params> {
    a: P::Matrix,
    rho: [u8; 32],
}

fn seed(bytes: &[u8]) -> &[u8; 32] {
    &bytes.as_chunks().0[0]
}

impl<P: Params> Mpke for Lattice<P> {
    const DOMAIN: Domain = Domain::Id(P::K as u8 - 1);
    const SIZES: Sizes = Sizes {
        rho: 32,
        sigma: 32,
        public: size_of::<P::KeyBytes>(),
        shared: P::K * P::DU.bytes(),
        salt: 0,
        slot: P::DV.bytes(),
        message: 32,
    };
    const STACK: Stack = Stack {
        derive: allowance(18 + 7 * P::K),
        encapsulate: allowance(20 + 4 * P::K),
        decapsulate: allowance(28 + 4 * P::K),
    };

    type Parameters = Matrix<P>;
    type Public = P::Vector;
    type Private = DecryptionKey<P>;
    type Sender = Encryptor<P>;
    type Receiver = Decryptor;

    fn setup(backend: Backend, rho: &[u8]) -> Matrix<P> {
        let mut a = P::Matrix::ZERO;
        backend.run(MatrixSampler::new(backend, P::K, a.as_mut()).start(seed(rho)));
        Matrix { a, rho: *seed(rho) }
    }

    fn generate(
        matrix: &Matrix<P>,
        backend: Backend,
        sigma: &[u8],
        _: &[u8],
        public: &mut [u8],
    ) -> Self::Private {
        let mut noise = NoiseSampler::new(backend);
        backend.run(noise.start(seed(sigma), P::ETA1, 2 * P::K, 0));
        let (mut maker, mut s) = (KeyMaker::new(backend, &noise), DecryptionKey::ZERO);
        maker.private_key(&mut s);

        let (rows, rho) = public.as_chunks_mut::<384>();
        let mut t = NttPoly::ZERO;
        for (i, row) in rows.iter_mut().enumerate() {
            maker.public_row(matrix.a.as_ref(), &s, i, 0..SEGMENTS, &mut t, row);
        }
        rho.copy_from_slice(&matrix.rho);
        s
    }

    fn check(backend: Backend, public: &[u8]) -> Result<(), Error> {
        kpke::check_modulus(backend, public)
    }

    fn rho(public: &[u8]) -> &[u8] {
        &public[384 * P::K..][..32]
    }

    fn blank_key() -> P::Vector {
        Zeroed::ZERO
    }

    fn decode(backend: Backend, public: &[u8], t: &mut P::Vector) {
        kpke::decode_vector(backend, public, t.as_mut());
    }

    fn encrypt_shared(
        matrix: &Matrix<P>,
        backend: Backend,
        r: &[u8],
        c1: &mut [u8],
    ) -> Encryptor<P> {
        let (mut noise, mut encryptor) = (NoiseSampler::new(backend), Encryptor::ZERO);
        backend.run(noise.start(seed(r), P::ETA1, P::K, P::K));
        encryptor.first_part(backend, &matrix.a, &noise, c1);
        encryptor
    }

    #[inline]
    fn encrypt_slot(
        backend: Backend,
        sender: &mut Encryptor<P>,
        t: &P::Vector,
        m: &[u8],
        noise: &[u8; 128],
        c2: &mut [u8],
    ) {
        sender.second_part(backend, t, m, |e2| backend.sample_cbd2(noise, e2), c2);
    }

    fn decrypt_shared(
        backend: Backend,
        s: &Self::Private,
        _: &[u8],
        c1: &[u8],
        _: &[u8],
    ) -> Decryptor {
        let mut decryptor = Decryptor::ZERO;
        decryptor.first_part(backend, s, c1);
        decryptor
    }

    fn decrypt_slot(backend: Backend, receiver: &mut Decryptor, c2: &[u8], m: &mut [u8]) {
        receiver.second_part::<P>(backend, c2, m);
    }

    /// Compares the first polynomial of c₁, whose 2,560 bits or more depend on all of y.
    fn screen(
        matrix: &Matrix<P>,
        backend: Backend,
        candidates: &[&[u8]],
        c1: &[u8],
    ) -> [Mask; GROUP] {
        let mut noise: [_; GROUP] = from_fn(|_| NoiseSampler::new(backend));
        for (noise, r) in noise.iter_mut().zip(candidates) {
            noise.start(seed(r), P::ETA1, P::K, 1);
        }
        backend.run(&mut noise[..]);

        let mut encryptor = Encryptor::<P>::ZERO;
        let mut first = Secret::<[u8; Width::D11.bytes()]>::ZERO;
        let first = &mut first[..P::DU.bytes()];
        let mut fits = [Mask::FALSE; GROUP];
        for (fits, noise) in fits.iter_mut().zip(&noise[..candidates.len()]) {
            encryptor.first_part(backend, &matrix.a, noise, first);
            *fits = Mask::equal(first, &c1[..first.len()]);
        }
        fits
    }
}
