"""The tunnel in operation: with Redis, nginx, HAProxy, Prometheus's parser and systemd."""

import http.client
import os
import socket
import threading
from contextlib import closing
from pathlib import Path

import pytest
from prometheus_client.parser import text_string_to_metric_families

from programs import PATIENCE, Site, eventually

RELOADS = 20


class Redis:
    def __init__(self, port):
        self.socket = socket.create_connection(("127.0.0.1", port), PATIENCE)
        self.replies = self.socket.makefile("rb")

    def send(self, command):
        self.socket.sendall(f"{command}\r\n".encode())

    def receive(self):
        line = self.replies.readline().decode().strip()
        if not line:
            raise ConnectionAbortedError("the connection ended")
        if line[0] == "*":
            return [self.receive() for _ in range(int(line[1:]))]
        if line[0] == "$":
            return self.replies.read(int(line[1:]) + 2).decode()[:-2]
        return line[1:]

    def ask(self, command):
        self.send(command)
        return self.receive()

    def close(self):
        self.replies.close()
        self.socket.close()


class Load:
    """Threads that make one request on each of many new connections."""

    def __init__(self, port):
        self.port, self.done, self.failures = port, [], []
        self.is_over = threading.Event()
        self.threads = [threading.Thread(target=self.work) for _ in range(4)]

    def work(self):
        while not self.is_over.is_set():
            try:
                with closing(Redis(self.port)) as redis:
                    self.done.append(redis.ask("PING"))
            except OSError as error:
                self.failures.append(error)

    def go_on(self):
        """Waits for more connections than can have been under way."""
        goal = len(self.done) + 3 * len(self.threads)
        eventually(lambda: len(self.done) >= goal or self.failures, "more connections")

    def __enter__(self):
        for thread in self.threads:
            thread.start()
        self.go_on()
        return self

    def __exit__(self, error, *_):
        self.go_on()
        self.is_over.set()
        for thread in self.threads:
            thread.join()
        if error is None:
            assert self.failures == [], f"{self.failures[:3]} in {len(self.done)} connections"
            assert set(self.done) == {"PONG"}


def get(port, path):
    with closing(http.client.HTTPConnection("127.0.0.1", port, PATIENCE)) as connection:
        connection.request("GET", path)
        return connection.getresponse().read().decode()


def metric(port, name, **labels):
    """The sum of the samples with that name and those labels."""
    families = text_string_to_metric_families(get(port, "/metrics"))
    return sum(
        sample.value
        for family in families
        for sample in family.samples
        if sample.name == f"kemkit_tunnel_{name}" and labels.items() <= sample.labels.items()
    )


@pytest.fixture
def site():
    with Site(Path(os.environ["KEMKIT"])) as site:
        yield site


class TestOperations:
    @pytest.fixture(autouse=True)
    def set_up(self, site):
        self.site = site
        self.service = self.site.redis()
        self.port, self.metrics = self.site.free_port(), self.site.free_port()
        self.site.run("kemkit cert ca --name Test -o ca; kemkit cert crl --ca ca")
        self.certify("server", "server")
        self.certify("client", "client")

    def certify(self, name, role):
        self.site.run(
            f"kemkit keygen --force -o {name}; kemkit cert issue {name}.pub --ca ca"
            f" --name {name}.example --role {role} --force -o {name}.crt"
        )

    def serve(self, rules):
        return self.site.tunnel(
            f"serve --listen {self.port} --to {self.service} --metrics {self.metrics} {rules}"
        )

    def connect(self, rules):
        """Starts a client's end, and returns it with the port for its callers."""
        port = self.site.free_port()
        return self.site.tunnel(f"connect --listen {port} --to {self.port} {rules}"), port

    def redis(self, port):
        return self.site.enter_context(closing(Redis(port)))

    def block(self, port):
        """Leaves a connection waiting on an empty list, and returns a check that it is uncut."""
        blocked, direct, name = self.redis(port), self.redis(self.service), f"list-{port}"
        assert blocked.ask(f"CLIENT SETNAME {name}") == "OK"
        blocked.send(f"BLPOP {name} 0")

        def check():
            direct.ask(f"RPUSH {name} kept")
            assert blocked.receive() == [name, "kept"]

        return check

    def test_rotating_a_certified_key_fails_no_connection(self):
        server = self.serve("--key server --cert server.crt --ca ca.crt --crl ca.crl")
        self.site.run("cp server.pub first.pub")
        client, port = self.connect(
            "--key client --cert client.crt --ca ca.crt --name server.example --peer first.pub"
        )
        is_uncut = self.block(port)
        with Load(port) as load:
            for _ in range(RELOADS):
                self.certify("server", "server")
                server.reload()
                load.go_on()
        is_uncut()
        assert len(self.keys_seen(client)) == RELOADS + 1
        assert metric(self.metrics, "reloads_total", result="ok") == RELOADS
        assert metric(self.metrics, "failures_total") == 0
        assert metric(self.metrics, "connections_total") == len(load.done) + 1
        for kind in "pre_distributed", "fall_back":
            assert metric(self.metrics, "handshakes_total", kind=kind) > 0
        for name in "bytes_total", "expiry_timestamp_seconds":
            assert metric(self.metrics, name) > 0

    def test_rotating_a_pinned_key_fails_no_connection(self):
        self.site.run("cp server previous; cp server.pub peers.pub")
        server = self.serve("--key server --key previous --allow client.pub")
        client, port = self.connect("--key client --peer peers.pub")
        is_uncut = self.block(port)
        with Load(port) as load:
            for _ in range(RELOADS):
                self.site.run("mv server previous; kemkit keygen --force -o server")
                server.reload()
                self.site.run("cat server.pub peers.pub > next; mv next peers.pub")
                client.reload()
                load.go_on()
        is_uncut()
        assert len(self.keys_seen(client)) == RELOADS + 1

    def keys_seen(self, client):
        return {part[:64] for part in client.output().split("sha256:")[1:]}

    def test_revoking_a_client_ends_only_its_connection(self):
        server = self.serve("--key server --cert server.crt --ca ca.crt --crl ca.crl")
        self.certify("thief", "client")
        _, kept = self.connect("--key client --cert client.crt --peer server.pub")
        _, revoked = self.connect("--key thief --cert thief.crt --peer server.pub")
        is_uncut, is_thief_uncut = self.block(kept), self.block(revoked)

        self.site.run("kemkit cert revoke thief.crt --ca ca")
        server.reload()
        server.await_output("ended by a reload")
        with pytest.raises(ConnectionError):
            is_thief_uncut()
        with pytest.raises(ConnectionError):
            self.redis(revoked).ask("PING")
        is_uncut()
        assert self.redis(kept).ask("PING") == "PONG"

    def test_nginx_logs_the_address_of_the_caller(self):
        self.service = self.site.free_port()
        folders = ("client_body", "fastcgi", "proxy", "scgi", "uwsgi")
        (self.site.folder / "nginx.conf").write_text(f"""
            daemon off; master_process off; pid nginx.pid; events {{}}
            http {{
                {" ".join(f"{name}_temp_path temporary;" for name in folders)}
                log_format callers 'from $proxy_protocol_addr:$proxy_protocol_port: $request';
                access_log /dev/stdout callers;
                server {{ listen 127.0.0.1:{self.service} proxy_protocol; return 200 hello; }}
            }}""")
        nginx = self.site.serve(
            self.service, f"/usr/sbin/nginx -p {self.site.folder} -c nginx.conf -e stderr"
        )
        server = self.serve("--key server --allow client.pub --proxy-protocol")
        _, port = self.connect("--key client --peer server.pub")
        assert get(port, "/page") == "hello"

        # Every address here is loopback, so only the port tells the caller from the tunnel.
        server.await_output(": opened")
        caller = server.output().split(": opened")[0].split()[-1]
        nginx.await_output(f"from {caller}: GET /page")

    def test_replacing_a_server_behind_haproxy_fails_no_connection(self):
        ports = [self.site.free_port() for _ in range(2)]
        health = [self.site.free_port() for _ in range(2)]
        manual = (Path(__file__).parents[2] / "docs/tunnel.md").read_text()
        settings = manual.split("```haproxy\n")[1].split("```")[0]
        settings = settings.replace("0.0.0.0:7000", f"127.0.0.1:{self.port}")
        for i in range(2):
            settings = settings.replace(
                f"10.0.0.{i + 1}:7000 check port 9100",
                f"127.0.0.1:{ports[i]} check port {health[i]}",
            )
        assert "10.0.0." not in settings
        (self.site.folder / "haproxy.cfg").write_text(settings)

        def start(i):
            return self.site.tunnel(
                f"serve --listen {ports[i]} --to {self.service} --metrics {health[i]}"
                " --key server --allow client.pub"
            )

        def await_traffic(i):
            eventually(lambda: metric(health[i], "connections_total") > 10, "a server's traffic")

        first, _ = start(0), start(1)
        self.site.serve(self.port, "/usr/sbin/haproxy -db -n 100 -f haproxy.cfg")
        _, port = self.connect("--key client --peer server.pub")
        with Load(port) as load:
            await_traffic(0)
            await_traffic(1)
            assert first.stop() == 0
            load.go_on()
            start(0)
            await_traffic(0)

    def test_a_second_process_takes_over_the_port(self):
        rules = "--key server --allow client.pub --handover handover.sock --drain 600"
        old = self.serve(rules)
        _, port = self.connect("--key client --peer server.pub")
        is_uncut = self.block(port)
        with Load(port) as load:
            new = self.serve(rules)
            old.await_output("handed over")
            load.go_on()
        is_uncut()
        assert ": opened" in new.output()

    def test_systemd_passes_the_socket_and_hears_that_it_is_ready(self):
        notices = self.site.enter_context(socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM))
        notices.bind(str(self.site.folder / "notify"))
        notices.settimeout(PATIENCE)
        server = self.site.serve(
            self.port,
            f"systemd-socket-activate --listen 127.0.0.1:{self.port} --fdname redis"
            f" --setenv NOTIFY_SOCKET={self.site.folder}/notify kemkit tunnel serve"
            f" --listen systemd:redis --to {self.service} --key server --allow client.pub",
        )
        _, port = self.connect("--key client --peer server.pub")
        assert self.redis(port).ask("PING") == "PONG"
        assert b"READY=1" in notices.recv(4096)
        server.reload()
        assert b"RELOADING=1" in notices.recv(4096)
        assert b"READY=1" in notices.recv(4096)

    def test_systemd_accepts_the_sample_units(self):
        units = Path(__file__).parents[2] / "crates/kemkit-cli/systemd"
        for unit in units.iterdir():
            text = unit.read_text().replace("/usr/local/bin/kemkit", self.site.kemkit)
            (self.site.folder / unit.name).write_text(text)
        # It only warns of a setting that it does not know.
        assert self.site.run("systemd-analyze verify ./kemkit-tunnel.* 2>&1") == ""
        self.site.run(
            "systemd-analyze security --offline=true --threshold=20 ./kemkit-tunnel.service"
        )
