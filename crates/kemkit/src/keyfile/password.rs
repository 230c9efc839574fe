//! Password protection: PKCS#8's EncryptedPrivateKeyInfo under PBES2.

use alloc::format;
use alloc::vec::Vec;

use der::asn1::{AnyRef, ObjectIdentifier, OctetStringRef};
use der::{Decode, Encode, ErrorKind, SecretDocument, SliceReader};
use kemkit_kernels::protect;
use pkcs8::pkcs5::{self, EncryptionScheme, pbes2};
use pkcs8::{AlgorithmIdentifierRef, EncryptedPrivateKeyInfoRef};

use super::error::Error;
use super::foreign;
use super::limits::{MAX_ITERATIONS, MAX_SCRYPT_WORK, STACK_LEN};
use crate::RandomSource;

/// New files use PBKDF2-HMAC-SHA256 with OWASP's iteration count. They do not use scrypt, because
/// OpenSSL reads it only up to 32 MiB, which is no stronger.
const ITERATIONS: u32 = 600_000;

fn unsupported(oid: ObjectIdentifier) -> Error {
    Error::identified(foreign::UNKNOWN_CIPHER, oid)
}

fn check_cost(kdf: &pbes2::Kdf) -> Result<(), Error> {
    let demanded = match kdf {
        pbes2::Kdf::Pbkdf2(kdf) if kdf.iteration_count > MAX_ITERATIONS => {
            format!("{} PBKDF2 iterations", kdf.iteration_count)
        }
        pbes2::Kdf::Scrypt(kdf) => {
            let (n, r, p) = (kdf.cost_parameter, kdf.block_size, kdf.parallelization);
            // The `pkcs5` crate would panic on zero.
            if !n.is_power_of_two() || n == 1 {
                return Err(Error::malformed("scrypt's cost is not a power of two"));
            }
            // With a tiny N the time goes into PBKDF2 instead, at about 16 times the price.
            if n.max(16).saturating_mul(u64::from(r) * u64::from(p)) <= MAX_SCRYPT_WORK {
                return Ok(());
            }
            format!("scrypt with N = {n}, r = {r}, p = {p}")
        }
        _ => return Ok(()),
    };
    Err(Error::KdfTooCostly { demanded })
}

/// The `scrypt` crate aborts the process if it cannot allocate, so this tries the same amount first.
fn check_memory(kdf: &pbes2::Kdf) -> Result<(), Error> {
    let pbes2::Kdf::Scrypt(kdf) = kdf else { return Ok(()) };
    let blocks = kdf.cost_parameter.saturating_add(u64::from(kdf.parallelization) + 1);
    // The allocator may need more for scrypt's three buffers than for one of their total size.
    let len = blocks.saturating_mul(128 * u64::from(kdf.block_size)).saturating_add(1 << 20);
    let mut trial = Vec::<u8>::new();
    let reserved = trial.try_reserve_exact(len.try_into().unwrap_or(usize::MAX));
    // The optimizer would remove an allocation that is never used.
    core::hint::black_box(&trial);
    reserved.or(Err(Error::OutOfMemory))
}

fn scheme_of(der: &[u8]) -> der::Result<ObjectIdentifier> {
    let mut fields = SliceReader::new(AnyRef::from_der(der)?.value())?;
    Ok(AlgorithmIdentifierRef::decode(&mut fields)?.oid)
}

pub(super) fn decrypt(der: &[u8], password: Option<&[u8]>) -> Result<SecretDocument, Error> {
    let info = EncryptedPrivateKeyInfoRef::from_der(der).map_err(|error| {
        match (error.kind(), scheme_of(der)) {
            (ErrorKind::OidUnknown { oid }, _) => unsupported(oid),
            (_, Ok(oid)) if oid != pbes2::PBES2_OID => unsupported(oid),
            _ => Error::malformed(error),
        }
    })?;
    let EncryptionScheme::Pbes2(scheme) = &info.encryption_algorithm else {
        return Err(unsupported(info.encryption_algorithm.oid()));
    };
    check_cost(&scheme.kdf)?;
    let password = password.ok_or(Error::PasswordRequired)?;
    check_memory(&scheme.kdf)?;
    info.decrypt(password).map_err(|error| match error {
        pkcs8::Error::EncryptedPrivateKey(pkcs5::Error::UnsupportedAlgorithm { oid }) => {
            unsupported(oid)
        }
        pkcs8::Error::EncryptedPrivateKey(
            error @ pkcs5::Error::AlgorithmParametersInvalid { .. },
        ) => Error::malformed(error),
        _ => Error::WrongPassword,
    })
}

pub(super) fn encrypt(
    der: &[u8],
    password: &[u8],
    rng: &mut dyn RandomSource,
) -> Result<Vec<u8>, Error> {
    protect!(STACK_LEN, || {
        if password.is_empty() {
            return Err(Error::EmptyPassword);
        }
        let mut random = [[0; 16]; 2];
        rng.fill(random.as_flattened_mut())?;
        let [salt, iv] = random;
        let scheme = pbes2::Parameters::generate_pbkdf2_sha256_aes256cbc(ITERATIONS, &salt, iv)
            .map_err(Error::malformed)?;
        let encrypted = scheme.encrypt(password, der).map_err(Error::malformed)?;
        let encrypted_data = OctetStringRef::new(&encrypted).map_err(Error::malformed)?;
        EncryptedPrivateKeyInfoRef { encryption_algorithm: scheme.into(), encrypted_data }
            .to_der()
            .map_err(Error::malformed)
    })
}
