//! The five code sizes of the specification, and the lengths that follow from them.

/// The bytes of the longest error vector. Shorter ones are followed by zeros.
pub type ErrorVector = [u8; 1024];

/// μ: how many of the last pivots may move, within ν = 64 columns, in semi-systematic form.
pub(super) const MOVABLE_PIVOTS: usize = 32;

/// A family of binary Goppa codes of length n over GF(2^m) that correct t errors.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Code {
    pub(super) m: usize,
    pub(super) n: usize,
    pub(super) t: usize,
    /// F(y) − y^t as (exponent, coefficient) pairs, where F defines GF(2^mt) over GF(2^m).
    pub(super) extension: &'static [(usize, u16)],
    pub(super) semi_systematic: bool,
}

#[allow(missing_docs)] // The names are those of the specification.
impl Code {
    pub const N3488_T64: Self = Self::new(12, 3488, 64, &[(3, 1), (1, 1), (0, 2)]);
    pub const N4608_T96: Self = Self::new(13, 4608, 96, &[(10, 1), (9, 1), (6, 1), (0, 1)]);
    pub const N6688_T128: Self = Self::new(13, 6688, 128, &[(7, 1), (2, 1), (1, 1), (0, 1)]);
    pub const N6960_T119: Self = Self::new(13, 6960, 119, &[(8, 1), (0, 1)]);
    pub const N8192_T128: Self = Self { n: 8192, ..Self::N6688_T128 };
}

impl Code {
    const fn new(m: usize, n: usize, t: usize, extension: &'static [(usize, u16)]) -> Self {
        Self { m, n, t, extension, semi_systematic: false }
    }

    /// The `f` variant, whose key generation seldom has to start again.
    pub const fn semi_systematic(self) -> Self {
        Self { semi_systematic: true, ..self }
    }

    /// mt: the rows of the parity-check matrix, and the bits of a syndrome.
    pub const fn rows(&self) -> usize {
        self.m * self.t
    }

    /// The bytes of a syndrome.
    pub const fn syndrome_len(&self) -> usize {
        (self.rows() + 7) >> 3
    }

    /// The bytes of an error vector.
    pub const fn error_len(&self) -> usize {
        self.n >> 3
    }

    /// The bytes of one row of the public key.
    pub const fn row_len(&self) -> usize {
        (self.n - self.rows() + 7) >> 3
    }

    /// The bytes of the public key.
    pub const fn public_len(&self) -> usize {
        self.rows() * self.row_len()
    }

    /// The bytes of the column selection c, the Goppa polynomial g and the control bits.
    pub const fn trapdoor_len(&self) -> usize {
        8 + 2 * self.t + ((2 * self.m - 1) << (self.m - 4))
    }

    /// The random bytes of one attempt at a key: FieldOrdering's, then Irreducible's.
    pub const fn key_coins_len(&self) -> usize {
        (4 << self.m) + 2 * self.t
    }

    /// The random bytes of one attempt at FixedWeight.
    pub const fn error_coins_len(&self) -> usize {
        if self.n == 1 << self.m { 2 * self.t } else { 4 * self.t }
    }

    /// Whether the unused bits of a syndrome's last byte are zero.
    pub fn is_syndrome_padded(&self, syndrome: &[u8]) -> bool {
        syndrome[self.syndrome_len() - 1] & padding(self.rows()) == 0
    }

    /// Whether the unused bits of each row's last byte are zero.
    pub fn is_public_key_padded(&self, public: &[u8]) -> bool {
        let unused = padding(self.n - self.rows());
        unused == 0 || (1..=self.rows()).all(|row| public[row * self.row_len() - 1] & unused == 0)
    }
}

/// The unused bits in the last byte of a string of `bits` bits.
pub(super) const fn padding(bits: usize) -> u8 {
    !(0xff >> (bits.wrapping_neg() & 7))
}
