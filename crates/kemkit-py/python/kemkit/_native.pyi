from collections.abc import Iterable
from typing import Literal, TypeAlias, final

from typing_extensions import Buffer

__all__ = [
    "VERSION",
    "AlgorithmInfo",
    "Encapsulation",
    "PrivateKey",
    "PublicKey",
    "algorithms",
    "backend",
    "decapsulate",
    "encapsulate",
    "extract",
    "load_private_key",
    "load_public_key",
    "open",
    "seal",
]

_Encoding: TypeAlias = Literal["pem", "der"]
_Form: TypeAlias = Literal["seed", "expanded", "both"]
_Suite: TypeAlias = Literal[
    "sha256-aes128gcm",
    "sha256-aes256gcm",
    "sha256-chacha20poly1305",
    "sha384-aes128gcm",
    "sha384-aes256gcm",
    "sha384-chacha20poly1305",
    "sha512-aes128gcm",
    "sha512-aes256gcm",
    "sha512-chacha20poly1305",
    "shake128-aes128gcm",
    "shake128-aes256gcm",
    "shake128-chacha20poly1305",
    "shake256-aes128gcm",
    "shake256-aes256gcm",
    "shake256-chacha20poly1305",
    "turboshake128-aes128gcm",
    "turboshake128-aes256gcm",
    "turboshake128-chacha20poly1305",
    "turboshake256-aes128gcm",
    "turboshake256-aes256gcm",
    "turboshake256-chacha20poly1305",
]

VERSION: str

@final
class AlgorithmInfo:
    @property
    def name(self) -> str: ...
    @property
    def status(self) -> str: ...
    @property
    def warning(self) -> str | None: ...
    @property
    def public_key_size(self) -> int: ...
    @property
    def ciphertext_size(self) -> int: ...
    @property
    def shared_secret_size(self) -> int: ...
    @property
    def single_use(self) -> bool: ...
    @property
    def multi_recipient(self) -> bool: ...
    def __eq__(self, other: object, /) -> bool: ...
    def __hash__(self) -> int: ...

@final
class Encapsulation:
    # __iter__ and __getitem__ only raise. Without them here, a type checker refuses them too.
    @property
    def ciphertext(self) -> bytes: ...
    @property
    def shared_secret(self) -> bytes: ...

@final
class PublicKey:
    @staticmethod
    def from_public_bytes(algorithm: str, data: Buffer) -> PublicKey: ...
    @property
    def algorithm(self) -> str: ...
    def encapsulate(self) -> Encapsulation: ...
    def public_bytes_raw(self) -> bytes: ...
    def public_bytes(self, *, encoding: _Encoding = "pem") -> bytes: ...
    def fingerprint(self) -> bytes: ...
    def __eq__(self, other: object, /) -> bool: ...
    def __hash__(self) -> int: ...

@final
class PrivateKey:
    @staticmethod
    def generate(algorithm: str, *, matrix_seed: Buffer | None = None) -> PrivateKey: ...
    @staticmethod
    def from_seed_bytes(algorithm: str, data: Buffer) -> PrivateKey: ...
    @property
    def algorithm(self) -> str: ...
    def public_key(self) -> PublicKey: ...
    def decapsulate(self, ciphertext: Buffer) -> bytes: ...
    def private_bytes_raw(self) -> bytes: ...
    def private_bytes(
        self,
        *,
        password: Buffer | None = None,
        encoding: _Encoding = "pem",
        form: _Form | None = None,
    ) -> bytes: ...

def algorithms() -> dict[str, AlgorithmInfo]: ...
def backend() -> str: ...
def load_private_key(
    data: Buffer, password: Buffer | None = None, *, algorithm: str | None = None
) -> PrivateKey: ...
def load_public_key(data: Buffer, *, algorithm: str | None = None) -> PublicKey: ...
def seal(
    public_key: PublicKey,
    plaintext: Buffer,
    *,
    info: Buffer | None = None,
    aad: Buffer | None = None,
    suite: _Suite = "sha256-aes256gcm",
) -> bytes: ...
def open(
    private_key: PrivateKey,
    sealed: Buffer,
    *,
    info: Buffer | None = None,
    aad: Buffer | None = None,
    suite: _Suite = "sha256-aes256gcm",
) -> bytes: ...
def encapsulate(public_keys: Iterable[PublicKey]) -> Encapsulation: ...
def decapsulate(private_key: PrivateKey, ciphertext: Buffer) -> bytes: ...
def extract(algorithm: str, ciphertext: Buffer, index: int) -> bytes: ...
