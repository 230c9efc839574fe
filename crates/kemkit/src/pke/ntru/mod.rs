//! The deterministic encryption scheme of Chen and others, "NTRU" (round 3), for ntruhps2048509.

mod encoding;
mod ring;

use kemkit_kernels::Backend;
use kemkit_kernels::ct::{Mask, Secret, SecretSlice};

pub(crate) use self::encoding::{COINS_LEN, POLY_LEN, padding};
use self::encoding::{
    TRITS_LEN, pack, pack_trits, sample, unpack, unpack_trits, unpack_with_zero_sum, weight_error,
};
use self::ring::{
    Multiplier, N, Poly, add_multiple, invert, lift, map, reduce, reduce_to_trits, sum, unlift,
};

/// The length of f ‖ f_p ‖ h_q.
pub(crate) const PRIVATE_LEN: usize = 2 * TRITS_LEN + POLY_LEN;

/// r ‖ m, packed.
pub(crate) type Message = Secret<[u8; 2 * TRITS_LEN]>;

fn pack_message([r, m]: &[Poly; 2], message: &mut Message) {
    pack_trits(r, &mut message[..TRITS_LEN]);
    pack_trits(m, &mut message[TRITS_LEN..]);
}

fn is_zero(error: u16) -> Mask {
    Mask::equal(&error.to_le_bytes(), &[0; 2])
}

/// h.
pub(crate) struct EncryptionKey(Multiplier);

impl EncryptionKey {
    pub fn decode(backend: Backend, public: &[u8]) -> Self {
        let mut h = [0; 512];
        unpack_with_zero_sum(backend, public, &mut h);
        Self(Multiplier::new(backend, &h))
    }

    /// Samples a message (r, m), and writes c = r·h + m.
    #[inline(never)]
    pub fn encrypt(
        &self,
        backend: Backend,
        coins: &[u8; COINS_LEN],
        message: &mut Message,
        ciphertext: &mut [u8],
    ) {
        let mut polys = Secret::<[Poly; 2]>::ZERO;
        sample(backend, coins, &mut polys);
        pack_message(&polys, message);
        let [r, m] = &mut *polys;
        lift(r);
        lift(m);
        self.0.apply(backend, r);
        add_multiple(r, 1, m);
        pack(backend, r, ciphertext);
    }
}

pub(crate) struct DecryptionKey {
    f: Multiplier,
    /// 1/f modulo 3 and Φₙ.
    f_p: Multiplier,
    /// 1/h modulo q and Φₙ.
    h_q: Multiplier,
    encoded: SecretSlice<u8>,
}

impl DecryptionKey {
    /// Makes a key, and writes its public key.
    #[inline(never)]
    pub fn generate(backend: Backend, coins: &[u8; COINS_LEN], public: &mut [u8]) -> Self {
        let mut polys = Secret::<[Poly; 2]>::ZERO;
        sample(backend, coins, &mut polys);
        Self::complete(backend, &mut polys, public)
    }

    /// DPKE_Key_Pair, from the trits of f and g. One inversion gives both h = 3g/f and its inverse.
    #[inline(never)]
    fn complete(backend: Backend, [f, g]: &mut [Poly; 2], public: &mut [u8]) -> Self {
        let (mut encoded, mut t) = (SecretSlice::zeroed(PRIVATE_LEN), Secret::<Poly>::ZERO);
        backend.invert_mod_3(f, &mut t);
        pack_trits(f, &mut encoded[..TRITS_LEN]);
        pack_trits(&t, &mut encoded[TRITS_LEN..2 * TRITS_LEN]);
        lift(&mut t);
        let f_p = Multiplier::new(backend, &t);

        lift(f);
        lift(g);
        map(g, |c| c.wrapping_mul(3));
        let (by_f, mut by_g) = (Multiplier::new(backend, f), Multiplier::new(backend, g));
        let (h, h_q) = (g, f);
        by_f.apply(backend, h);
        invert(backend, h);
        *h_q = *h;
        for _ in 0..2 {
            by_g.apply(backend, h);
            by_f.apply(backend, h_q);
        }
        pack(backend, h, public);
        reduce(h_q);
        pack(backend, h_q, &mut encoded[2 * TRITS_LEN..]);
        by_g.set(backend, h_q);
        Self { f: by_f, f_p, h_q: by_g, encoded }
    }

    /// Reads f ‖ f_p ‖ h_q, and writes its public key. It recovers g, and makes the key again from f and g.
    /// The mask says whether that gave the same bytes, and so whether key generation could have.
    #[inline(never)]
    pub fn decode(backend: Backend, encoded: &[u8], public: &mut [u8]) -> (Self, Mask) {
        /// The inverses of n and of 3, modulo 2¹⁶.
        const INVERSES: [u16; 2] = [(N as u16).wrapping_pow(0x7fff), 3u16.wrapping_pow(0x7fff)];

        let mut polys = Secret::<[Poly; 2]>::ZERO;
        let [f, g] = &mut *polys;
        // h is the inverse of h_q, plus the multiple of Φₙ that makes h(1) zero. Then g = f·h/3.
        unpack(backend, &encoded[2 * TRITS_LEN..], g);
        invert(backend, g);
        let mean = sum(g).wrapping_mul(INVERSES[0]);
        map(g, |c| c.wrapping_sub(mean).wrapping_mul(INVERSES[1]));
        unpack_trits(&encoded[..TRITS_LEN], f);
        lift(f);
        Multiplier::new(backend, f).apply(backend, g);
        let error = unlift(f) | unlift(g) | g[N - 1] | weight_error(g);

        let key = Self::complete(backend, &mut polys, public);
        let is_valid = is_zero(error) & Mask::equal(&key.encoded, encoded);
        (key, is_valid)
    }

    /// f ‖ f_p ‖ h_q.
    pub fn as_bytes(&self) -> &[u8] {
        &self.encoded
    }

    /// DPKE_Decrypt. The mask says whether r and m are a possible message. If so, they encrypt to exactly
    /// this ciphertext, so nothing needs encrypting again.
    #[inline(never)]
    pub fn decrypt(&self, backend: Backend, ciphertext: &[u8], message: &mut Message) -> Mask {
        let mut polys = Secret::<[Poly; 2]>::ZERO;
        let [r, m] = &mut *polys;
        unpack_with_zero_sum(backend, ciphertext, r);

        // c·f = 3g·r + m·f, with no coefficient wrapping around q. So modulo 3 it is m·f.
        *m = *r;
        self.f.apply(backend, m);
        reduce_to_trits(m);
        lift(m);
        self.f_p.apply(backend, m);
        reduce_to_trits(m);
        let mut error = weight_error(m) | u16::from(padding(ciphertext));

        // r = (c − m)/h.
        lift(m);
        add_multiple(r, -1, m);
        self.h_q.apply(backend, r);
        reduce(r);
        error |= unlift(r) | unlift(m);
        pack_message(&polys, message);
        is_zero(error)
    }
}
