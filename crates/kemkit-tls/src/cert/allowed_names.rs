//! The names that a peer's certificate must have one of.

use std::collections::HashSet;

use x509_cert::ext::pkix::name::GeneralName;

use super::error::Error;
use super::name;

/// With no entries, it allows every certificate.
#[derive(Default)]
pub struct AllowedNames(HashSet<Entry>);

/// DNS names are in lower case.
#[derive(PartialEq, Eq, Hash)]
enum Entry {
    Address(Vec<u8>),
    Host(String),
    /// What follows `*.`.
    ChildrenOf(String),
}

impl AllowedNames {
    pub fn new(names: &[String]) -> Result<Self, Error> {
        let entry = |text: &String| {
            let parent = text.strip_prefix("*.");
            Ok(match (parent, name::alternative(parent.unwrap_or(text))) {
                (None, Ok(GeneralName::IpAddress(octets))) => {
                    Entry::Address(octets.as_bytes().into())
                }
                (None, Ok(_)) => Entry::Host(text.to_ascii_lowercase()),
                (Some(parent), Ok(GeneralName::DnsName(_))) if !parent.contains('*') => {
                    Entry::ChildrenOf(parent.to_ascii_lowercase())
                }
                _ => return Err(Error::InvalidName { name: text.clone() }),
            })
        };
        names.iter().map(entry).collect::<Result<_, _>>().map(Self)
    }

    pub fn allow_one_of(&self, names: &[GeneralName]) -> bool {
        self.0.is_empty() || names.iter().any(|name| self.allow(name))
    }

    /// A `*` in the certificate is a label like any other. So the holder of `*.example.com` does not
    /// pass for the one host that a rule singles out.
    fn allow(&self, name: &GeneralName) -> bool {
        match name {
            GeneralName::IpAddress(octets) => {
                self.0.contains(&Entry::Address(octets.as_bytes().into()))
            }
            GeneralName::DnsName(host) => {
                let host = host.as_str().to_ascii_lowercase();
                let is_child = host.split_once('.').is_some_and(|(label, parent)| {
                    !label.is_empty() && self.0.contains(&Entry::ChildrenOf(parent.into()))
                });
                is_child || self.0.contains(&Entry::Host(host))
            }
            _ => false,
        }
    }
}
