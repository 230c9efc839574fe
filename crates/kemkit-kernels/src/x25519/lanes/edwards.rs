//! Single points of the Edwards curve −x² + y² = 1 + d x² y², which has the same group as Curve25519.
//!
//! The formulas are those of Hisil, Wong, Carter and Dawson, "Twisted Edwards Curves Revisited". They are
//! complete, so points of small order need no special care.

use super::element::Element;

/// −121665 / 121666.
pub(super) const D: Element =
    Element::ZERO.sub(Element::small(121_665)).mul(&Element::small(121_666).inverse_by_fermat());

/// Extended coordinates: the point is (x / z, y / z), and t = x y / z.
#[derive(Clone, Copy)]
pub(super) struct Point {
    pub x: Element,
    pub y: Element,
    pub z: Element,
    pub t: Element,
}

impl Point {
    /// One of the two points with the Montgomery coordinate `u`, or `None` if `u` is on the twist. It
    /// takes variable time.
    pub const fn lift(u: Element) -> Option<Self> {
        let (y, z) = (u.sub(Element::ONE), u.add(Element::ONE));
        let (yy, zz) = (y.square(), z.square());
        match yy.sub(zz).root_of_ratio(&D.mul(&yy).add(zz)) {
            Some(x) => Some(Self { x: x.mul(&z), y, z, t: x.mul(&y) }),
            None => None,
        }
    }

    /// The point (e / g, h / f).
    #[inline(always)]
    const fn from_fractions(e: &Element, f: &Element, g: &Element, h: &Element) -> Self {
        Self { x: e.mul(f), y: g.mul(h), z: f.mul(g), t: e.mul(h) }
    }

    /// Doubles the point `count` times, which must be at least one.
    pub const fn double(mut self, mut count: usize) -> Self {
        loop {
            let (xx, yy, zz) = (self.x.square(), self.y.square(), self.z.square());
            let (g, h) = (yy.sub(xx), yy.add(xx));
            let (e, f) = (self.x.add(self.y).square().sub(h), zz.add(zz).sub(g));
            if count <= 1 {
                return Self::from_fractions(&e, &f, &g, &h);
            }
            // The next doubling does not read t.
            (self.x, self.y, self.z, count) = (e.times(f), g.times(h), f.times(g), count - 1);
        }
    }

    /// `[self − other, self + other]`, which share most of their work.
    pub const fn difference_and_sum(&self, other: &Self) -> [Self; 2] {
        let (xx, yy) = (self.x.mul(&other.x), self.y.mul(&other.y));
        let (xy, yx) = (self.x.mul(&other.y), self.y.mul(&other.x));
        let (dtt, zz) = (self.t.mul(&other.t).mul(&D), self.z.mul(&other.z));
        let (f, g) = (zz.sub(dtt), zz.add(dtt));
        [
            Self::from_fractions(&xy.sub(yx), &g, &f, &yy.sub(xx)),
            Self::from_fractions(&xy.add(yx), &f, &g, &yy.add(xx)),
        ]
    }
}
