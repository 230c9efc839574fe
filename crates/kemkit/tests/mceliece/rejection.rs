//! Bad ciphertexts give the rejection secret, and the decoder's hard cases give the right one.

use aes_gcm::{AeadInOut, KeyInit};
use kemkit::etm::{Cmac, Gmac, Mac, Poly1305};
use kemkit::mceliece::{
    DecapsulationKey, McEliece348864f, McEliece460896f, McEliece6688128f, McEliece6960119f,
    McEliece8192128f, Params, etm,
};
use kemkit_kernels::Backend;
use kemkit_kernels::goppa::{Check, Code, ErrorVector};
use kemkit_testing::{Stream, on_each_backend, replay};
use shake::{ExtendableOutput, Shake256, Update};

fn shake<const N: usize>(parts: &[&[u8]]) -> [u8; N] {
    let mut out = [0; N];
    Shake256::default().chain(parts.concat()).finalize_xof_into(&mut out);
    out
}

/// The position of support element 0, by following it through the Beneš network.
fn position_of_zero(m: usize, control_bits: &[u8]) -> usize {
    (0..2 * m - 1).fold(0, |position, layer| {
        let gap = 1 << layer.min(2 * m - 2 - layer);
        let i = (layer << (m - 1)) + position / (2 * gap) * gap + position % gap;
        position ^ (gap * usize::from(control_bits[i / 8] >> (i % 8) & 1))
    })
}

/// `weight` distinct positions below `n`. `zero` is the first if `with_zero`, and otherwise absent.
fn positions(
    stream: &mut Stream,
    n: usize,
    weight: usize,
    zero: usize,
    with_zero: bool,
) -> Vec<usize> {
    let mut positions = vec![zero];
    while positions.len() <= weight {
        let position = stream.below(n);
        if !positions.contains(&position) {
            positions.push(position);
        }
    }
    positions[usize::from(!with_zero)..][..weight].to_vec()
}

fn vector(positions: &[usize]) -> ErrorVector {
    let mut e = [0; 1024];
    positions.iter().for_each(|i| e[i / 8] |= 1 << (i % 8));
    e
}

type Tagger = fn(&[u8; 32], &[u8]) -> [u8; 16];

const POLY1305: Tagger = |key, message| Backend::current().poly1305(key, message);
const GMAC: Tagger = |key, message| {
    let (cipher, nonce) = (aes_gcm::Aes256Gcm::new(key.into()), [0; 12].into());
    cipher.encrypt_inout_detached(&nonce, message, (&mut [][..]).into()).unwrap().into()
};
const CMAC: Tagger = |key, message| {
    let mac = cmac::Cmac::<aes::Aes256>::new(key.into());
    cmac::Mac::finalize(cmac::Mac::chain_update(mac, message)).into_bytes().into()
};

fn check<P: Params, M: Mac>(code: Code, m: usize, t: usize, tag: Tagger) {
    let (backend, mut stream) = (Backend::current(), Stream::new("mceliece rejection"));
    let (len, n) = (code.error_len(), 8 * code.error_len());
    let (etm_key, expanded, zero) = loop {
        let key = etm::DecapsulationKey::<P, M>::generate_with_rng(&mut stream.rng()).unwrap();
        let expanded = key.to_expanded();
        let zero = position_of_zero(m, &expanded[40 + 2 * t..]);
        if zero < n {
            break (key, expanded, zero);
        }
    };
    let (plain, h) = expanded.split_at(expanded.len() - 32);
    let (trapdoor, s) = plain[32..].split_at(code.trapdoor_len());
    let key = DecapsulationKey::<P>::from_expanded(plain).unwrap();
    let (public, decoder) = (etm_key.encapsulation_key(), backend.goppa_decoder(&code, trapdoor).0);

    let encode = |e: &ErrorVector| {
        let mut syndrome = vec![0; code.syndrome_len()];
        backend.goppa_encode(&code, public.as_bytes(), e, &mut syndrome);
        syndrome
    };
    let seal = |e: &ErrorVector, syndrome: &[u8]| {
        let keys: [u8; 64] = shake(&[&e[..len], h]);
        [syndrome, &tag(keys[32..].try_into().unwrap(), syndrome)].concat()
    };
    let assert_etm_rejects = |ciphertext: &[u8]| {
        let expected: [u8; 32] = shake(&[&shake::<32>(&[s]), ciphertext]);
        assert_eq!(etm_key.decapsulate(ciphertext).unwrap().as_bytes(), expected, "{code:?}");
    };

    let mut bad = Vec::new();
    for with_zero in [false, true] {
        for weight in [0, 1, t - 1, t + 1] {
            bad.push(vector(&positions(&mut stream, n, weight, zero, with_zero)));
        }
    }
    // A random word has a random syndrome.
    bad.extend((0..8).map(|_| {
        let mut word = [0; 1024];
        stream.fill(&mut word[..len]);
        word
    }));
    for e in bad {
        let syndrome = encode(&e);
        let expected: [u8; 32] = shake(&[&[0], s, &syndrome]);
        assert_eq!(key.decapsulate(&syndrome).unwrap().as_bytes(), expected, "{code:?}");

        let mut output = [0; 1024];
        backend.goppa_decode(&decoder, &syndrome, Check::Length, &mut output);
        for guess in [output, e, [0; 1024]] {
            assert_etm_rejects(&seal(&guess, &syndrome));
        }
    }

    // The trap: for t − 1 errors the decoder adds element 0, and so puts out weight t.
    let trap = positions(&mut stream, n, t, zero, true);
    let mut output = [0; 1024];
    backend.goppa_decode(&decoder, &encode(&vector(&trap[1..])), Check::Length, &mut output);
    assert_eq!(output, vector(&trap));

    for with_zero in [false, true] {
        let positions = positions(&mut stream, n, t, zero, with_zero);
        let mut coins: Vec<u8> = positions.iter().flat_map(|&i| (i as u16).to_le_bytes()).collect();
        coins.resize(code.error_coins_len(), 0);
        let (e, syndrome) = (vector(&positions), encode(&vector(&positions)));
        let expected: [u8; 32] = shake(&[&[1], &e[..len], &syndrome]);
        assert_eq!(key.decapsulate(&syndrome).unwrap().as_bytes(), expected, "{code:?}");

        let (ciphertext, secret) = public.encapsulate_with_rng(&mut replay(&coins)).unwrap();
        assert_eq!(ciphertext.as_ref(), seal(&e, &syndrome));
        assert_eq!(etm_key.decapsulate(ciphertext.as_ref()).unwrap(), secret);
        for i in [0, syndrome.len() - 1, syndrome.len(), syndrome.len() + 15] {
            let mut altered = ciphertext;
            altered.as_mut()[i] ^= 1;
            assert_etm_rejects(altered.as_ref());
        }
    }
}

#[test]
fn only_weight_t_under_the_right_tag_is_accepted() {
    on_each_backend(|| {
        check::<McEliece348864f, Poly1305>(Code::N3488_T64, 12, 64, POLY1305);
        check::<McEliece460896f, Gmac>(Code::N4608_T96, 13, 96, GMAC);
        check::<McEliece6688128f, Cmac>(Code::N6688_T128, 13, 128, CMAC);
        check::<McEliece6960119f, Gmac>(Code::N6960_T119, 13, 119, GMAC);
        check::<McEliece8192128f, Poly1305>(Code::N8192_T128, 13, 128, POLY1305);
    });
}
