"""What the tests of groups share."""

import contextlib

import pytest

from kemkit.group import Candidate, GroupError
from support import ROOT


def fixture(name):
    return (ROOT / "crates/kemkit-group/tests/fixtures" / name).read_bytes()


def group_of(*names, store=None, **options):
    """The members of a new group, in epoch 1. The first has the store."""
    founder, *candidates = (Candidate.generate(name, **options) for name in names)
    founder = founder.create(store=store)
    addition = founder.add(*(candidate.package() for candidate in candidates))
    founder.apply(addition.commit)
    inviter = founder.identity.fingerprint
    return founder, *(it.join(addition.welcome, inviter=inviter, store=None) for it in candidates)


def names(identities):
    return [identity.name for identity in identities]


@contextlib.contextmanager
def refused(code, kind=GroupError):
    with pytest.raises(GroupError) as caught:
        yield
    assert (type(caught.value), caught.value.code) == (kind, code)
