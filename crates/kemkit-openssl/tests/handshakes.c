// TLS handshakes in memory: each group, bad key shares, threads, forks and leaks.
// Usage: handshakes COUNT, where COUNT is how many handshakes must leak nothing.

#include "testing.h"

#include <malloc.h>
#include <openssl/pem.h>
#include <pthread.h>
#include <sys/param.h>

#include "../tools/handshake.h"

static const struct group {
    const char *name;
    unsigned code_point, client_share_len, server_share_len;
} GROUPS[] = {
    {"X25519MLKEM768", 0x11ec, 1216, 1120}, {"MLKEM512", 0x0200, 800, 768},
    {"MLKEM768", 0x0201, 1184, 1088},       {"MLKEM1024", 0x0202, 1568, 1568},
    {"MLKEM_ETM768", 0xfee0, 1184, 1104},   {"X25519MLKEM_ETM768", 0xfee1, 1216, 1136},
};

static SSL_CTX *client_context, *server_context;
static _Thread_local SSL *client, *server;
static _Thread_local int alert_sent;

static void record_alert(const SSL *connection, int event, int value) {
    (void)connection;
    if (event == SSL_CB_WRITE_ALERT) alert_sent = value & 0xff;
}

// A null list leaves that end with the configuration's.
static void begin(const char *client_groups, const char *server_groups) {
    client = SSL_new(client_context), server = SSL_new(server_context);
    ENSURE(join(client, server));
    ENSURE(!client_groups || SSL_set1_groups_list(client, client_groups));
    ENSURE(!server_groups || SSL_set1_groups_list(server, server_groups));
    alert_sent = 0;
}

static void end(void) {
    SSL_free(client), SSL_free(server);
    ERR_clear_error();
}

static void connect_with(const struct group *group) {
    begin(subject = group->name, group->name);
    EVP_PKEY *key = NULL;
    ENSURE(shake_hands(client, server) && !strcmp(group_of(client), group->name));
    ENSURE(SSL_get_peer_tmp_key(server, &key) && is_from(EVP_PKEY_get0_provider(key), "kemkit"));
    EVP_PKEY_free(key);
    end();
}

static void test_negotiation(void) {
    static const struct { const char *client, *server, *expected; } CASES[] = {
        {NULL, NULL, "X25519MLKEM768"},
        // Classical peers still connect, one of them after a HelloRetryRequest.
        {"P-256", NULL, "secp256r1"},
        {NULL, "P-256", "secp256r1"},
        {"P-256:MLKEM_ETM768", "MLKEM_ETM768", "MLKEM_ETM768"},
        // The research groups are off on each end that does not name them.
        {"MLKEM_ETM768:X25519MLKEM_ETM768", NULL, NULL},
        {NULL, "MLKEM_ETM768:X25519MLKEM_ETM768", NULL},
    };
    subject = "negotiation";
    for (size_t i = 0; i < COUNT(CASES); i++) {
        begin(CASES[i].client, CASES[i].server);
        ENSURE(shake_hands(client, server) == (CASES[i].expected != NULL));
        ENSURE(!CASES[i].expected || !strcmp(group_of(client), CASES[i].expected));
        end();
    }
    begin(NULL, NULL);
    ENSURE(SSL_set_max_proto_version(client, TLS1_2_VERSION) && SSL_set1_groups_list(client, "X25519MLKEM768:P-256"));
    ENSURE(shake_hands(client, server) && !strcmp(group_of(server), "secp256r1"));
    end();
    // A server without TLS 1.3 still serves a client that prefers the hybrid.
    ENSURE(reaches_an_old_server(client_context, server_context, NULL));
}

enum damage { FIRST_BYTES, ZERO_POINT, OTHER_GROUP };

// Damages the key share in what `from` has written and `to` has yet to read.
static void damage_share(SSL *from, SSL *to, unsigned code_point, unsigned len, enum damage damage) {
    unsigned char flight[8192], header[] = {code_point >> 8, code_point, len >> 8, len};
    int flight_len = BIO_read(SSL_get_rbio(to), flight, sizeof flight);
    unsigned char *entry = flight_len > 0 ? memmem(flight, flight_len, header, sizeof header) : NULL;
    ENSURE(entry);
    if (damage == FIRST_BYTES) memset(entry + sizeof header, 0xff, 9);
    if (damage == ZERO_POINT) memset(entry + sizeof header + len - 32, 0, 32);
    if (damage == OTHER_GROUP) memcpy(entry, "\x11\xec", 2);
    ENSURE(BIO_write(SSL_get_wbio(from), flight, flight_len) == flight_len);
}

static void ensure_server_refuses(const struct group *group, const char *list, enum damage damage, const char *cause) {
    begin(list, list);
    SSL_do_handshake(client);
    damage_share(client, server, group->code_point, group->client_share_len, damage);
    REFUSED(SSL_do_handshake(server) == 1, "invalid key", cause);
    ENSURE(alert_sent == SSL_AD_ILLEGAL_PARAMETER);
    end();
}

// ML-KEM rejects implicitly, so with no `cause` the client fails at the first encrypted record.
static void ensure_client_refuses(const struct group *group, enum damage damage, const char *cause) {
    begin(group->name, group->name);
    SSL_do_handshake(client), SSL_do_handshake(server);
    damage_share(server, client, group->code_point, group->server_share_len, damage);
    ENSURE(SSL_do_handshake(client) != 1 && alert_sent);
    ENSURE(cause ? was_raised("invalid ciphertext", cause) : alert_sent == SSL_AD_BAD_RECORD_MAC);
    end();
}

static void test_bad_shares(const struct group *group) {
    subject = group->name;
    ensure_server_refuses(group, group->name, FIRST_BYTES, "modulus check");
    ensure_client_refuses(group, FIRST_BYTES, strstr(group->name, "ETM") ? "tag is wrong" : NULL);
    if (strstr(group->name, "X25519")) {
        ensure_server_refuses(group, group->name, ZERO_POINT, "small order");
        ensure_client_refuses(group, ZERO_POINT, "small order");
    } else {
        char both[64];
        snprintf(both, sizeof both, "%s:X25519MLKEM768", group->name);
        ensure_server_refuses(group, both, OTHER_GROUP, "wrong public key size");
    }
}

static size_t rounds;

static void *connect_with_each_group(void *unused) {
    for (size_t i = 0; i < rounds * COUNT(GROUPS); i++) connect_with(&GROUPS[i % COUNT(GROUPS)]);
    return unused;
}

// Writes a private key with half of a small stack already in use.
static void *write_a_key(void *unused) {
    volatile char in_use[16 << 10];
    in_use[0] = 0;
    EVP_PKEY *key = generate("X-Wing", NULL, NULL);
    BIO *file = BIO_new(BIO_s_mem());
    ENSURE(PEM_write_bio_PrivateKey(file, key, NULL, NULL, 0, NULL, NULL) && !in_use[0]);
    BIO_free(file);
    EVP_PKEY_free(key);
    return unused;
}

// The threads' stacks are as small as an asynchronous job's. Unlike that, they have a guard page.
static void test_threads(void) {
    pthread_t threads[8];
    pthread_attr_t small;
    ENSURE(!pthread_attr_init(&small) && !pthread_attr_setstacksize(&small, MAX(32 << 10, PTHREAD_STACK_MIN)));
    for (size_t i = 0; i < COUNT(threads); i++) ENSURE(!pthread_create(&threads[i], &small, connect_with_each_group, NULL));
    for (size_t i = 0; i < COUNT(threads); i++) pthread_join(threads[i], NULL);
    ENSURE(!pthread_create(&threads[0], &small, write_a_key, NULL) && !pthread_join(threads[0], NULL));
    pthread_attr_destroy(&small);
}

// Each worker serves handshakes, and draws other keys than its siblings and its parent.
static void test_forked_workers(void) {
    bytes keys[4];
    int channel[2];
    ENSURE(!pipe(channel));
    for (size_t i = 0; i < COUNT(keys); i++) {
        pid_t worker = i ? fork() : 0;
        if (worker == 0) {
            EVP_PKEY *key = generate("X25519MLKEM768", NULL, NULL);
            ENSURE(get(key, "pub", &keys[i]) && write(channel[1], keys[i].data, 1216) == 1216);
            EVP_PKEY_free(key);
            connect_with_each_group(NULL);
            if (i) exit(0);
        }
        ENSURE((!worker || has_succeeded(worker)) && read(channel[0], keys[i].data, 1216) == 1216);
        for (size_t j = 0; j < i; j++) {
            ENSURE(memcmp(keys[i].data, keys[j].data, 32) && memcmp(keys[i].data + 1184, keys[j].data + 1184, 32));
        }
    }
}

// It needs the allocator's per-thread cache off, because that counts freed blocks as in use.
static bool grows_the_heap(size_t count, bool keeps_a_key) {
    size_t before = mallinfo2().uordblks;
    for (size_t i = 0; i < count; i++) {
        connect_with(&GROUPS[i % COUNT(GROUPS)]);
        if (i % 100 == 0) test_bad_shares(&GROUPS[i / 100 % COUNT(GROUPS)]);
        if (keeps_a_key) generate("ML-KEM-512", NULL, NULL);
    }
    return mallinfo2().uordblks > before;
}

int main(int argc, char **argv) {
    ENSURE(argc == 2);
    size_t count = strtoul(argv[1], NULL, 10);
    rounds = 1 + count / 1000;
    client_context = SSL_CTX_new(TLS_client_method()), server_context = new_server_context("P-256");
    ENSURE(client_context && server_context && SSL_CTX_set_num_tickets(server_context, 0));
    SSL_CTX_set_session_cache_mode(server_context, SSL_SESS_CACHE_OFF);
    SSL_CTX_set_info_callback(client_context, record_alert);
    SSL_CTX_set_info_callback(server_context, record_alert);

    test_negotiation();
    for (size_t i = 0; i < COUNT(GROUPS); i++) test_bad_shares(&GROUPS[i]);
    test_threads();
    test_forked_workers();
    if (count) {
        // The first handshakes fill OpenSSL's caches, and the last are the control.
        grows_the_heap(600, false);
        ENSURE(!grows_the_heap(count, false));
        ENSURE(grows_the_heap(10, true));
    }
    SSL_CTX_free(client_context), SSL_CTX_free(server_context);
    return 0;
}
