// kemkit-openssl-check. A wrong set-up gives classical TLS without an error, so this makes a real
// handshake under the current configuration, and looks at how its keys were agreed.

#define _GNU_SOURCE
#include <openssl/conf.h>
#include <openssl/err.h>
#include <openssl/provider.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "handshake.h"

#define PREFIX "kemkit-openssl-check: "

static const char USAGE[] =
    "usage: kemkit-openssl-check [HOST:PORT]\n"
    "\n"
    "Makes a TLS handshake in memory, under the configuration that OPENSSL_CONF names or else the\n"
    "system's. It fails unless the group is post-quantum and kemkit served it.\n"
    "\n"
    "With an address, it then connects to that server, and fails unless that group is post-quantum too.\n"
    "It does not verify the server's certificate, and cannot see which provider the server uses.\n";

static void fail(const char *cause) {
    fflush(stdout);
    fprintf(stderr, PREFIX "%s\n", cause);
    ERR_print_errors_fp(stderr);
    exit(1);
}

static bool is_post_quantum(SSL *connection) { return strcasestr(group_of(connection), "MLKEM"); }

// OpenSSL chooses a KEM's provider apart from its key's, so this asks for the KEM as the handshake did.
static const char *provider_of(EVP_PKEY *key, bool is_kem) {
    const OSSL_PROVIDER *provider = key ? EVP_PKEY_get0_provider(key) : NULL;
    if (key && is_kem) {
        EVP_PKEY_CTX *context = EVP_PKEY_CTX_new_from_pkey(NULL, key, NULL);
        provider = EVP_PKEY_encapsulate_init(context, NULL) > 0 ? EVP_PKEY_CTX_get0_provider(context) : NULL;
        EVP_PKEY_CTX_free(context);
    }
    return provider ? OSSL_PROVIDER_get0_name(provider) : "none";
}

// The likeliest reason why the handshake was not kemkit's.
static const char *diagnose(SSL *client) {
    if (!OSSL_PROVIDER_available(NULL, "kemkit")) {
        return getenv("OPENSSL_CONF")
                   ? "the configuration does not load kemkit. See that the file exists, that it activates "
                     "the provider, and that `module` is the path of kemkit.so."
                   : "kemkit is not loaded. Set OPENSSL_CONF to the installed share/kemkit/openssl.cnf.";
    }
    if (EVP_default_properties_is_fips_enabled(NULL)) return "FIPS is required, and kemkit is not validated.";
    if (SSL_version(client) != TLS1_3_VERSION) return "the configuration does not allow TLS 1.3.";
    if (!is_post_quantum(client)) {
        return "the group is classical. `Groups` must begin with X25519MLKEM768, in capitals. Before "
               "OpenSSL 3.5, an unknown name, a ? or a * voids the list. Install again for this OpenSSL.";
    }
    return "another provider served the group. `default_properties` must have ?provider=kemkit, and the "
           "first group must be one of kemkit's.";
}

static void check_in_memory(SSL_CTX *client_context, SSL_CTX *server_context) {
    SSL *client = SSL_new(client_context), *server = SSL_new(server_context);
    if (!join(client, server) || !shake_hands(client, server)) fail("the handshake failed.");

    EVP_PKEY *client_key = NULL, *received_key = NULL;
    SSL_get_tmp_key(client, &client_key);
    SSL_get_peer_tmp_key(server, &received_key);
    const char *of_client = provider_of(client_key, is_post_quantum(client));
    const char *of_server = provider_of(received_key, is_post_quantum(client));
    printf("group:         %s\nprovider:      %s\n", group_of(client), of_client);
    if (strcmp(of_client, of_server)) printf("as a server:   %s\n", of_server);
    if (!is_post_quantum(client) || strcmp(of_client, "kemkit") || strcmp(of_server, "kemkit")) {
        fail(diagnose(client));
    }
    EVP_PKEY_free(client_key);
    EVP_PKEY_free(received_key);
    SSL_free(client);
    SSL_free(server);
}

// Early releases of 3.0 choose a group for TLS 1.2 without asking whether it works there. The installed
// configuration avoids that, but one that was written by hand or for another OpenSSL may not.
static void check_tls_1_2(SSL_CTX *client_context, SSL_CTX *server_context) {
    if (reaches_an_old_server(client_context, server_context, "P-384") &&
        !reaches_an_old_server(client_context, server_context, NULL)) {
        fail("with this OpenSSL and configuration, a server that has TLS 1.3 turned off refuses every client "
             "that offers a post-quantum group. Install again for this OpenSSL.");
    }
}

static void time_out(int number) {
    static const char message[] = PREFIX "the server did not answer within 30 seconds.\n";
    (void)number;
    (void)!write(STDERR_FILENO, message, sizeof message - 1);
    _exit(1);
}

static void check_server(SSL_CTX *client_context, const char *address) {
    fflush(stdout);
    signal(SIGPIPE, SIG_IGN);
    signal(SIGALRM, time_out);
    alarm(30);
    SSL *client = SSL_new(client_context);
    BIO *socket = BIO_new_connect(address);
    if (!client || !socket || BIO_do_connect(socket) <= 0) fail("cannot connect to the server.");
    SSL_set_bio(client, socket, socket);
    SSL_set_tlsext_host_name(client, BIO_get_conn_hostname(socket));
    if (SSL_connect(client) != 1) fail("the handshake with the server failed. It must allow TLS 1.3.");

    printf("server:        %s, %s\n", SSL_get_version(client), group_of(client));
    if (!is_post_quantum(client)) {
        fail("the server chose a classical group. It needs OPENSSL_CONF in its environment, a restart "
             "rather than a reload, TLS 1.3, and no list of curves of its own.");
    }
    SSL_shutdown(client);
    SSL_free(client);
}

int main(int argc, char **argv) {
    bool wants_help = argc == 2 && (!strcmp(argv[1], "--help") || !strcmp(argv[1], "-h"));
    if (argc > 2 || (argc == 2 && (argv[1][0] == '-' || !strchr(argv[1], ':')))) {
        fputs(USAGE, wants_help ? stdout : stderr);
        return wants_help ? 0 : 2;
    }
    char *path = CONF_get1_default_config_file();
    printf("library:       %s\nconfiguration: %s\n", OpenSSL_version(OPENSSL_VERSION), path ? path : "none");
    OPENSSL_free(path);

    SSL_CTX *client_context = SSL_CTX_new(TLS_client_method());
    // The strictest policies still allow this curve.
    SSL_CTX *server_context = new_server_context("P-384");
    if (!client_context || !server_context) fail("this configuration cannot make a TLS client and server.");
    check_in_memory(client_context, server_context);
    check_tls_1_2(client_context, server_context);
    if (argc == 2) check_server(client_context, argv[1]);
    SSL_CTX_free(client_context);
    SSL_CTX_free(server_context);
    return 0;
}
