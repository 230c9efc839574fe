//! Counting a server's clients, with unfinished handshakes apart from connections.
//!
//! Anyone can open a socket and stay silent. So a new handshake is never refused: at the limit, the
//! oldest handshake of the source that has the most is evicted. Only a client that has finished its
//! handshake takes one of the connections' places.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::net::{IpAddr, Ipv6Addr};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anyhow::{Result, anyhow, ensure};

use super::limits::Limits;

/// An IPv4 address, or an IPv6 /64 network, since one host can use all of that.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Source(IpAddr);

impl From<IpAddr> for Source {
    fn from(address: IpAddr) -> Self {
        Self(match address.to_canonical() {
            IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into(),
            address => address,
        })
    }
}

/// Handshakes are numbered in the order of their arrival.
type Number = u64;

struct Clients<H> {
    by_source: HashMap<Source, BTreeMap<Number, H>>,
    /// Each source, ordered by how many handshakes it has and then by the age of its oldest.
    ranking: BTreeSet<(usize, Reverse<Number>, Source)>,
    arrivals: Number,
    handshakes: usize,
    connections: usize,
}

impl<H> Clients<H> {
    /// Changes the handshakes of one source, and keeps the ranking and the total in step.
    fn update<T>(
        &mut self,
        source: Source,
        change: impl FnOnce(&mut BTreeMap<Number, H>) -> T,
    ) -> T {
        let mut own = self.by_source.remove(&source).unwrap_or_default();
        if let Some(&oldest) = own.keys().next() {
            self.ranking.remove(&(own.len(), Reverse(oldest), source));
            self.handshakes -= own.len();
        }
        let result = change(&mut own);
        if let Some(&oldest) = own.keys().next() {
            self.ranking.insert((own.len(), Reverse(oldest), source));
            self.handshakes += own.len();
            self.by_source.insert(source, own);
        }
        result
    }
}

/// A server's clients. `H` is the handle by which the server ends an evicted handshake.
pub struct Admission<H> {
    limits: Limits,
    clients: Mutex<Clients<H>>,
}

impl<H> Admission<H> {
    pub fn new(limits: Limits) -> Arc<Self> {
        let clients = Clients {
            by_source: HashMap::new(),
            ranking: BTreeSet::new(),
            arrivals: 0,
            handshakes: 0,
            connections: 0,
        };
        Arc::new(Self { limits, clients: Mutex::new(clients) })
    }

    fn clients(&self) -> MutexGuard<'_, Clients<H>> {
        self.clients.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Counts a new handshake. If that is one too many, it also returns the handle of an older one,
    /// which the caller must end.
    pub fn admit(self: &Arc<Self>, from: IpAddr, handle: H) -> (Ticket<H>, Option<H>) {
        let (mut clients, source) = (self.clients(), Source::from(from));
        let number = clients.arrivals;
        clients.arrivals += 1;
        clients.update(source, |own| own.insert(number, handle));

        let is_over = clients.handshakes > self.limits.handshakes;
        let victim = clients.ranking.last().copied().filter(|_| is_over);
        let evicted = victim.and_then(|(_, Reverse(oldest), source)| {
            clients.update(source, |own| own.remove(&oldest))
        });
        (Ticket { admission: Arc::clone(self), source, number, is_established: false }, evicted)
    }
}

/// One client's place. Dropping the ticket frees it.
pub struct Ticket<H> {
    admission: Arc<Admission<H>>,
    source: Source,
    number: Number,
    is_established: bool,
}

impl<H> Ticket<H> {
    /// Counts the client as a connection from now on. It fails if the handshake has been evicted, or
    /// if the connections are at their limit.
    pub fn establish(&mut self) -> Result<()> {
        let (mut clients, limit) = (self.admission.clients(), self.admission.limits.connections);
        ensure!(clients.connections < limit, "refused at the limit of {limit} connections");
        clients
            .update(self.source, |own| own.remove(&self.number))
            .ok_or_else(|| self.eviction())?;
        clients.connections += 1;
        self.is_established = true;
        Ok(())
    }

    pub fn is_evicted(&self) -> bool {
        let clients = self.admission.clients();
        let is_waiting =
            clients.by_source.get(&self.source).is_some_and(|own| own.contains_key(&self.number));
        !self.is_established && !is_waiting
    }

    /// The error of an evicted handshake.
    pub fn eviction(&self) -> anyhow::Error {
        anyhow!(
            "evicted at the limit of {} unfinished handshakes",
            self.admission.limits.handshakes
        )
    }
}

impl<H> Drop for Ticket<H> {
    fn drop(&mut self) {
        let mut clients = self.admission.clients();
        clients.connections -= usize::from(self.is_established);
        clients.update(self.source, |own| own.remove(&self.number));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The positions of the handshakes that are evicted, in order, as these addresses arrive.
    fn evictions(handshakes: usize, addresses: &[&str]) -> Vec<usize> {
        let admission = Admission::new(Limits { handshakes, connections: 1 });
        let arrivals = addresses.iter().enumerate();
        let admitted =
            Vec::from_iter(arrivals.map(|(n, from)| admission.admit(from.parse().unwrap(), n)));
        admitted.iter().filter_map(|(_, evicted)| *evicted).collect()
    }

    #[test]
    fn the_source_with_the_most_handshakes_loses_its_oldest() {
        let [a, b, c, d] = ["192.0.2.1", "192.0.2.2", "192.0.2.3", "192.0.2.4"];
        assert_eq!(evictions(3, &[a, b, b, b, b, c]), [1, 2, 3]);
        assert_eq!(evictions(3, &[b, a, c, d, b]), [0, 1]);
        assert_eq!(evictions(1, &[a, b, b]), [0, 1]);
    }

    #[test]
    fn an_ipv6_network_is_one_source_and_so_is_an_ipv4_address_in_either_form() {
        assert_eq!(evictions(2, &["2001:db8:0:1::1", "2001:db8::1", "2001:db8::ffff:2"]), [1]);
        assert_eq!(evictions(2, &["::ffff:192.0.2.2", "::ffff:192.0.2.1", "192.0.2.1"]), [1]);
    }

    #[test]
    fn a_connection_is_never_evicted_and_every_place_is_given_back() {
        let admission = Admission::new(Limits { handshakes: 1, connections: 1 });
        let admit = |handle| admission.admit([192, 0, 2, 1].into(), handle);
        let (mut first, _) = admit(1);
        first.establish().unwrap();
        let ((mut second, none), (mut third, evicted)) = (admit(2), admit(3));
        assert_eq!((none, evicted), (None, Some(2)));
        assert_eq!([&first, &second, &third].map(Ticket::is_evicted), [false, true, false]);
        assert!(third.establish().unwrap_err().to_string().starts_with("refused"));

        drop(first);
        assert!(second.establish().unwrap_err().to_string().starts_with("evicted"));
        third.establish().unwrap();
        drop((second, third, admit(4)));
        let clients = admission.clients();
        assert_eq!((clients.handshakes, clients.connections), (0, 0));
        assert!(clients.by_source.is_empty() && clients.ranking.is_empty());
    }
}
