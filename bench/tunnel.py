"""Times Redis through the tunnel and through stunnel, and prints a Markdown table.

usage: python3 tunnel.py KEMKIT OPENSSL

KEMKIT is a release build of the command. OPENSSL is a folder with OpenSSL 3.5 or a later 3.x, on
which Debian's stunnel4 is run. This makes one:

    micromamba create --prefix OPENSSL --channel conda-forge 'openssl>=3.5,<4'

Both ends of each tunnel authenticate, by a pinned key. Both tunnels use ML-KEM-768 with X25519 and
AES-128-GCM, and log as they do by default. They take turns, and each figure is a median.
"""

import csv
import os
import statistics
import sys
from dataclasses import dataclass
from pathlib import Path

sys.dont_write_bytecode = True
sys.path.append(str(Path(__file__).resolve().parents[1] / "interop/tunnel-peers"))
from programs import Program, Site, eventually, is_listening  # noqa: E402

TURNS = 5


@dataclass
class Workload:
    name: str
    requests: int
    options: str


WORKLOADS = [
    Workload("3-byte values, on 50 connections", 50_000, "-c 50"),
    Workload("a new connection for each, 50 at once", 1_000, "-c 50 -k 0"),
    Workload("1 MB values, on 4 connections", 500, "-c 4 -d 1000000"),
]


@dataclass
class Tunnel:
    port: int
    ends: list[Program]

    def cpu_seconds(self) -> float:
        """The user and system time of both ends, with that of their finished threads."""
        stats = (Path(f"/proc/{end.process.pid}/stat").read_text().split() for end in self.ends)
        return sum(int(stat[13]) + int(stat[14]) for stat in stats) / os.sysconf("SC_CLK_TCK")


def kemkit(site: Site, redis: int) -> Tunnel:
    inner, outer = site.free_port(), site.free_port()
    site.run("kemkit keygen -o server; kemkit keygen -o client")
    server = site.tunnel(f"serve --listen {inner} --to {redis} --key server --allow client.pub")
    client = site.tunnel(f"connect --listen {outer} --to {inner} --key client --peer server.pub")
    return Tunnel(outer, [server, client])


def stunnel(site: Site, redis: int, openssl: Path) -> Tunnel:
    """It may resume sessions, as it does by default."""
    inner, outer = site.free_port(), site.free_port()
    for name in "server", "client":
        site.run(
            f"{openssl}/bin/openssl req -x509 -newkey ML-DSA-44 -noenc -subj /CN={name}"
            f" -keyout {name}.key -out {name}.crt"
        )
    ends = []
    for name, peer, listen, to in (
        ("server", "client", inner, redis),
        ("client", "server", outer, inner),
    ):
        (site.folder / f"{name}.conf").write_text(f"""
            foreground = yes
            syslog = no
            [redis]
            client = {"yes" if name == "client" else "no"}
            accept = 127.0.0.1:{listen}
            connect = 127.0.0.1:{to}
            key = {name}.key
            cert = {name}.crt
            CAfile = {peer}.crt
            verifyPeer = yes
            sslVersion = TLSv1.3
            curves = X25519MLKEM768
            ciphersuites = TLS_AES_128_GCM_SHA256
            """)
        environment = {**os.environ, "LD_LIBRARY_PATH": f"{openssl}/lib"}
        ends.append(site.start(f"stunnel4 {name}.conf", environment))
    eventually(lambda: is_listening(inner) and is_listening(outer), "stunnel")
    return Tunnel(outer, ends)


def measure(site: Site, tunnel: Tunnel, workload: Workload) -> tuple[float, float]:
    """Returns the requests in a second, and the tunnel's microseconds of CPU time for each."""
    before = tunnel.cpu_seconds()
    report = site.run(
        f"redis-benchmark -p {tunnel.port} -t get -n {workload.requests} {workload.options} --csv"
    )
    *_, result = csv.DictReader(report.splitlines())
    return float(result["rps"]), (tunnel.cpu_seconds() - before) * 1e6 / workload.requests


def main(command: Path, openssl: Path) -> None:
    with Site(command) as site:
        redis = site.redis()
        tunnels = [kemkit(site, redis), stunnel(site, redis, openssl.resolve())]
        versions = site.run(f"LD_LIBRARY_PATH={openssl.resolve()}/lib stunnel4 -version 2>&1")
        print(*(line for line in versions.splitlines() if line.startswith(("stunnel", "Running"))))
        print("\n| GET | kemkit, a second | stunnel | Ratio | kemkit, µs of CPU each | stunnel |")
        print("|---|--:|--:|--:|--:|--:|")
        for workload in WORKLOADS:
            site.run(f"redis-benchmark -p {redis} -t set -n 50 {workload.options}")
            turns = [[measure(site, tunnel, workload) for tunnel in tunnels] for _ in range(TURNS)]
            (rate, cpu), (their_rate, their_cpu) = (
                map(statistics.median, zip(*samples, strict=True))
                for samples in zip(*turns, strict=True)
            )
            print(
                f"| {workload.name} | {rate:,.0f} | {their_rate:,.0f} | {rate / their_rate:.2f}"
                f" | {cpu:,.0f} | {their_cpu:,.0f} |",
                flush=True,
            )


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(Path(sys.argv[1]), Path(sys.argv[2]))
