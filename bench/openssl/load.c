// Makes full handshakes with two servers in turn, and prints the CPU time that each one's process spent.
// Usage: load ADDRESS PID GROUP ADDRESS PID GROUP

#define _GNU_SOURCE
#include <openssl/ssl.h>
#include <string.h>

#include "median.h"

// A server whose CPU time matters is busy, so each turn has this many connections at once.
enum { CONNECTIONS = 16, TURNS = 151 };

static double one_turn(SSL_CTX *context, const char *address, clockid_t server, const char *group) {
    SSL *clients[CONNECTIONS];
    BIO *sockets[CONNECTIONS];
    double start = microseconds(server);
    for (int i = 0; i < CONNECTIONS; i++) {
        clients[i] = SSL_new(context), sockets[i] = BIO_new_connect(address);
        BIO_set_conn_mode(sockets[i], BIO_SOCK_NODELAY);
        ENSURE(SSL_set1_groups_list(clients[i], group) && BIO_do_connect(sockets[i]) > 0);
        // With nothing to read from, the client stops after its ClientHello.
        SSL_set_bio(clients[i], BIO_new(BIO_s_mem()), sockets[i]);
        ENSURE(SSL_connect(clients[i]) < 0 && SSL_want_read(clients[i]));
    }
    for (int i = 0; i < CONNECTIONS; i++) {
        SSL_set_bio(clients[i], sockets[i], sockets[i]);
        ENSURE(SSL_connect(clients[i]) == 1 && !strcasecmp(SSL_get0_group_name(clients[i]), group));
        SSL_shutdown(clients[i]);
    }
    // The server has done all of its work once it closes.
    for (int i = 0; i < CONNECTIONS; i++) {
        char rest[4096];
        while (BIO_read(sockets[i], rest, sizeof rest) > 0) continue;
        SSL_free(clients[i]);
    }
    return (microseconds(server) - start) / CONNECTIONS;
}

int main(int argc, char **argv) {
    ENSURE(argc == 7);
    SSL_CTX *context = SSL_CTX_new(TLS_client_method());
    double samples[2][TURNS];
    for (int turn = 0; turn < 2 * TURNS; turn++) {
        char **server = argv + 1 + 3 * (turn % 2);
        clockid_t clock;
        ENSURE(!clock_getcpuclockid(atoi(server[1]), &clock));
        samples[turn % 2][turn / 2] = one_turn(context, server[0], clock, server[2]);
    }
    double theirs = median(samples[0], TURNS), ours = median(samples[1], TURNS);
    printf("%.0f | %.0f | **%.2f×** |\n", theirs, ours, theirs / ours);
    return 0;
}
