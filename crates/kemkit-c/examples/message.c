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
    const char *algorithm = "X-Wing", *suite = "sha256-aes256gcm";
    const uint8_t info[] = "my application", message[] = "hello";
    kemkit_private_key *key;
    kemkit_public_key *public_key;
    check(kemkit_private_key_generate(&key, algorithm));
    check(kemkit_public_key_from_private(&public_key, key));

    // The NULL and 0 are the aad, which this message does without.
    size_t sealed_len = sizeof message + kemkit_hpke_overhead(algorithm);
    uint8_t *sealed = malloc(sealed_len), opened[sizeof message];
    check(kemkit_hpke_seal(public_key, suite, info, sizeof info - 1, NULL, 0,
                           message, sizeof message, sealed, sealed_len));
    check(kemkit_hpke_open(key, suite, info, sizeof info - 1, NULL, 0,
                           sealed, sealed_len, opened, sizeof opened));
    printf("%s\n", (const char *)opened);

    free(sealed);
    kemkit_public_key_free(public_key);
    kemkit_private_key_free(key);
    return memcmp(opened, message, sizeof message) != 0;
}
