import kemkit
from support import MCELIECE

# Unoptimized, the other algorithms with large keys would take many minutes.
LARGE_SAMPLE = {"FrodoKEM-640-AES", "mKEM-Frodo-640", MCELIECE}


def pytest_addoption(parser):
    parser.addoption("--every-algorithm", action="store_true", help="for a release build")


def pytest_generate_tests(metafunc):
    """Runs a test for each algorithm of the kind that its argument names."""
    algorithms = [
        info
        for info in kemkit.algorithms().values()
        if metafunc.config.getoption("every_algorithm")
        or info.public_key_size < 2000
        or info.name in LARGE_SAMPLE
    ]
    kinds = {
        "long_term": [info.name for info in algorithms if not info.single_use],
        "single_use": [info.name for info in algorithms if info.single_use],
        "multi_recipient": [info.name for info in algorithms if info.multi_recipient],
    }
    for argument, names in kinds.items():
        if argument in metafunc.fixturenames:
            assert names
            metafunc.parametrize(argument, names)
