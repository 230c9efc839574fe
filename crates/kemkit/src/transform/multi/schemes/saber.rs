//! Saber.PKE as a decomposable scheme (figure 5 and remark 5.2): b′ is shared, and c_m is the slot.
//!
//! All slots use the sender's one secret s′, as the figure uses one R. Rounding is the only noise, so a slot
//! has no randomness of its own.

use core::array::from_fn;

use kemkit_kernels::Backend;
use kemkit_kernels::ct::{Mask, Secret, Zeroed};
use kemkit_kernels::protect::allowance;
use kemkit_kernels::ring::Poly;

use crate::Error;
use crate::batch::GROUP;
use crate::kem::{LongTerm, Stack};
use crate::pke::saber::{
    Matrix, MatrixBytes, ROUNDED_LEN, Receiver, STACK_LEN, SecretBytes, SecretVector, Set,
    decode_vector,
};
use crate::transform::multi::kem::MultiRecipient;
use crate::transform::multi::mpke::{Domain, Mpke, Sizes};

/// The set whose module has the rank `L`.
pub(crate) struct Saber<const L: usize>;

impl<const L: usize> LongTerm for MultiRecipient<Saber<L>> {}

impl<const L: usize> Saber<L> {
    const SET: Set = Set::of_rank(L);

    /// GenSecret.
    fn secret(backend: Backend, seed: &[u8]) -> SecretVector {
        let mut bytes = Secret::<SecretBytes>::ZERO;
        backend.run(Self::SET.secret_job(backend, seed, &mut bytes));
        SecretVector::new(Self::SET, backend, &bytes)
    }
}

impl<const L: usize> Mpke for Saber<L> {
    const DOMAIN: Domain = Domain::Id(7 + L as u8);
    const SIZES: Sizes = Sizes {
        rho: 32,
        sigma: 32,
        public: Self::SET.public_len(),
        shared: Self::SET.vector_len(),
        salt: 0,
        slot: Self::SET.message_part_len(),
        message: 32,
    };
    const STACK: Stack = Stack::uniform(STACK_LEN + allowance(14));
    const HAS_SLOT_NOISE: bool = false;

    /// A, and its seed.
    type Parameters = (Matrix, [u8; 32]);
    type Public = [Poly; L];
    type Private = SecretVector;
    type Sender = SecretVector;
    type Receiver = Receiver;

    fn setup(backend: Backend, rho: &[u8]) -> Self::Parameters {
        let mut bytes = MatrixBytes::ZERO;
        backend.run(Self::SET.matrix_job(backend, rho, &mut bytes));
        (Matrix::new(Self::SET, backend, &bytes), rho.as_chunks().0[0])
    }

    fn generate(
        (a, rho): &Self::Parameters,
        backend: Backend,
        sigma: &[u8],
        _: &[u8],
        public: &mut [u8],
    ) -> SecretVector {
        let (b, seed_a) = public.split_at_mut(Self::SET.vector_len());
        let s = Self::secret(backend, sigma);
        s.public_vector(backend, a, b);
        seed_a.copy_from_slice(rho);
        s
    }

    /// The modulus is a power of two, so any bytes are a key.
    fn check(_: Backend, _: &[u8]) -> Result<(), Error> {
        Ok(())
    }

    fn rho(public: &[u8]) -> &[u8] {
        &public[Self::SET.vector_len()..]
    }

    fn blank_key() -> [Poly; L] {
        Zeroed::ZERO
    }

    fn decode(backend: Backend, public: &[u8], b: &mut [Poly; L]) {
        decode_vector(backend, public, b);
    }

    fn encrypt_shared(
        (a, _): &Self::Parameters,
        backend: Backend,
        r: &[u8],
        b_prime: &mut [u8],
    ) -> SecretVector {
        let s = Self::secret(backend, r);
        s.encrypt_shared(backend, a, b_prime);
        s
    }

    fn encrypt_slot(
        backend: Backend,
        s: &mut SecretVector,
        b: &[Poly; L],
        m: &[u8],
        _: &[u8; 128],
        c_m: &mut [u8],
    ) {
        s.encrypt_message(backend, b, m, c_m);
    }

    fn decrypt_shared(
        backend: Backend,
        s: &SecretVector,
        _: &[u8],
        b_prime: &[u8],
        _: &[u8],
    ) -> Receiver {
        s.receive(backend, b_prime)
    }

    fn decrypt_slot(backend: Backend, receiver: &mut Receiver, c_m: &[u8], m: &mut [u8]) {
        receiver.decrypt(backend, c_m, m);
    }

    /// Compares the first polynomial of b′, whose 2,560 bits depend on all of s′.
    fn screen(
        (a, _): &Self::Parameters,
        backend: Backend,
        candidates: &[&[u8]],
        b_prime: &[u8],
    ) -> [Mask; GROUP] {
        let mut bytes = Secret::<[SecretBytes; GROUP]>::ZERO;
        {
            let mut pairs = candidates.iter().zip(&mut *bytes);
            let mut jobs: [_; GROUP] =
                from_fn(|_| pairs.next().map(|(r, bytes)| Self::SET.secret_job(backend, r, bytes)));
            backend.run(&mut jobs[..]);
        }
        let (mut fits, mut first) = ([Mask::FALSE; GROUP], Secret::<[u8; ROUNDED_LEN]>::ZERO);
        for (fits, bytes) in fits.iter_mut().zip(&bytes[..candidates.len()]) {
            SecretVector::new(Self::SET, backend, bytes).encrypt_shared(backend, a, &mut *first);
            *fits = Mask::equal(&*first, &b_prime[..ROUNDED_LEN]);
        }
        fits
    }
}
