import _thread
import functools
import io
import os
import random
import signal
import types

import pytest

from kemkit import RejectedError, age
from support import key_of
from test_gil import another_thread_runs_during

CHUNK = 64 << 10
KEY = key_of("X-Wing")
PUBLIC = KEY.public_key()
PLAIN = random.Random(1).randbytes(9 * CHUNK)
FILE = age.encrypt(PUBLIC, PLAIN)
EACH_WAY = pytest.mark.parametrize(
    ("stream", "key", "data"),
    [(age.encrypt_stream, PUBLIC, PLAIN), (age.decrypt_stream, KEY, FILE)],
    ids=["encrypt", "decrypt"],
)


class Trickle(io.BytesIO):
    """Reads and writes less than it is asked to, as a pipe or a socket may."""

    def read(self, size):
        return super().read(min(size, 5000))

    def write(self, data):
        return super().write(data[:7001])


@pytest.mark.parametrize("armor", [False, True])
@pytest.mark.parametrize("size", [0, 1, CHUNK - 1, CHUNK, CHUNK + 1, 4 * CHUNK, 9 * CHUNK])
def test_short_reads_and_writes_lose_nothing(size, armor):
    file, opened = Trickle(), Trickle()
    age.encrypt_stream(PUBLIC, Trickle(PLAIN[:size]), file, armor=armor)
    file.seek(0)
    age.decrypt_stream(KEY, file, opened)
    assert opened.getvalue() == age.decrypt(KEY, file.getvalue()) == PLAIN[:size]


@EACH_WAY
def test_the_output_keeps_up_with_the_input(stream, key, data):
    source, read, written = io.BytesIO(data), [], []

    class Destination:
        def write(self, piece):
            read.append(source.tell())
            written.append(len(piece))

    stream(key, source, Destination())
    assert read[0] <= 4 * CHUNK
    assert max(written) < 5 * CHUNK
    assert sum(written) == len(FILE) + len(PLAIN) - len(data)


def test_a_truncated_stream_raises_after_only_authentic_chunks():
    opened = io.BytesIO()
    with pytest.raises(RejectedError, match="truncated"):
        age.decrypt_stream(KEY, io.BytesIO(FILE[: -(CHUNK + 16)]), opened)
    assert opened.getvalue() == PLAIN[:-CHUNK]


@EACH_WAY
def test_a_file_objects_own_exception_comes_through(stream, key, data):
    fault = LookupError()

    class Broken:
        def read(self, _):
            raise fault

        write = read

    for files in [(Broken(), io.BytesIO()), (io.BytesIO(data), Broken())]:
        with pytest.raises(LookupError) as caught:
            stream(key, *files)
        assert caught.value is fault


@EACH_WAY
def test_ctrl_c_stops_it(stream, key, data):
    # Neither file runs any Python code, so only kemkit can notice the signal.
    interrupt = functools.partial(next, map(_thread.interrupt_main, [signal.SIGINT]))
    source, destination = io.BytesIO(data), types.SimpleNamespace(write=interrupt)
    with pytest.raises(KeyboardInterrupt):
        stream(key, source, destination)
    assert source.tell() < len(data)


@EACH_WAY
def test_a_file_that_would_block_is_not_taken_for_finished(stream, key, data):
    ends = os.pipe()
    for end in ends:
        os.set_blocking(end, False)
    with io.FileIO(ends[0], "r") as empty, io.FileIO(ends[1], "w") as small:
        with pytest.raises(BlockingIOError, match="source"):
            stream(key, empty, io.BytesIO())
        with pytest.raises(BlockingIOError, match="destination"):
            stream(key, io.BytesIO(data), small)


def test_a_text_file_is_refused():
    with pytest.raises(TypeError, match="bytes-like"):
        age.encrypt_stream(PUBLIC, io.StringIO("text"), io.BytesIO())


def test_the_work_releases_the_gil():
    encryptor = age.AgeEncryptor([PUBLIC], False)
    assert another_thread_runs_during(encryptor.update, PLAIN)
    assert another_thread_runs_during(age.encrypt, PUBLIC, b"")
    assert another_thread_runs_during(age.decrypt, KEY, age.encrypt(PUBLIC, b""))
