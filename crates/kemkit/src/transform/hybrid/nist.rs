//! P-256 and P-384 as a hybrid's group, as draft-irtf-cfrg-concrete-hybrid-kems defines them. The
//! arithmetic is RustCrypto's.

use kemkit_kernels::ct::Mask;
use p256::elliptic_curve::group::{Curve as _, Group as _};
use p256::elliptic_curve::ops::Reduce;
use p256::elliptic_curve::point::AffineCoordinates;
use p256::elliptic_curve::{CurveArithmetic, FieldBytes};

use super::group::Group;

/// SEC 1's first byte of an uncompressed point, which is followed by x and y.
const UNCOMPRESSED: u8 = 4;

macro_rules! group {
    ($(#[$doc:meta])* $name:ident: $curve:ty, $len:literal) => {
        $(#[$doc])*
        ///
        /// A scalar is big-endian, an element is an uncompressed point, and a secret is an x-coordinate.
        #[derive(Clone, Copy, Debug)]
        pub enum $name {}

        impl Group for $name {
            const SCALAR_LEN: usize = $len;
            const ELEMENT_LEN: usize = 1 + 2 * $len;
            const SECRET_LEN: usize = $len;
            const STACK_LEN: usize = 8 << 10;

            type Table = ();

            fn is_scalar(scalar: &[u8]) -> bool {
                is_scalar::<$curve>(scalar)
            }

            fn is_element(element: &[u8]) -> bool {
                decode::<$curve>(element).is_some()
            }

            fn public(scalar: &[u8], element: &mut [u8]) {
                public::<$curve>(scalar, element);
            }

            fn agree(scalar: &[u8], element: &[u8], secret: &mut [u8]) {
                agree::<$curve>(scalar, element, secret);
            }
        }
    };
}

group! {
    /// NIST's curve P-256.
    P256: p256::NistP256, 32
}
group! {
    /// NIST's curve P-384.
    P384: p384::NistP384, 48
}

fn reduce<C: CurveArithmetic>(scalar: &[u8]) -> C::Scalar {
    let mut bytes = FieldBytes::<C>::default();
    bytes.copy_from_slice(scalar);
    Reduce::<FieldBytes<C>>::reduce(&bytes)
}

/// Whether 0 < `scalar` < the group's order.
fn is_scalar<C: CurveArithmetic>(scalar: &[u8]) -> bool {
    let reduced: FieldBytes<C> = reduce::<C>(scalar).into();
    let is_zero = Mask::equal(scalar, &FieldBytes::<C>::default());
    // A refused candidate is thrown away, and says nothing of the one that follows it.
    (Mask::equal(scalar, &reduced) & !is_zero).declassify()
}

/// The point, if both coordinates are below p and it is on the curve.
fn decode<C: CurveArithmetic>(element: &[u8]) -> Option<C::AffinePoint> {
    let (&UNCOMPRESSED, coordinates) = element.split_first()? else { return None };
    let (x, y) = coordinates.split_at(coordinates.len() >> 1);
    C::AffinePoint::from_coordinates(x.try_into().ok()?, y.try_into().ok()?).into()
}

fn public<C: CurveArithmetic>(scalar: &[u8], element: &mut [u8]) {
    // Another crate can turn on a table for `mul_by_generator`, which its first call builds far below the
    // stack that is wiped. A plain product uses the same stack in every program.
    let point = (C::ProjectivePoint::generator() * reduce::<C>(scalar)).to_affine();
    element[0] = UNCOMPRESSED;
    let (x, y) = element[1..].split_at_mut(scalar.len());
    x.copy_from_slice(&point.x());
    y.copy_from_slice(&point.y());
}

fn agree<C: CurveArithmetic>(scalar: &[u8], element: &[u8], secret: &mut [u8]) {
    let point = decode::<C>(element).expect("the caller has checked the element");
    let product = C::ProjectivePoint::from(point) * reduce::<C>(scalar);
    secret.copy_from_slice(&product.to_affine().x());
}
