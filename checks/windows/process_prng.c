/* A stand-in for bcryptprimitives.dll, which Debian's Wine lacks and from which Rust takes its randomness.
 * It exists only in the test's own Wine prefix. */

#include <windows.h>

#include <ntsecapi.h>

__declspec(dllexport) BOOL WINAPI ProcessPrng(BYTE *bytes, SIZE_T len) {
    /* The real function cannot fail, so callers need not look at the result. */
    if (len > MAXDWORD || !RtlGenRandom(bytes, (ULONG)len)) {
        ExitProcess(1);
    }
    return TRUE;
}
