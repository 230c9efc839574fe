//! X25519 as a hybrid's group.

use core::array::from_fn;

use kemkit_kernels::Backend;
use kemkit_kernels::ct::Secret;
use kemkit_kernels::x25519::{self, Point};

use super::group::Group;
use crate::batch::GROUP;

/// X25519 (RFC 7748). Any 32 bytes are a scalar and an element, and a secret of all zeros is no error.
#[derive(Clone, Copy, Debug)]
pub enum X25519 {}

/// The multiples of a point, on the back ends that use them.
#[derive(Clone, Default)]
pub struct Table(x25519::Multiples);

fn array(bytes: &[u8]) -> &[u8; 32] {
    &bytes.as_chunks().0[0]
}

impl Group for X25519 {
    const SCALAR_LEN: usize = 32;
    const ELEMENT_LEN: usize = 32;
    const SECRET_LEN: usize = 32;
    const STACK_LEN: usize = x25519::STACK;

    type Table = Table;

    fn is_scalar(_: &[u8]) -> bool {
        true
    }

    fn is_element(_: &[u8]) -> bool {
        true
    }

    fn public(scalar: &[u8], element: &mut [u8]) {
        element.copy_from_slice(&Backend::current().x25519_base(array(scalar)));
    }

    fn agree(scalar: &[u8], element: &[u8], secret: &mut [u8]) {
        Backend::current().x25519(array(scalar), array(element), &mut secret.as_chunks_mut().0[0]);
    }

    fn tabulate(element: &[u8], table: &mut Table) {
        Backend::current().x25519_tabulate(array(element), &mut table.0);
    }

    fn exchange(
        scalar: &[u8],
        peer: &[u8],
        table: Option<&Table>,
        element: &mut [u8],
        secret: &mut [u8],
    ) {
        let peer = match table {
            Some(table) => Point::Tabulated(array(peer), &table.0),
            None => Point::Encoded(array(peer)),
        };
        let mut products = Secret::<[[u8; 32]; 2]>::ZERO;
        let scalar = array(scalar);
        Backend::current().x25519_each(&[(scalar, Point::Base), (scalar, peer)], &mut *products);
        element.copy_from_slice(&products[0]);
        secret.copy_from_slice(&products[1]);
    }

    fn agree_each(scalar: &[u8], elements: &[&[u8]], secrets: &mut [u8]) {
        let point =
            |i: usize| elements.get(i).map_or(Point::Base, |bytes| Point::Encoded(array(bytes)));
        let products: [_; GROUP] = from_fn(|i| (array(scalar), point(i)));
        Backend::current().x25519_each(&products[..elements.len()], secrets.as_chunks_mut().0);
    }
}
