#include <kemkit.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void check(kemkit_status status) {
    if (status != KEMKIT_OK) {
        fprintf(stderr, "kemkit: %s\n", kemkit_strerror(status));
        exit(1);
    }
}

int main(void) {
    enum { COUNT = 20 };
    const char *algorithm = "mKEM-768-X25519";
    kemkit_private_key *keys[COUNT];
    kemkit_public_key *recipients[COUNT];
    for (size_t i = 0; i < COUNT; i++) {
        check(kemkit_private_key_generate(&keys[i], algorithm));
        check(kemkit_public_key_from_private(&recipients[i], keys[i]));
    }

    size_t whole_len = kemkit_mkem_ciphertext_len(algorithm, COUNT);
    uint8_t *whole = malloc(whole_len), sent[32], found[32], received[32];
    check(kemkit_mkem_encapsulate(recipients, COUNT, whole, whole_len, sent, sizeof sent));

    // A recipient finds its slot in the whole.
    check(kemkit_mkem_decapsulate(keys[7], whole, whole_len, found, sizeof found));

    // Or a server cuts out one recipient's part, without any key.
    size_t part_len = kemkit_ciphertext_len(algorithm);
    uint8_t *part = malloc(part_len);
    check(kemkit_mkem_extract(algorithm, whole, whole_len, 12, part, part_len));
    check(kemkit_decapsulate(keys[12], part, part_len, received, sizeof received));

    int differ = memcmp(found, sent, sizeof sent) || memcmp(received, sent, sizeof sent);
    printf("%zu bytes for %d recipients: the secrets %s\n", whole_len, COUNT, differ ? "differ" : "agree");

    free(part);
    free(whole);
    for (size_t i = 0; i < COUNT; i++) {
        kemkit_public_key_free(recipients[i]);
        kemkit_private_key_free(keys[i]);
    }
    return differ;
}
