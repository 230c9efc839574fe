// Times KEMs through EVP_PKEY in two library contexts: one as OpenSSL comes, and one with the provider.
// Usage: operations CONFIGURATION

#define _GNU_SOURCE
#include <openssl/evp.h>
#include <openssl/provider.h>
#include <string.h>

#include "median.h"

enum { KEYS = 32, TURNS = 101, MAX_LEN = 2048 };

// One provider's objects for one algorithm.
typedef struct {
    OSSL_LIB_CTX *library;
    const char *algorithm;
    EVP_PKEY_CTX *generator, *senders[KEYS], *receivers[KEYS];
    unsigned char *shares[KEYS], ciphertexts[KEYS][MAX_LEN];
    size_t share_len, ciphertext_len;
} side;

static void encapsulate(side *s, EVP_PKEY_CTX *context, unsigned char *ciphertext) {
    unsigned char secret[64];
    size_t secret_len = sizeof secret;
    s->ciphertext_len = MAX_LEN;
    ENSURE(EVP_PKEY_encapsulate(context, ciphertext, &s->ciphertext_len, secret, &secret_len) > 0);
}

static void decapsulate(side *s, EVP_PKEY_CTX *context, int i) {
    unsigned char secret[64];
    size_t secret_len = sizeof secret;
    ENSURE(EVP_PKEY_decapsulate(context, secret, &secret_len, s->ciphertexts[i], s->ciphertext_len) > 0);
}

// These three keep their contexts, as `openssl speed` does.
static void keygen(side *s, int i) {
    (void)i;
    EVP_PKEY *key = NULL;
    ENSURE(EVP_PKEY_keygen(s->generator, &key) > 0);
    EVP_PKEY_free(key);
}

static void encaps(side *s, int i) { encapsulate(s, s->senders[i], s->ciphertexts[i]); }

static void decaps(side *s, int i) { decapsulate(s, s->receivers[i], i); }

// These two make the calls that libssl makes for one handshake.
static void server_side(side *s, int i) {
    EVP_PKEY *key = NULL;
    EVP_PKEY_CTX *context = EVP_PKEY_CTX_new_from_name(s->library, s->algorithm, NULL);
    ENSURE(EVP_PKEY_paramgen_init(context) > 0 && EVP_PKEY_CTX_set_group_name(context, "") > 0);
    ENSURE(EVP_PKEY_paramgen(context, &key) > 0 && EVP_PKEY_set1_encoded_public_key(key, s->shares[i], s->share_len));
    EVP_PKEY_CTX_free(context);
    context = EVP_PKEY_CTX_new_from_pkey(s->library, key, NULL);
    ENSURE(EVP_PKEY_encapsulate_init(context, NULL) > 0);
    ENSURE(EVP_PKEY_encapsulate(context, NULL, &(size_t){0}, NULL, &(size_t){0}) > 0);
    encapsulate(s, context, s->ciphertexts[i]);
    EVP_PKEY_CTX_free(context);
    EVP_PKEY_free(key);
}

// The ciphertext is for another key, and ML-KEM takes the same time to reject it.
static void client_side(side *s, int i) {
    EVP_PKEY *key = NULL;
    unsigned char *share;
    EVP_PKEY_CTX *context = EVP_PKEY_CTX_new_from_name(s->library, s->algorithm, NULL);
    ENSURE(EVP_PKEY_keygen_init(context) > 0 && EVP_PKEY_CTX_set_group_name(context, "") > 0);
    ENSURE(EVP_PKEY_keygen(context, &key) > 0 && EVP_PKEY_get1_encoded_public_key(key, &share));
    EVP_PKEY_CTX_free(context);
    context = EVP_PKEY_CTX_new_from_pkey(s->library, key, NULL);
    ENSURE(EVP_PKEY_decapsulate_init(context, NULL) > 0);
    decapsulate(s, context, i);
    EVP_PKEY_CTX_free(context);
    OPENSSL_free(share);
    EVP_PKEY_free(key);
}

static side *new_side(OSSL_LIB_CTX *library, const char *algorithm, const char *provider) {
    side *s = calloc(1, sizeof *s);
    s->library = library, s->algorithm = algorithm;
    s->generator = EVP_PKEY_CTX_new_from_name(library, algorithm, NULL);
    ENSURE(EVP_PKEY_keygen_init(s->generator) > 0);
    for (int i = 0; i < KEYS; i++) {
        EVP_PKEY *key = NULL;
        ENSURE(EVP_PKEY_keygen(s->generator, &key) > 0);
        s->share_len = EVP_PKEY_get1_encoded_public_key(key, &s->shares[i]);
        s->senders[i] = EVP_PKEY_CTX_new_from_pkey(library, key, NULL);
        s->receivers[i] = EVP_PKEY_CTX_new_from_pkey(library, key, NULL);
        ENSURE(EVP_PKEY_encapsulate_init(s->senders[i], NULL) > 0 && EVP_PKEY_decapsulate_init(s->receivers[i], NULL) > 0);
        ENSURE(!strcmp(OSSL_PROVIDER_get0_name(EVP_PKEY_CTX_get0_provider(s->senders[i])), provider));
        encaps(s, i);
    }
    return s;
}

static void compare(side *sides[2], const char *name, void (*operation)(side *, int)) {
    double samples[2][TURNS];
    for (int turn = 0; turn < 2 * TURNS; turn++) {
        double start = microseconds(CLOCK_MONOTONIC);
        for (int i = 0; i < KEYS; i++) operation(sides[turn % 2], i);
        samples[turn % 2][turn / 2] = (microseconds(CLOCK_MONOTONIC) - start) / KEYS;
    }
    double theirs = median(samples[0], TURNS), ours = median(samples[1], TURNS);
    printf("| %s | %s | %.1f | %.1f | **%.2f×** |\n", sides[0]->algorithm, name, theirs, ours, theirs / ours);
}

int main(int argc, char **argv) {
    OSSL_LIB_CTX *plain = OSSL_LIB_CTX_new(), *configured = OSSL_LIB_CTX_new();
    ENSURE(argc == 2 && OSSL_LIB_CTX_load_config(configured, argv[1]));
    printf("| %s | Operation | Built in, µs | kemkit, µs | Ratio |\n|---|---|--:|--:|--:|\n",
           OpenSSL_version(OPENSSL_VERSION_STRING));
    static const char *const ALGORITHMS[] = {"ML-KEM-768", "X25519MLKEM768"};
    for (int i = 0; i < 2; i++) {
        side *sides[] = {new_side(plain, ALGORITHMS[i], "default"), new_side(configured, ALGORITHMS[i], "kemkit")};
        if (i == 0) {
            compare(sides, "keygen", keygen);
            compare(sides, "encaps, to a key already used", encaps);
            compare(sides, "decaps", decaps);
        }
        compare(sides, "a server's side, with import", server_side);
        compare(sides, "a client's side", client_side);
    }
    return 0;
}
