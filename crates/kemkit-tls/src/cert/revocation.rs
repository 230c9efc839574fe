//! Matching revocation lists to the trusted authorities, and applying them.

use std::iter::successors;
use std::time::SystemTime;

use super::certificate::Certificate;
use super::crl::Crl;
use super::error::Error;

/// The lists of each trusted authority, in the authorities' order. It is empty if there are no lists.
#[derive(Default)]
pub struct Revocations(Vec<Issuer>);

struct Issuer {
    certificate: Certificate,
    /// There is at least one, and its signature has been verified.
    lists: Vec<Crl>,
    /// The index of the trusted authority that certified this one, if it is an intermediate.
    parent: Option<usize>,
}

impl Revocations {
    /// An authority without a list is an error. Otherwise a forgotten file would let in everyone whom
    /// that authority has revoked, while the settings seem to check revocation.
    pub fn new(authorities: &[Certificate], lists: &[Crl]) -> Result<Self, Error> {
        if lists.is_empty() {
            return Ok(Self::default());
        }
        lists.iter().try_for_each(|list| list.verify(authorities))?;
        let issuer = |certificate: &Certificate| {
            let lists = Vec::from_iter(lists.iter().filter(|it| it.is_from(certificate)).cloned());
            if lists.is_empty() {
                return Err(Error::NoCrl { authority: certificate.subject() });
            }
            let parent = authorities.iter().position(|other| certificate.is_issued_by(other));
            let parent = parent.filter(|_| !certificate.is_issued_by(certificate));
            Ok(Issuer { certificate: certificate.clone(), lists, parent })
        };
        authorities.iter().map(issuer).collect::<Result<_, _>>().map(Self)
    }

    /// Checks `leaf`, whose path has `depth` intermediates, and ends at the authority that has the
    /// certificates `roots`. Dates are checked last, so that even a stale list revokes.
    pub fn check(
        &self,
        leaf: &Certificate,
        depth: usize,
        roots: &[usize],
        now: SystemTime,
    ) -> Result<(), Error> {
        // Only trusted authorities have lists, so nothing would say whether this leaf is revoked.
        if depth > 0 && !self.0.is_empty() {
            return Err(Error::NoCrl { authority: leaf.issuer() });
        }
        let mut dates = Ok(());
        for &root in roots {
            let issuers = successors(self.0.get(root), |issuer| self.0.get(issuer.parent?));
            let mut certificate = leaf;
            // Authorities that have certified each other would make the walk endless.
            for issuer in issuers.take(self.0.len()) {
                if issuer.lists.iter().any(|list| list.revokes(certificate)) {
                    return Err(Error::Revoked { serial: certificate.serial() });
                }
                let verdicts = issuer.lists.iter().map(|list| list.ensure_current(now));
                dates = dates.and(verdicts.reduce(Result::or).unwrap_or(Err(Error::StaleCrl)));
                certificate = &issuer.certificate;
            }
        }
        dates
    }
}
