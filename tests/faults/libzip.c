/* libzip 1.7 loses a small block of its own when memory runs out inside zip_close or
 * zip_fopen_index. What it allocates there, and nothing else, is kept from the leak check. */
#include <dlfcn.h>
#include <stdbool.h>
#include <string.h>
#include <zip.h>

void leak_check_off(void) __asm__("__lsan_disable") __attribute__((weak));
void leak_check_on(void) __asm__("__lsan_enable") __attribute__((weak));

static int (*real_close)(zip_t *);
static zip_file_t *(*real_fopen_index)(zip_t *, zip_uint64_t, zip_flags_t);

/* Runs before any allocation is made to fail. */
__attribute__((constructor)) static void find_real_functions(void)
{
    const void *address = dlsym(RTLD_NEXT, "zip_close");
    memcpy(&real_close, &address, sizeof real_close);
    address = dlsym(RTLD_NEXT, "zip_fopen_index");
    memcpy(&real_fopen_index, &address, sizeof real_fopen_index);
}

static void check_leaks(bool on)
{
    if (leak_check_on && leak_check_off) {
        (on ? leak_check_on : leak_check_off)();
    }
}

int zip_close(zip_t *zip)
{
    check_leaks(false);
    const int status = real_close(zip);
    check_leaks(true);
    return status;
}

zip_file_t *zip_fopen_index(zip_t *zip, zip_uint64_t index, zip_flags_t flags)
{
    check_leaks(false);
    zip_file_t *file = real_fopen_index(zip, index, flags);
    check_leaks(true);
    return file;
}
