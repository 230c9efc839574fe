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

int main(int argc, char **argv) {
    const char *algorithm = argc > 1 ? argv[1] : "ML-KEM-768";
    size_t public_len = kemkit_public_key_len(algorithm);
    size_t ciphertext_len = kemkit_ciphertext_len(algorithm);
    size_t secret_len = kemkit_shared_secret_len(algorithm);

    // Alice makes a key, and sends the bytes of its public half to Bob.
    kemkit_private_key *alices_key;
    kemkit_public_key *alices_public;
    check(kemkit_private_key_generate(&alices_key, algorithm));
    check(kemkit_public_key_from_private(&alices_public, alices_key));
    uint8_t *public_bytes = malloc(public_len);
    check(kemkit_public_key_to_bytes(alices_public, public_bytes, public_len));

    // Bob makes a secret, and sends the ciphertext back.
    kemkit_public_key *bobs_copy;
    uint8_t *ciphertext = malloc(ciphertext_len), *bobs_secret = malloc(secret_len);
    check(kemkit_public_key_from_bytes(&bobs_copy, algorithm, public_bytes, public_len));
    check(kemkit_encapsulate(bobs_copy, ciphertext, ciphertext_len, bobs_secret, secret_len));

    // Alice recovers the secret.
    uint8_t *alices_secret = malloc(secret_len);
    check(kemkit_decapsulate(alices_key, ciphertext, ciphertext_len, alices_secret, secret_len));

    // A real program would derive its keys from the secret, and then wipe it.
    int differ = memcmp(alices_secret, bobs_secret, secret_len) != 0;
    printf("%s: the secrets %s\n", algorithm, differ ? "differ" : "agree");

    free(alices_secret);
    free(bobs_secret);
    free(ciphertext);
    free(public_bytes);
    kemkit_public_key_free(bobs_copy);
    kemkit_public_key_free(alices_public);
    kemkit_private_key_free(alices_key);
    return differ;
}
