//! Preparing the long-term keys of peers who come back.

use kemkit::any::EncapsulationKey;

use crate::recent::Recent;

#[derive(Clone)]
enum Entry {
    Unprepared { uses: u32 },
    Prepared(EncapsulationKey),
}

#[derive(Default)]
pub struct PreparedKeys(Recent<Entry>);

impl PreparedKeys {
    /// Counts one use of an accepted `key`, and returns it, prepared if that pays.
    pub fn for_use(&self, key: &EncapsulationKey, fingerprint: &[u8; 32]) -> EncapsulationKey {
        let uses = match self.0.get(fingerprint) {
            // A fingerprint covers only the bytes, which can be a key of two algorithms.
            Some(Entry::Prepared(prepared)) if prepared.algorithm() == key.algorithm() => {
                return prepared;
            }
            Some(Entry::Unprepared { uses }) => uses,
            _ => 0,
        };
        if uses < key.algorithm().plain_uses() {
            self.0.insert(fingerprint, Entry::Unprepared { uses: uses + 1 });
            return key.clone();
        }
        let prepared = key.prepare();
        self.0.insert(fingerprint, Entry::Prepared(prepared.clone()));
        prepared
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_is_prepared_for_its_second_use_and_only_as_its_own_algorithm() {
        let [aes, shake] = ["FrodoKEM-640-AES", "FrodoKEM-640-SHAKE"]
            .map(|name| EncapsulationKey::from_bytes(name.parse().unwrap(), &[7; 9616]).unwrap());
        let (keys, fingerprint) = (PreparedKeys::default(), aes.fingerprint());
        let is_prepared_for_use = |key| {
            assert_eq!(keys.for_use(key, &fingerprint), *key);
            matches!(keys.0.get(&fingerprint), Some(Entry::Prepared(_)))
        };
        let uses = [&aes, &aes, &aes, &shake];
        assert_eq!(uses.map(is_prepared_for_use), [false, true, true, false]);
    }
}
