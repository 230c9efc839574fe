// Tests HPKE as a C program sees it. Usage: hpke FIXTURES ALGORITHM...

#include "support.h"

#define SUITE "sha256-aes256gcm"
#define STRING(text) (const uint8_t *)(text), sizeof(text) - 1
#define NONE NULL, 0

static const uint8_t psk_key[32] = {1}, other_psk_key[32] = {2};

static bool is_hello(buffer b) { return b.len == 5 && !memcmp(b.bytes, "hello", 5); }

// Rust's tests open the same file with the same key.
static void stored_message(void) {
    uint8_t seed[32];
    for (size_t i = 0; i < sizeof seed; i++) seed[i] = i;
    kemkit_private_key *key;
    OK(kemkit_private_key_from_seed(&key, "X-Wing", seed, sizeof seed));
    buffer sealed = fixture("x-wing.sealed"), opened = allocate(sealed.len - kemkit_hpke_overhead("X-Wing"));
    OK(kemkit_hpke_open(key, SUITE, STRING("info"), STRING("aad"), SPAN(sealed), SPAN(opened)));
    ENSURE(is_hello(opened));

    kemkit_hpke_receiver *receiver;
    size_t enc_len = kemkit_ciphertext_len("X-Wing");
    memset(opened.bytes, 0, opened.len);
    OK(kemkit_hpke_receiver_new(&receiver, key, SUITE, STRING("info"), NULL, sealed.bytes, enc_len));
    OK(kemkit_hpke_receiver_open(receiver, STRING("aad"), sealed.bytes + enc_len, sealed.len - enc_len, SPAN(opened)));
    ENSURE(is_hello(opened));
    kemkit_hpke_receiver_free(receiver);
    kemkit_private_key_free(key);
    free(sealed.bytes);
    free(opened.bytes);
}

static void other_algorithm(const char *algorithm) {
    key_pair k = generate(algorithm);
    buffer b = marked(kemkit_ciphertext_len(algorithm));
    kemkit_hpke_sender *sender;
    kemkit_hpke_receiver *receiver;
    ENSURE(!kemkit_hpke_overhead(algorithm) && !kemkit_hpke_overhead("kyber768") && !kemkit_hpke_overhead(NULL));
    FAILS(UNSUPPORTED_ALGORITHM, kemkit_hpke_seal(k.public_key, SUITE, NONE, NONE, NONE, SPAN(b)));
    FAILS(UNSUPPORTED_ALGORITHM, kemkit_hpke_open(k.private_key, SUITE, NONE, NONE, SPAN(b), NONE));
    REFUSES(UNSUPPORTED_ALGORITHM, sender, kemkit_hpke_sender_new(&sender, k.public_key, SUITE, NONE, NULL, SPAN(b)));
    REFUSES(UNSUPPORTED_ALGORITHM, receiver,
            kemkit_hpke_receiver_new(&receiver, k.private_key, SUITE, NONE, NULL, SPAN(b)));
    free_untouched(b);
    free_pair(k);
}

static void one_message(key_pair k) {
    size_t overhead = kemkit_hpke_overhead(subject);
    ENSURE(overhead == kemkit_ciphertext_len(subject) + KEMKIT_HPKE_TAG_LEN);
    buffer sealed = allocate(overhead + 5), opened = marked(5), in_place = {sealed.bytes, 5};
    memcpy(sealed.bytes, "hello", 5);
    OK(kemkit_hpke_seal(k.public_key, SUITE, STRING("info"), STRING("aad"), SPAN(in_place), SPAN(sealed)));

#define OPEN(key, suite, info, aad) kemkit_hpke_open(key, suite, STRING(info), STRING(aad), SPAN(sealed), SPAN(opened))
    key_pair other = generate(subject);
    FAILS(REJECTED, OPEN(other.private_key, SUITE, "info", "aad"));
    FAILS(REJECTED, OPEN(k.private_key, "sha256-aes128gcm", "info", "aad"));
    FAILS(REJECTED, OPEN(k.private_key, SUITE, "", "aad"));
    FAILS(REJECTED, OPEN(k.private_key, SUITE, "info", ""));
    size_t positions[] = {0, overhead - KEMKIT_HPKE_TAG_LEN - 1, sealed.len - 1};
    for (size_t i = 0; i < COUNT(positions); i++) {
        sealed.bytes[positions[i]] ^= 1;
        FAILS(REJECTED, OPEN(k.private_key, SUITE, "info", "aad"));
        sealed.bytes[positions[i]] ^= 1;
    }
    // The caller's subtraction wraps, and so its allocation fails.
    FAILS(REJECTED, kemkit_hpke_open(k.private_key, SUITE, NONE, NONE, sealed.bytes, overhead - 1, NULL, SIZE_MAX));
    free_pair(other);
    free_untouched(opened);

    OK(kemkit_hpke_open(k.private_key, "SHA256-AES256GCM", STRING("info"), STRING("aad"), SPAN(sealed), SPAN(in_place)));
    ENSURE(is_hello(in_place));
    OK(kemkit_hpke_seal(k.public_key, SUITE, NONE, NONE, NONE, sealed.bytes, overhead));
    OK(kemkit_hpke_open(k.private_key, SUITE, NONE, NONE, sealed.bytes, overhead, NONE));
    free(sealed.bytes);
}

static void bad_arguments_for_one_message(key_pair k) {
    buffer sealed = marked(kemkit_hpke_overhead(subject) + 5), text = marked(5), large = marked(65536);
    for (size_t i = 0; i < 5; i++) {
        FAILS(MESSAGE_LENGTH, kemkit_hpke_seal(k.public_key, SUITE, NONE, NONE, WRONG(text), SPAN(sealed)));
        FAILS(MESSAGE_LENGTH, kemkit_hpke_seal(k.public_key, SUITE, NONE, NONE, SPAN(text), WRONG(sealed)));
        FAILS(MESSAGE_LENGTH, kemkit_hpke_open(k.private_key, SUITE, NONE, NONE, SPAN(sealed), WRONG(text)));
    }
    size_t wrapped = SIZE_MAX - (sealed.len - text.len);
    FAILS(MESSAGE_LENGTH, kemkit_hpke_seal(k.public_key, SUITE, NONE, NONE, text.bytes, wrapped, sealed.bytes, SIZE_MAX));
    FAILS(MESSAGE_LENGTH, kemkit_hpke_open(k.private_key, SUITE, NONE, NONE, sealed.bytes, SIZE_MAX, text.bytes, wrapped));

#define BOTH_FAIL(cause, ...)                                                            \
    (FAILS(cause, kemkit_hpke_seal(k.public_key, __VA_ARGS__, SPAN(text), SPAN(sealed))), \
     FAILS(cause, kemkit_hpke_open(k.private_key, __VA_ARGS__, SPAN(sealed), SPAN(text))))
    BOTH_FAIL(UNKNOWN_SUITE, "sha256", NONE, NONE);
    BOTH_FAIL(UNKNOWN_SUITE, "\xff-aes128gcm", NONE, NONE);
    BOTH_FAIL(PARAMETER_LENGTH, "shake128-aes128gcm", SPAN(large), NONE);
    BOTH_FAIL(PARAMETER_LENGTH, SUITE, NONE, large.bytes, SIZE_MAX);
    BOTH_FAIL(NULL_POINTER, NULL, NONE, NONE);
    BOTH_FAIL(NULL_POINTER, SUITE, NULL, 1, NONE);
    BOTH_FAIL(NULL_POINTER, SUITE, NONE, NULL, 1);
    FAILS(NULL_POINTER, kemkit_hpke_seal(NULL, SUITE, NONE, NONE, SPAN(text), SPAN(sealed)));
    FAILS(NULL_POINTER, kemkit_hpke_seal(k.public_key, SUITE, NONE, NONE, NULL, text.len, SPAN(sealed)));
    FAILS(NULL_POINTER, kemkit_hpke_seal(k.public_key, SUITE, NONE, NONE, SPAN(text), NULL, sealed.len));
    FAILS(NULL_POINTER, kemkit_hpke_open(NULL, SUITE, NONE, NONE, SPAN(sealed), SPAN(text)));
    FAILS(NULL_POINTER, kemkit_hpke_open(k.private_key, SUITE, NONE, NONE, NULL, sealed.len, SPAN(text)));
    FAILS(NULL_POINTER, kemkit_hpke_open(k.private_key, SUITE, NONE, NONE, SPAN(sealed), NULL, text.len));
    FAILS(EXPORT_ONLY, kemkit_hpke_seal(k.public_key, "sha256-exportonly", NONE, NONE, SPAN(text), SPAN(sealed)));
    randomness = FAILS_ALWAYS;
    FAILS(RANDOMNESS, kemkit_hpke_seal(k.public_key, SUITE, NONE, NONE, SPAN(text), SPAN(sealed)));
    randomness = WORKS;
    free_untouched(sealed);
    free_untouched(text);
    free_untouched(large);
}

typedef struct {
    kemkit_hpke_sender *sender;
    kemkit_hpke_receiver *receiver;
} contexts;

static contexts set_up(key_pair k, const char *suite, const kemkit_hpke_psk *senders, const kemkit_hpke_psk *receivers) {
    contexts c;
    buffer enc = allocate(kemkit_ciphertext_len(subject));
    OK(kemkit_hpke_sender_new(&c.sender, k.public_key, suite, STRING("info"), senders, SPAN(enc)));
    OK(kemkit_hpke_receiver_new(&c.receiver, k.private_key, suite, STRING("info"), receivers, SPAN(enc)));
    free(enc.bytes);
    return c;
}

static void free_contexts(contexts c) {
    kemkit_hpke_sender_free(c.sender);
    kemkit_hpke_receiver_free(c.receiver);
}

// What the receiver makes of the sender's next message.
static kemkit_status pass_a_message(contexts c) {
    buffer b = allocate(5 + KEMKIT_HPKE_TAG_LEN), text = {b.bytes, 5};
    memcpy(b.bytes, "hello", 5);
    OK(kemkit_hpke_sender_seal(c.sender, STRING("aad"), SPAN(text), SPAN(b)));
    kemkit_status status = kemkit_hpke_receiver_open(c.receiver, STRING("aad"), SPAN(b), SPAN(text));
    ENSURE(is_hello(text) == (status == KEMKIT_OK));
    free(b.bytes);
    return status;
}

static void messages_open_once_and_in_order(key_pair k) {
    contexts c = set_up(k, "shake128-chacha20poly1305", NULL, NULL);
    buffer first = allocate(KEMKIT_HPKE_TAG_LEN), second = allocate(KEMKIT_HPKE_TAG_LEN);
    OK(kemkit_hpke_sender_seal(c.sender, NONE, NONE, SPAN(first)));
    OK(kemkit_hpke_sender_seal(c.sender, NONE, NONE, SPAN(second)));
    FAILS(REJECTED, kemkit_hpke_receiver_open(c.receiver, NONE, SPAN(second), NONE));
    FAILS(REJECTED, kemkit_hpke_receiver_open(c.receiver, STRING("aad"), SPAN(first), NONE));
    FAILS(REJECTED, kemkit_hpke_receiver_open(c.receiver, NONE, SPAN(first) - 1, NULL, SIZE_MAX));
    OK(kemkit_hpke_receiver_open(c.receiver, NONE, SPAN(first), NONE));
    FAILS(REJECTED, kemkit_hpke_receiver_open(c.receiver, NONE, SPAN(first), NONE));
    OK(kemkit_hpke_receiver_open(c.receiver, NONE, SPAN(second), NONE));
    free(first.bytes);
    free(second.bytes);
    free_contexts(c);
}

static void pre_shared_keys(key_pair k) {
    const kemkit_hpke_psk a = {psk_key, 32, STRING("a")}, b = {psk_key, 32, STRING("b")};
    const kemkit_hpke_psk other = {other_psk_key, 32, STRING("a")}, *choices[] = {&a, &b, &other, NULL};
    for (size_t i = 0; i < COUNT(choices); i++) {
        contexts c = set_up(k, SUITE, &a, choices[i]);
        GIVES(i == 0 ? KEMKIT_OK : KEMKIT_ERROR_REJECTED, pass_a_message(c));
        free_contexts(c);
    }
}

static void exports(key_pair k) {
    contexts c = set_up(k, "sha256-exportonly", NULL, NULL);
    buffer sent = allocate(8160), received = allocate(8160), b = marked(8161);
    OK(kemkit_hpke_sender_export(c.sender, STRING("one"), SPAN(sent)));
    OK(kemkit_hpke_receiver_export(c.receiver, STRING("one"), SPAN(received)));
    ENSURE(equal(sent, received));
    OK(kemkit_hpke_receiver_export(c.receiver, STRING("two"), SPAN(received)));
    ENSURE(!equal(sent, received));
    OK(kemkit_hpke_sender_export(c.sender, NONE, NONE));
    FAILS(PARAMETER_LENGTH, kemkit_hpke_sender_export(c.sender, NONE, SPAN(b)));
    FAILS(PARAMETER_LENGTH, kemkit_hpke_receiver_export(c.receiver, NONE, b.bytes, SIZE_MAX));
    FAILS(NULL_POINTER, kemkit_hpke_sender_export(c.sender, NONE, NULL, 1));
    FAILS(EXPORT_ONLY, kemkit_hpke_sender_seal(c.sender, NONE, NONE, b.bytes, KEMKIT_HPKE_TAG_LEN));
    FAILS(EXPORT_ONLY, kemkit_hpke_receiver_open(c.receiver, NONE, b.bytes, KEMKIT_HPKE_TAG_LEN, NONE));
    free(sent.bytes);
    free(received.bytes);
    free_untouched(b);
    free_contexts(c);
}

static void bad_arguments_for_contexts(key_pair k) {
    contexts c = set_up(k, SUITE, NULL, NULL), n;
    buffer enc = marked(kemkit_ciphertext_len(subject)), text = marked(5), sealed = marked(5 + KEMKIT_HPKE_TAG_LEN);
#define BOTH_REFUSE(cause, ...)                                                              \
    (REFUSES(cause, n.sender, kemkit_hpke_sender_new(&n.sender, k.public_key, __VA_ARGS__)), \
     REFUSES(cause, n.receiver, kemkit_hpke_receiver_new(&n.receiver, k.private_key, __VA_ARGS__)))
    for (size_t i = 0; i < 5; i++) {
        BOTH_REFUSE(CIPHERTEXT_LENGTH, SUITE, NONE, NULL, WRONG(enc));
        FAILS(MESSAGE_LENGTH, kemkit_hpke_sender_seal(c.sender, NONE, SPAN(text), WRONG(sealed)));
        FAILS(MESSAGE_LENGTH, kemkit_hpke_receiver_open(c.receiver, NONE, SPAN(sealed), WRONG(text)));
    }
    const kemkit_hpke_psk too_short = {psk_key, 31, STRING("a")}, unnamed = {psk_key, 32, NONE};
    const kemkit_hpke_psk missing = {NULL, 32, STRING("a")};
    BOTH_REFUSE(PARAMETER_LENGTH, SUITE, NONE, &too_short, SPAN(enc));
    BOTH_REFUSE(PARAMETER_LENGTH, SUITE, NONE, &unnamed, SPAN(enc));
    BOTH_REFUSE(NULL_POINTER, SUITE, NONE, &missing, SPAN(enc));
    BOTH_REFUSE(NULL_POINTER, SUITE, NONE, NULL, NULL, enc.len);
    BOTH_REFUSE(UNKNOWN_SUITE, "", NONE, NULL, SPAN(enc));
    FAILS(NULL_POINTER, kemkit_hpke_sender_new(NULL, k.public_key, SUITE, NONE, NULL, SPAN(enc)));
    FAILS(NULL_POINTER, kemkit_hpke_receiver_new(NULL, k.private_key, SUITE, NONE, NULL, SPAN(enc)));
    FAILS(NULL_POINTER, kemkit_hpke_sender_seal(NULL, NONE, SPAN(text), SPAN(sealed)));
    FAILS(NULL_POINTER, kemkit_hpke_sender_seal(c.sender, NONE, SPAN(text), NULL, sealed.len));
    FAILS(NULL_POINTER, kemkit_hpke_receiver_open(NULL, NONE, SPAN(sealed), SPAN(text)));
    FAILS(NULL_POINTER, kemkit_hpke_sender_export(NULL, NONE, SPAN(text)));
    FAILS(NULL_POINTER, kemkit_hpke_receiver_export(NULL, NONE, SPAN(text)));
    free_contexts((contexts){NULL, NULL});
    free_untouched(enc);
    free_untouched(text);
    free_untouched(sealed);
    OK(pass_a_message(c)); // None of that counted as a message.
    free_contexts(c);
}

static void contexts_stay_with_their_process(key_pair k) {
    contexts c = set_up(k, SUITE, NULL, NULL);
    if (!fork()) {
        // A child in a new PID namespace can have its parent's ID.
        claimed_pid = getppid();
        buffer b = marked(KEMKIT_HPKE_TAG_LEN);
        FAILS(FORKED, kemkit_hpke_sender_seal(c.sender, NONE, NONE, SPAN(b)));
        FAILS(FORKED, kemkit_hpke_sender_export(c.sender, NONE, SPAN(b)));
        FAILS(FORKED, kemkit_hpke_receiver_open(c.receiver, NONE, SPAN(b), NONE));
        FAILS(FORKED, kemkit_hpke_receiver_export(c.receiver, NONE, SPAN(b)));
        free_untouched(b);
        free_contexts(c);
        c = set_up(k, SUITE, NULL, NULL);
        OK(pass_a_message(c));
        free_contexts(c);
        free_pair(k);
        exit(0);
    }
    int child_status;
    ENSURE(wait(&child_status) > 0 && child_status == 0);
    OK(pass_a_message(c));
    free_contexts(c);
}

enum { THREADS = 4, EACH = 200 };
static kemkit_hpke_sender *shared_sender;
static uint8_t tags[THREADS * EACH][KEMKIT_HPKE_TAG_LEN];

static void *seal_many(void *first) {
    uint8_t(*own)[KEMKIT_HPKE_TAG_LEN] = first;
    for (size_t i = 0; i < EACH; i++) OK(kemkit_hpke_sender_seal(shared_sender, NONE, NONE, own[i], sizeof own[i]));
    return NULL;
}

// Each sequence number must be the next message of exactly one thread.
static void threads_share_a_sender(key_pair k) {
    contexts c = set_up(k, SUITE, NULL, NULL);
    pthread_t threads[THREADS];
    shared_sender = c.sender;
    for (size_t t = 0; t < THREADS; t++) ENSURE(!pthread_create(&threads[t], NULL, seal_many, &tags[t * EACH]));
    for (size_t t = 0; t < THREADS; t++) pthread_join(threads[t], NULL);
    size_t opened[THREADS] = {0};
    for (size_t i = 0; i < COUNT(tags); i++) {
        size_t t = 0;
        while (opened[t] == EACH ||
               kemkit_hpke_receiver_open(c.receiver, NONE, tags[t * EACH + opened[t]], sizeof *tags, NONE)) {
            ENSURE(++t < THREADS);
        }
        opened[t]++;
    }
    free_contexts(c);
}

int main(int argc, char **argv) {
    ENSURE(argc > 2);
    fixtures = argv[1];
    stored_message();
    other_algorithm("ML-KEM-EtM-512-Poly1305");
    other_algorithm("LightSaber");
    for (int i = 2; i < argc; i++) {
        key_pair k = generate(argv[i]);
        one_message(k);
        bad_arguments_for_one_message(k);
        messages_open_once_and_in_order(k);
        pre_shared_keys(k);
        exports(k);
        bad_arguments_for_contexts(k);
        contexts_stay_with_their_process(k);
        threads_share_a_sender(k);
        free_pair(k);
    }
    return 0;
}
