// Makes the library draw its randomness from `system_getrandom`, which the including test defines.

#include <errno.h>
#include <stdarg.h>
#include <sys/auxv.h>
#include <sys/random.h>
#include <sys/syscall.h>
#include <unistd.h>

static ssize_t system_getrandom(void *bytes, size_t len);

// This takes the place of the C library's, and hides the vDSO, which would need no system call.
unsigned long getauxval(unsigned long type) {
    (void)type;
    return 0;
}

// So does this. It passes other calls, such as a lock's, on to the kernel.
long syscall(long number, ...) {
    long a[6], result;
    va_list arguments;
    va_start(arguments, number);
    for (int i = 0; i < 6; i++) a[i] = va_arg(arguments, long);
    va_end(arguments);
    if (number == SYS_getrandom) return system_getrandom((void *)a[0], (size_t)a[1]);

    register long r10 __asm__("r10") = a[3], r8 __asm__("r8") = a[4], r9 __asm__("r9") = a[5];
    __asm__ volatile("syscall"
                     : "=a"(result)
                     : "a"(number), "D"(a[0]), "S"(a[1]), "d"(a[2]), "r"(r10), "r"(r8), "r"(r9)
                     : "rcx", "r11", "memory");
    if (result >= 0) return result;
    errno = (int)-result;
    return -1;
}
