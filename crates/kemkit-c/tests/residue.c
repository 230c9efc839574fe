// Makes each call on a small stack of its own, and then searches that stack for the call's secrets.
// Usage: residue STACK_KIB ALGORITHM...

#define _GNU_SOURCE
#include <kemkit.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "randomness.h"

enum { GUARD_LEN = 1 << 20, PART_LEN = 16, RECIPIENTS = 9 };

static const char *algorithm = "";
static size_t stack_len;
// A signal makes the kernel store all registers on the stack, where the search then sees them too.
static bool ends_with_signal;

static kemkit_private_key *key;
static kemkit_public_key *public_key;
static uint8_t seed[128], coins[128], secret[32], *ciphertext, *drawn;
static kemkit_hpke_sender *sender;
static kemkit_hpke_receiver *receiver;
static uint8_t psk_key[32], *sealed;
static const kemkit_hpke_psk psk = {psk_key, sizeof psk_key, (const uint8_t *)"id", 2};
static const char *suite;
static char *pem;
static size_t pem_len;

static void ensure(bool condition, const char *step, const char *message) {
    if (!condition) {
        fprintf(stderr, "residue.c: %s, %s: %s\n", algorithm, step, message);
        exit(1);
    }
}

// This learns the seed of a key that cannot be exported.
static ssize_t system_getrandom(void *bytes, size_t len) {
    ssize_t filled = getrandom(bytes, len, 0);
    memcpy(drawn, bytes, len < sizeof seed ? len : sizeof seed);
    return filled;
}

static kemkit_status generate(void) {
    drawn = seed;
    return kemkit_private_key_generate(&key, algorithm);
}

static kemkit_status derive_public(void) { return kemkit_public_key_from_private(&public_key, key); }

static kemkit_status encapsulate(void) {
    drawn = coins;
    return kemkit_encapsulate(public_key, ciphertext, kemkit_ciphertext_len(algorithm), secret,
                              kemkit_shared_secret_len(algorithm));
}

static kemkit_status decapsulate(void) {
    return kemkit_decapsulate(key, ciphertext, kemkit_ciphertext_len(algorithm), secret,
                              kemkit_shared_secret_len(algorithm));
}

static kemkit_status to_seed(void) { return kemkit_private_key_to_seed(key, seed, kemkit_seed_len(algorithm)); }

static kemkit_status from_seed(void) {
    return kemkit_private_key_from_seed(&key, algorithm, seed, kemkit_seed_len(algorithm));
}

static kemkit_status to_pem(void) { return kemkit_private_key_to_pem(key, pem, 4 << 20, &pem_len); }

static kemkit_status from_pem(void) { return kemkit_private_key_from_pem(&key, pem, pem_len); }

static kemkit_status free_key(void) {
    kemkit_private_key_free(key);
    return KEMKIT_OK;
}

// The HPKE calls have `secret` as their message, or as their export.
static kemkit_status seal_one(void) {
    drawn = coins;
    return kemkit_hpke_seal(public_key, suite, NULL, 0, NULL, 0, secret, sizeof secret, sealed,
                            sizeof secret + kemkit_hpke_overhead(algorithm));
}

static kemkit_status open_one(void) {
    return kemkit_hpke_open(key, suite, NULL, 0, NULL, 0, sealed, sizeof secret + kemkit_hpke_overhead(algorithm),
                            secret, sizeof secret);
}

static kemkit_status new_sender(void) {
    drawn = coins;
    return kemkit_hpke_sender_new(&sender, public_key, suite, NULL, 0, &psk, ciphertext,
                                  kemkit_ciphertext_len(algorithm));
}

static kemkit_status new_receiver(void) {
    return kemkit_hpke_receiver_new(&receiver, key, suite, NULL, 0, &psk, ciphertext,
                                    kemkit_ciphertext_len(algorithm));
}

static kemkit_status seal_next(void) {
    return kemkit_hpke_sender_seal(sender, NULL, 0, secret, sizeof secret, sealed,
                                   sizeof secret + KEMKIT_HPKE_TAG_LEN);
}

static kemkit_status open_next(void) {
    return kemkit_hpke_receiver_open(receiver, NULL, 0, sealed, sizeof secret + KEMKIT_HPKE_TAG_LEN, secret,
                                     sizeof secret);
}

static kemkit_status sender_export(void) { return kemkit_hpke_sender_export(sender, NULL, 0, secret, sizeof secret); }

static kemkit_status receiver_export(void) {
    return kemkit_hpke_receiver_export(receiver, NULL, 0, secret, sizeof secret);
}

static kemkit_status free_contexts(void) {
    kemkit_hpke_sender_free(sender);
    kemkit_hpke_receiver_free(receiver);
    return KEMKIT_OK;
}

static kemkit_status encapsulate_to_many(void) {
    kemkit_public_key *keys[RECIPIENTS];
    for (size_t i = 0; i < RECIPIENTS; i++) keys[i] = public_key;
    drawn = coins;
    return kemkit_mkem_encapsulate(keys, RECIPIENTS, ciphertext, kemkit_mkem_ciphertext_len(algorithm, RECIPIENTS),
                                   secret, kemkit_shared_secret_len(algorithm));
}

static kemkit_status decapsulate_whole(void) {
    return kemkit_mkem_decapsulate(key, ciphertext, kemkit_mkem_ciphertext_len(algorithm, RECIPIENTS), secret,
                                   kemkit_shared_secret_len(algorithm));
}

// The control.
static kemkit_status leak(void) {
    volatile uint8_t frame[16384];
    for (size_t i = 0; i < sizeof secret; i++) frame[i] = secret[i];
    return frame[0] == secret[0] ? KEMKIT_OK : KEMKIT_ERROR_INTERNAL;
}

typedef struct {
    kemkit_status (*call)(void);
    kemkit_status status;
} task;

static void ignore(int number) { (void)number; }

static void *run(void *argument) {
    task *t = argument;
    t->status = t->call();
    if (ends_with_signal) raise(SIGUSR1);
    return NULL;
}

static bool has(const uint8_t *stack, const uint8_t *bytes, size_t len) {
    static const uint8_t zeros[PART_LEN];
    for (size_t i = 0; i + PART_LEN <= len; i += PART_LEN) {
        if (memcmp(bytes + i, zeros, PART_LEN) && memmem(stack, stack_len, bytes + i, PART_LEN)) return true;
    }
    return false;
}

// A new thread starts with its creator's registers, in which the search has left parts of the secrets.
static void clear_registers(void) { ensure(kemkit_public_key_len(algorithm) > 0, "name", "unknown"); }

static bool leaves_a_secret(const char *step, kemkit_status (*call)(void)) {
    uint8_t *guard = mmap(NULL, GUARD_LEN + stack_len, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    uint8_t *stack = guard + GUARD_LEN;
    ensure(guard != MAP_FAILED && !mprotect(stack, stack_len, PROT_READ | PROT_WRITE), step, "no memory");
    pthread_attr_t attributes;
    pthread_t thread;
    task t = {call, KEMKIT_ERROR_INTERNAL};
    clear_registers();
    ensure(!pthread_attr_init(&attributes) && !pthread_attr_setstack(&attributes, stack, stack_len) &&
               !pthread_create(&thread, &attributes, run, &t) && !pthread_join(thread, NULL),
           step, "no thread");
    ensure(t.status == KEMKIT_OK, step, kemkit_strerror(t.status));

    bool is_left = has(stack, seed, sizeof seed) || has(stack, coins, sizeof coins) ||
                   has(stack, secret, sizeof secret) || has(stack, psk_key, sizeof psk_key);
    pthread_attr_destroy(&attributes);
    munmap(guard, GUARD_LEN + stack_len);
    return is_left;
}

#define STEP(call) ensure(!leaves_a_secret(#call, call), #call, "a secret is left on the stack")

static void messages(const char *suite_name) {
    suite = suite_name;
    STEP(seal_one);
    STEP(open_one);
    STEP(new_sender);
    STEP(new_receiver);
    STEP(sender_export);
    STEP(receiver_export);
    STEP(seal_next);
    STEP(open_next);
    STEP(free_contexts);
}

static void life_of_a_key(void) {
    STEP(generate);
    STEP(derive_public);
    // The second one prepares the key.
    STEP(encapsulate);
    STEP(encapsulate);
    STEP(decapsulate);
    if (kemkit_hpke_overhead(algorithm)) {
        messages("sha256-aes256gcm");
        messages("shake256-chacha20poly1305");
    }
    if (kemkit_mkem_ciphertext_len(algorithm, RECIPIENTS)) {
        STEP(encapsulate_to_many);
        STEP(decapsulate_whole);
    }
    if (!kemkit_is_single_use(algorithm)) {
        STEP(to_seed);
        STEP(to_pem);
        STEP(free_key);
        STEP(from_pem);
        STEP(free_key);
        STEP(from_seed);
    }
    STEP(free_key);
    kemkit_public_key_free(public_key);
    ensure(leaves_a_secret("control", leak), "control", "the search misses a secret that is there");
}

int main(int argc, char **argv) {
    if (argc < 3) return 2;
    stack_len = (size_t)atoi(argv[1]) << 10;
    ciphertext = malloc(32 << 10);
    sealed = malloc(4 << 10);
    pem = malloc(4 << 20);
    ensure(getrandom(psk_key, sizeof psk_key, 0) == sizeof psk_key, "start", "no randomness");
    signal(SIGUSR1, ignore);
    for (int i = 2; i < argc; i++) {
        algorithm = argv[i];
        ends_with_signal = false;
        life_of_a_key();
        ends_with_signal = true;
        life_of_a_key();
    }
    free(ciphertext);
    free(sealed);
    free(pem);
    return 0;
}
