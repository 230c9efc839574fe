//! FrodoPKE as a decomposable scheme: B′ is shared, and C is the slot.

use core::marker::PhantomData;

use kemkit_kernels::Backend;
use kemkit_kernels::ct::Mask;

use crate::Error;
use crate::batch::GROUP;
use crate::kem::{LongTerm, Stack};
use crate::pke::frodo::params::{Params, SEED_A_LEN, STACK_LEN};
use crate::pke::frodo::{self, DecryptionKey, EncryptionKey, Receiver, Sender};
use crate::transform::multi::kem::MultiRecipient;
use crate::transform::multi::mpke::{Domain, Mpke, Sizes};

pub(crate) struct Frodo<P: Params>(PhantomData<P>);

impl<P: Params> LongTerm for MultiRecipient<Frodo<P>> {}

type SeedA = [u8; SEED_A_LEN];

fn seed_se<P: Params>(r: &[u8]) -> &[u8] {
    &r[..P::SET.seed_se_len()]
}

impl<P: Params> Mpke for Frodo<P> {
    const DOMAIN: Domain = Domain::Id(match P::SET.n {
        640 => 5,
        976 => 6,
        _ => 7,
    });
    const SIZES: Sizes = Sizes {
        rho: SEED_A_LEN,
        sigma: P::SET.seed_se_len(),
        public: P::SET.public_len(),
        shared: P::SET.packed_len(P::SET.n) + P::SET.seed_se_len(),
        salt: P::SET.seed_se_len(),
        slot: P::SET.packed_len(8),
        message: P::SET.secret_len(),
    };
    const STACK: Stack = Stack::uniform(STACK_LEN);

    /// Only the matrix's seed is kept, because A takes up to 3.6 MB and an operation passes over it once.
    type Parameters = SeedA;
    type Public = EncryptionKey;
    type Private = DecryptionKey;
    type Sender = Sender;
    type Receiver = Receiver;

    fn setup(_: Backend, rho: &[u8]) -> SeedA {
        rho.as_chunks().0[0]
    }

    fn generate(
        rho: &SeedA,
        backend: Backend,
        sigma: &[u8],
        _: &[u8],
        ek: &mut [u8],
    ) -> DecryptionKey {
        DecryptionKey::generate(P::SET, backend, rho, sigma, ek, &mut ())
    }

    /// q is a power of two, so any bytes are a key.
    fn check(_: Backend, _: &[u8]) -> Result<(), Error> {
        Ok(())
    }

    fn rho(public: &[u8]) -> &[u8] {
        &public[..SEED_A_LEN]
    }

    fn blank_key() -> EncryptionKey {
        EncryptionKey::blank(P::SET)
    }

    fn decode(_: Backend, public: &[u8], key: &mut EncryptionKey) {
        key.decode(P::SET, public);
    }

    fn encrypt_shared(rho: &SeedA, backend: Backend, r: &[u8], c1: &mut [u8]) -> Sender {
        Sender::begin(P::SET, backend, rho, seed_se::<P>(r), c1, &mut ()).0
    }

    fn encrypt_slot(
        backend: Backend,
        sender: &mut Sender,
        key: &EncryptionKey,
        m: &[u8],
        noise: &[u8; 128],
        c2: &mut [u8],
    ) {
        sender.encrypt(backend, key, m, |e| P::SET.sample(backend, noise, e), c2);
    }

    fn decrypt_shared(
        backend: Backend,
        s: &DecryptionKey,
        _: &[u8],
        c1: &[u8],
        _: &[u8],
    ) -> Receiver {
        s.receive(backend, c1)
    }

    fn decrypt_slot(_: Backend, receiver: &mut Receiver, c2: &[u8], m: &mut [u8]) {
        receiver.decrypt(c2, m);
    }

    fn screen(rho: &SeedA, backend: Backend, candidates: &[&[u8]], c1: &[u8]) -> [Mask; GROUP] {
        frodo::screen(P::SET, backend, rho, candidates.iter().map(|r| seed_se::<P>(r)), c1)
    }
}
