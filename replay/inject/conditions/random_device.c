/* The system's random bytes, from a seed: getrandom and its kin, std::random_device, and what is
 * read from /dev/urandom or /dev/random. */
#include "replay/inject/conditions/library.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

enum { MEMORY_DEVICES = 1, RANDOM_DEVICE = 8, URANDOM_DEVICE = 9, KEPT_STREAMS = 8 };

static _Atomic uint64_t words_given;

/* The last that were opened on a device. A fread cannot afford to ask the kernel. */
static _Atomic(const FILE *) device_streams[KEPT_STREAMS];
static atomic_uint device_stream_count;

static void give_bytes(void *bytes, size_t size)
{
    const uint32_t seed = rtk_setting_or(RTK_VARY_RANDOM_DEVICE, 0);
    const size_t words = (size + sizeof(uint64_t) - 1) / sizeof(uint64_t);
    const uint64_t first = atomic_fetch_add(&words_given, words);
    rtk_note_use(RTK_USED_RANDOM_DEVICE);
    for (size_t i = 0; i < words; i++) {
        const uint64_t word = rtk_mix(seed, first + i);
        const size_t left = size - i * sizeof word;
        rtk_conditions_answer((uint8_t *)bytes + i * sizeof word, &word,
                              left < sizeof word ? left : sizeof word);
    }
}

static ssize_t pinned_getrandom(void *bytes, size_t size, unsigned flags)
{
    (void)flags;
    give_bytes(bytes, size);
    return (ssize_t)size;
}

static int pinned_getentropy(void *bytes, size_t size)
{
    give_bytes(bytes, size);
    return 0;
}

static uint32_t give_word(void)
{
    uint32_t word = 0;
    give_bytes(&word, sizeof word);
    return word;
}

static uint32_t pinned_arc4random_uniform(uint32_t limit)
{
    return (uint32_t)((uint64_t)give_word() * limit >> 32);
}

static bool is_device(int file)
{
    const int saved = errno;
    struct stat status;
    const bool is_known = fstat(file, &status) == 0 && S_ISCHR(status.st_mode);
    errno = saved;
    return is_known && (status.st_rdev == makedev(MEMORY_DEVICES, RANDOM_DEVICE) ||
                        status.st_rdev == makedev(MEMORY_DEVICES, URANDOM_DEVICE));
}

static ssize_t pinned_read(int file, void *bytes, size_t size)
{
    const ssize_t count = RTK_NEXT(read)(file, bytes, size);
    if (count > 0 && is_device(file)) {
        give_bytes(bytes, (size_t)count);
    }
    return count;
}

static FILE *pinned_fopen(const char *path, const char *mode)
{
    FILE *stream = RTK_NEXT_AS("fopen64", fopen)(path, mode);
    if (stream != NULL && is_device(fileno(stream))) {
        device_streams[device_stream_count++ % KEPT_STREAMS] = stream;
    }
    return stream;
}

static bool is_device_stream(FILE *stream)
{
    for (size_t i = 0; i < KEPT_STREAMS && i < device_stream_count; i++) {
        if (device_streams[i] == stream) {
            return is_device(fileno(stream));
        }
    }
    return false;
}

static size_t pinned_fread(void *items, size_t size, size_t count, FILE *stream)
{
    const size_t given = RTK_NEXT(fread)(items, size, count, stream);
    if (is_device_stream(stream)) {
        give_bytes(items, given * size);
    }
    return given;
}

static size_t checked_fread(void *items, size_t room, size_t size, size_t count, FILE *stream)
{
    const size_t given =
        RTK_NEXT_AS("__fread_chk", checked_fread)(items, room, size, count, stream);
    if (is_device_stream(stream)) {
        give_bytes(items, given * size);
    }
    return given;
}

static ssize_t checked_read(int file, void *bytes, size_t size, size_t room)
{
    return size <= room ? pinned_read(file, bytes, size)
                        : RTK_NEXT_AS("__read_chk", checked_read)(file, bytes, size, room);
}

static int pinned_fgetc(FILE *stream)
{
    return is_device_stream(stream) ? (int)(give_word() & UINT8_MAX) : RTK_NEXT(fgetc)(stream);
}

RTK_REPLACE(getrandom, pinned_getrandom);
RTK_REPLACE(getentropy, pinned_getentropy);
RTK_REPLACE(arc4random, give_word);
RTK_REPLACE(arc4random_buf, pinned_getentropy);
RTK_REPLACE(arc4random_uniform, pinned_arc4random_uniform);
RTK_REPLACE(read, pinned_read);
RTK_REPLACE(__read_chk, checked_read);
RTK_REPLACE(fopen, pinned_fopen);
RTK_REPLACE(fopen64, pinned_fopen);
RTK_REPLACE(fread, pinned_fread);
RTK_REPLACE(__fread_chk, checked_fread);
RTK_REPLACE(fgetc, pinned_fgetc);
RTK_REPLACE(getc, pinned_fgetc);

/* libstdc++'s std::random_device::_M_getval, which would ask the processor. */
RTK_REPLACE(_ZNSt13random_device9_M_getvalEv, give_word);
