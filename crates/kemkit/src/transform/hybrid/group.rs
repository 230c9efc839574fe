//! What a hybrid needs of its classical half.

/// A Diffie-Hellman group, over bytes, in which the strong Diffie-Hellman problem is hard.
///
/// Every slice has exactly the declared length, and each scalar and element has passed its check, so the
/// functions may panic on others. They must not branch on a scalar, or index by one.
pub trait Group: 'static {
    /// The length of a scalar in bytes: at most 96.
    const SCALAR_LEN: usize;
    /// The length of an element in bytes.
    const ELEMENT_LEN: usize;
    /// The length of an agreed secret in bytes: at most 96.
    const SECRET_LEN: usize;
    /// How much stack the functions use at most. That much is wiped after each.
    const STACK_LEN: usize = 32 << 10;

    /// What a prepared key computes ahead for its element, such as a table of multiples. It may be `()`.
    type Table: Default + Send + Sync;

    /// Whether random bytes are a scalar. If not, they are thrown away, so the answer is no secret.
    /// It must almost always be yes: after four refusals, the operation fails.
    fn is_scalar(scalar: &[u8]) -> bool;

    /// Whether a peer's bytes are an element that is safe to multiply by a secret scalar.
    fn is_element(element: &[u8]) -> bool;

    /// Multiplies the generator by a scalar.
    fn public(scalar: &[u8], element: &mut [u8]);

    /// Multiplies an element by a scalar, and writes the secret that the product stands for.
    fn agree(scalar: &[u8], element: &[u8], secret: &mut [u8]);

    /// Fills in the default table for a public key's element.
    fn tabulate(_element: &[u8], _table: &mut Self::Table) {}

    /// A sender's two products: [`public`](Self::public) into `element`, and [`agree`](Self::agree) with
    /// the `peer`'s element into `secret`. If the peer's key is prepared, its table is given too.
    fn exchange(
        scalar: &[u8],
        peer: &[u8],
        _table: Option<&Self::Table>,
        element: &mut [u8],
        secret: &mut [u8],
    ) {
        Self::public(scalar, element);
        Self::agree(scalar, peer, secret);
    }

    /// Does [`agree`](Self::agree) with each of up to eight elements. The secrets follow one another.
    fn agree_each(scalar: &[u8], elements: &[&[u8]], secrets: &mut [u8]) {
        for (i, element) in elements.iter().enumerate() {
            Self::agree(scalar, element, &mut secrets[i * Self::SECRET_LEN..][..Self::SECRET_LEN]);
        }
    }
}
