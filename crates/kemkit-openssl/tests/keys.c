// Keys and KEMs through EVP_PKEY, on any version of OpenSSL.

#include "testing.h"

#include <openssl/x509.h>

static const struct scheme {
    const char *name;
    size_t public_len, private_len, seed_len, coins_len, ciphertext_len, secret_len;
    int security_bits;
} SCHEMES[] = {
    {"ML-KEM-512", 800, 1632, 64, 32, 768, 32, 128},
    {"ML-KEM-768", 1184, 2400, 64, 32, 1088, 32, 192},
    {"ML-KEM-1024", 1568, 3168, 64, 32, 1568, 32, 256},
    {"X-Wing", 1216, 32, 32, 64, 1120, 32, 192},
    {"X25519MLKEM768", 1216, 2432, 0, 0, 1120, 64, 192},
};

static void test_raw_keys(const struct scheme *scheme, EVP_PKEY *key) {
    bytes public = {.len = sizeof public.data}, private = {.len = sizeof private.data};
    ENSURE(EVP_PKEY_get_raw_public_key(key, public.data, &public.len) && public.len == scheme->public_len);
    ENSURE(EVP_PKEY_get_raw_private_key(key, private.data, &private.len) && private.len == scheme->private_len);
    EVP_PKEY *sender = EVP_PKEY_new_raw_public_key_ex(NULL, scheme->name, NULL, public.data, public.len);
    EVP_PKEY *receiver = EVP_PKEY_new_raw_private_key_ex(NULL, scheme->name, NULL, private.data, private.len);
    EVP_PKEY *copy = EVP_PKEY_dup(key), *other = generate(scheme->name, NULL, NULL);
    // The second encapsulation prepares the public key, and the third finds it prepared.
    ENSURE(agree(sender, NULL, receiver, NULL) && agree(sender, NULL, copy, NULL) && agree(sender, NULL, key, NULL));
    ENSURE(EVP_PKEY_eq(sender, key) == 1 && EVP_PKEY_eq(other, key) == 0 && !agree(other, NULL, key, NULL));
    REFUSED(agree(key, NULL, sender, NULL), "missing key", "no private half");
    REFUSED(EVP_PKEY_set1_encoded_public_key(other, public.data, public.len), "invalid argument", "once it is set");

    bytes wrong;
    ENSURE(get(other, "pub", &wrong));
    REFUSED(import(scheme->name, NULL, LIST(ENTRY("priv", &private), ENTRY("pub", &wrong))), "invalid key", "\"pub\" does not");
    private.len--, public.len--;
    REFUSED(import(scheme->name, NULL, LIST(ENTRY("priv", &private))), "invalid key", "wrong private key size");
    REFUSED(import(scheme->name, NULL, LIST(ENTRY("pub", &public))), "invalid key", "wrong public key size");
    wrong = filled(0xff, scheme->public_len);
    REFUSED(import(scheme->name, NULL, LIST(ENTRY("pub", &wrong))), "invalid key", "modulus check");
    REFUSED(import(scheme->name, NULL, LIST(OSSL_PARAM_utf8_string("pub", "text", 4))), "invalid argument", "data type");
    REFUSED(import(scheme->name, NULL, LIST(OSSL_PARAM_END)), "missing key", "empty");
    EVP_PKEY_free(sender), EVP_PKEY_free(receiver), EVP_PKEY_free(copy), EVP_PKEY_free(other);
}

static void test_buffers(const struct scheme *scheme, EVP_PKEY *key) {
    bytes ciphertext, secret;
    EVP_PKEY_CTX *context = EVP_PKEY_CTX_new_from_pkey(NULL, key, NULL);
    ENSURE(EVP_PKEY_check(context) == 1);
    ENSURE(EVP_PKEY_encapsulate_init(context, NULL) > 0 && is_from(EVP_PKEY_CTX_get0_provider(context), "kemkit"));
    ENSURE(EVP_PKEY_encapsulate(context, NULL, &ciphertext.len, NULL, &secret.len) > 0);
    ENSURE(ciphertext.len == scheme->ciphertext_len && secret.len == scheme->secret_len);
    ENSURE(EVP_PKEY_get_size(key) == (int)ciphertext.len && EVP_PKEY_get_security_bits(key) == scheme->security_bits);

    size_t too_few = 31;
    REFUSED(EVP_PKEY_encapsulate(context, ciphertext.data, &too_few, secret.data, &secret.len) > 0, "invalid argument", "has 31 bytes");
    REFUSED(EVP_PKEY_encapsulate(context, ciphertext.data, &ciphertext.len, secret.data, &too_few) > 0, "invalid argument", "has 31 bytes");
    REFUSED(EVP_PKEY_encapsulate(context, ciphertext.data, NULL, secret.data, &secret.len) > 0, "invalid argument", "null");
    REFUSED(EVP_PKEY_get_octet_string_param(key, "pub", secret.data, 31, NULL), "invalid argument", "has 31 bytes");
    ciphertext = filled(1, scheme->ciphertext_len + 1);
    REFUSED(decapsulate(key, NULL, &ciphertext, &secret), "invalid ciphertext", "wrong ciphertext size");
    EVP_PKEY_CTX_free(context);
}

// A seed and coins fix one result, and then the context draws fresh ones again.
static void test_seed_and_coins(const struct scheme *scheme) {
    bytes seed = filled(1, scheme->seed_len), coins = filled(2, scheme->coins_len), other, first, second, secret;
    EVP_PKEY *imported = import(scheme->name, NULL, LIST(ENTRY("seed", &seed))), *seeded = NULL, *next = NULL;
    EVP_PKEY_CTX *context = EVP_PKEY_CTX_new_from_name(NULL, scheme->name, NULL);
    ENSURE(EVP_PKEY_keygen_init(context) > 0 && EVP_PKEY_CTX_set_params(context, LIST(ENTRY("seed", &seed))) > 0);
    ENSURE(EVP_PKEY_keygen(context, &seeded) > 0 && EVP_PKEY_keygen(context, &next) > 0);
    ENSURE(EVP_PKEY_eq(seeded, imported) == 1 && EVP_PKEY_eq(seeded, next) == 0);
    ENSURE(get(seeded, "seed", &other) && equal(&seed, &other) && get(next, "priv", &other));
    REFUSED(import(scheme->name, NULL, LIST(ENTRY("seed", &seed), ENTRY("priv", &other))), "invalid key", "\"priv\" does not");
    EVP_PKEY_CTX_free(context);

    ENSURE(encapsulate(imported, NULL, LIST(ENTRY("ikme", &coins)), &first, &secret));
    context = EVP_PKEY_CTX_new_from_pkey(NULL, seeded, NULL);
    ENSURE(EVP_PKEY_encapsulate_init(context, NULL) > 0 && EVP_PKEY_CTX_set_params(context, LIST(ENTRY("ikme", &coins))) > 0);
    for (int use = 0; use < 2; use++) {
        second.len = first.len;
        ENSURE(EVP_PKEY_encapsulate(context, second.data, &second.len, secret.data, &secret.len) > 0);
        ENSURE(equal(&first, &second) == (use == 0));
    }
    seed.len--, coins.len--;
    REFUSED(generate(scheme->name, NULL, LIST(ENTRY("seed", &seed))), "invalid key", "wrong private key size");
    REFUSED(encapsulate(seeded, NULL, LIST(ENTRY("ikme", &coins)), &first, &secret), "invalid argument", "wrong coins size");
    EVP_PKEY_CTX_free(context);
    EVP_PKEY_free(imported), EVP_PKEY_free(seeded), EVP_PKEY_free(next);
}

// A reader takes one key, and leaves what follows it.
static void test_der(EVP_PKEY *key) {
    unsigned char both[8192] = {0}, *end = both;
    int private_len = i2d_PrivateKey(key, &end), public_len = i2d_PUBKEY(key, &end);
    ENSURE(private_len > 0 && public_len > 0);
    const unsigned char *next = both;
    EVP_PKEY *receiver = d2i_AutoPrivateKey(NULL, &next, sizeof both);
    ENSURE(receiver && next == both + private_len);
    EVP_PKEY *sender = d2i_PUBKEY(NULL, &next, sizeof both - private_len);
    ENSURE(sender && next == end && agree(sender, NULL, key, NULL) && agree(key, NULL, receiver, NULL));
    EVP_PKEY_free(sender), EVP_PKEY_free(receiver);
}

static void test_fips_never_finds_kemkit(const char *name) {
    for (int is_default = 0; is_default < 2; is_default++) {
        ENSURE(EVP_default_properties_enable_fips(NULL, is_default));
        const char *query = is_default ? NULL : "fips=yes";
        ENSURE(!EVP_KEYMGMT_fetch(NULL, name, query) && !EVP_KEM_fetch(NULL, name, query));
    }
    ENSURE(EVP_default_properties_enable_fips(NULL, false));
}

// Each library context has a provider of its own, which goes with it.
static void test_another_library_context(void) {
    subject = "another library context";
    OSSL_LIB_CTX *library = OSSL_LIB_CTX_new();
    ENSURE(OSSL_LIB_CTX_load_config(library, getenv("OPENSSL_CONF")));
    REFUSED(EVP_PKEY_new_raw_public_key_ex(library, "X-Wing", NULL, (unsigned char[1]){0}, 1), "invalid key", "size");
    OSSL_LIB_CTX_free(library);
}

int main(void) {
    test_another_library_context();
    for (const struct scheme *scheme = SCHEMES; scheme < SCHEMES + COUNT(SCHEMES); scheme++) {
        subject = scheme->name;
        EVP_PKEY *key = generate(scheme->name, NULL, NULL);
        ENSURE(key && is_from(EVP_PKEY_get0_provider(key), "kemkit"));
        test_raw_keys(scheme, key);
        test_buffers(scheme, key);
        if (scheme->seed_len) {
            test_seed_and_coins(scheme);
            test_der(key);
        } else {
            bytes fixed = filled(1, 64), ciphertext, secret;
            REFUSED(generate(scheme->name, NULL, LIST(ENTRY("seed", &fixed))), "invalid argument", "no \"seed\"");
            REFUSED(encapsulate(key, NULL, LIST(ENTRY("ikme", &fixed)), &ciphertext, &secret), "invalid argument", "no \"ikme\"");
        }
        EVP_PKEY_free(key);
    }
    for (size_t i = 0; i < COUNT(SCHEMES); i++) test_fips_never_finds_kemkit(subject = SCHEMES[i].name);
    return 0;
}
