//! Algorithm names as people type them.

/// Whether two names are equal but for case, `-` and `_`.
pub const fn same_name(a: &str, b: &str) -> bool {
    let (mut a, mut b) = (a.as_bytes(), b.as_bytes());
    loop {
        (a, b) = match (a, b) {
            ([b'-' | b'_', a @ ..], b) | (a, [b'-' | b'_', b @ ..]) => (a, b),
            ([x, a @ ..], [y, b @ ..]) if x.eq_ignore_ascii_case(y) => (a, b),
            _ => return a.is_empty() && b.is_empty(),
        };
    }
}
