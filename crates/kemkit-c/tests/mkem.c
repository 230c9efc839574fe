// Tests the multi-recipient calls as a C program sees them. Usage: mkem VECTORS ALGORITHM...

#include "support.h"

enum { RECIPIENTS = 9, MAX_LISTED = 16 };

// The text after the name of a field in a line of the vectors, or NULL.
static const char *field(const char *line, const char *name) {
    char key[32];
    int len = snprintf(key, sizeof key, "\"%s\": ", name);
    const char *found = strstr(line, key);
    return found ? found + len : NULL;
}

// Decodes the next hex string, and moves past it.
static buffer next_hex(const char **text) {
    const char *digits = strchr(*text, '"') + 1;
    buffer b = allocate(strcspn(digits, "\"") / 2);
    for (size_t i = 0; i < b.len; i++) b.bytes[i] = strtoul((char[]){digits[2 * i], digits[2 * i + 1], 0}, NULL, 16);
    *text = digits + 2 * b.len + 1;
    return b;
}

static buffer hex_field(const char *line, const char *name) {
    const char *text = field(line, name);
    ENSURE(text);
    return next_hex(&text);
}

static void known_encapsulation(const char *line) {
    kemkit_public_key *keys[MAX_LISTED];
    size_t count = 0;
    kemkit_status status = KEMKIT_OK;
    for (const char *text = field(line, "eks") + 1; *text != ']' && !status; count++) {
        ENSURE(count < MAX_LISTED);
        buffer bytes = next_hex(&text);
        status = kemkit_public_key_from_bytes(&keys[count], subject, SPAN(bytes));
        free(bytes.bytes);
    }
    buffer coins = hex_field(line, "coins"), secret = allocate(kemkit_shared_secret_len(subject));
    buffer whole = allocate(kemkit_mkem_ciphertext_len(subject, count));
    randomness = REPLAYS;
    replayed = coins.bytes;
    if (!status) status = kemkit_mkem_encapsulate(keys, count, SPAN(whole), SPAN(secret));
    randomness = WORKS;

    if (field(line, "error")) {
        GIVES(strstr(line, "two matrices") ? KEMKIT_ERROR_MIXED_RECIPIENTS
              : count == 0                 ? KEMKIT_ERROR_NO_RECIPIENT
                                           : KEMKIT_ERROR_INVALID_PUBLIC_KEY,
              status);
    } else {
        OK(status);
        buffer expected = hex_field(line, "ss"), shared = hex_field(line, "shared");
        buffer part = allocate(kemkit_ciphertext_len(subject));
        ENSURE(equal(secret, expected));
        const char *slots = field(line, "slots");
        for (size_t i = 0; i < count; i++) {
            buffer slot = next_hex(&slots);
            OK(kemkit_mkem_extract(subject, SPAN(whole), i, SPAN(part)));
            ENSURE(part.len == shared.len + slot.len && !memcmp(part.bytes, SPAN(shared)));
            ENSURE(!memcmp(part.bytes + shared.len, SPAN(slot)));
            free(slot.bytes);
        }
        free(expected.bytes);
        free(shared.bytes);
        free(part.bytes);
    }
    while (count) kemkit_public_key_free(keys[--count]);
    free(coins.bytes);
    free(secret.bytes);
    free(whole.bytes);
}

static void known_answers(const char *path) {
    char request[64], *line = NULL;
    size_t capacity, cases = 0;
    snprintf(request, sizeof request, "\"op\": \"encaps\", \"alg\": \"%s\"", subject);
    FILE *file = fopen(path, "r");
    ENSURE(file);
    while (getline(&line, &capacity, file) > 0) {
        if (!strstr(line, request)) continue;
        known_encapsulation(line);
        cases++;
    }
    ENSURE(cases >= 2);
    free(line);
    fclose(file);
}

static void lengths(void) {
    size_t one = kemkit_ciphertext_len(subject), slot = kemkit_mkem_ciphertext_len(subject, 2) - one;
    ENSURE(kemkit_mkem_ciphertext_len(subject, 1) == one && slot > 0);
    ENSURE(kemkit_mkem_ciphertext_len(subject, 1001) == one + 1000 * slot);
    ENSURE(kemkit_mkem_recipient_count(subject, one + 1000 * slot) == 1001);
    ENSURE(!kemkit_mkem_ciphertext_len(subject, 0) && !kemkit_mkem_ciphertext_len(subject, SIZE_MAX / slot + 1));
    size_t impossible[] = {0, one - slot, one - 1, one + 1, SIZE_MAX};
    for (size_t i = 0; i < COUNT(impossible); i++) ENSURE(!kemkit_mkem_recipient_count(subject, impossible[i]));
    const char *others[] = {NULL, "kyber768", "ML-KEM-768"};
    for (size_t i = 0; i < COUNT(others); i++) {
        ENSURE(!kemkit_mkem_ciphertext_len(others[i], 1) && !kemkit_mkem_recipient_count(others[i], 1088));
    }
}

static void each_recipient_gets_the_secret(const key_pair *pairs, kemkit_public_key *const *keys) {
    buffer whole = allocate(kemkit_mkem_ciphertext_len(subject, RECIPIENTS));
    buffer sent = allocate(kemkit_shared_secret_len(subject)), part = allocate(kemkit_ciphertext_len(subject));
    // The second encapsulation is to prepared keys.
    for (int round = 0; round < 2; round++) {
        OK(kemkit_mkem_encapsulate(keys, RECIPIENTS, SPAN(whole), SPAN(sent)));
        for (size_t i = 0; i < RECIPIENTS; i++) {
            buffer found = allocate(sent.len), received = allocate(sent.len);
            OK(kemkit_mkem_decapsulate(pairs[i].private_key, SPAN(whole), SPAN(found)));
            OK(kemkit_mkem_extract(subject, SPAN(whole), i, SPAN(part)));
            OK(kemkit_decapsulate(pairs[i].private_key, SPAN(part), SPAN(received)));
            ENSURE(equal(found, sent) && equal(received, sent));
            free(found.bytes);
            free(received.bytes);
        }
    }

    key_pair outsider = generate(subject);
    buffer secret = marked(sent.len);
    FAILS(REJECTED, kemkit_mkem_decapsulate(outsider.private_key, SPAN(whole), SPAN(secret)));
    whole.bytes[0] ^= 1;
    FAILS(REJECTED, kemkit_mkem_decapsulate(pairs[0].private_key, SPAN(whole), SPAN(secret)));
    whole.bytes[0] ^= 1;
    free_untouched(secret);
    free_pair(outsider);

    OK(kemkit_mkem_extract(subject, SPAN(whole), RECIPIENTS - 1, whole.bytes, part.len));
    ENSURE(!memcmp(whole.bytes, SPAN(part)));
    OK(kemkit_mkem_decapsulate(pairs[RECIPIENTS - 1].private_key, SPAN(whole), whole.bytes, sent.len));
    ENSURE(!memcmp(whole.bytes, SPAN(sent)));
    free(whole.bytes);
    free(sent.bytes);
    free(part.bytes);
}

static void bad_arguments(key_pair k) {
    const char *algorithm = subject;
    key_pair other = generate("ML-KEM-EtM-512-Poly1305");
    kemkit_public_key *keys[] = {k.public_key, k.public_key, other.public_key, k.public_key, NULL, k.public_key};
    buffer whole = marked(kemkit_mkem_ciphertext_len(subject = algorithm, 2));
    buffer secret = marked(kemkit_shared_secret_len(algorithm)), part = marked(kemkit_ciphertext_len(algorithm));
    for (size_t i = 0; i < 5; i++) {
        FAILS(CIPHERTEXT_LENGTH, kemkit_mkem_encapsulate(keys, 2, WRONG(whole), SPAN(secret)));
        FAILS(SHARED_SECRET_LENGTH, kemkit_mkem_encapsulate(keys, 2, SPAN(whole), WRONG(secret)));
        FAILS(CIPHERTEXT_LENGTH, kemkit_mkem_decapsulate(k.private_key, WRONG(whole), SPAN(secret)));
        FAILS(SHARED_SECRET_LENGTH, kemkit_mkem_decapsulate(k.private_key, SPAN(whole), WRONG(secret)));
        FAILS(CIPHERTEXT_LENGTH, kemkit_mkem_extract(algorithm, WRONG(whole), 0, SPAN(part)));
        FAILS(CIPHERTEXT_LENGTH, kemkit_mkem_extract(algorithm, SPAN(whole), 0, WRONG(part)));
    }
    FAILS(CIPHERTEXT_LENGTH, kemkit_mkem_encapsulate(keys, SIZE_MAX, SPAN(whole), SPAN(secret)));
    FAILS(NO_RECIPIENT, kemkit_mkem_encapsulate(keys, 0, SPAN(whole), SPAN(secret)));
    FAILS(NO_RECIPIENT, kemkit_mkem_extract(algorithm, SPAN(whole), 2, SPAN(part)));
    FAILS(NO_RECIPIENT, kemkit_mkem_extract(algorithm, SPAN(whole), SIZE_MAX, SPAN(part)));
    FAILS(MIXED_RECIPIENTS, kemkit_mkem_encapsulate(&keys[1], 2, SPAN(whole), SPAN(secret)));
    FAILS(UNSUPPORTED_ALGORITHM, kemkit_mkem_encapsulate(&keys[2], 2, SPAN(whole), SPAN(secret)));
    FAILS(UNSUPPORTED_ALGORITHM, kemkit_mkem_decapsulate(other.private_key, SPAN(whole), SPAN(secret)));
    FAILS(UNSUPPORTED_ALGORITHM, kemkit_mkem_extract("X-Wing", SPAN(whole), 0, SPAN(part)));
    FAILS(UNKNOWN_ALGORITHM, kemkit_mkem_extract("mKEM", SPAN(whole), 0, SPAN(part)));

    FAILS(NULL_POINTER, kemkit_mkem_encapsulate(&keys[3], 2, SPAN(whole), SPAN(secret)));
    FAILS(NULL_POINTER, kemkit_mkem_encapsulate(&keys[4], 2, SPAN(whole), SPAN(secret)));
    FAILS(NULL_POINTER, kemkit_mkem_encapsulate(NULL, 2, SPAN(whole), SPAN(secret)));
    FAILS(NULL_POINTER, kemkit_mkem_encapsulate(keys, 2, NULL, whole.len, SPAN(secret)));
    FAILS(NULL_POINTER, kemkit_mkem_encapsulate(keys, 2, SPAN(whole), NULL, secret.len));
    FAILS(NULL_POINTER, kemkit_mkem_decapsulate(NULL, SPAN(whole), SPAN(secret)));
    FAILS(NULL_POINTER, kemkit_mkem_decapsulate(k.private_key, NULL, whole.len, SPAN(secret)));
    FAILS(NULL_POINTER, kemkit_mkem_decapsulate(k.private_key, SPAN(whole), NULL, secret.len));
    FAILS(NULL_POINTER, kemkit_mkem_extract(NULL, SPAN(whole), 0, SPAN(part)));
    FAILS(NULL_POINTER, kemkit_mkem_extract(algorithm, NULL, whole.len, 0, SPAN(part)));
    FAILS(NULL_POINTER, kemkit_mkem_extract(algorithm, SPAN(whole), 0, NULL, part.len));
    randomness = FAILS_ALWAYS;
    FAILS(RANDOMNESS, kemkit_mkem_encapsulate(keys, 2, SPAN(whole), SPAN(secret)));
    randomness = WORKS;

    free_untouched(whole);
    free_untouched(secret);
    free_untouched(part);
    free_pair(other);
}

int main(int argc, char **argv) {
    ENSURE(argc > 2);
    for (int a = 2; a < argc; a++) {
        key_pair pairs[RECIPIENTS];
        kemkit_public_key *keys[RECIPIENTS];
        for (size_t i = 0; i < RECIPIENTS; i++) keys[i] = (pairs[i] = generate(argv[a])).public_key;
        known_answers(argv[1]);
        lengths();
        each_recipient_gets_the_secret(pairs, keys);
        bad_arguments(pairs[0]);
        for (size_t i = 0; i < RECIPIENTS; i++) free_pair(pairs[i]);
    }
    return 0;
}
