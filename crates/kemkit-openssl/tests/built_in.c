// kemkit beside the ML-KEM of OpenSSL 3.5 and later, in one process.

#include "testing.h"

static const char OURS[] = "provider=kemkit", THEIRS[] = "provider=default";

// Whatever their key answers when asked, ours answers the same.
static void ensure_same_parameters(EVP_PKEY *ours, EVP_PKEY *theirs) {
    const OSSL_PARAM *entry = EVP_PKEY_gettable_params(theirs);
    for (ENSURE(entry && entry->key); entry->key; entry++) {
        bytes expected, actual;
        int expected_number, actual_number;
        if (entry->data_type == OSSL_PARAM_OCTET_STRING) {
            ENSURE(get(theirs, entry->key, &expected) && get(ours, entry->key, &actual) && equal(&expected, &actual));
        } else {
            ENSURE(EVP_PKEY_get_int_param(theirs, entry->key, &expected_number));
            ENSURE(EVP_PKEY_get_int_param(ours, entry->key, &actual_number) && expected_number == actual_number);
        }
    }
}

static void test_keys_cross(const char *name) {
    EVP_PKEY *theirs = generate(name, THEIRS, NULL);
    OSSL_PARAM *exported = NULL;
    ENSURE(is_from(EVP_PKEY_get0_provider(theirs), "default") && EVP_PKEY_todata(theirs, EVP_PKEY_KEYPAIR, &exported));
    EVP_PKEY *ours = import(name, NULL, exported), *fresh = generate(name, NULL, NULL);
    ENSURE(is_from(EVP_PKEY_get0_provider(ours), "kemkit") && EVP_PKEY_eq(ours, theirs) == 1 && EVP_PKEY_eq(theirs, ours) == 1);
    ensure_same_parameters(ours, theirs);
    ENSURE(agree(ours, OURS, theirs, THEIRS) && agree(theirs, THEIRS, ours, OURS));
    // OpenSSL moves a key to the provider that is asked for.
    ENSURE(agree(fresh, OURS, fresh, THEIRS) && agree(fresh, THEIRS, fresh, OURS));

    // A key from a file is theirs, and still gets our KEM.
    EVP_PKEY_CTX *context = EVP_PKEY_CTX_new_from_pkey(NULL, theirs, NULL);
    ENSURE(EVP_PKEY_decapsulate_init(context, NULL) > 0 && is_from(EVP_PKEY_CTX_get0_provider(context), "kemkit"));
    EVP_PKEY_CTX_free(context);
    OSSL_PARAM_free(exported);
    EVP_PKEY_free(theirs), EVP_PKEY_free(ours), EVP_PKEY_free(fresh);
}

static void test_same_bytes_from_a_seed_and_coins(const char *name) {
    bytes seed = filled(3, 64), coins = filled(4, 32), ciphertexts[2], secrets[2];
    for (int i = 0; i < 2; i++) {
        const char *query = i ? OURS : THEIRS;
        EVP_PKEY *key = generate(name, query, LIST(ENTRY("seed", &seed)));
        ENSURE(encapsulate(key, query, LIST(ENTRY("ikme", &coins)), &ciphertexts[i], &secrets[i]));
        // The secret of an implicit rejection must be the same too.
        ciphertexts[i].data[0] ^= secrets[i].data[0] | 1;
        ENSURE(decapsulate(key, query, &ciphertexts[i], &secrets[i]));
        EVP_PKEY_free(key);
    }
    ENSURE(equal(&ciphertexts[0], &ciphertexts[1]) && equal(&secrets[0], &secrets[1]));
}

// Their other hybrids fetch their ML-KEM half, and so get ours.
static void test_their_hybrid(const char *name) {
    EVP_PKEY *key = generate(name, NULL, NULL), *copy = EVP_PKEY_dup(key);
    bytes public;
    ENSURE(copy && get(key, "encoded-pub-key", &public));
    EVP_PKEY *sender = import(name, NULL, LIST(ENTRY("pub", &public)));
    ENSURE(agree(sender, NULL, copy, NULL) && EVP_PKEY_eq(key, sender) == 1);
    // The ML-KEM key comes last in both, and the message shows whose check it met.
    memset(public.data + public.len - 64, 0xff, 32);
    REFUSED(import(name, NULL, LIST(ENTRY("pub", &public))), "invalid key", "modulus check");
    EVP_PKEY_free(key), EVP_PKEY_free(copy), EVP_PKEY_free(sender);
}

int main(void) {
    static const char *const NAMES[] = {"ML-KEM-512", "ML-KEM-768", "ML-KEM-1024"};
    for (size_t i = 0; i < COUNT(NAMES); i++) {
        test_keys_cross(subject = NAMES[i]);
        test_same_bytes_from_a_seed_and_coins(subject);
    }
    test_keys_cross(subject = "X25519MLKEM768");
    test_their_hybrid(subject = "SecP256r1MLKEM768");
    test_their_hybrid(subject = "SecP384r1MLKEM1024");
    return 0;
}
