//! The public keys that a rule lists, in files of one or several, or in folders of such files.

use std::ffi::OsStr;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use kemkit::any::EncapsulationKey;
use kemkit::keyfile::{self, ReadOptions};
use kemkit_tls::KeySet;
use kemkit_wire::pem;

use crate::age::list::{self, Entries, MAX_ENTRY_LEN};
use crate::files;

const MAX_FILES: usize = 1_000_000;
/// What editors, `patch` and package managers leave beside a file. Reading such a copy would let in
/// a key that has been taken out of the file itself.
const BACKUP_ENDINGS: [&str; 13] = [
    "~",
    "#",
    ".bak",
    ".old",
    ".orig",
    ".rej",
    ".save",
    ".swp",
    ".tmp",
    ".dpkg-old",
    ".dpkg-dist",
    ".rpmsave",
    ".rpmnew",
];

/// What a list is for. Leaving a key out of it is safe only for the first.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Rule {
    Allow,
    Deny,
}

#[derive(Default)]
pub struct KeyList {
    pub keys: KeySet,
    /// What was passed over, for the caller to log.
    pub warnings: Vec<String>,
    /// How many keys were read, with repetitions.
    count: usize,
}

/// Reads every key in `paths`. A list may be empty, so that removing its last key takes effect.
pub fn read(paths: &[PathBuf], rule: Rule) -> Result<KeyList> {
    let mut list = KeyList::default();
    for path in paths {
        let before = list.count;
        if path.is_dir() {
            list.add_folder(path, rule)?
        } else {
            list.add_list(path)?
        }
        if list.count == before {
            // A pipe is empty when it is read again, which nobody means as a change of the rules.
            let name = files::name(path);
            ensure!(!files::is_stream(path), "{name} is empty, or can be read only once");
            list.warnings.push(format!("{name} lists no key"));
        }
    }
    Ok(list)
}

impl KeyList {
    fn add_folder(&mut self, folder: &Path, rule: Rule) -> Result<()> {
        let name = files::name(folder);
        let paths = visible_entries(folder).with_context(|| format!("cannot read {name}"))?;
        ensure!(paths.len() <= MAX_FILES, "{name} has over {MAX_FILES} files");
        let mut passed_over = Vec::new();
        for path in &paths {
            // A link that leads nowhere is an error, since it may have been a key to deny.
            let is_file = || path.metadata().map(|metadata| metadata.is_file());
            if (rule == Rule::Deny || !is_backup(path))
                && is_file().with_context(|| format!("cannot read {}", path.display()))?
            {
                self.add_list(path)?;
            } else {
                let name = path.display();
                ensure!(
                    rule == Rule::Allow,
                    "{name} is no file; name each folder in a --deny of its own"
                );
                passed_over.push(path);
            }
        }
        if let Some(first) = passed_over.first() {
            self.warnings.push(format!(
                "{name}: passed over {} backup(s), folder(s) or special file(s), first {}",
                passed_over.len(),
                first.display()
            ));
        }
        Ok(())
    }

    fn add_list(&mut self, path: &Path) -> Result<()> {
        let ((source, size), name) = (files::open(path)?, files::name(path));
        let start = files::read_from(&source, size, MAX_ENTRY_LEN)
            .with_context(|| format!("cannot read {name}"))?;
        // A key in DER is a file of its own, and has no lines.
        if pem::boundaries(&start).next().is_none()
            && let key @ (Ok(_) | Err(keyfile::Error::PasswordRequired)) =
                keyfile::read(&start, &ReadOptions::default())
        {
            return list::public_key(key).and_then(|key| self.add(&key, None)).context(name);
        }
        let warning = list::read(path, start.chain(&source), self).context(name)?.warning;
        self.warnings.extend(warning);
        Ok(())
    }
}

impl Entries for KeyList {
    const NOUN: &'static str = "key";
    const MAX_BLOCK_LEN: usize = keyfile::MAX_LEN;
    const TAKES_TEAMS: bool = false;

    fn add(&mut self, key: &EncapsulationKey, _: Option<&str>) -> Result<()> {
        if key.algorithm().is_single_use() {
            bail!(kemkit::Error::SingleUse);
        }
        self.keys.insert(key);
        self.count += 1;
        Ok(())
    }
}

/// A folder's entries in order, without the hidden ones. Kubernetes keeps each version of a volume in
/// a hidden folder, and gives the files of the current one visible links through `..data`.
fn visible_entries(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for entry in folder.read_dir()? {
        let entry = entry?;
        if !entry.file_name().as_encoded_bytes().starts_with(b".") {
            paths.push(entry.path());
        }
        if paths.len() > MAX_FILES {
            break;
        }
    }
    paths.sort_unstable();
    Ok(paths)
}

fn is_backup(path: &Path) -> bool {
    let name = path.file_name().map_or(&[][..], OsStr::as_encoded_bytes);
    BACKUP_ENDINGS.iter().any(|ending| name.ends_with(ending.as_bytes()))
}

#[cfg(test)]
mod tests {
    use std::fs;

    use kemkit::any::DecapsulationKey;
    use tempfile::TempDir;

    use super::*;

    fn read(paths: &[PathBuf]) -> Result<KeyList> {
        super::read(paths, Rule::Allow)
    }

    fn private(number: u8) -> DecapsulationKey {
        DecapsulationKey::from_seed("X-Wing".parse().unwrap(), &[number; 32]).unwrap()
    }

    fn public(number: u8) -> EncapsulationKey {
        private(number).encapsulation_key()
    }

    fn pem(number: u8) -> String {
        keyfile::write_public(&public(number)).unwrap()
    }

    fn folder_of(files: &[(&str, &[u8])]) -> TempDir {
        let folder = TempDir::new().unwrap();
        for (name, contents) in files {
            let path = folder.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, contents).unwrap();
        }
        folder
    }

    fn numbers_in(list: &KeyList) -> Vec<u8> {
        (0..60).filter(|&number| list.keys.contains(&public(number))).collect()
    }

    #[test]
    fn a_file_may_be_long_and_written_by_hand() {
        let age = kemkit_age::encode_recipient(&public(1)).unwrap();
        let commented_out = String::from_iter(pem(2).lines().map(|line| format!("# {line}\n")));
        let many = String::from_iter((10..60).map(pem));
        let text = format!(
            "\u{feff}# Staff\n\n{age}\n{commented_out}  three.der\n{}{many}",
            pem(0).trim_end()
        );
        let der = keyfile::write_public_der(&public(3)).unwrap();
        let folder =
            folder_of(&[("list", text.replace('\n', "\r\n").as_bytes()), ("three.der", &der)]);
        let list = read(&[folder.path().join("list")]).unwrap();
        assert!(text.len() > MAX_ENTRY_LEN && list.warnings.is_empty());
        assert_eq!(numbers_in(&list), Vec::from_iter([0, 1, 3].into_iter().chain(10..60)));
    }

    #[test]
    fn two_key_files_may_be_joined() {
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/inputs/two-clients.pub");
        let blocks = keyfile::read_blocks(&fs::read(&path).unwrap(), "PUBLIC KEY").unwrap();
        let list = read(&[path]).unwrap();
        let is_listed = |der| {
            list.keys
                .contains(&keyfile::read(der, &ReadOptions::default()).unwrap().encapsulation_key())
        };
        assert!(list.keys.len() == 2 && is_listed(&blocks[0]) && is_listed(&blocks[1]));
    }

    #[test]
    fn a_folders_backups_and_hidden_files_are_passed_over() {
        let der = keyfile::write_public_der(&public(1)).unwrap();
        let [kept, old] = [0, 2].map(|number| pem(number).into_bytes());
        let folder = folder_of(&[
            ("a", &kept),
            ("b.der", &der),
            ("a~", &old),
            ("#a#", &old),
            ("a.pub.bak", &old),
            (".a.swp", b"\0"),
            ("retired/c.pub", &old),
        ]);
        let list = read(&[folder.path().into()]).unwrap();
        assert_eq!(numbers_in(&list), [0, 1]);
        assert!(list.warnings.concat().contains("passed over 4 "), "{:?}", list.warnings);
    }

    #[test]
    fn no_visible_key_is_left_out_of_a_denial() {
        let folder = folder_of(&[("a.pub.old", pem(0).as_bytes()), ("b~", pem(1).as_bytes())]);
        let denied = || super::read(&[folder.path().into()], Rule::Deny);
        assert_eq!(numbers_in(&denied().unwrap()), [0, 1]);
        fs::create_dir(folder.path().join("retired")).unwrap();
        assert!(denied().err().unwrap().to_string().contains("retired is no file"));
    }

    #[cfg(unix)]
    #[test]
    fn a_kubernetes_volume_gives_its_current_version() {
        let folder = folder_of(&[("..1/a", pem(0).as_bytes()), ("..2/a", pem(1).as_bytes())]);
        let link = |to, name| std::os::unix::fs::symlink(to, folder.path().join(name)).unwrap();
        link("..2", "..data");
        link("..data/a", "a");
        let list = read(&[folder.path().into()]).unwrap();
        assert_eq!((numbers_in(&list), list.warnings.len()), (vec![1], 0));
        link("..data/gone", "gone");
        assert!(read(&[folder.path().into()]).is_err());
    }

    #[test]
    fn an_empty_list_is_no_error() {
        let (folder, empty) = (folder_of(&[("list", b"# Nobody\n")]), folder_of(&[]));
        let list = read(&[folder.path().join("list"), empty.path().into()]).unwrap();
        assert_eq!((list.keys.len(), list.warnings.len()), (0, 2));
    }

    #[test]
    fn a_mistake_is_named_with_its_file() {
        let secret = keyfile::write_private(&private(0), keyfile::Form::Seed).unwrap();
        let secret_der = keyfile::read_blocks(secret.as_bytes(), "PRIVATE KEY").unwrap().remove(0);
        for (contents, cause) in [
            ((pem(1) + &secret).into_bytes(), "it is a private key"),
            (secret_der.to_vec(), "it is a private key"),
            (
                kemkit_age::encode_identity(&private(0)).unwrap().as_bytes().into(),
                "it is a private key",
            ),
            ((pem(1) + &pem(2)[..900]).into_bytes(), "no END line"),
            (format!("{}sha256:{}", pem(1), "ab".repeat(32)).into_bytes(), "it is not"),
            (vec![0; 100_000], "too long"),
        ] {
            let folder = folder_of(&[("good", pem(3).as_bytes()), ("mistake", &contents)]);
            let error = format!("{:#}", read(&[folder.path().into()]).err().unwrap());
            assert!(error.contains("mistake: ") && error.contains(cause), "{error}");
        }
    }
}
