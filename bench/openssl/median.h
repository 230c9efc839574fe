// All cases take turns, and a figure is the median of a case's turns.

#include <openssl/err.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define ENSURE(condition)                                             \
    do {                                                              \
        if (condition) break;                                         \
        fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, #condition); \
        ERR_print_errors_fp(stderr);                                  \
        exit(1);                                                      \
    } while (0)

static double microseconds(clockid_t clock) {
    struct timespec now;
    ENSURE(!clock_gettime(clock, &now));
    return now.tv_sec * 1e6 + now.tv_nsec / 1e3;
}

static int ascending(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median(double *samples, size_t count) {
    qsort(samples, count, sizeof *samples, ascending);
    return samples[count / 2];
}
