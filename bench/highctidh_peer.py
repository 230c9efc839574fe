"""Times highctidh's CTIDH-512 for the `csidh` suite, in the protocol of `harness::serve`."""

import importlib
import importlib.util
import sys
import time
from pathlib import Path

KEYS = 8
# The start of a 64-bit `adox`, which the portable build does not have.
ADOX = bytes.fromhex("f34c0f38f6")
INSTALL = "HIGHCTIDH_PORTABLE=0 pip install --no-cache-dir --force-reinstall highctidh"


def main() -> None:
    library = importlib.util.find_spec("highctidh_512")
    if not (library and library.origin and ADOX in Path(library.origin).read_bytes()):
        sys.exit(f"this suite needs highctidh's assembly build: {INSTALL}")
    ctidh = importlib.import_module("highctidh").ctidh(512)
    private = [ctidh.generate_secret_key() for _ in range(KEYS)]
    public = [ctidh.derive_public_key(key) for key in private]
    result = ctidh.public_key()

    print("CSIDH-512\taction with validation\thighctidh\ta call through ctypes\n", flush=True)
    for _ in sys.stdin:
        start = time.perf_counter_ns()
        for key, curve in zip(private, reversed(public), strict=True):
            ctidh.csidh(result, curve, key)
        print((time.perf_counter_ns() - start) / KEYS, flush=True)


if __name__ == "__main__":
    main()
