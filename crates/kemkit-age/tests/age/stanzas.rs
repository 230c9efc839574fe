//! Which stanzas spoil a header, and which are only for someone else.

use kemkit_age::Error;

use crate::{HYBRID, assert_fails, decrypt, key, stanza_for};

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
