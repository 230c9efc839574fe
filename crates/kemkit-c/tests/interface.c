// Tests keys and encapsulation as a C program sees them. Usage: interface FIXTURES ALGORITHM...

#include "support.h"

// A fresh key, an encapsulation to it, and room for the decapsulation.
typedef struct {
    kemkit_private_key *private_key;
    kemkit_public_key *public_key;
    buffer ciphertext, sent, received;
} exchange;

static exchange begin(const char *algorithm) {
    exchange e;
    subject = algorithm;
    e.ciphertext = allocate(kemkit_ciphertext_len(algorithm));
    e.sent = allocate(kemkit_shared_secret_len(algorithm));
    e.received = allocate(e.sent.len);
    OK(kemkit_private_key_generate(&e.private_key, algorithm));
    OK(kemkit_public_key_from_private(&e.public_key, e.private_key));
    OK(kemkit_encapsulate(e.public_key, SPAN(e.ciphertext), SPAN(e.sent)));
    return e;
}

static kemkit_status decapsulate(exchange e) {
    return kemkit_decapsulate(e.private_key, SPAN(e.ciphertext), SPAN(e.received));
}

static void agree(exchange e) {
    memset(e.received.bytes, 0, e.received.len);
    OK(decapsulate(e));
    ENSURE(equal(e.sent, e.received));
}

static void end(exchange e) {
    kemkit_private_key_free(e.private_key);
    kemkit_public_key_free(e.public_key);
    free(e.ciphertext.bytes);
    free(e.sent.bytes);
    free(e.received.bytes);
}

static void names_and_lengths(void) {
    size_t count = 0;
    for (const char *name; (name = kemkit_algorithm_name(count)); count++) {
        subject = name;
        ENSURE(kemkit_public_key_len(name) && kemkit_ciphertext_len(name) && kemkit_shared_secret_len(name));
        ENSURE(kemkit_is_single_use(name) == !strncmp(name, "ML-KEM-EtM-", 11));
        ENSURE(kemkit_is_single_use(name) == !kemkit_seed_len(name));
        for (size_t i = 0; i < count; i++) ENSURE(strcmp(name, kemkit_algorithm_name(i)));
    }
    ENSURE(count >= 79 && !kemkit_algorithm_name(SIZE_MAX));
    ENSURE(kemkit_public_key_len("ml_kem768") == 1184 && kemkit_ciphertext_len("MLKEM768") == 1088);
    ENSURE(kemkit_seed_len("ML-KEM-768") == 64 && kemkit_shared_secret_len("FrodoKEM-640-AES") == 16);

    const char *unknown[] = {NULL, "", "kyber768", "\xff\xfe"};
    for (size_t i = 0; i < COUNT(unknown); i++) {
        const char *name = unknown[i];
        ENSURE(!kemkit_public_key_len(name) && !kemkit_ciphertext_len(name));
        ENSURE(!kemkit_shared_secret_len(name) && !kemkit_seed_len(name) && !kemkit_is_single_use(name));
        kemkit_status status = name ? KEMKIT_ERROR_UNKNOWN_ALGORITHM : KEMKIT_ERROR_NULL_POINTER;
        kemkit_private_key *private_key;
        kemkit_public_key *public_key;
        uint8_t byte = 0;
        GIVES(status, kemkit_private_key_generate(&private_key, name));
        GIVES(status, kemkit_private_key_from_seed(&private_key, name, &byte, 1));
        GIVES(status, kemkit_public_key_from_bytes(&public_key, name, &byte, 1));
    }

    ENSURE(!strcmp(kemkit_version(), getenv("EXPECTED_VERSION")));
    ENSURE(strstr("portable avx2 avx512vl avx512", kemkit_backend()) && *kemkit_backend());
    // The first of these is no status, so none may share its message.
    for (kemkit_status a = -1; a <= KEMKIT_ERROR_OUT_OF_MEMORY; a++) {
        for (kemkit_status b = -1; b < a; b++) ENSURE(strcmp(kemkit_strerror(a), kemkit_strerror(b)));
    }
}

static void wrong_lengths(const char *algorithm) {
    exchange e = begin(algorithm);
    buffer ciphertext = marked(e.ciphertext.len), secret = marked(e.sent.len);
    buffer bytes = marked(kemkit_public_key_len(algorithm)), seed = marked(kemkit_seed_len(algorithm));
    kemkit_private_key *private_key;
    kemkit_public_key *public_key;

    for (size_t i = 0; i < 5; i++) {
        REFUSES(PUBLIC_KEY_LENGTH, public_key,
                kemkit_public_key_from_bytes(&public_key, algorithm, WRONG(bytes)));
        FAILS(PUBLIC_KEY_LENGTH, kemkit_public_key_to_bytes(e.public_key, WRONG(bytes)));
        FAILS(CIPHERTEXT_LENGTH, kemkit_encapsulate(e.public_key, WRONG(ciphertext), SPAN(secret)));
        FAILS(SHARED_SECRET_LENGTH, kemkit_encapsulate(e.public_key, SPAN(ciphertext), WRONG(secret)));
        FAILS(CIPHERTEXT_LENGTH, kemkit_decapsulate(e.private_key, WRONG(ciphertext), SPAN(secret)));
        FAILS(SHARED_SECRET_LENGTH, kemkit_decapsulate(e.private_key, SPAN(ciphertext), WRONG(secret)));
        if (kemkit_is_single_use(algorithm)) continue;
        REFUSES(SEED_LENGTH, private_key,
                kemkit_private_key_from_seed(&private_key, algorithm, WRONG(seed)));
        FAILS(SEED_LENGTH, kemkit_private_key_to_seed(e.private_key, WRONG(seed)));
    }
    REFUSES(INVALID_FILE, private_key, kemkit_private_key_from_pem(&private_key, "", SIZE_MAX));
    REFUSES(INVALID_FILE, public_key, kemkit_public_key_from_pem(&public_key, "", SIZE_MAX));

    free_untouched(ciphertext);
    free_untouched(secret);
    free_untouched(bytes);
    free_untouched(seed);
    agree(e); // None of that spent the key.
    end(e);
}

static void null_pointers(const char *algorithm) {
    exchange e = begin(algorithm);
    buffer ciphertext = marked(e.ciphertext.len), secret = marked(e.sent.len);
    buffer bytes = marked(kemkit_public_key_len(algorithm)), seed = marked(kemkit_seed_len(algorithm));
    kemkit_private_key *private_key;
    kemkit_public_key *public_key;
    size_t len;

    FAILS(NULL_POINTER, kemkit_private_key_generate(NULL, algorithm));
    REFUSES(NULL_POINTER, private_key, kemkit_private_key_generate(&private_key, NULL));
    FAILS(NULL_POINTER, kemkit_private_key_from_seed(NULL, algorithm, SPAN(seed)));
    FAILS(NULL_POINTER, kemkit_private_key_to_seed(NULL, SPAN(seed)));
    FAILS(NULL_POINTER, kemkit_private_key_from_pem(NULL, TEXT(bytes)));
    REFUSES(NULL_POINTER, private_key, kemkit_private_key_from_pem(&private_key, NULL, 0));
    FAILS(NULL_POINTER, kemkit_private_key_to_pem(NULL, TEXT(bytes), &len));
    if (!kemkit_is_single_use(algorithm)) {
        REFUSES(NULL_POINTER, private_key,
                kemkit_private_key_from_seed(&private_key, algorithm, NULL, seed.len));
        FAILS(NULL_POINTER, kemkit_private_key_to_seed(e.private_key, NULL, seed.len));
        FAILS(NULL_POINTER, kemkit_private_key_to_pem(e.private_key, NULL, 1, &len));
        FAILS(NULL_POINTER, kemkit_private_key_to_pem(e.private_key, TEXT(bytes), NULL));
    }

    FAILS(NULL_POINTER, kemkit_public_key_from_private(NULL, e.private_key));
    REFUSES(NULL_POINTER, public_key, kemkit_public_key_from_private(&public_key, NULL));
    FAILS(NULL_POINTER, kemkit_public_key_from_bytes(NULL, algorithm, SPAN(bytes)));
    REFUSES(NULL_POINTER, public_key,
            kemkit_public_key_from_bytes(&public_key, algorithm, NULL, bytes.len));
    FAILS(NULL_POINTER, kemkit_public_key_to_bytes(NULL, SPAN(bytes)));
    FAILS(NULL_POINTER, kemkit_public_key_to_bytes(e.public_key, NULL, bytes.len));
    FAILS(NULL_POINTER, kemkit_public_key_from_pem(NULL, TEXT(bytes)));
    REFUSES(NULL_POINTER, public_key, kemkit_public_key_from_pem(&public_key, NULL, 1));
    FAILS(NULL_POINTER, kemkit_public_key_to_pem(NULL, TEXT(bytes), &len));
    FAILS(NULL_POINTER, kemkit_public_key_to_pem(e.public_key, NULL, 1, &len));
    FAILS(NULL_POINTER, kemkit_public_key_to_pem(e.public_key, TEXT(bytes), NULL));

    FAILS(NULL_POINTER, kemkit_encapsulate(NULL, SPAN(ciphertext), SPAN(secret)));
    FAILS(NULL_POINTER, kemkit_encapsulate(e.public_key, NULL, ciphertext.len, SPAN(secret)));
    FAILS(NULL_POINTER, kemkit_encapsulate(e.public_key, SPAN(ciphertext), NULL, secret.len));
    FAILS(NULL_POINTER, kemkit_decapsulate(NULL, SPAN(ciphertext), SPAN(secret)));
    FAILS(NULL_POINTER, kemkit_decapsulate(e.private_key, NULL, ciphertext.len, SPAN(secret)));
    FAILS(NULL_POINTER, kemkit_decapsulate(e.private_key, SPAN(ciphertext), NULL, secret.len));

    ENSURE(!kemkit_private_key_algorithm(NULL) && !kemkit_public_key_algorithm(NULL));
    kemkit_private_key_free(NULL);
    kemkit_public_key_free(NULL);

    free_untouched(ciphertext);
    free_untouched(secret);
    free_untouched(bytes);
    free_untouched(seed);
    agree(e); // None of that spent the key.
    end(e);
}

static void public_key_round_trips(const char *algorithm) {
    exchange e = begin(algorithm);
    buffer bytes = allocate(kemkit_public_key_len(algorithm));
    OK(kemkit_public_key_to_bytes(e.public_key, SPAN(bytes)));
    kemkit_public_key_free(e.public_key);
    OK(kemkit_public_key_from_bytes(&e.public_key, algorithm, SPAN(bytes)));
    free(bytes.bytes);

    size_t len;
    OK(kemkit_public_key_to_pem(e.public_key, NULL, 0, &len));
    buffer pem = allocate(len), too_small = marked(len - 1);
    len = 0;
    FAILS(BUFFER_TOO_SMALL, kemkit_public_key_to_pem(e.public_key, TEXT(too_small), &len));
    ENSURE(len == pem.len);
    free_untouched(too_small);
    OK(kemkit_public_key_to_pem(e.public_key, TEXT(pem), &len));
    kemkit_public_key_free(e.public_key);
    OK(kemkit_public_key_from_pem(&e.public_key, TEXT(pem)));
    free(pem.bytes);
    ENSURE(!strcmp(kemkit_public_key_algorithm(e.public_key), algorithm));

    // The last of these is to the prepared key.
    for (int i = 0; i < 3; i++) OK(kemkit_encapsulate(e.public_key, SPAN(e.ciphertext), SPAN(e.sent)));
    buffer in_place = {e.ciphertext.bytes, e.sent.len};
    OK(kemkit_decapsulate(e.private_key, SPAN(e.ciphertext), SPAN(in_place)));
    ENSURE(equal(in_place, e.sent));
    end(e);
}

static buffer private_pem(const kemkit_private_key *key) {
    size_t len;
    OK(kemkit_private_key_to_pem(key, NULL, 0, &len));
    buffer pem = allocate(len + 7);
    OK(kemkit_private_key_to_pem(key, TEXT(pem), &pem.len));
    ENSURE(pem.len == len);
    return pem;
}

static void long_term_key(const char *algorithm) {
    exchange e = begin(algorithm);
    buffer seed = allocate(kemkit_seed_len(algorithm));
    OK(kemkit_private_key_to_seed(e.private_key, SPAN(seed)));
    kemkit_private_key_free(e.private_key);
    OK(kemkit_private_key_from_seed(&e.private_key, algorithm, SPAN(seed)));
    free(seed.bytes);
    agree(e);

    buffer pem = private_pem(e.private_key);
    kemkit_private_key_free(e.private_key);
    OK(kemkit_private_key_from_pem(&e.private_key, TEXT(pem)));
    free(pem.bytes);
    ENSURE(!strcmp(kemkit_private_key_algorithm(e.private_key), algorithm));
    agree(e);

    e.ciphertext.bytes[0] ^= 1;
    OK(decapsulate(e));
    ENSURE(!equal(e.sent, e.received));
    end(e);
}

static void single_use_key(const char *algorithm) {
    exchange e = begin(algorithm);
    kemkit_private_key *imported;
    uint8_t seed[64] = {0};
    size_t len;
    REFUSES(SINGLE_USE, imported, kemkit_private_key_from_seed(&imported, algorithm, seed, sizeof seed));
    FAILS(SINGLE_USE, kemkit_private_key_to_seed(e.private_key, seed, sizeof seed));
    FAILS(SINGLE_USE, kemkit_private_key_to_pem(e.private_key, NULL, 0, &len));

    // A child in a new PID namespace can have its parent's ID.
    if (!fork()) {
        claimed_pid = getppid();
        FAILS(FORKED, decapsulate(e));
        end(e);
        exit(0);
    }
    int child_status;
    ENSURE(wait(&child_status) > 0 && child_status == 0);
    // A child of a raw clone has another ID, but no fork handler has run in it.
    claimed_pid = getppid();
    FAILS(FORKED, decapsulate(e));
    claimed_pid = 0;

    agree(e);
    FAILS(SPENT, decapsulate(e));
    kemkit_public_key_free(e.public_key);
    OK(kemkit_public_key_from_private(&e.public_key, e.private_key));
    end(e);

    e = begin(algorithm);
    buffer secret = marked(e.sent.len);
    e.ciphertext.bytes[0] ^= 1;
    FAILS(REJECTED, kemkit_decapsulate(e.private_key, SPAN(e.ciphertext), SPAN(secret)));
    e.ciphertext.bytes[0] ^= 1;
    FAILS(SPENT, kemkit_decapsulate(e.private_key, SPAN(e.ciphertext), SPAN(secret)));
    free_untouched(secret);
    end(e);
}

static pthread_barrier_t start;

// Returns non-NULL if this thread's decapsulation was allowed.
static void *use_shared_handles(void *shared) {
    exchange e = *(exchange *)shared;
    e.ciphertext = allocate(e.ciphertext.len);
    e.sent = allocate(e.sent.len);
    e.received = allocate(e.received.len);
    pthread_barrier_wait(&start);
    OK(kemkit_encapsulate(e.public_key, SPAN(e.ciphertext), SPAN(e.sent)));
    pthread_barrier_wait(&start);
    kemkit_status status = decapsulate(e);
    ENSURE(status == KEMKIT_OK ? equal(e.sent, e.received) : status == KEMKIT_ERROR_SPENT);
    e.private_key = NULL;
    e.public_key = NULL;
    end(e);
    return status == KEMKIT_OK ? shared : NULL;
}

static void threads_share_handles(const char *algorithm) {
    exchange e = begin(algorithm);
    pthread_t threads[4];
    pthread_barrier_init(&start, NULL, COUNT(threads));
    for (size_t i = 0; i < COUNT(threads); i++) {
        ENSURE(!pthread_create(&threads[i], NULL, use_shared_handles, &e));
    }
    size_t allowed = 0;
    for (size_t i = 0; i < COUNT(threads); i++) {
        void *result;
        pthread_join(threads[i], &result);
        allowed += result != NULL;
    }
    ENSURE(allowed == (kemkit_is_single_use(algorithm) ? 1 : COUNT(threads)));
    pthread_barrier_destroy(&start);
    end(e);
}

static void without_randomness(const char *algorithm) {
    exchange e = begin(algorithm);
    kemkit_private_key *key;
    randomness = FAILS_ALWAYS;
    REFUSES(RANDOMNESS, key, kemkit_private_key_generate(&key, algorithm));
    FAILS(RANDOMNESS, kemkit_encapsulate(e.public_key, SPAN(e.ciphertext), SPAN(e.sent)));
    randomness = WORKS;
    agree(e);
    end(e);
}

static void interrupted_randomness(void) {
    kemkit_private_key *key;
    uint8_t seed[64];
    randomness = TRICKLES;
    OK(kemkit_private_key_generate(&key, subject = "ML-KEM-512"));
    randomness = WORKS;
    OK(kemkit_private_key_to_seed(key, seed, sizeof seed));
    for (size_t i = 0; i < sizeof seed; i++) ENSURE(seed[i] == 0xa5);
    kemkit_private_key_free(key);
}

static void invalid_public_key(void) {
    buffer bytes = allocate(kemkit_public_key_len(subject = "ML-KEM-768"));
    memset(bytes.bytes, 0xff, bytes.len);
    kemkit_public_key *key;
    REFUSES(INVALID_PUBLIC_KEY, key, kemkit_public_key_from_bytes(&key, subject, SPAN(bytes)));
    free(bytes.bytes);
}

static void invalid_ciphertext(const char *padded_algorithm) {
    exchange e = begin(padded_algorithm);
    e.ciphertext.bytes[e.ciphertext.len - 1] |= 0x80;
    FAILS(INVALID_CIPHERTEXT, decapsulate(e));
    end(e);
}

static void file_is_written_back(const char *name, kemkit_status seed_status) {
    buffer stored = fixture(name);
    kemkit_private_key *key;
    OK(kemkit_private_key_from_pem(&key, TEXT(stored)));
    buffer written = private_pem(key);
    ENSURE(equal(written, stored));
    buffer seed = allocate(kemkit_seed_len(kemkit_private_key_algorithm(key)));
    GIVES(seed_status, kemkit_private_key_to_seed(key, SPAN(seed)));
    kemkit_private_key_free(key);
    free(seed.bytes);
    free(written.bytes);
    free(stored.bytes);
}

static void bad_files(void) {
    kemkit_private_key *key;
    buffer file = fixture("ml-kem-512.pub");
    REFUSES(NOT_PRIVATE, key, kemkit_private_key_from_pem(&key, TEXT(file)));
    free(file.bytes);

    file = fixture("ml-kem-512-encrypted.pem");
    REFUSES(ENCRYPTED_FILE, key, kemkit_private_key_from_pem(&key, TEXT(file)));
    free(file.bytes);

    file = fixture("ml-kem-512-both.pem");
    REFUSES(INVALID_FILE, key, kemkit_private_key_from_pem(&key, (char *)file.bytes, 0));
    REFUSES(INVALID_FILE, key, kemkit_private_key_from_pem(&key, TEXT(file) / 2));
    uint8_t *in_seed = &file.bytes[80];
    *in_seed = *in_seed == 'A' ? 'B' : 'A';
    REFUSES(INVALID_PRIVATE_KEY, key, kemkit_private_key_from_pem(&key, TEXT(file)));
    free(file.bytes);

    const char *other = "-----BEGIN X509 CRL-----\nAAAA\n-----END X509 CRL-----\n";
    REFUSES(UNSUPPORTED_FILE, key, kemkit_private_key_from_pem(&key, other, strlen(other)));
}

int main(int argc, char **argv) {
    ENSURE(argc > 2 && getenv("EXPECTED_VERSION"));
    fixtures = argv[1];

    names_and_lengths();
    interrupted_randomness();
    invalid_public_key();
    bad_files();
    file_is_written_back("ml-kem-512-seed.pem", KEMKIT_OK);
    file_is_written_back("ml-kem-512-expanded.pem", KEMKIT_ERROR_NO_SEED);

    for (int i = 2; i < argc; i++) {
        const char *algorithm = argv[i];
        wrong_lengths(algorithm);
        null_pointers(algorithm);
        public_key_round_trips(algorithm);
        (kemkit_is_single_use(algorithm) ? single_use_key : long_term_key)(algorithm);
        threads_share_handles(algorithm);
        without_randomness(algorithm);

        if (!strcmp(algorithm, "mKEM-768")) {
            file_is_written_back("mkem-768-own-matrix.pem", KEMKIT_ERROR_NO_SEED);
        } else if (!strcmp(algorithm, "mceliece348864f")) {
            file_is_written_back("mceliece348864f-both.pem", KEMKIT_OK);
            invalid_ciphertext("mceliece6960119f");
        }
    }
    return 0;
}
