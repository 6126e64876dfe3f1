/* Functions that run at full speed and are logged as one call: copies, whose steps would depend on
 * alignment; the allocator; and those that only ask the outside world. System calls are logged in
 * the same way. A call is three steps: what it copied, what it filled, and its result. */
#include "replay/inject/conditions/settings.h"
#include "replay/inject/machine.h"

#include <dlfcn.h>
#include <errno.h>
#include <malloc.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <time.h>

typedef uint64_t (*any_function)(uint64_t, uint64_t, uint64_t, uint64_t, uint64_t, uint64_t);
typedef void (*any_address)(void);

typedef enum native_kind {
    COPIES,
    FILLS,
    ALLOCATES,         /* as many bytes as `argument` says */
    ALLOCATES_ZEROED,  /* the product of two arguments */
    ALLOCATES_THROUGH, /* and stores the address through its first argument */
    REALLOCATES,
    FREES,
    READS_VARIABLE,
    ASKS,    /* and fills `size` bytes at `argument`, if that is not null */
    ANSWERS, /* copies what stands for the outside world in a hunt */
    REPORTS_EVENT
} native_kind;

struct rtk_native {
    const char *name;
    native_kind kind;
    any_address function; /* null to look it up */
    uint8_t input_count;  /* of the arguments, those that are plain numbers that matter */
    uint8_t argument;
    uint8_t size;
};

static rtk_native natives[] = {
    {"memmove", COPIES, NULL, 0, 0, 0},
    {"memcpy", COPIES, NULL, 0, 0, 0},
    {"memset", FILLS, NULL, 0, 0, 0},
    {"malloc", ALLOCATES, (any_address)rtk_traced_malloc, 0, 0, 0},
    {"memalign", ALLOCATES, (any_address)rtk_traced_memalign, 0, 1, 0},
    {"mmap", ALLOCATES, (any_address)rtk_traced_mmap, 0, 1, 0},
    {"calloc", ALLOCATES_ZEROED, (any_address)rtk_traced_calloc, 0, 0, 0},
    {"posix_memalign", ALLOCATES_THROUGH, (any_address)rtk_traced_posix_memalign, 0, 2, 0},
    {"realloc", REALLOCATES, (any_address)rtk_traced_realloc, 0, 1, 0},
    {"free", FREES, (any_address)rtk_traced_free, 0, 0, 0},
    {"getenv", READS_VARIABLE, NULL, 0, 0, 0},
    {"secure_getenv", READS_VARIABLE, NULL, 0, 0, 0},
    {"time", ASKS, NULL, 0, 0, sizeof(time_t)},
    {"gettimeofday", ASKS, NULL, 0, 0, sizeof(struct timeval)},
    {"clock_gettime", ASKS, NULL, 1, 1, sizeof(struct timespec)},
    {"clock", ASKS, NULL, 0, 0, 0},
    {"sysconf", ASKS, NULL, 1, 0, 0},
    {"get_nprocs", ASKS, NULL, 0, 0, 0},
    {"sched_getcpu", ASKS, NULL, 0, 0, 0},
    {"arc4random", ASKS, NULL, 0, 0, 0},
    {RTK_ANSWER_FUNCTION, ANSWERS, NULL, 0, 0, 0},
    {"event", REPORTS_EVENT, rtk_machine_event_entry, 0, 0, 0}};

enum { NATIVE_COUNT = sizeof natives / sizeof *natives, FROM_RESULT = 0 };

/* What a system call writes: `size` bytes at one of its arguments. */
static const struct {
    uint32_t number;
    uint8_t argument;
    uint8_t size;
    bool reads_file;
} system_writes[] = {{SYS_read, 1, FROM_RESULT, true},
                     {SYS_pread64, 1, FROM_RESULT, true},
                     {SYS_recvfrom, 1, FROM_RESULT, true},
                     {SYS_getdents64, 1, FROM_RESULT, true},
                     {SYS_getrandom, 0, FROM_RESULT, false},
                     {SYS_getcwd, 0, FROM_RESULT, false},
                     {SYS_readlink, 1, FROM_RESULT, false},
                     {SYS_sched_getaffinity, 2, FROM_RESULT, false},
                     {SYS_fstat, 1, sizeof(struct stat), true},
                     {SYS_newfstatat, 2, sizeof(struct stat), false},
                     {SYS_clock_gettime, 1, sizeof(struct timespec), false},
                     {SYS_gettimeofday, 0, sizeof(struct timeval), false}};

void rtk_natives_find(void)
{
    for (size_t i = 0; i < NATIVE_COUNT; i++) {
        /* The next definition, since one in the program itself is the game's code. */
        void *address = natives[i].function == NULL ? dlsym(RTLD_NEXT, natives[i].name) : NULL;
        if (address != NULL) {
            memcpy(&natives[i].function, &address, sizeof address);
        }
    }
}

const rtk_native *rtk_native_at(uint64_t address)
{
    for (size_t i = 0; i < NATIVE_COUNT; i++) {
        if ((uintptr_t)natives[i].function == address) {
            return &natives[i];
        }
    }
    return NULL;
}

#define AT(member) (uint16_t)(sizeof(uint32_t) + offsetof(rtk_native_call, member))

static void add_bytes(rtk_instruction *step, uint16_t access, uint16_t at_address,
                      uint16_t at_count)
{
    step->operands[step->operand_count++] =
        (rtk_step_operand){.flags = access | RTK_OPERAND_MEMORY | RTK_OPERAND_COUNTED,
                           .size = 1,
                           .at_address = at_address,
                           .at_count = at_count};
}

static void add_argument(rtk_instruction *step, uint32_t index, uint16_t role, uint8_t size)
{
    step->operands[step->operand_count++] =
        (rtk_step_operand){.flags = RTK_OPERAND_READ | role,
                           .reg = rtk_machine_describe()->integer_arguments[index],
                           .size = size};
}

static rtk_effect effect_of(native_kind kind)
{
    switch (kind) {
    case COPIES:
    case FILLS:
    case ALLOCATES_ZEROED:
        return RTK_EFFECT_FILL;
    case READS_VARIABLE:
    case ASKS:
    case ANSWERS:
        return RTK_EFFECT_OUTSIDE;
    case REPORTS_EVENT:
        return RTK_EFFECT_EVENT;
    default:
        return RTK_EFFECT_ALLOCATE;
    }
}

uint32_t rtk_native_describe(const rtk_native *native, uint64_t address,
                             rtk_instruction *instructions)
{
    const native_kind kind = native != NULL ? native->kind : ASKS;
    rtk_instruction *copy = &instructions[0];
    rtk_instruction *fill = &instructions[1];
    rtk_instruction *result = &instructions[2];
    *copy = (rtk_instruction){
        .address = address, .is_native = true, .effect = (uint8_t)effect_of(kind)};
    strncpy(copy->name, native != NULL ? native->name : "syscall", sizeof copy->name - 1);
    *result = *fill = *copy;
    copy->effect = RTK_EFFECT_COPY;
    add_bytes(copy, RTK_OPERAND_WRITTEN, AT(destination), AT(copied));
    add_bytes(copy, RTK_OPERAND_READ, AT(source), AT(copied));
    add_bytes(fill, RTK_OPERAND_WRITTEN, AT(filled_at), AT(filled));
    result->operands[result->operand_count++] =
        (rtk_step_operand){.flags = RTK_OPERAND_WRITTEN,
                           .reg = (uint8_t)__builtin_ctzll(rtk_machine_describe()->results),
                           .size = 8,
                           .extent = 8,
                           .at_after = AT(result)};
    if (kind == COPIES || kind == FILLS) {
        add_argument(kind == COPIES ? copy : fill, 1, kind == COPIES ? RTK_OPERAND_LOCATES : 0,
                     kind == COPIES ? 8 : 1);
        add_argument(kind == COPIES ? copy : fill, 0, RTK_OPERAND_LOCATES, 8);
        add_argument(kind == COPIES ? copy : fill, 2, RTK_OPERAND_LOCATES, 8);
        add_argument(result, 0, 0, 8);
        result->effect = RTK_EFFECT_COPY;
    } else if (kind == ALLOCATES_ZEROED) {
        result->effect = RTK_EFFECT_ALLOCATE;
    }
    for (uint32_t i = 0; native != NULL && i < native->input_count; i++) {
        add_argument(fill, i, 0, 4);
        add_argument(result, i, 0, 4);
    }
    if (native != NULL) {
        result->flow = RTK_FLOW_RETURN;
        result->at_stack = AT(stack);
    }
    for (uint32_t i = 0; i < 3; i++) {
        instructions[i].signature = (uint32_t)kind << 2 | i;
    }
    return 3;
}

static void note_fill(rtk_native_call *call, uint64_t address, uint64_t size)
{
    call->filled_at = address;
    call->filled = address != 0 && address != (uintptr_t)MAP_FAILED ? size : 0;
}

void rtk_native_run(const rtk_native *native, const uint64_t arguments[RTK_MAX_ARGUMENTS],
                    rtk_native_call *call)
{
    const uint64_t *given = arguments;
    const uint64_t old_size =
        native->kind == REALLOCATES ? malloc_usable_size((void *)given[0]) : 0;
    rtk_last_serial = 0;
    call->result = ((any_function)native->function)(given[0], given[1], given[2], given[3],
                                                    given[4], given[5]);
    const uint64_t argument = given[native->argument];
    switch (native->kind) {
    case COPIES:
        call->destination = given[0];
        call->source = given[1];
        call->copied = given[2];
        break;
    case FILLS:
    case ANSWERS:
        note_fill(call, given[0], given[2]);
        break;
    case ALLOCATES:
        note_fill(call, call->result, argument);
        break;
    case ALLOCATES_ZEROED:
        note_fill(call, call->result, given[0] * given[1]);
        break;
    case ALLOCATES_THROUGH:
        note_fill(call, (int32_t)call->result == 0 ? *(const uint64_t *)given[0] : 0, argument);
        break;
    case REALLOCATES:
        if (call->result != 0) {
            const uint64_t kept = old_size < argument ? old_size : argument;
            call->destination = call->result;
            call->source = given[0];
            call->copied = call->result != given[0] ? kept : 0;
            note_fill(call, call->result + kept, argument - kept);
        }
        break;
    case READS_VARIABLE:
        note_fill(call, call->result,
                  call->result != 0 ? strlen((const char *)call->result) + 1 : 0);
        rtk_log_text((const char *)given[0]);
        break;
    case ASKS:
        note_fill(call, argument, native->size);
        break;
    default:
        break;
    }
    call->serial = rtk_last_serial;
}

static uint64_t log_file_name(uint64_t descriptor)
{
    char link[40];
    char path[RTK_TRACER_PATH_SIZE];
    snprintf(link, sizeof link, "/proc/self/fd/%d", (int)descriptor);
    const int64_t size =
        rtk_system_call(SYS_readlink, (uintptr_t)link, (uintptr_t)path, sizeof path - 1, 0, 0, 0);
    if (size <= 0) {
        return 0;
    }
    path[size] = '\0';
    return rtk_log_text(path);
}

void rtk_system_call_run(uint64_t number, const uint64_t arguments[RTK_MAX_ARGUMENTS],
                         rtk_native_call *call)
{
    const uint64_t *given = arguments;
    const int64_t result =
        rtk_system_call(number, given[0], given[1], given[2], given[3], given[4], given[5]);
    call->result = (uint64_t)result;
    if ((number == SYS_openat || number == SYS_newfstatat) && result != -EFAULT) {
        call->serial = rtk_log_text((const char *)given[1]);
    } else if (number == SYS_access && result != -EFAULT) {
        call->serial = rtk_log_text((const char *)given[0]);
    }
    for (size_t i = 0; result >= 0 && i < sizeof system_writes / sizeof *system_writes; i++) {
        if (system_writes[i].number == number) {
            const uint8_t size = system_writes[i].size;
            note_fill(call, given[system_writes[i].argument],
                      size == FROM_RESULT ? call->result : size);
            call->serial = system_writes[i].reads_file ? log_file_name(given[0]) : call->serial;
        }
    }
}
