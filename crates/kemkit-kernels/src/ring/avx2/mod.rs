//! The kernels for AVX2.

mod invert;
mod pack;
mod product;
mod sort;

use super::kernels::Kernels;

pub(super) const KERNELS: Kernels = Kernels {
    prepare: product::prepare,
    add_products: product::add_products,
    recombine: product::recombine,
    pack: pack::pack,
    unpack: pack::unpack,
    sort: sort::sort,
    invert_mod_2: invert::mod_2,
    invert_mod_3: invert::mod_3,
};
