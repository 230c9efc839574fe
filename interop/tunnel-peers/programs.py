"""Running the tunnel and the programs around it, on loopback and in a temporary folder."""

import signal
import socket
import subprocess
import tempfile
import time
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from pathlib import Path

PATIENCE = 60


def eventually(condition: Callable[[], object], what: str) -> None:
    deadline = time.monotonic() + PATIENCE
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited in vain for {what}")
        time.sleep(0.01)


def is_listening(port: int) -> bool:
    """Asks the kernel, because a probe would count as one of the server's connections."""
    rows = (line.split() for line in Path("/proc/net/tcp").read_text().splitlines())
    return any(row[1] == f"0100007F:{port:04X}" and row[3] == "0A" for row in rows)


class Program:
    """A server, whose output goes to a file."""

    def __init__(self, words: list[str], log: Path, environment: Mapping[str, str] | None):
        self.log = log
        with log.open("wb") as output:
            self.process = subprocess.Popen(
                words, cwd=log.parent, env=environment, stdout=output, stderr=output
            )

    def output(self) -> str:
        return self.log.read_text()

    def await_output(self, text: str, count: int = 1) -> None:
        def has_come() -> bool:
            has_ended = self.process.poll() is not None
            if self.output().count(text) >= count:
                return True
            if has_ended:
                raise RuntimeError(f"{self.process.args!r} ended:\n{self.output()[-2000:]}")
            return False

        eventually(has_come, f"{text!r} in {self.log}")

    def reload(self) -> None:
        before = self.output().count("reloaded")
        self.process.send_signal(signal.SIGHUP)
        self.await_output("reloaded", before + 1)

    def stop(self) -> int:
        self.process.terminate()
        return self.process.wait(PATIENCE)

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()


class Site(ExitStack):
    """A folder and the programs that run in it. Leaving the context removes them all."""

    def __init__(self, kemkit: Path):
        super().__init__()
        self.kemkit = str(kemkit.resolve())
        self.folder = Path(self.enter_context(tempfile.TemporaryDirectory()))
        self.programs: list[Program] = []
        # The system gives higher ports to outgoing connections, which could take one of ours.
        self.ports = iter(range(20_000, 32_000))

    def free_port(self) -> int:
        for port in self.ports:
            with socket.socket() as probe:
                try:
                    probe.bind(("127.0.0.1", port))
                except OSError:
                    continue
                return port
        raise RuntimeError("no port is free")

    def run(self, command: str) -> str:
        """Runs a line of shell to its end. In it, `kemkit` is the program under test."""
        script = f'set -e; kemkit() {{ "$0" "$@"; }}; {command}'
        result = subprocess.run(
            ["bash", "-c", script, self.kemkit], cwd=self.folder, capture_output=True, text=True
        )
        if result.returncode != 0:
            raise RuntimeError(f"{command}\n{result.stderr}")
        return result.stdout

    def start(self, command: str, environment: Mapping[str, str] | None = None) -> Program:
        words = [self.kemkit if word == "kemkit" else word for word in command.split()]
        program = Program(words, self.folder / f"{len(self.programs)}.log", environment)
        self.programs.append(program)
        self.callback(program.kill)
        return program

    def serve(self, port: int, command: str) -> Program:
        program = self.start(command)
        eventually(lambda: is_listening(port), command)
        return program

    def tunnel(self, arguments: str) -> Program:
        program = self.start(f"kemkit tunnel {arguments}")
        program.await_output("listening on")
        return program

    def redis(self) -> int:
        port = self.free_port()
        (self.folder / "redis.conf").write_text(f'bind 127.0.0.1\nport {port}\nsave ""\n')
        self.serve(port, "redis-server redis.conf")
        return port
