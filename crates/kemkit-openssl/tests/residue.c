// Runs each call on a stack of its own, and searches that and the provider's stack for the call's secrets.
// After a key is freed, it searches the heap too.

#include "testing.h"

#include <malloc.h>
#include <ucontext.h>

#include "../../kemkit-c/tests/randomness.h"

enum { PIECE_LEN = 16 };

// Every secret is in static memory, which is not searched.
static unsigned char stack[64 << 10];
static bytes drawn, secret, private;
static bytes ciphertext;
static EVP_PKEY *key;
static bool is_recording;
// An address in the stack on which the provider draws its randomness.
static unsigned char *in_its_stack;

// This learns seeds, coins and scalars.
static ssize_t system_getrandom(void *buffer, size_t len) {
    ssize_t result = getrandom(buffer, len, 0);
    in_its_stack = __builtin_frame_address(0);
    // Copying byte by byte leaves no piece in a register.
    for (size_t i = 0; is_recording && i < len; i++) drawn.data[drawn.len++] = ((volatile unsigned char *)buffer)[i];
    return result;
}

static bool holds(const unsigned char *start, size_t len, const bytes *value) {
    for (size_t i = 0; i + PIECE_LEN <= value->len; i += PIECE_LEN) {
        // A library's search would leave the piece in a register, for the next call to spill.
        const volatile unsigned char *piece = value->data + i;
        for (const unsigned char *at = start; (at = memchr(at, piece[0], start + len - PIECE_LEN - at)); at++) {
            size_t same = 0;
            while (same < PIECE_LEN && at[same] == piece[same]) same++;
            if (same == PIECE_LEN) return true;
        }
    }
    return false;
}

static bool holds_a_secret(const void *start, size_t len) {
    return holds(start, len, &drawn) || holds(start, len, &secret) || holds(start, len, &private);
}

static bool its_stack_holds_a_secret(void) {
    FILE *mappings = fopen("/proc/self/maps", "r");
    unsigned char *start, *end;
    do ENSURE(mappings && fscanf(mappings, "%p-%p%*[^\n]", (void **)&start, (void **)&end) == 2);
    while (end <= in_its_stack);
    fclose(mappings);
    // A provider that stays on its caller's stack has none to search.
    return (in_its_stack < stack || in_its_stack >= stack + sizeof stack) && holds_a_secret(start, end - start);
}

static bool leaves_a_secret(void (*step)(void)) {
    static ucontext_t caller, callee;
    memset(stack, 0, sizeof stack);
    getcontext(&callee);
    callee.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    callee.uc_link = &caller;
    makecontext(&callee, step, 0);
    swapcontext(&caller, &callee);
    return holds_a_secret(stack, sizeof stack) || its_stack_holds_a_secret();
}

static void make_key(void) { ENSURE(key = generate(subject, NULL, NULL)); }
static void send_secret(void) { ENSURE(encapsulate(key, NULL, NULL, &ciphertext, &secret)); }
static void receive_secret(void) { ENSURE(decapsulate(key, NULL, &ciphertext, &secret)); }
static void free_key(void) { EVP_PKEY_free(key); }

// Only the start of an expanded key is searched for, because its public key follows.
static size_t private_len;

static void export_key(void) {
    ENSURE(get(key, "priv", &private));
    private_len = private.len;
    if (private.len > 256) private.len = 256;
}

static void import_key(void) {
    ENSURE(key = import(subject, NULL, LIST(OSSL_PARAM_octet_string("priv", private.data, private_len))));
}

static void leak_to_the_stack(void) {
    volatile unsigned char copy[1024];
    for (size_t i = 0; i < secret.len; i++) copy[i] = secret.data[i];
    (void)copy;
}

static void leak_to_its_stack(void) {
    volatile unsigned char *copy = in_its_stack - (32 << 10);
    for (size_t i = 0; i < secret.len; i++) copy[i] = secret.data[i];
}

static bool is_in_the_heap(void) {
    size_t len = mallinfo2().arena;
    return holds_a_secret((char *)sbrk(0) - len, len);
}

static void life_of_a_key(const char *name) {
    subject = name;
    drawn.len = secret.len = private.len = 0;
    ENSURE(!leaves_a_secret(make_key) && drawn.len >= 32);
    // The second encapsulation prepares the key.
    ENSURE(!leaves_a_secret(send_secret) && !leaves_a_secret(send_secret) && !leaves_a_secret(receive_secret));
    if (!strstr(name, "ETM")) {
        ENSURE(!leaves_a_secret(export_key) && !leaves_a_secret(free_key) && !leaves_a_secret(import_key));
        // The control for the heap.
        ENSURE(is_in_the_heap());
    }
    ENSURE(!leaves_a_secret(free_key) && !is_in_the_heap());
    ENSURE(leaves_a_secret(leak_to_the_stack));
}

int main(void) {
    static const char *const NAMES[] = {"ML-KEM-512",     "ML-KEM-768",   "ML-KEM-1024",       "X-Wing",
                                        "X25519MLKEM768", "MLKEM_ETM768", "X25519MLKEM_ETM768"};
    // Freed memory must stay in the heap, to be searched.
    mallopt(M_TRIM_THRESHOLD, 1 << 30);
    ENSURE(OSSL_PROVIDER_available(NULL, "kemkit"));
    is_recording = true;
    for (size_t i = 0; i < COUNT(NAMES); i++) life_of_a_key(NAMES[i]);
    ENSURE(leaves_a_secret(leak_to_its_stack));
    return 0;
}
