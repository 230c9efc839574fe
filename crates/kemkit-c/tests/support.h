// What the tests of the interface share. Their buffers are uninitialized and on the heap, at their exact
// size, so that valgrind sees any misuse.

#define _DEFAULT_SOURCE
#include <errno.h>
#include <kemkit.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "randomness.h"

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define ENSURE(condition) ensure(condition, __FILE__, __LINE__, "false: " #condition)
#define GIVES(expected, call) gives(expected, call, __FILE__, __LINE__)
#define OK(call) GIVES(KEMKIT_OK, call)
#define FAILS(cause, call) GIVES(KEMKIT_ERROR_##cause, call)
// A constructor fails, and replaces what was in `handle` with NULL.
#define REFUSES(cause, handle, call) (handle = (void *)&handle, FAILS(cause, call), ENSURE(!handle))

static const char *fixtures, *subject = "";

static void ensure(bool condition, const char *file, int line, const char *message) {
    if (!condition) {
        fprintf(stderr, "%s:%d: %s (%s)\n", file, line, message, subject);
        exit(1);
    }
}

static void gives(kemkit_status expected, kemkit_status actual, const char *file, int line) {
    ensure(actual == expected, file, line, kemkit_strerror(actual));
}

static enum { WORKS, FAILS_ALWAYS, TRICKLES, REPLAYS } randomness;
static const uint8_t *replayed;

static ssize_t system_getrandom(void *bytes, size_t len) {
    static uint8_t calls;
    if (randomness == WORKS) return getrandom(bytes, len, 0);
    if (randomness == REPLAYS) {
        memcpy(bytes, replayed, len);
        return len;
    }
    if (randomness == TRICKLES && calls++ % 2) {
        *(uint8_t *)bytes = 0xa5;
        return 1;
    }
    errno = randomness == TRICKLES ? EINTR : EIO;
    return -1;
}

static pid_t claimed_pid;

// This takes the place of the C library's.
pid_t getpid(void) { return claimed_pid ? claimed_pid : (pid_t)syscall(SYS_getpid); }

typedef struct {
    uint8_t *bytes;
    size_t len;
} buffer;

#define SPAN(b) (b).bytes, (b).len
#define TEXT(b) (char *)(b).bytes, (b).len

static inline buffer allocate(size_t len) { return (buffer){malloc(len), len}; }

static inline bool equal(buffer a, buffer b) { return a.len == b.len && !memcmp(a.bytes, SPAN(b)); }

static inline buffer marked(size_t len) {
    buffer b = allocate(len);
    memset(b.bytes, 0xa5, len);
    return b;
}

static inline void free_untouched(buffer b) {
    for (size_t i = 0; i < b.len; i++) ENSURE(b.bytes[i] == 0xa5);
    free(b.bytes);
}

static inline buffer fixture(const char *name) {
    char path[4096];
    snprintf(path, sizeof path, "%s/%s", fixtures, subject = name);
    FILE *file = fopen(path, "rb");
    ENSURE(file && !fseek(file, 0, SEEK_END));
    buffer contents = allocate(ftell(file));
    rewind(file);
    ENSURE(fread(contents.bytes, 1, contents.len, file) == contents.len);
    fclose(file);
    return contents;
}

typedef struct {
    kemkit_private_key *private_key;
    kemkit_public_key *public_key;
} key_pair;

static inline key_pair generate(const char *algorithm) {
    key_pair pair;
    OK(kemkit_private_key_generate(&pair.private_key, subject = algorithm));
    OK(kemkit_public_key_from_private(&pair.public_key, pair.private_key));
    return pair;
}

static inline void free_pair(key_pair pair) {
    kemkit_private_key_free(pair.private_key);
    kemkit_public_key_free(pair.public_key);
}

// The i-th of five lengths that `b` does not have.
#define WRONG(b) (b).bytes, (size_t[]){0, (b).len - 1, (b).len + 1, SIZE_MAX / 2 + 1, SIZE_MAX}[i]
