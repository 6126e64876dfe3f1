/* What tools ask of the probe and what it answers. docs/protocol.md specifies both. */
#ifndef RTK_PROBE_PROTOCOL_H
#define RTK_PROBE_PROTOCOL_H

#include "record/base/bytes.h"
#include "record/base/limits.h"

#define RTK_VARIABLE_WATCH "RETICK_PROBE_WATCH"
#define RTK_VARIABLE_DEBUGGER "RETICK_PROBE_DEBUGGER"
#define RTK_VARIABLE_STOP_AT_TRACE "RETICK_PROBE_STOP_AT_TRACE"
#define RTK_VARIABLE_SCRIBBLE "RETICK_SCRIBBLE"
#define RTK_VARIABLE_BETWEEN "RETICK_PROBE_BETWEEN"
#define RTK_VARIABLE_CRASH "RETICK_PROBE_CRASH"
#define RTK_VARIABLE_UNWATCHED "RETICK_UNWATCHED"
#define RTK_VARIABLE_TRACER "RETICK_PROBE_TRACER"

/* Where to look for unwatched state: in rows and described objects, or in those objects alone. */
typedef enum rtk_audit { RTK_AUDIT_ALL = 1, RTK_AUDIT_OBJECTS = 2 } rtk_audit;

#define RTK_NOTE_MODULES "modules"
#define RTK_NOTE_STACKS "stacks"
#define RTK_NOTE_THREADS "threads"
#define RTK_NOTE_WATCH "watch"
#define RTK_NOTE_UNWATCHED "unwatched"
#define RTK_NOTE_WRITE_BETWEEN "write-between"
#define RTK_NOTE_TRACE_BETWEEN "trace-between"
#define RTK_NOTE_CRASH "crash"
#define RTK_NOTE_CONDITIONS "conditions"

enum {
    RTK_MAX_DEPTH = 48,     /* return addresses in a stack */
    RTK_MAX_HITS = 16384,   /* writes kept in a frame */
    RTK_MAX_MARKS = 4096,   /* captures kept in a frame */
    RTK_MAX_MODULES = 1024, /* the program and its libraries */
    RTK_MAX_MODULE_PATH = 4095,
    RTK_MAX_BETWEEN = 16,       /* fields and traces noted between frames */
    RTK_PLACES = 2,             /* where the row is, and where it is expected to be */
    RTK_SLOTS = 2 * RTK_PLACES, /* the cell and the key of each: all that x86 can watch */
    RTK_ANCHORS = 4,            /* the stack, the heap, the program and mapped pages */
    RTK_ANCHOR_PROGRAM = 2,
    RTK_WITNESSES = 12,           /* other cells that are read at each write */
    RTK_WITNESS_NAME_BYTES = 768, /* of all their tables and fields together */
    RTK_WATCH_REQUEST_SIZE = 4096 /* of the variable's text */
};

/* Slots are numbered by place, the cell before the key. */
static inline uint32_t rtk_cell_slot(uint32_t place)
{
    return 2 * place;
}

static inline uint32_t rtk_key_slot(uint32_t place)
{
    return 2 * place + 1;
}

/* At most 8 bytes of the game's memory; none if the size is zero. */
typedef struct rtk_region {
    uint64_t address;
    uint64_t size;
} rtk_region;

/* A region as an offset from one of the run's anchors, which survives address randomisation. */
typedef struct rtk_hint {
    uint32_t anchor;
    int64_t offset;
    uint32_t size;
} rtk_hint;

/* Another cell that comes to differ. Its value at each write tells which of the two did first. */
typedef struct rtk_witness {
    const char *table;
    const char *field;
    uint32_t row;
} rtk_witness;

typedef struct rtk_watch_request {
    const char *table;
    const char *field;
    const char *key;   /* the field by which a row is recognised in memory, or "" */
    uint64_t key_hash; /* rtk_rows_key_hash of the row */
    uint32_t row;      /* its index where the sides differ */
    uint32_t byte;     /* the first byte of the value that differs */
    bool by_index;     /* follow whichever row has that index, not the key */
    bool from_open;    /* watch the hints from retick_open on */
    rtk_hint cell;     /* where an earlier run found the row */
    rtk_hint key_cell;
    uint32_t witness_count;
    rtk_witness witnesses[RTK_WITNESSES];
} rtk_watch_request;

/* The values are stored. */
typedef enum rtk_watch_status {
    RTK_WATCH_IN_PROCESS = 0,
    RTK_WATCH_BY_DEBUGGER = 1,
    RTK_WATCH_UNSUPPORTED = 2, /* this build of the library has no watchpoints */
    RTK_WATCH_REFUSED = 3,     /* by perf_event_open, or SetThreadContext */
    RTK_WATCH_NO_DEBUGGER = 4, /* none attached */
    RTK_WATCH_MISSED = 5       /* a thread that blocks SIGTRAP wrote, or one was not watched */
} rtk_watch_status;

/* What a capture showed of the row. The values are stored. */
typedef enum rtk_sighting {
    RTK_ROW_ABSENT = 0,
    RTK_ROW_LIVE = 1,
    RTK_ROW_COPY = 2,     /* what was handed over is not where the game keeps it */
    RTK_ROW_COMPUTED = 3, /* the field has no place in the row */
    RTK_ROW_UNSEEN = 4    /* there was no capture: the mark is retick_open's */
} rtk_sighting;

/* One write. All its members are 64 bits wide, because a debugger fills them in too. */
typedef struct rtk_hit {
    uint64_t slot; /* that fired, or RTK_SLOTS if that is not known */
    uint64_t on_worker;
    uint64_t values[RTK_SLOTS]; /* after the write */
    uint64_t witnesses[RTK_WITNESSES];
    uint64_t depth;
    uint64_t stack[RTK_MAX_DEPTH];
} rtk_hit;

/* The end of one part of a frame and the start of the next. */
typedef struct rtk_mark {
    const char *phase;  /* that ends here */
    uint32_t hit_count; /* before it */
    rtk_sighting sighting;
    rtk_region cell;
    rtk_region key;
    uint64_t cell_value;
    uint64_t key_value;
    rtk_region slots[RTK_SLOTS]; /* watched from here on */
    uint64_t values[RTK_SLOTS];
    bool other_row; /* the second place holds another row of the table */
    uint64_t witnesses[RTK_WITNESSES];
} rtk_mark;

/* What the probe shares with a debugger. The values of `request` are the protocol. */
enum { RTK_DEBUGGER_WATCH = 1, RTK_DEBUGGER_LEAVE = 2, RTK_DEBUGGER_AT_TRACE = 3 };

typedef struct rtk_mailbox {
    uint64_t attached; /* set by the debugger */
    uint64_t request;
    uint64_t hit_count;
    uint64_t hits; /* the address of RTK_MAX_HITS of rtk_hit */
    rtk_region slots[RTK_SLOTS];
    rtk_region witnesses[RTK_WITNESSES];
    rtk_region aligned[RTK_SLOTS]; /* the part of each slot that one debug register can watch */
} rtk_mailbox;

/* What the probe reports to the root search's tracer, through a function that the tracer exports.
 */
typedef enum rtk_tracer_event {
    RTK_TRACER_BEGIN = 1, /* retick_begin was called for a frame */
    RTK_TRACER_FRAME = 2, /* and will run this one */
    RTK_TRACER_LOAD = 3,
    RTK_TRACER_LOADED = 4,
    RTK_TRACER_CELL = 5, /* the address and size of the cell or trace that was asked for */
    RTK_TRACER_CAPTURED = 6,
    RTK_TRACER_CLOSE = 7
} rtk_tracer_event;

#define RTK_TRACER_FUNCTION "rtk_tracer_event"
typedef void (*rtk_tracer_function)(uint32_t event, uint64_t value, uint64_t size);

/* What the probe asks of the library that sets a hunt's conditions, likewise. */
typedef enum rtk_conditions_event_kind {
    RTK_CONDITIONS_CHECK = 1, /* gives null, or text that says why a condition has no effect */
    RTK_CONDITIONS_FRAME = 2,
    RTK_CONDITIONS_USED = 3 /* gives bits for what the program has used so far */
} rtk_conditions_event_kind;

#define RTK_CONDITIONS_FUNCTION "rtk_conditions_event"
typedef uint64_t (*rtk_conditions_function)(uint32_t event, int64_t frame);

/* The variable's text, which is the request's bytes in hexadecimal. False without memory. */
bool rtk_watch_request_format(const rtk_watch_request *request, char text[RTK_WATCH_REQUEST_SIZE]);
/* Decodes `text` in place; the request's names point into it. */
bool rtk_watch_request_parse(rtk_watch_request *request, char *text);

void rtk_stack_encode(const uint64_t *stack, uint32_t depth, rtk_buffer *out);
uint32_t rtk_stack_decode(uint64_t stack[RTK_MAX_DEPTH], rtk_cursor *cursor);

void rtk_hit_encode(const rtk_hit *hit, rtk_buffer *out);
void rtk_hit_decode(rtk_hit *hit, rtk_cursor *cursor);

void rtk_mark_encode(const rtk_mark *mark, rtk_buffer *out);
void rtk_mark_decode(rtk_mark *mark, rtk_cursor *cursor);

#endif
