//! Names that other software gives to schemes which kemkit lacks, or which only look like one of its own.

/// What `name` means elsewhere. It has only letters, digits and plus signs, in lower case.
pub(super) fn explain(name: &str) -> Option<&'static str> {
    let has = |parts: &[&str]| parts.iter().any(|part| name.contains(part));
    let is_ml_kem = has(&["mlkem"]);
    let curves = ["x25519", "x448", "p256", "p384", "p521", "ecdh", "brainpool"];
    let starts_with_curve =
        curves.iter().chain(&["secp", "bp"]).any(|curve| name.starts_with(curve));

    Some(if has(&["kyber"]) {
        "Kyber is not ML-KEM: the standard changed it, and the two do not interoperate"
    } else if has(&["efrodo"]) {
        "eFrodoKEM is FrodoKEM without its salt, which kemkit lacks; it does not interoperate with FrodoKEM"
    } else if ["frodo640", "frodo976", "frodo1344"].iter().any(|set| name.contains(set))
        && !has(&["mkem"])
    {
        "that is oqs-provider's name, which has meant FrodoKEM without its salt; kemkit has only the \
         salted FrodoKEM, and the two do not interoperate"
    } else if has(&["mceliece"]) && has(&["pc"]) {
        "Classic McEliece's pc sets add a plaintext confirmation, which kemkit lacks; they do not \
         interoperate with the other sets"
    } else if is_ml_kem && has(&["sha3256", "rsa", "brainpool", "ecdh"]) {
        "that is a composite ML-KEM for X.509, which kemkit lacks; its keys are not those of kemkit's hybrids"
    } else if is_ml_kem && has(&["sha256", "sha384", "sha512"]) {
        "that is a key exchange of SSH, which kemkit lacks; it does not interoperate with kemkit's hybrids"
    } else if is_ml_kem && has(&["+"]) {
        "that is how OpenPGP names its composite KEMs, which kemkit lacks; their combiner is not that of \
         X-Wing or the other hybrids, so they do not interoperate"
    } else if is_ml_kem && starts_with_curve {
        "that is a group of TLS, which joins two secrets without hashing them and is not a KEM of its own; \
         it does not interoperate with X-Wing or the other hybrids (for rustls, see kemkit-rustls)"
    } else if is_ml_kem && has(&curves) {
        if cfg!(feature = "nist_curves") {
            "that hybrid is not available; kemkit has X-Wing (MLKEM768-X25519), MLKEM768-P256 and \
             MLKEM1024-P384"
        } else {
            "that hybrid is not available; MLKEM768-P256 and MLKEM1024-P384 need the nist_curves feature"
        }
    } else if has(&["mldsa", "dilithium", "slhdsa", "sphincs", "falcon", "ed25519"]) {
        "that is a signature scheme, not a KEM"
    } else if has(&["saber"]) && !cfg!(feature = "saber") {
        "Saber is not in this build: it needs the saber feature"
    } else if has(&["saber"]) && (has(&["90s"]) || name.starts_with('u')) {
        "that is a variant of Saber, which kemkit lacks; it does not interoperate with Saber"
    } else if name.starts_with("ntru") && !has(&["prime", "lpr"]) {
        if cfg!(feature = "ntru") {
            "of NTRU's parameter sets, kemkit has only NTRU-HPS-2048-509"
        } else {
            "NTRU is not in this build: NTRU-HPS-2048-509 needs the ntru feature"
        }
    } else if has(&["hqc", "bike", "ntru", "sike", "newhope"]) {
        "that is another post-quantum KEM, which kemkit lacks"
    } else if starts_with_curve || name.starts_with("rsa") || name.starts_with("dhkem") {
        "that is a classical scheme, which kemkit has only as half of a hybrid, if at all"
    } else {
        return None;
    })
}
