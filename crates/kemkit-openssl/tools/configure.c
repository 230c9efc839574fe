// Prints an openssl.cnf that is the system's configuration with kemkit added, for the OpenSSL that this
// program is linked with. `make install` runs it.
// Usage: configure MODULE [BASE]
//
// OPENSSL_CONF replaces the system's file, so a file that held only kemkit's lines would silently drop
// the system's policy. This one includes BASE, and then adds to the sections that BASE uses.

#define _GNU_SOURCE
#include <openssl/conf.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "handshake.h"

// What OpenSSL before 3.5 offers when no list is given.
#define CLASSICAL_GROUPS \
    "X25519:P-256:X448:P-521:P-384:ffdhe2048:ffdhe3072:ffdhe4096:ffdhe6144:ffdhe8192"

static CONF *base;
static const char *base_path;

static void refuse(const char *problem) {
    fprintf(stderr, "kemkit-openssl: %s %s\n", base_path, problem);
    ERR_print_errors_fp(stderr);
    exit(1);
}

static int entry_count(const char *section) { return sk_CONF_VALUE_num(NCONF_get_section(base, section)); }

static const CONF_VALUE *entry(const char *section, int i) {
    return sk_CONF_VALUE_value(NCONF_get_section(base, section), i);
}

// Unlike NCONF_get_string, this does not fall back to the default section.
static const char *value_of(const char *section, const char *name) {
    for (int i = 0; i < entry_count(section); i++) {
        if (!strcmp(entry(section, i)->name, name)) return entry(section, i)->value;
    }
    return NULL;
}

static void print_escaped(const char *text) {
    for (; *text; text++) printf(strchr("$#\\\"'", *text) ? "\\%c" : "%c", *text);
}

// Starts an entry, whose value the caller prints.
static void begin(const char *section, const char *name) { printf("\n[%s]\n%s = ", section, name); }

// The section that `name` in `parent` leads to. If the base has none, it is `fresh`.
static const char *section_under(const char *parent, const char *name, const char *fresh) {
    const char *section = value_of(parent, name);
    if (section) return section;
    begin(parent, name);
    puts(fresh);
    return fresh;
}

static bool is_yes(const char *value) {
    return value && (!strcmp(value, "1") || !strcasecmp(value, "yes") || !strcasecmp(value, "true") ||
                     !strcasecmp(value, "on"));
}

static void refuse_fips(void) {
    refuse("asks for FIPS, and kemkit is not a validated module. Set BASE_CONF to another file.");
}

static void load_the_module(const char *init, const char *module) {
    const char *providers = section_under(init, "providers", "kemkit_providers");
    // A base that includes an installed file would make a loop.
    if (value_of(providers, "kemkit")) refuse("already loads kemkit. Set BASE_CONF to a file that does not.");

    // OpenSSL loads its default provider unasked only while no other is activated.
    bool is_any_active = false;
    for (int i = 0; i < entry_count(providers); i++) {
        if (!is_yes(value_of(entry(providers, i)->value, "activate"))) continue;
        if (!strcmp(entry(providers, i)->name, "fips")) refuse_fips();
        is_any_active = true;
    }
    if (!is_any_active) {
        begin(section_under(providers, "default", "kemkit_default_provider"), "activate");
        puts("1");
    }
    begin(section_under(providers, "kemkit", "kemkit_provider"), "module");
    print_escaped(module);
    puts("\nactivate = 1");
}

// The question mark makes it a preference. Without it, OpenSSL could use no algorithm that kemkit lacks.
static void prefer_kemkit(const char *init) {
    const char *algorithms = section_under(init, "alg_section", "kemkit_algorithms");
    const char *query = value_of(algorithms, "default_properties");
    if (!query) query = "";
    if (strcasestr(query, "fips=yes") || is_yes(value_of(algorithms, "fips_mode"))) refuse_fips();

    begin(algorithms, "default_properties");
    print_escaped(query);
    printf("%s%s\n", *query ? "," : "", strcasestr(query, "provider") ? "?provider.kemkit=yes" : "?provider=kemkit");
}

static bool is_accepted(const char *groups) {
    SSL_CTX *context = SSL_CTX_new(TLS_method());
    bool result = context && SSL_CTX_set1_groups_list(context, groups) == 1;
    SSL_CTX_free(context);
    return result;
}

// A command's name may follow a prefix such as "2.", which lets a section repeat it.
static bool is_command(const CONF_VALUE *line, const char *command) {
    const char *dot = strchr(line->name, '.');
    return !strcasecmp(dot ? dot + 1 : line->name, command);
}

// The list that is in force: the last one that this OpenSSL accepts, for it ignores the others.
static const char *groups_in(const char *section) {
    for (int i = entry_count(section) - 1; i >= 0; i--) {
        const CONF_VALUE *line = entry(section, i);
        if ((is_command(line, "Groups") || is_command(line, "Curves")) && is_accepted(line->value)) return line->value;
    }
    return NULL;
}

// Before 3.0.9, a server chooses a group for TLS 1.2 without asking whether it works there. Distributions
// patch their releases, so this tries it, with another group that only TLS 1.3 has.
static bool chooses_unusable_groups(void) {
    SSL_CTX *client = SSL_CTX_new(TLS_client_method()), *server = new_server_context("P-256");
    bool result = client && server && reaches_an_old_server(client, server, "P-256") &&
                  !reaches_an_old_server(client, server, "ffdhe2048:P-256");
    SSL_CTX_free(client);
    SSL_CTX_free(server);
    return result;
}

// With that fault, a server without TLS 1.3 would choose the hybrid, and so refuse every browser. It cannot
// if it follows its own order and has the hybrid last. TLS 1.3 is unaffected, because there it takes the
// client's first share.
//
// A client must keep the hybrid first, and does: in these releases a client's context stops reading the
// section at an option that is for servers.
static void put_the_hybrid_last_in_servers(const char *section, const char *groups) {
    // Such an option of the system's would stop a client before our list. Repeating it moves it here.
    for (int i = 0; i < entry_count(section); i++) {
        if (!is_command(entry(section, i), "Options")) continue;
        printf("%s = ", entry(section, i)->name);
        print_escaped(entry(section, i)->value);
        puts("");
    }
    printf("# Only servers read on. This OpenSSL would otherwise choose the hybrid for TLS 1.2, and fail.\n"
           "kemkit.Options = ServerPreference\n"
           "kemkit.Groups = ");
    print_escaped(groups);
    puts(":X25519MLKEM768");
}

// OpenSSL 3.5 has the group in its default list, and a syntax that earlier versions silently ignore.
static void offer_the_hybrid(const char *init) {
    const char *ssl = value_of(init, "ssl_conf");
    const char *defaults = ssl ? value_of(ssl, "system_default") : NULL;
    const char *groups = defaults ? groups_in(defaults) : NULL;
    bool is_built_in = OpenSSL_version_num() >= 0x30500000;
    if (groups ? strcasestr(groups, "MLKEM") || strcasestr(groups, "DEFAULT") : is_built_in) return;

    ssl = section_under(init, "ssl_conf", "kemkit_ssl");
    defaults = section_under(ssl, "system_default", "kemkit_tls");
    if (!groups) groups = CLASSICAL_GROUPS;
    begin(defaults, "Groups");
    // A star sends a key share. The first group had one without it, and keeps that.
    if (is_built_in) printf("*X25519MLKEM768/%s", strchr(groups, '*') ? "" : "*");
    else printf("X25519MLKEM768:");
    print_escaped(groups);
    puts("");
    if (chooses_unusable_groups()) put_the_hybrid_last_in_servers(defaults, groups);
}

int main(int argc, char **argv) {
    if (argc != 2 && argc != 3) {
        fputs("usage: configure MODULE [BASE]\n", stderr);
        return 2;
    }
#ifdef OPENSSL_NO_DSO
    fputs("kemkit-openssl: this OpenSSL was built with no-dso, and loads no provider. Set OPENSSL to another.\n", stderr);
    return 1;
#endif
    base_path = argv[2];
    base = NCONF_new(NULL);
    BIO *empty = BIO_new_mem_buf("", 0);
    if ((base_path ? NCONF_load(base, base_path, NULL) : NCONF_load_bio(base, empty, NULL)) <= 0) {
        refuse("cannot be read. Set BASE_CONF to the system's openssl.cnf, or to nothing.");
    }

    printf("# kemkit for OpenSSL %s. To use it, set OPENSSL_CONF to this file.\n"
           "# `make install` writes it anew, so make your changes in a copy.\n",
           OpenSSL_version(OPENSSL_VERSION_STRING));
    if (base_path) {
        printf("\n.include ");
        print_escaped(base_path);
        puts("");
    }
    const char *init = section_under("default", "openssl_conf", "kemkit_init");
    load_the_module(init, argv[1]);
    prefer_kemkit(init);
    offer_the_hybrid(init);
    BIO_free(empty);
    NCONF_free(base);
    return fflush(stdout) || ferror(stdout);
}
