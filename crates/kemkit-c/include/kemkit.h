// kemkit: post-quantum key encapsulation. The code has had no outside audit.
// SPDX-License-Identifier: MIT OR Apache-2.0
//
// These rules hold for every function:
//
// Pointers  A pointer is NULL or valid: a name ends in NUL, a buffer has the length given with it,
//           and a handle has not been freed. NULL is an error unless a function says otherwise. The
//           library keeps no pointer of yours, and the strings that it returns are static.
// Lengths   That of a public key, ciphertext, secret or seed must be exactly the algorithm's. With
//           any other, the buffer is neither read nor written.
// Failure   Output buffers are left untouched, and a new handle is set to NULL. A bug that panics
//           prints to stderr and gives KEMKIT_ERROR_INTERNAL. Running out of memory aborts,
//           except where KEMKIT_ERROR_OUT_OF_MEMORY says.
// Overlap   An output may overlap an input, but not another output.
// Threads   Any number of threads may use one handle at once, until one of them frees it.
// Secrets   Randomness comes from the operating system at each call, so it is safe across fork.
//           A call wipes the stack that it used. ML-KEM, ML-KEM-EtM and X-Wing need under 64 KiB of it.
//           Wiping your own copies of secrets, seeds and private key files is up to you.

#ifndef KEMKIT_H
#define KEMKIT_H

// cbindgen generates this file from the Rust source. Do not edit it.

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __GNUC__
#define KEMKIT_MUST_USE __attribute__((warn_unused_result))
#else
#define KEMKIT_MUST_USE
#endif

// The bytes that a context adds to each message.
#define KEMKIT_HPKE_TAG_LEN 16

// A private key.
typedef struct kemkit_private_key kemkit_private_key;

// A public key that has passed its algorithm's checks.
typedef struct kemkit_public_key kemkit_public_key;

// Opens the messages of one sender in their order, and exports secrets. It has a sender's rules for
// threads and processes.
typedef struct kemkit_hpke_receiver kemkit_hpke_receiver;

// Seals a sequence of messages for one receiver, and exports secrets. Threads take turns on it. In
// another process than the one that made it, it gives `KEMKIT_ERROR_FORKED` and can only be freed.
typedef struct kemkit_hpke_sender kemkit_hpke_sender;

// `KEMKIT_OK`, or why a call failed. Later versions may add codes, and never renumber one.
typedef int32_t kemkit_status;

// A pre-shared key, for HPKE's PSK mode.
typedef struct {
  // It must have at least 32 random bytes, so a password will not do.
  const uint8_t *key;
  // The length of `key`.
  size_t key_len;
  // Its identifier, which is not secret and must not be empty.
  const uint8_t *id;
  // The length of `id`.
  size_t id_len;
} kemkit_hpke_psk;

// The call succeeded.
#define KEMKIT_OK 0

// A pointer is null.
#define KEMKIT_ERROR_NULL_POINTER 1

// No algorithm has this name.
#define KEMKIT_ERROR_UNKNOWN_ALGORITHM 2

// The length given for a public key is not `kemkit_public_key_len`.
#define KEMKIT_ERROR_PUBLIC_KEY_LENGTH 3

// The length given for a ciphertext is not `kemkit_ciphertext_len`, or in an mKEM function, not
// `kemkit_mkem_ciphertext_len`.
#define KEMKIT_ERROR_CIPHERTEXT_LENGTH 4

// The length given for a shared secret is not `kemkit_shared_secret_len`.
#define KEMKIT_ERROR_SHARED_SECRET_LENGTH 5

// The length given for a seed is not `kemkit_seed_len`.
#define KEMKIT_ERROR_SEED_LENGTH 6

// The buffer has no room for the key file.
#define KEMKIT_ERROR_BUFFER_TOO_SMALL 7

// A public key fails its algorithm's checks.
#define KEMKIT_ERROR_INVALID_PUBLIC_KEY 8

// A private key fails its algorithm's checks, or the parts of its file do not match.
#define KEMKIT_ERROR_INVALID_PRIVATE_KEY 9

// A ciphertext is malformed: it has a nonzero padding bit, or a point that is not on its curve.
#define KEMKIT_ERROR_INVALID_CIPHERTEXT 10

// An ML-KEM-EtM ciphertext or an HPKE message was altered, or made for another key; or an mKEM
// ciphertext has no intact part for this key.
#define KEMKIT_ERROR_REJECTED 11

// A single-use key cannot be imported or exported.
#define KEMKIT_ERROR_SINGLE_USE 12

// A single-use key has already decapsulated.
#define KEMKIT_ERROR_SPENT 13

// A single-use key or an HPKE context was made by another process.
#define KEMKIT_ERROR_FORKED 14

// The key came from a file, and a seed alone does not give it.
#define KEMKIT_ERROR_NO_SEED 15

// The bytes are not a key file, or it is damaged, holds several keys or exceeds 16 MiB.
#define KEMKIT_ERROR_INVALID_FILE 16

// The file holds something other than a key of one of kemkit's algorithms.
#define KEMKIT_ERROR_UNSUPPORTED_FILE 17

// The file is protected by a password.
#define KEMKIT_ERROR_ENCRYPTED_FILE 18

// The file holds a public key, but a private key is needed.
#define KEMKIT_ERROR_NOT_PRIVATE 19

// The operating system gave no randomness.
#define KEMKIT_ERROR_RANDOMNESS 20

// kemkit has a bug.
#define KEMKIT_ERROR_INTERNAL 21

// The algorithm is not one of HPKE's, or not a multi-recipient KEM, and the function needs that.
#define KEMKIT_ERROR_UNSUPPORTED_ALGORITHM 22

// No HPKE suite has this name.
#define KEMKIT_ERROR_UNKNOWN_SUITE 23

// The lengths of a message and its encryption do not match, or exceed what the AEAD allows.
#define KEMKIT_ERROR_MESSAGE_LENGTH 24

// A pre-shared key or its identifier is too short, or one of them, `info` or an export is too long.
#define KEMKIT_ERROR_PARAMETER_LENGTH 25

// The suite has no AEAD, so it only exports secrets.
#define KEMKIT_ERROR_EXPORT_ONLY 26

// An HPKE context has used its last sequence number, after 2^64 - 1 messages.
#define KEMKIT_ERROR_MESSAGE_LIMIT 27

// There are no recipients, or none at this index.
#define KEMKIT_ERROR_NO_RECIPIENT 28

// The recipients' keys differ in their algorithm or their matrix.
#define KEMKIT_ERROR_MIXED_RECIPIENTS 29

// There is no memory for a copy of an HPKE message, or for a ciphertext to so many recipients.
#define KEMKIT_ERROR_OUT_OF_MEMORY 30

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// The name of each algorithm in turn, from index 0, and then NULL. The order may change between
// versions. Where a name is an argument, its case, '-' and '_' are ignored.
const char *kemkit_algorithm_name(size_t index);

// The length of a public key in bytes, or 0 if the name is unknown.
size_t kemkit_public_key_len(const char *algorithm);

// The length of a ciphertext in bytes, or 0 if the name is unknown.
size_t kemkit_ciphertext_len(const char *algorithm);

// The length of a shared secret in bytes, or 0 if the name is unknown.
size_t kemkit_shared_secret_len(const char *algorithm);

// The length of a private key's seed in bytes, or 0 if the name is unknown or single-use.
size_t kemkit_seed_len(const char *algorithm);

// Whether a private key decapsulates only once, as ML-KEM-EtM's do. False if the name is unknown.
bool kemkit_is_single_use(const char *algorithm);

// The bytes that `kemkit_hpke_seal` adds to a message, or 0 if the name is unknown or HPKE is not
// defined for it. HPKE is RFC 9180, and has ML-KEM and its hybrids from draft-ietf-hpke-pq.
size_t kemkit_hpke_overhead(const char *algorithm);

// Encrypts a message to a key, in HPKE's base mode. `sealed_len` must be `plaintext_len` plus
// `kemkit_hpke_overhead`. The result does not say who sealed it, and can be replayed.
//
// `suite` is a KDF and an AEAD, such as "sha256-aes256gcm". The KDF is sha256, sha384, sha512,
// shake128, shake256, turboshake128 or turboshake256. The AEAD is aes128gcm, aes256gcm or
// chacha20poly1305. Opening takes the same `suite`, `info` and `aad`, which are not in the result.
//
// In this and every other HPKE function, a buffer of length 0 may be NULL.
KEMKIT_MUST_USE
kemkit_status kemkit_hpke_seal(const kemkit_public_key *key,
                               const char *suite,
                               const uint8_t *info,
                               size_t info_len,
                               const uint8_t *aad,
                               size_t aad_len,
                               const uint8_t *plaintext,
                               size_t plaintext_len,
                               uint8_t *sealed,
                               size_t sealed_len);

// Decrypts a sealed message. `plaintext_len` must be `sealed_len` less `kemkit_hpke_overhead`.
//
// It is `KEMKIT_ERROR_REJECTED` if the message was altered, or if the key, `suite`, `info` or `aad`
// differs. A message that is shorter than the overhead is rejected whatever `plaintext` is.
KEMKIT_MUST_USE
kemkit_status kemkit_hpke_open(const kemkit_private_key *key,
                               const char *suite,
                               const uint8_t *info,
                               size_t info_len,
                               const uint8_t *aad,
                               size_t aad_len,
                               const uint8_t *sealed,
                               size_t sealed_len,
                               uint8_t *plaintext,
                               size_t plaintext_len);

// Makes a sender, and writes the `enc` that its receiver needs, of `kemkit_ciphertext_len` bytes.
//
// `suite` is as in `kemkit_hpke_seal`, and its AEAD may also be exportonly. `psk` is NULL for base mode.
KEMKIT_MUST_USE
kemkit_status kemkit_hpke_sender_new(kemkit_hpke_sender **sender,
                                     const kemkit_public_key *key,
                                     const char *suite,
                                     const uint8_t *info,
                                     size_t info_len,
                                     const kemkit_hpke_psk *psk,
                                     uint8_t *enc,
                                     size_t enc_len);

// Encrypts the next message. `ciphertext_len` must be `plaintext_len` plus `KEMKIT_HPKE_TAG_LEN`.
KEMKIT_MUST_USE
kemkit_status kemkit_hpke_sender_seal(kemkit_hpke_sender *sender,
                                      const uint8_t *aad,
                                      size_t aad_len,
                                      const uint8_t *plaintext,
                                      size_t plaintext_len,
                                      uint8_t *ciphertext,
                                      size_t ciphertext_len);

// Writes a secret that the receiver gets for the same `context` and `secret_len`. Every suite allows
// 8160 bytes.
KEMKIT_MUST_USE
kemkit_status kemkit_hpke_sender_export(const kemkit_hpke_sender *sender,
                                        const uint8_t *context,
                                        size_t context_len,
                                        uint8_t *secret,
                                        size_t secret_len);

// Wipes and frees a sender. NULL is ignored.
void kemkit_hpke_sender_free(kemkit_hpke_sender *sender);

// Makes a receiver. `suite`, `info` and `psk` must be the sender's. A mismatch, or an altered `enc`,
// usually shows only when a message is rejected.
KEMKIT_MUST_USE
kemkit_status kemkit_hpke_receiver_new(kemkit_hpke_receiver **receiver,
                                       const kemkit_private_key *key,
                                       const char *suite,
                                       const uint8_t *info,
                                       size_t info_len,
                                       const kemkit_hpke_psk *psk,
                                       const uint8_t *enc,
                                       size_t enc_len);

// Decrypts the next message. `plaintext_len` must be `ciphertext_len` less `KEMKIT_HPKE_TAG_LEN`.
//
// One that is altered, too short, repeated or out of order is `KEMKIT_ERROR_REJECTED`. After any
// failure, the same message is still the next one.
KEMKIT_MUST_USE
kemkit_status kemkit_hpke_receiver_open(kemkit_hpke_receiver *receiver,
                                        const uint8_t *aad,
                                        size_t aad_len,
                                        const uint8_t *ciphertext,
                                        size_t ciphertext_len,
                                        uint8_t *plaintext,
                                        size_t plaintext_len);

// Like `kemkit_hpke_sender_export`. A replayed `enc` gives the same secrets again. So before you
// encrypt with one, put a fresh random value of the receiver's in `context`.
KEMKIT_MUST_USE
kemkit_status kemkit_hpke_receiver_export(const kemkit_hpke_receiver *receiver,
                                          const uint8_t *context,
                                          size_t context_len,
                                          uint8_t *secret,
                                          size_t secret_len);

// Wipes and frees a receiver. NULL is ignored.
void kemkit_hpke_receiver_free(kemkit_hpke_receiver *receiver);

// The library's version, such as "0.1.0".
const char *kemkit_version(void);

// The back end in use, such as "portable" or "avx2": the fastest that the CPU can run, unless the
// environment variable KEMKIT_BACKEND names another. If that one cannot run here, the library uses
// the fastest and this returns NULL.
const char *kemkit_backend(void);

// The length of a ciphertext for `count` recipients. It is 0 if the name is not that of a
// multi-recipient KEM, or if `count` is 0 or too large.
size_t kemkit_mkem_ciphertext_len(const char *algorithm, size_t count);

// The number of recipients in a ciphertext of this length. It is 0 if there is no such ciphertext.
size_t kemkit_mkem_recipient_count(const char *algorithm, size_t ciphertext_len);

// Makes one fresh secret, and a ciphertext with a slot for each of `count` keys, in their order. The
// keys must have one multi-recipient algorithm, such as "mKEM-768-X25519", and one matrix.
// `ciphertext_len` must be `kemkit_mkem_ciphertext_len`.
//
// These KEMs are research. Authenticate every key, because a bad one shows the secret to everyone. The
// secret binds neither the sender nor the list of recipients.
KEMKIT_MUST_USE
kemkit_status kemkit_mkem_encapsulate(kemkit_public_key *const *keys,
                                      size_t count,
                                      uint8_t *ciphertext,
                                      size_t ciphertext_len,
                                      uint8_t *secret,
                                      size_t secret_len);

// Finds the key's slot in a whole ciphertext, and recovers the secret. It is `KEMKIT_ERROR_REJECTED`
// if the key has none. The time taken shows neither which slot is the key's nor whether any is.
KEMKIT_MUST_USE
kemkit_status kemkit_mkem_decapsulate(const kemkit_private_key *key,
                                      const uint8_t *ciphertext,
                                      size_t ciphertext_len,
                                      uint8_t *secret,
                                      size_t secret_len);

// Writes the ciphertext of the recipient at `index` alone, counting from 0. It needs no key. The
// `part` has `kemkit_ciphertext_len` bytes, and is for `kemkit_decapsulate`.
KEMKIT_MUST_USE
kemkit_status kemkit_mkem_extract(const char *algorithm,
                                  const uint8_t *ciphertext,
                                  size_t ciphertext_len,
                                  size_t index,
                                  uint8_t *part,
                                  size_t part_len);

// Makes a fresh key of any algorithm. Do not choose Classic McEliece ("mceliece...") for new keys: key
// recovery published in 2026 is conjectured to put every parameter set below NIST's category 1.
KEMKIT_MUST_USE
kemkit_status kemkit_private_key_generate(kemkit_private_key **key,
                                          const char *algorithm);

// Expands a seed. This repeats key generation, which is slow for Classic McEliece.
KEMKIT_MUST_USE
kemkit_status kemkit_private_key_from_seed(kemkit_private_key **key,
                                           const char *algorithm,
                                           const uint8_t *seed,
                                           size_t seed_len);

// Writes the seed, which is as secret as the key. It is `KEMKIT_ERROR_NO_SEED` if the key's file
// held only the expanded form, or an mKEM key under a matrix of its own.
KEMKIT_MUST_USE
kemkit_status kemkit_private_key_to_seed(const kemkit_private_key *key,
                                         uint8_t *seed,
                                         size_t seed_len);

// Reads the contents of a key file that has no password: PEM, or DER. The file decides the
// algorithm, and `kemkit_private_key_algorithm` tells it.
KEMKIT_MUST_USE
kemkit_status kemkit_private_key_from_pem(kemkit_private_key **key,
                                          const char *pem,
                                          size_t pem_len);

// Writes the contents of a key file as `kemkit keygen` does, with no password and no final NUL.
// Reading a Classic McEliece key back does not repeat key generation.
//
// `*pem_len` gets the file's length, also with `KEMKIT_ERROR_BUFFER_TOO_SMALL`. To ask for the
// length alone, pass NULL and 0 as `pem` and `capacity`.
KEMKIT_MUST_USE
kemkit_status kemkit_private_key_to_pem(const kemkit_private_key *key,
                                        char *pem,
                                        size_t capacity,
                                        size_t *pem_len);

// The name of the key's algorithm, or NULL if `key` is.
const char *kemkit_private_key_algorithm(const kemkit_private_key *key);

// Wipes and frees a key, spent or not. NULL is ignored.
void kemkit_private_key_free(kemkit_private_key *key);

// Recovers the secret in a ciphertext.
//
// With a long-term key, success does not mean that the ciphertext is genuine: an altered one gives
// a secret that nobody else knows.
//
// A single-use key answers an altered one with `KEMKIT_ERROR_REJECTED`. Whatever the verdict, the
// first call wipes the key, and all others, on any thread, get `KEMKIT_ERROR_SPENT`. A call refused
// for a null pointer or a wrong length does not count. Another process than the one that made the
// key, such as a forked child, gets `KEMKIT_ERROR_FORKED`.
KEMKIT_MUST_USE
kemkit_status kemkit_decapsulate(const kemkit_private_key *key,
                                 const uint8_t *ciphertext,
                                 size_t ciphertext_len,
                                 uint8_t *secret,
                                 size_t secret_len);

// The public key of a private key. Either may be freed first.
KEMKIT_MUST_USE
kemkit_status kemkit_public_key_from_private(kemkit_public_key **key,
                                             const kemkit_private_key *private_key);

// Checks and copies the raw bytes of a key.
KEMKIT_MUST_USE
kemkit_status kemkit_public_key_from_bytes(kemkit_public_key **key,
                                           const char *algorithm,
                                           const uint8_t *bytes,
                                           size_t bytes_len);

// Writes the raw bytes of a key.
KEMKIT_MUST_USE
kemkit_status kemkit_public_key_to_bytes(const kemkit_public_key *key,
                                         uint8_t *bytes,
                                         size_t bytes_len);

// Like `kemkit_private_key_from_pem`. The file may hold a public key, a private key or an X.509
// certificate, in which nothing is verified.
KEMKIT_MUST_USE
kemkit_status kemkit_public_key_from_pem(kemkit_public_key **key,
                                         const char *pem,
                                         size_t pem_len);

// Like `kemkit_private_key_to_pem`, for a public key's file.
KEMKIT_MUST_USE
kemkit_status kemkit_public_key_to_pem(const kemkit_public_key *key,
                                       char *pem,
                                       size_t capacity,
                                       size_t *pem_len);

// The name of the key's algorithm, or NULL if `key` is.
const char *kemkit_public_key_algorithm(const kemkit_public_key *key);

// Frees a key. NULL is ignored.
void kemkit_public_key_free(kemkit_public_key *key);

// Makes a fresh secret, and the ciphertext that carries it to the key's owner.
//
// Keep a handle that you use repeatedly: after a few calls it is prepared, and later ones are faster.
KEMKIT_MUST_USE
kemkit_status kemkit_encapsulate(const kemkit_public_key *key,
                                 uint8_t *ciphertext,
                                 size_t ciphertext_len,
                                 uint8_t *secret,
                                 size_t secret_len);

// What a status means, in English. It is never NULL, even for a number that is no status.
const char *kemkit_strerror(kemkit_status status);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* KEMKIT_H */
