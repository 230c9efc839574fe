//! X25519 as a hybrid's group.

use kemkit_kernels::Backend;

use super::group::Group;

/// X25519 (RFC 7748). Any 32 bytes are a scalar and an element, and a secret of all zeros is no error.
#[derive(Clone, Copy, Debug)]
pub enum X25519 {}

impl Group for X25519 {
    const SCALAR_LEN: usize = 32;
    const ELEMENT_LEN: usize = 32;
    const SECRET_LEN: usize = 32;
    const STACK_LEN: usize = 2 << 10;

    fn is_scalar(_: &[u8]) -> bool {
        true
    }

    fn is_element(_: &[u8]) -> bool {
        true
    }

    fn public(scalar: &[u8], element: &mut [u8]) {
        element.copy_from_slice(&Backend::current().x25519_base(&scalar.as_chunks().0[0]));
    }

    fn agree(scalar: &[u8], element: &[u8], secret: &mut [u8]) {
        let (scalar, element) = (&scalar.as_chunks().0[0], &element.as_chunks().0[0]);
        Backend::current().x25519(scalar, element, &mut secret.as_chunks_mut().0[0]);
    }
}
