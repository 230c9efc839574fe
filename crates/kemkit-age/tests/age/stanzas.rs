//! Which stanzas spoil a header, and which are only for someone else.

use base64::Engine;
use base64::prelude::BASE64_STANDARD_NO_PAD as BASE64;
use kemkit_age::{Error, encode_identity};

use crate::{HYBRID, assert_fails, decrypt, encrypt, key, recipients, stanza_for};

/// What a stranger of `algorithm` makes of a header, before its MAC can be checked.
fn open(algorithm: &str, stanzas: &str) -> Result<Vec<u8>, Error> {
    let file = format!("age-encryption.org/v1\n-> {stanzas}--- {}\n{:32}", "A".repeat(43), "");
    decrypt(&key(algorithm, "stranger"), file.as_bytes())
}

#[test]
fn a_malformed_stanza_of_ours_is_an_error_whatever_its_algorithm() {
    let good = stanza_for(&key(HYBRID, "a"));
    let (line, body) = good.split_once('\n').unwrap();
    let cut = |len: usize| &line[..line.len() - len];
    for stanza in [
        format!("kemkit-mkem-v1 {HYBRID}\n{body}"),
        format!("{line} more\n{body}"),
        format!("{line}==\n{body}"),
        format!("{}B\n{body}", cut(1)),
        format!("{}\n{body}", cut(2)),
        format!("{line}AAAA\n{body}"),
        format!("{line}\n{}\n", "A".repeat(42)),
        format!("{line}\n{}\n", "A".repeat(44)),
        format!("{line}\n{}B\n", "A".repeat(42)),
    ] {
        for algorithm in [HYBRID, "mKEM-512"] {
            assert_fails!(open(algorithm, &stanza), Error::DamagedHeader);
        }
    }
}

#[test]
fn a_malformed_x_wing_stanza_is_an_error() {
    let good = stanza_for(&key("X-Wing", "a"));
    assert_fails!(open("X-Wing", &good), Error::NotAddressed);
    assert_fails!(open("X-Wing", "MLKEM768X25519 !\n\n"), Error::NotAddressed);

    let (line, body) = good.split_once('\n').unwrap();
    let enc = BASE64.decode(line.split_once(' ').unwrap().1).unwrap();
    let with_enc = |enc: &[u8]| format!("mlkem768x25519 {}\n{body}", BASE64.encode(enc));
    for stanza in [
        format!("mlkem768x25519\n{body}"),
        format!("{line} more\n{body}"),
        format!("{line}==\n{body}"),
        format!("{}B\n{body}", &line[..line.len() - 1]),
        with_enc(&enc[1..]),
        with_enc(&[&enc[..], &[9]].concat()),
        with_enc(&[&enc[..1088], &[0; 32]].concat()),
        with_enc(&[&enc[..1088], &[1], &[0; 31]].concat()),
        format!("{line}\n{}\n", "A".repeat(42)),
        format!("{line}\n{}\n", "A".repeat(44)),
    ] {
        assert_fails!(open("X-Wing", &stanza), Error::DamagedHeader);
    }
}

#[test]
fn an_x_wing_stanza_opens_at_any_position_and_a_malformed_one_is_noticed_at_any() {
    let keys = Vec::from_iter((0..19).map(|i| key("X-Wing", &i.to_string())));
    let file = encrypt(&recipients(&keys), b"plans");
    for key in &keys {
        assert_eq!(decrypt(key, &file[..]).unwrap(), b"plans");
    }
    assert_fails!(decrypt(&key("X-Wing", "stranger"), &file[..]), Error::NotAddressed);

    let other = stanza_for(&keys[0]);
    let malformed = other.replacen('\n', " more\n", 1);
    for before in [0, 7, 8] {
        let header = |last: &[&str]| [&vec![&other[..]; before], last].concat().join("-> ");
        assert_fails!(open("X-Wing", &header(&[&malformed, &other])), Error::DamagedHeader);
        assert_fails!(open("X-Wing", &header(&[&other, &malformed])), Error::DamagedHeader);
    }
}

#[test]
fn x_wing_stanzas_agree_with_the_age_crate() {
    let keys = [key("X-Wing", "a"), key("X-Wing", "b")];
    let identity: age::pq::Identity = encode_identity(&keys[1]).unwrap().parse().unwrap();
    let theirs = age::encrypt(&identity.to_public(), b"plans").unwrap();
    assert_eq!(decrypt(&keys[1], &theirs[..]).unwrap(), b"plans");
    assert_eq!(age::decrypt(&identity, &encrypt(&recipients(&keys), b"plans")).unwrap(), b"plans");
}

#[test]
fn other_tags_and_later_algorithms_are_passed_over() {
    let good = stanza_for(&key(HYBRID, "a"));
    let body = good.split_once('\n').unwrap().1;
    for stanza in [
        good.clone(),
        "kemkit-mkem-v2\n\n".to_owned(),
        format!("kemkit-mkem-v1 mKEM-Later !\n{body}"),
        format!("kemkit-mkem-v1 mkem768 !\n{body}"),
        format!("kemkit-mkem-v1 X-Wing !\n{body}"),
        format!("other\n{}\n\n", "A".repeat(64)),
    ] {
        assert_fails!(open(HYBRID, &stanza), Error::NotAddressed);
    }
}

#[test]
fn a_body_ends_with_a_short_line() {
    for body in [String::new(), "A".repeat(64) + "\n"] {
        for after in ["", "-> next\n\n"] {
            assert_fails!(open(HYBRID, &format!("other\n{body}{after}")), Error::DamagedHeader);
        }
    }
}

#[test]
fn a_second_csidh_stanza_spoils_the_header() {
    for (algorithm, is_refused) in [("mKEM-CSIDH-512", true), (HYBRID, false)] {
        let good = stanza_for(&key(algorithm, "a"));
        assert_fails!(open(algorithm, &good), Error::NotAddressed);
        let error = open(algorithm, &format!("{good}-> {good}")).unwrap_err();
        assert_eq!(matches!(error, Error::DamagedHeader), is_refused, "{error}");
    }
}

#[test]
fn progress_counts_the_slots_of_each_stanza() {
    let mut all = recipients(&[key(HYBRID, "a"), key(HYBRID, "b"), key("mKEM-512", "c")]);
    let (report, reports) = std::sync::mpsc::channel();
    all.set_progress(move |count, total| report.send((count, total)).unwrap());
    encrypt(&all, b"");
    assert_eq!(Vec::from_iter(reports.try_iter()), [(2, 2), (1, 1)]);
}
