//! Counting a server's clients, with unfinished handshakes apart from connections.
//!
//! Anyone can open a socket and stay silent. So a new handshake is never refused: at the limit, an
//! older one is evicted. It is the oldest of the source that has the most, among the handshakes that
//! are past a grace period, or among all if none is. Only a client that has finished its handshake
//! takes one of the connections' places.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::net::{IpAddr, Ipv6Addr};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow, ensure};

use super::limits::Limits;

/// Long enough for an honest handshake. Without it, one silent socket from each of many sources would
/// make a client with two handshakes the source that has the most.
pub const GRACE: Duration = Duration::from_secs(2);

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

/// Handshakes that are ranked against each other for eviction.
struct Pool<H> {
    by_source: HashMap<Source, BTreeMap<Number, H>>,
    /// Each source, ordered by how many handshakes it has and then by the age of its oldest.
    ranking: BTreeSet<(usize, Reverse<Number>, Source)>,
    len: usize,
}

impl<H> Pool<H> {
    fn new() -> Self {
        Self { by_source: HashMap::new(), ranking: BTreeSet::new(), len: 0 }
    }

    fn contains(&self, source: Source, number: Number) -> bool {
        self.by_source.get(&source).is_some_and(|own| own.contains_key(&number))
    }

    /// The oldest handshake of the source that has the most.
    fn victim(&self) -> Option<(Source, Number)> {
        self.ranking.last().map(|&(_, Reverse(oldest), source)| (source, oldest))
    }

    /// Changes the handshakes of one source, and keeps the ranking and the total in step.
    fn update<T>(
        &mut self,
        source: Source,
        change: impl FnOnce(&mut BTreeMap<Number, H>) -> T,
    ) -> T {
        let mut own = self.by_source.remove(&source).unwrap_or_default();
        if let Some(&oldest) = own.keys().next() {
            self.ranking.remove(&(own.len(), Reverse(oldest), source));
            self.len -= own.len();
        }
        let result = change(&mut own);
        if let Some(&oldest) = own.keys().next() {
            self.ranking.insert((own.len(), Reverse(oldest), source));
            self.len += own.len();
            self.by_source.insert(source, own);
        }
        result
    }
}

struct Clients<H> {
    /// The handshakes within the grace period, and those past it.
    recent: Pool<H>,
    overdue: Pool<H>,
    /// When each recent handshake arrived, and from where.
    arrivals: BTreeMap<Number, (Instant, Source)>,
    next_number: Number,
    connections: usize,
    limits: Limits,
}

impl<H> Clients<H> {
    fn handshakes(&self) -> usize {
        self.recent.len + self.overdue.len
    }

    fn eviction(&self) -> anyhow::Error {
        anyhow!("evicted at the limit of {} unfinished handshakes", self.limits.handshakes)
    }

    fn remove(&mut self, source: Source, number: Number) -> Option<H> {
        let is_recent = self.arrivals.remove(&number).is_some();
        let pool = if is_recent { &mut self.recent } else { &mut self.overdue };
        pool.update(source, |own| own.remove(&number))
    }

    fn move_overdue(&mut self, now: Instant) {
        while let Some((&number, &(arrival, source))) = self.arrivals.first_key_value()
            && now.duration_since(arrival) > GRACE
            && let Some(handle) = self.remove(source, number)
        {
            self.overdue.update(source, |own| own.insert(number, handle));
        }
    }
}

/// A server's clients. `H` is the handle by which the server ends an evicted handshake.
pub struct Admission<H> {
    clients: Mutex<Clients<H>>,
}

impl<H> Admission<H> {
    pub fn new(limits: Limits) -> Arc<Self> {
        let clients = Clients {
            recent: Pool::new(),
            overdue: Pool::new(),
            arrivals: BTreeMap::new(),
            next_number: 0,
            connections: 0,
            limits,
        };
        Arc::new(Self { clients: Mutex::new(clients) })
    }

    /// Lower limits apply to new clients, and end no connection.
    pub fn set_limits(&self, limits: Limits) {
        self.clients().limits = limits;
    }

    fn clients(&self) -> MutexGuard<'_, Clients<H>> {
        self.clients.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Counts a new handshake. If that is one too many, it also returns the handle of an older one,
    /// which the caller must end.
    pub fn admit(
        self: &Arc<Self>,
        from: IpAddr,
        now: Instant,
        handle: H,
    ) -> (Ticket<H>, Option<H>) {
        let (mut clients, source) = (self.clients(), Source::from(from));
        let number = clients.next_number;
        clients.next_number += 1;
        clients.arrivals.insert(number, (now, source));
        clients.recent.update(source, |own| own.insert(number, handle));
        clients.move_overdue(now);

        let is_over = clients.handshakes() > clients.limits.handshakes;
        let victim = clients.overdue.victim().or(clients.recent.victim()).filter(|_| is_over);
        let evicted = victim.and_then(|(source, number)| clients.remove(source, number));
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
        let mut clients = self.admission.clients();
        let limit = clients.limits.connections;
        ensure!(clients.connections < limit, "refused at the limit of {limit} connections");
        clients.remove(self.source, self.number).ok_or_else(|| clients.eviction())?;
        clients.connections += 1;
        self.is_established = true;
        Ok(())
    }

    pub fn is_evicted(&self) -> bool {
        let clients = self.admission.clients();
        let is_waiting = [&clients.recent, &clients.overdue]
            .iter()
            .any(|pool| pool.contains(self.source, self.number));
        !self.is_established && !is_waiting
    }

    /// The error of an evicted handshake.
    pub fn eviction(&self) -> anyhow::Error {
        self.admission.clients().eviction()
    }
}

impl<H> Drop for Ticket<H> {
    fn drop(&mut self) {
        let mut clients = self.admission.clients();
        clients.connections -= usize::from(self.is_established);
        clients.remove(self.source, self.number);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The positions of the handshakes that are evicted, in order, as these addresses arrive at these seconds.
    fn evictions_over_time(handshakes: usize, arrivals: &[(&str, u64)]) -> Vec<usize> {
        let (admission, start) =
            (Admission::new(Limits { handshakes, connections: 1 }), Instant::now());
        let admitted = Vec::from_iter(arrivals.iter().enumerate().map(|(n, &(from, second))| {
            admission.admit(from.parse().unwrap(), start + Duration::from_secs(second), n)
        }));
        admitted.iter().filter_map(|(_, evicted)| *evicted).collect()
    }

    /// The same, when they all arrive at once.
    fn evictions(handshakes: usize, addresses: &[&str]) -> Vec<usize> {
        evictions_over_time(handshakes, &Vec::from_iter(addresses.iter().map(|&from| (from, 0))))
    }

    #[test]
    fn handshakes_past_the_grace_period_are_evicted_before_any_other() {
        let [a, b, c, client] = ["192.0.2.1", "192.0.2.2", "192.0.2.3", "192.0.2.4"];
        let burst = |silent: [&str; 3], second| {
            evictions_over_time(
                3,
                &[&silent.map(|from| (from, 0))[..], &[(client, second); 4]].concat(),
            )
        };
        assert_eq!(burst([a, b, c], 3), [0, 1, 2, 3]);
        assert_eq!(burst([a, b, b], 3), [1, 0, 2, 3]);
        assert_eq!(burst([a, b, c], 2), [0, 3, 4, 5]);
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
        let start = Instant::now();
        let admit = |handle: u32| {
            admission.admit([192, 0, 2, 1].into(), start + 2 * GRACE * handle, handle)
        };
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
        assert_eq!((clients.handshakes(), clients.connections), (0, 0));
        assert!(clients.arrivals.is_empty());
        for pool in [&clients.recent, &clients.overdue] {
            assert!(pool.by_source.is_empty() && pool.ranking.is_empty());
        }
    }
}
