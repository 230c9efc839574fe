// A TLS handshake in memory, under the current configuration. The tools and the tests share it.

#include <openssl/err.h>
#include <openssl/ssl.h>
#include <stdbool.h>

// A server's context, with a fresh self-signed certificate on this curve.
static inline SSL_CTX *new_server_context(const char *curve) {
    SSL_CTX *context = SSL_CTX_new(TLS_server_method());
    EVP_PKEY *key = EVP_PKEY_Q_keygen(NULL, NULL, "EC", curve);
    X509 *certificate = X509_new();
    bool is_ready = context && key && certificate && X509_set_pubkey(certificate, key) &&
                    X509_gmtime_adj(X509_getm_notBefore(certificate), 0) &&
                    X509_gmtime_adj(X509_getm_notAfter(certificate), 3600) &&
                    X509_sign(certificate, key, EVP_sha384()) &&
                    SSL_CTX_use_cert_and_key(context, certificate, key, NULL, 1) == 1;
    X509_free(certificate);
    EVP_PKEY_free(key);
    if (!is_ready) SSL_CTX_free(context);
    return is_ready ? context : NULL;
}

// Joins two new connections, so that each reads what the other writes.
static inline bool join(SSL *client, SSL *server) {
    BIO *near, *far;
    if (!client || !server || !BIO_new_bio_pair(&near, 0, &far, 0)) return false;
    SSL_set_bio(client, near, near);
    SSL_set_bio(server, far, far);
    SSL_set_connect_state(client);
    SSL_set_accept_state(server);
    return true;
}

// Runs both ends until they finish. Three rounds are enough even with a HelloRetryRequest.
static inline bool shake_hands(SSL *client, SSL *server) {
    for (int round = 0; round < 3; round++) {
        int client_result = SSL_do_handshake(client), server_result = SSL_do_handshake(server);
        if (client_result == 1 && server_result == 1) return true;
    }
    return false;
}

// Whether a client connects to a server that has TLS 1.3 turned off. Both ends take `groups`, unless
// that is null.
static inline bool reaches_an_old_server(SSL_CTX *client_context, SSL_CTX *server_context, const char *groups) {
    SSL *client = SSL_new(client_context), *server = SSL_new(server_context);
    bool result = join(client, server) && SSL_set_max_proto_version(server, TLS1_2_VERSION) &&
                  (!groups || (SSL_set1_groups_list(client, groups) && SSL_set1_groups_list(server, groups))) &&
                  shake_hands(client, server);
    SSL_free(client);
    SSL_free(server);
    ERR_clear_error();
    return result;
}

static inline const char *group_of(SSL *connection) {
    const char *name = SSL_group_to_name(connection, SSL_get_negotiated_group(connection));
    return name ? name : "none";
}
