// What the tests share. Each runs under the installed configuration.

#define _GNU_SOURCE
#include <openssl/core_names.h>
#include <openssl/err.h>
#include <openssl/evp.h>
#include <openssl/provider.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

// What the test is about at the moment, for the message of a failure.
static _Thread_local const char *subject = "";

static inline void fail(const char *file, int line, const char *condition) {
    fprintf(stderr, "%s:%d: %s: %s\n", file, line, subject, condition);
    ERR_print_errors_fp(stderr);
    exit(1);
}

#define ENSURE(condition) ((condition) ? (void)0 : fail(__FILE__, __LINE__, #condition))

// Empties the error queue, and returns whether kemkit gave this reason, with a cause that has this text.
static inline bool was_raised(const char *reason, const char *cause) {
    const char *data;
    bool is_found = false;
    for (unsigned long error; (error = ERR_get_error_all(NULL, NULL, NULL, &data, NULL));) {
        const char *library = ERR_lib_error_string(error), *text = ERR_reason_error_string(error);
        is_found |= library && text && !strcmp(library, "kemkit") && !strcmp(text, reason) && strstr(data, cause);
    }
    return is_found;
}

#define REFUSED(succeeds, reason, cause) (ERR_clear_error(), ENSURE(!(succeeds) && was_raised(reason, cause)))

typedef struct {
    size_t len;
    unsigned char data[4096];
} bytes;

static inline bytes filled(unsigned char value, size_t len) {
    bytes result = {.len = len};
    memset(result.data, value, len);
    return result;
}

static inline bool equal(const bytes *a, const bytes *b) { return a->len == b->len && !memcmp(a->data, b->data, a->len); }

#define ENTRY(name, value) OSSL_PARAM_octet_string(name, (value)->data, (value)->len)
#define LIST(...) ((OSSL_PARAM[]){__VA_ARGS__, OSSL_PARAM_END})

static inline bool is_from(const OSSL_PROVIDER *provider, const char *name) {
    return provider && !strcmp(OSSL_PROVIDER_get0_name(provider), name);
}

// In these, `query` is a property query, and `list` has parameters. Either may be null.
static inline EVP_PKEY *generate(const char *algorithm, const char *query, const OSSL_PARAM *list) {
    EVP_PKEY *key = NULL;
    EVP_PKEY_CTX *context = EVP_PKEY_CTX_new_from_name(NULL, algorithm, query);
    if (context && EVP_PKEY_keygen_init(context) > 0 && (!list || EVP_PKEY_CTX_set_params(context, list) > 0)) {
        EVP_PKEY_keygen(context, &key);
    }
    EVP_PKEY_CTX_free(context);
    return key;
}

static inline EVP_PKEY *import(const char *algorithm, const char *query, OSSL_PARAM *list) {
    EVP_PKEY *key = NULL;
    EVP_PKEY_CTX *context = EVP_PKEY_CTX_new_from_name(NULL, algorithm, query);
    if (context && EVP_PKEY_fromdata_init(context) > 0) EVP_PKEY_fromdata(context, &key, EVP_PKEY_KEYPAIR, list);
    EVP_PKEY_CTX_free(context);
    return key;
}

static inline bool get(const EVP_PKEY *key, const char *name, bytes *value) {
    return EVP_PKEY_get_octet_string_param(key, name, value->data, sizeof value->data, &value->len);
}

static inline bool encapsulate(EVP_PKEY *key, const char *query, const OSSL_PARAM *list, bytes *ciphertext, bytes *secret) {
    EVP_PKEY_CTX *context = EVP_PKEY_CTX_new_from_pkey(NULL, key, query);
    ciphertext->len = secret->len = sizeof secret->data;
    bool result = EVP_PKEY_encapsulate_init(context, list) > 0 &&
                  EVP_PKEY_encapsulate(context, ciphertext->data, &ciphertext->len, secret->data, &secret->len) > 0;
    EVP_PKEY_CTX_free(context);
    return result;
}

static inline bool decapsulate(EVP_PKEY *key, const char *query, const bytes *ciphertext, bytes *secret) {
    EVP_PKEY_CTX *context = EVP_PKEY_CTX_new_from_pkey(NULL, key, query);
    secret->len = sizeof secret->data;
    bool result = EVP_PKEY_decapsulate_init(context, NULL) > 0 &&
                  EVP_PKEY_decapsulate(context, secret->data, &secret->len, ciphertext->data, ciphertext->len) > 0;
    EVP_PKEY_CTX_free(context);
    return result;
}

// Whether `receiver` recovers what is sent to `sender`, each under its own query.
static inline bool agree(EVP_PKEY *sender, const char *sender_query, EVP_PKEY *receiver, const char *receiver_query) {
    bytes ciphertext, sent, received;
    return encapsulate(sender, sender_query, NULL, &ciphertext, &sent) &&
           decapsulate(receiver, receiver_query, &ciphertext, &received) && equal(&sent, &received);
}

static inline bool has_succeeded(pid_t child) {
    int status;
    return waitpid(child, &status, 0) == child && status == 0;
}
