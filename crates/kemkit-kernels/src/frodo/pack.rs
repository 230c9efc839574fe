//! Frodo.Pack and Frodo.Unpack: entries as a string of bits, the most significant first.

/// q = 2^D. The value is D, which is also the number of bytes that eight entries take.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Modulus {
    Bits15 = 15,
    Bits16 = 16,
}

/// Reduces and packs a multiple of eight entries.
pub fn pack(q: Modulus, entries: &[u16], bytes: &mut [u8]) {
    assert_eq!(entries.len() * q as usize, 8 * bytes.len());
    match q {
        Modulus::Bits15 => {
            for (entries, bytes) in entries.as_chunks::<8>().0.iter().zip(bytes.as_chunks_mut().0) {
                let join = |four: &[u16]| {
                    u128::from(four.iter().fold(0, |bits, &e| bits << 15 | u64::from(e & 0x7fff)))
                };
                let [_, packed @ ..] =
                    (join(&entries[..4]) << 60 | join(&entries[4..])).to_be_bytes();
                *bytes = packed;
            }
        }
        Modulus::Bits16 => {
            for (entry, bytes) in entries.iter().zip(bytes.as_chunks_mut().0) {
                *bytes = entry.to_be_bytes();
            }
        }
    }
}

/// Undoes [`pack`].
pub fn unpack(q: Modulus, bytes: &[u8], entries: &mut [u16]) {
    assert_eq!(entries.len() * q as usize, 8 * bytes.len());
    match q {
        Modulus::Bits15 => {
            let groups = entries.as_chunks_mut::<8>().0.iter_mut();
            for (entries, bytes) in groups.zip(bytes.as_chunks::<15>().0) {
                let word = |at: usize| u64::from_be_bytes(bytes[at..].as_chunks().0[0]);
                let (first, second) = (word(0) >> 4, word(7));
                for i in 0..4 {
                    entries[i] = (first >> (45 - 15 * i)) as u16 & 0x7fff;
                    entries[4 + i] = (second >> (45 - 15 * i)) as u16 & 0x7fff;
                }
            }
        }
        Modulus::Bits16 => {
            for (entry, bytes) in entries.iter_mut().zip(bytes.as_chunks().0) {
                *entry = u16::from_be_bytes(*bytes);
            }
        }
    }
}
