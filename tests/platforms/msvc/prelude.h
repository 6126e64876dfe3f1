/* Lets clang, in Microsoft's mode, stand in for Microsoft's compilers. Their headers are not to be
 * had here, and mingw's need GNU C, so those are all read now, before our code sees that it is
 * gone. With AS_CL it also hides what cl.exe lacks. */
#define __GNUC__ 12
#define __GNUC_MINOR__ 0
#define __GNUC_PATCHLEVEL__ 0
#define __MINGW32__ 1
#define __MINGW64__ 1
#define _UCRT 1
#pragma push_macro("_MSC_VER")
#undef _MSC_VER
#define WIN32_LEAN_AND_MEAN
#define NOMINMAX

#include <assert.h>
#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <fenv.h>
#include <float.h>
#include <inttypes.h>
#include <io.h>
#include <limits.h>
#include <locale.h>
#include <math.h>
#include <process.h>
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <wchar.h>

#ifdef AS_CL
#include <intrin.h>
#include <stdatomic.h>
void __cpuidex(int words[4], int leaf, int subleaf);
#define __INTRIN_H
#define XXH_INLINE_ALL
#include <xxhash.h>
#endif

#ifdef WITH_WINDOWS
#include <windows.h>

#include <dbghelp.h>
#include <tlhelp32.h>
#endif

#pragma pop_macro("_MSC_VER")
#undef _setjmp
#define _setjmp clang_declares_this
#undef __GNUC__
#undef __MINGW32__
#undef __MINGW64__

#ifdef AS_CL
#undef __clang__
#pragma GCC poison __attribute__ __int128 __typeof__ __asm__ __builtin_clz __builtin_clzll
#pragma GCC poison __builtin_ctz __builtin_ctzll __builtin_popcount __builtin_popcountll
#pragma GCC poison __builtin_prefetch __builtin_expect __builtin_cpu_supports __builtin_strlen
#pragma GCC poison __builtin_add_overflow __builtin_mul_overflow __builtin_return_address
#endif

/* mingw declares these, and Microsoft does not. */
#undef strcasecmp
#undef strncasecmp
#pragma GCC poison ssize_t pid_t strcasecmp strncasecmp strtok_r usleep
