// An ML-KEM-EtM key decapsulates once, however it is reached through EVP_PKEY.

#include "testing.h"

#include <openssl/x509.h>
#include <pthread.h>
#include <stdatomic.h>

static EVP_PKEY *key;
static bytes ciphertext, sent, received;

static void start(const char *name) {
    EVP_PKEY_free(key);
    key = generate(name, NULL, NULL);
    ENSURE(key && encapsulate(key, NULL, NULL, &ciphertext, &sent));
}

static void ensure_it_decapsulates_once(void) {
    ENSURE(decapsulate(key, NULL, &ciphertext, &received) && equal(&sent, &received));
    REFUSED(decapsulate(key, NULL, &ciphertext, &received), "single-use key", "already decapsulated");
}

static void test_no_copy_of_the_private_half(const char *name) {
    start(name);
    bytes private = {.len = sizeof private.data}, public, seed = filled(1, 64);
    OSSL_PARAM *list = NULL;
    const char *reason = "single-use key", *cause = "cannot be exported, imported or duplicated";
    REFUSED(EVP_PKEY_dup(key), reason, cause);
    REFUSED(EVP_PKEY_todata(key, EVP_PKEY_KEYPAIR, &list), reason, cause);
    REFUSED(EVP_PKEY_get_raw_private_key(key, private.data, &private.len), reason, cause);
    REFUSED(get(key, "priv", &private), reason, cause);
    REFUSED(get(key, "seed", &private), reason, cause);
    REFUSED(generate(name, NULL, LIST(ENTRY("seed", &seed))), reason, cause);
    REFUSED(import(name, NULL, LIST(ENTRY("seed", &seed))), reason, cause);
    private = filled(1, 2400);
    REFUSED(import(name, NULL, LIST(ENTRY("priv", &private))), reason, cause);
    ENSURE(i2d_PrivateKey(key, NULL) <= 0);

    // The public half is free to travel, and none of this has spent the key.
    ENSURE(get(key, "pub", &public));
    EVP_PKEY *sender = import(name, NULL, LIST(ENTRY("pub", &public))), *copy = EVP_PKEY_dup(sender);
    ENSURE(copy && encapsulate(copy, NULL, NULL, &ciphertext, &sent));
    ensure_it_decapsulates_once();
    ENSURE(EVP_PKEY_eq(key, copy) == 1);
    EVP_PKEY_free(sender), EVP_PKEY_free(copy);
}

static void test_a_rejection_spends_the_key(const char *name) {
    start(name);
    ciphertext.data[0] ^= 1;
    REFUSED(decapsulate(key, NULL, &ciphertext, &received), "invalid ciphertext", "tag is wrong");
    ciphertext.data[0] ^= 1;
    REFUSED(decapsulate(key, NULL, &ciphertext, &received), "single-use key", "already decapsulated");
}

static void test_wrong_sizes_do_not_spend_the_key(const char *name) {
    start(name);
    EVP_PKEY_CTX *early = EVP_PKEY_CTX_new_from_pkey(NULL, key, NULL);
    size_t len;
    ENSURE(EVP_PKEY_decapsulate_init(early, NULL) > 0);
    ENSURE(EVP_PKEY_decapsulate(early, NULL, &len, ciphertext.data, ciphertext.len) > 0 && len == sent.len);
    REFUSED(EVP_PKEY_decapsulate(early, received.data, &len, ciphertext.data, ciphertext.len - 1) > 0, "invalid ciphertext", "size");
    REFUSED(EVP_PKEY_decapsulate(early, received.data, &(size_t){1}, ciphertext.data, ciphertext.len) > 0, "invalid argument", "needs");
    ensure_it_decapsulates_once();
    // A context that was made before the key was spent has no copy of it.
    REFUSED(EVP_PKEY_decapsulate(early, received.data, &len, ciphertext.data, ciphertext.len) > 0, "single-use key", "already");
    EVP_PKEY_CTX_free(early);
}

static void test_a_child_cannot_use_the_key(const char *name) {
    start(name);
    pid_t child = fork();
    if (child == 0) {
        REFUSED(decapsulate(key, NULL, &ciphertext, &received), "single-use key", "another process");
        start(name);
        ensure_it_decapsulates_once();
        EVP_PKEY_free(key);
        exit(0);
    }
    ENSURE(has_succeeded(child));
    ensure_it_decapsulates_once();
}

static pthread_barrier_t together;
static atomic_int successes;

static void *try_to_decapsulate(void *unused) {
    bytes secret;
    pthread_barrier_wait(&together);
    successes += decapsulate(key, NULL, &ciphertext, &secret);
    return unused;
}

static void test_one_thread_of_eight_succeeds(const char *name) {
    pthread_t threads[8];
    start(name);
    successes = 0;
    pthread_barrier_init(&together, NULL, COUNT(threads));
    for (size_t i = 0; i < COUNT(threads); i++) ENSURE(!pthread_create(&threads[i], NULL, try_to_decapsulate, NULL));
    for (size_t i = 0; i < COUNT(threads); i++) pthread_join(threads[i], NULL);
    pthread_barrier_destroy(&together);
    ENSURE(successes == 1);
}

int main(void) {
    static const char *const NAMES[] = {"MLKEM_ETM768", "X25519MLKEM_ETM768"};
    for (size_t i = 0; i < COUNT(NAMES); i++) {
        subject = NAMES[i];
        test_no_copy_of_the_private_half(subject);
        test_a_rejection_spends_the_key(subject);
        test_wrong_sizes_do_not_spend_the_key(subject);
        test_a_child_cannot_use_the_key(subject);
        test_one_thread_of_eight_succeeds(subject);
    }
    EVP_PKEY_free(key);
    return 0;
}
