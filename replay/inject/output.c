/* Writes the step log. The file is opened for each write, since a game may close every descriptor,
 * and only by system calls, so that errno stays the game's. */
#include "replay/inject/machine.h"

#include <fcntl.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>

enum { BUFFER_SIZE = 1 << 20, BUFFER_OFFSET = 7 << 28, MAPS_CHUNK = 4096 };

/* Far from where the kernel puts the game's program, heap and mappings, so that those do not move.
 */
static const uint64_t tracer_addresses = 0x3000ULL << 32;

static struct {
    const char *path;
    int64_t process;
    uint8_t *buffer;
    size_t size;
    uint64_t written;
    uint64_t max_bytes;
    uint64_t serial;
    bool failed;
} output;

static atomic_flag lock = ATOMIC_FLAG_INIT;
RTK_THREAD_LOCAL uint32_t rtk_tracer_busy;
RTK_THREAD_LOCAL uint64_t rtk_last_serial;

void rtk_tracer_lock(void)
{
    rtk_tracer_busy++;
    while (atomic_flag_test_and_set_explicit(&lock, memory_order_acquire)) {
        rtk_system_call(SYS_sched_yield, 0, 0, 0, 0, 0, 0);
    }
}

void rtk_tracer_unlock(void)
{
    atomic_flag_clear_explicit(&lock, memory_order_release);
    rtk_tracer_busy--;
}

void *rtk_tracer_map(uint64_t offset, size_t size, bool executable)
{
    const uint64_t wanted = tracer_addresses + offset;
    const int64_t address = rtk_system_call(
        SYS_mmap, wanted, size, PROT_READ | PROT_WRITE | (executable ? PROT_EXEC : 0),
        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED_NOREPLACE, UINT64_MAX, 0);
    return (uint64_t)address == wanted ? (void *)wanted : NULL;
}

static int64_t open_file(const char *path, uint64_t flags)
{
    return rtk_system_call(SYS_openat, (uint64_t)AT_FDCWD, (uintptr_t)path, flags | O_CLOEXEC, 0600,
                           0, 0);
}

bool rtk_step_output_open(const char *path, uint64_t max_bytes)
{
    output.path = path;
    output.max_bytes = max_bytes;
    output.process = rtk_system_call(SYS_getpid, 0, 0, 0, 0, 0, 0);
    output.buffer = rtk_tracer_map(BUFFER_OFFSET, BUFFER_SIZE, false);
    const int64_t file = open_file(path, O_WRONLY | O_CREAT | O_TRUNC);
    rtk_system_call(SYS_close, (uint64_t)file, 0, 0, 0, 0, 0);
    return output.buffer != NULL && file >= 0;
}

void rtk_step_output_flush(void)
{
    /* A forked child has a copy of the buffer, which is not its own to write. */
    const bool is_ours = rtk_system_call(SYS_getpid, 0, 0, 0, 0, 0, 0) == output.process;
    const int64_t file =
        is_ours && !output.failed ? open_file(output.path, O_WRONLY | O_APPEND) : -1;
    output.failed = file < 0;
    for (size_t done = 0; !output.failed && done < output.size;) {
        const int64_t count =
            rtk_system_call(SYS_write, (uint64_t)file, (uintptr_t)(output.buffer + done),
                            output.size - done, 0, 0, 0);
        output.failed = count <= 0;
        done += (size_t)count;
    }
    rtk_system_call(SYS_close, (uint64_t)file, 0, 0, 0, 0, 0);
    output.written += output.size;
    output.size = 0;
}

void rtk_step_output_put(rtk_record_kind kind, const void *head, size_t head_size, const void *tail,
                         size_t tail_size)
{
    const rtk_record_header header = {kind, (uint32_t)(head_size + tail_size)};
    const size_t size = (sizeof header + header.size + 7) & ~(size_t)7;
    if (output.size + size > BUFFER_SIZE) {
        rtk_step_output_flush();
    }
    uint8_t *at = output.buffer + output.size;
    memcpy(at, &header, sizeof header);
    memcpy(at + sizeof header, head, head_size);
    if (tail_size > 0) {
        memcpy(at + sizeof header + head_size, tail, tail_size);
    }
    output.size += size;
}

rtk_trace_ending rtk_step_output_status(void)
{
    if (output.failed) {
        return RTK_TRACE_NO_ROOM;
    }
    return output.written > output.max_bytes ? RTK_TRACE_TOO_LONG : RTK_TRACE_WHOLE;
}

uint64_t rtk_log_allocation(rtk_allocation_kind kind, uint64_t address, uint64_t size)
{
    rtk_tracer_lock();
    const rtk_allocation_record record = {++output.serial, address, size, kind, rtk_tracer_tick()};
    if (rtk_step_output_status() == RTK_TRACE_WHOLE) {
        rtk_step_output_put(RTK_RECORD_ALLOCATION, &record, sizeof record, NULL, 0);
    }
    rtk_tracer_unlock();
    return rtk_last_serial = record.serial;
}

uint64_t rtk_log_text(const char *text)
{
    const size_t size = strnlen(text, RTK_TRACER_PATH_SIZE);
    if (size == RTK_TRACER_PATH_SIZE) {
        return 0;
    }
    rtk_tracer_lock();
    const rtk_text_record record = {++output.serial};
    rtk_step_output_put(RTK_RECORD_TEXT, &record, sizeof record, text, size + 1);
    rtk_tracer_unlock();
    return rtk_last_serial = record.serial;
}

static int put_module(struct dl_phdr_info *module, size_t size, void *program)
{
    (void)size;
    rtk_module_record record = {module->dlpi_addr, UINT64_MAX, 0};
    for (size_t i = 0; i < module->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &module->dlpi_phdr[i];
        const uint64_t start = module->dlpi_addr + segment->p_vaddr;
        if (segment->p_type == PT_LOAD) {
            record.start = start < record.start ? start : record.start;
            record.end =
                start + segment->p_memsz > record.end ? start + segment->p_memsz : record.end;
        }
    }
    char path[2 * RTK_TRACER_PATH_SIZE] = "";
    const char *name = module->dlpi_name[0] != '\0' ? module->dlpi_name : program;
    if (name[0] != '/' && strchr(name, '/') != NULL &&
        rtk_system_call(SYS_getcwd, (uintptr_t)path, RTK_TRACER_PATH_SIZE - 1, 0, 0, 0, 0) > 0) {
        path[strlen(path)] = '/';
    }
    strncat(path, name, RTK_TRACER_PATH_SIZE - 1);
    rtk_tracer_lock();
    rtk_step_output_put(RTK_RECORD_MODULE, &record, sizeof record, path, strlen(path) + 1);
    rtk_tracer_unlock();
    return 0;
}

/* A line of /proc/self/maps, such as "7ffc1000-7ffc9000 rw-p 00000000 00:00 0 [stack]". */
static void put_mapping(const char *line)
{
    char *rest = NULL;
    rtk_mapping_record record = {.start = strtoull(line, &rest, 16)};
    record.end = strtoull(rest + 1, &rest, 16);
    record.is_writable = rest[2] == 'w';
    record.is_stack = strstr(rest, " [stack]") != NULL;
    if (record.start >> 40 != tracer_addresses >> 40) {
        rtk_tracer_lock();
        rtk_step_output_put(RTK_RECORD_MAPPING, &record, sizeof record, NULL, 0);
        rtk_tracer_unlock();
    }
}

void rtk_step_output_layout(const char *program)
{
    char chunk[MAPS_CHUNK];
    char line[160];
    size_t length = 0;
    dl_iterate_phdr(put_module, (void *)program);
    const uint64_t file = (uint64_t)open_file("/proc/self/maps", O_RDONLY);
    int64_t size = 0;
    while ((size = rtk_system_call(SYS_read, file, (uintptr_t)chunk, sizeof chunk, 0, 0, 0)) > 0) {
        for (int64_t i = 0; i < size; i++) {
            if (chunk[i] == '\n') { // NOLINT(clang-analyzer-core.*): the system call filled it
                line[length] = '\0';
                put_mapping(line);
                length = 0;
            } else if (length + 1 < sizeof line) {
                line[length++] = chunk[i];
            }
        }
    }
    rtk_system_call(SYS_close, file, 0, 0, 0, 0, 0);
}
