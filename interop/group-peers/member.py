"""usage: member.py STATE

A member in Python. Each line of input is a call in JSON, and gets a line back. Bytes are in hex.
"""

import json
import sys
from pathlib import Path

from kemkit.group import Candidate, Group, GroupError, cut

unhex = bytes.fromhex


class Member:
    def __init__(self, path: Path) -> None:
        self.path, self.store = path, path.write_bytes

    def init(self, name: str) -> str:
        self.candidate = Candidate.generate(name)
        return self.candidate.package().hex()

    def create(self) -> None:
        self.group = self.candidate.create(store=self.store)

    def join(self, welcome: str, inviter: str) -> None:
        self.group = self.candidate.join(unhex(welcome), inviter=unhex(inviter), store=self.store)
        self.group.save()

    def load(self, password: str | None) -> None:
        key = None if password is None else password.encode()
        self.group = Group.load(self.path.read_bytes(), store=self.store, password=key)
        self.lock(None)

    def lock(self, password: str | None) -> None:
        self.group.set_password(None if password is None else password.encode())
        self.group.save()

    def members(self) -> dict[str, str]:
        return {member.name: member.fingerprint.hex() for member in self.group.members()}

    def add(self, package: str) -> list[str]:
        addition = self.group.add(unhex(package))
        return [addition.commit.hex(), addition.welcome.hex()]

    def remove(self, name: str) -> str:
        return self.group.remove(name).hex()

    def update(self) -> str:
        return self.group.update().hex()

    def rekey(self) -> str:
        return self.group.replace_signing_key().hex()

    def cut(self, commit: str, leaf: int) -> str:
        return cut(unhex(commit), [leaf])[0].hex()

    def apply(self, commit: str) -> str:
        author = self.group.apply(unhex(commit)).author
        self.group.save()
        return author.name

    def seal(self, text: str, data: str) -> str:
        return self.group.seal(text.encode(), associated_data=data.encode()).hex()

    def open(self, message: str) -> list[str | bool]:
        received = self.group.open(unhex(message), lambda _: None)
        self.group.save()
        text, data = received.text.decode(), received.associated_data.decode()
        return [received.sender.name, text, data, received.has_replaced_key]

    def export(self, label: str) -> str:
        return self.group.export(label.encode()).hex()


if __name__ == "__main__":
    member = Member(Path(sys.argv[1]))
    for line in sys.stdin:
        call, *arguments = json.loads(line)
        try:
            answer = getattr(member, call)(*arguments)
        except GroupError as error:
            answer = {"error": error.code}
        print(json.dumps(answer), flush=True)
