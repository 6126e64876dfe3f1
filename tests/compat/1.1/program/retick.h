/* libretick: records a game's inputs and state, and replays the inputs.
 *
 * The game keeps its loop. It describes its data once, as tables of named, typed fields, and
 * brackets each frame with retick_begin and retick_end. docs/integrate.md is the tutorial.
 *
 * Failure. Every call accepts a null recorder. A recorder that fails (full disk, no memory,
 * misuse) stops recording, keeps what it wrote, and says why through retick_status and the log
 * hook. It never exits or aborts. If only the log has failed, it goes on taking and comparing
 * checksums. Unless RETICK_NO_THREADS is set, a slow disk never holds up a frame.
 *
 * Threads. One thread at a time may call into a recorder; the game orders calls from different
 * threads. Callbacks run on the calling thread, except the allocator and io.write, which also run
 * on the recorder's own threads unless RETICK_NO_THREADS is set. Every callback's code must stay
 * loaded until retick_close.
 *
 * Ownership. The recorder copies whatever it keeps, so arguments need only outlive the call. */
#ifndef RETICK_H
#define RETICK_H

#include <stddef.h>
#include <stdint.h>

#define RETICK_VERSION_MAJOR 1
#define RETICK_VERSION_MINOR 1
#define RETICK_VERSION_PATCH 0
#define RETICK_VERSION "1.1.0"

#ifndef RETICK_API
#if defined(_WIN32) && defined(RETICK_BUILD_SHARED)
#define RETICK_API __declspec(dllexport)
#elif defined(__GNUC__) && !defined(_WIN32)
#define RETICK_API __attribute__((visibility("default")))
#else
#define RETICK_API
#endif
#endif

#ifdef __cplusplus
extern "C" {
#endif

typedef struct retick_recorder retick_recorder;

/* A table's handle. Zero is never a table. */
typedef uint32_t retick_table;

/* ---- Fields ---------------------------------------------------------------------------------- */

/* An integer member may be narrower than its type and is then widened, so a `long` declared
 * RETICK_I64 hashes alike everywhere. A member wider than its type is refused. */
typedef enum retick_type {
    RETICK_I8 = 1,
    RETICK_U8 = 2,
    RETICK_I16 = 3,
    RETICK_U16 = 4,
    RETICK_I32 = 5,
    RETICK_U32 = 6,
    RETICK_I64 = 7,
    RETICK_U64 = 8,
    RETICK_F32 = 9,
    RETICK_F64 = 10,
    RETICK_FIX16 = 11,   /* Q16.16 in 32 bits */
    RETICK_FIXED32 = 12, /* signed fixed point at any scale: see RETICK_FIELD_FIXED */
    RETICK_FIXED64 = 13,
    RETICK_BOOL = 14,    /* an integer of any size; whatever is not zero counts as 1 */
    RETICK_ENUM = 15,    /* a 32-bit integer with names: see RETICK_FIELD_ENUM */
    RETICK_STRING = 16,  /* a char array in the row, read up to its first NUL */
    RETICK_BLOB = 17,    /* all the member's bytes, which must hold no padding or pointer */
    RETICK_CSTRING = 18, /* a `const char *`; null reads as empty. State tables only. */
    RETICK_STRUCT = 19   /* a nested struct: see RETICK_FIELD_STRUCTS */
} retick_type;

typedef enum retick_field_flags {
    RETICK_KEY = 1,      /* identifies the row; several key fields form one key */
    RETICK_COSMETIC = 2, /* shown, but never hashed and never a difference */
    RETICK_RNG = 4,      /* a random generator's state or draw count */
    RETICK_GIVEN = 8     /* not in the row: retick_row supplies it. See RETICK_GIVEN_KEY. */
} retick_field_flags;

typedef struct retick_enum_name {
    int32_t value;
    const char *name;
} retick_enum_name;

/* What a field's read function fills in; it arrives zeroed. */
typedef struct retick_value {
    int64_t integer;   /* integers, booleans, enums, and raw fixed point */
    double real;       /* RETICK_F32 and RETICK_F64 */
    const void *bytes; /* strings and blobs; copied before the next call */
    size_t size;
} retick_value;

/* Computes a field from its row. `user` is the descriptor's. It must not call the recorder. */
typedef void (*retick_read_fn)(const void *row, retick_value *value, void *user);

/* Built with the macros below, or by a binding that zeroes the members it does not use. */
typedef struct retick_field {
    const char *name;
    uint32_t type;   /* retick_type */
    uint32_t flags;  /* retick_field_flags */
    uint32_t offset; /* of the member in its row */
    uint32_t size;   /* of the member, or of one element of an array */
    uint32_t count;  /* elements of an array; zero for a single value */
    uint32_t
        detail; /* fraction bits of a fixed-point type, or the length of `names` or `members` */
    const retick_enum_name *names;
    const struct retick_field *members;
    retick_read_fn read;
    void *reserved[4]; /* zero */
} retick_field;

#define RETICK_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define RETICK_MEMBER_(row, member) (((row *)0)->member)

/* clang-format off */
#define RETICK_FIELD_(name, type, flags, offset, size, count, detail, names, members, read) \
    {name, (uint32_t)(type), (uint32_t)(flags), (uint32_t)(offset), (uint32_t)(size), \
     (uint32_t)(count), (uint32_t)(detail), names, members, read, {NULL, NULL, NULL, NULL}}
/* clang-format on */

/* A member, named as it is written: `pos.x`, `ammo[2]`, `guns[1].heat`. */
#define RETICK_FIELD(row, member, type, flags) RETICK_FIELD_NAMED(row, member, #member, type, flags)

/* A member under a name of its own. */
#define RETICK_FIELD_NAMED(row, member, name, type, flags)                                         \
    RETICK_FIELD_(name, type, flags, offsetof(row, member), sizeof(RETICK_MEMBER_(row, member)),   \
                  0, 0, NULL, NULL, NULL)

/* Every element of an array, as the fields `member[0]`, `member[1]` and so on. */
#define RETICK_FIELD_ARRAY(row, member, type, flags)                                               \
    RETICK_FIELD_(#member, type, flags, offsetof(row, member),                                     \
                  sizeof(RETICK_MEMBER_(row, member)[0]),                                          \
                  RETICK_COUNT(RETICK_MEMBER_(row, member)), 0, NULL, NULL, NULL)

/* A nested struct described by the array `fields`, as `member.x`, `member.y` and so on. */
#define RETICK_FIELD_STRUCT(row, member, fields, flags)                                            \
    RETICK_FIELD_(#member, RETICK_STRUCT, flags, offsetof(row, member),                            \
                  sizeof(RETICK_MEMBER_(row, member)), 0, RETICK_COUNT(fields), NULL, fields,      \
                  NULL)

/* An array of structs, each described by the array `fields`, as `member[0].x` and so on. */
#define RETICK_FIELD_STRUCTS(row, member, fields, flags)                                           \
    RETICK_FIELD_(#member, RETICK_STRUCT, flags, offsetof(row, member),                            \
                  sizeof(RETICK_MEMBER_(row, member)[0]),                                          \
                  RETICK_COUNT(RETICK_MEMBER_(row, member)), RETICK_COUNT(fields), NULL, fields,   \
                  NULL)

/* Fixed point; `type` is RETICK_FIXED32 or RETICK_FIXED64. */
#define RETICK_FIELD_FIXED(row, member, type, fraction_bits, flags)                                \
    RETICK_FIELD_(#member, type, flags, offsetof(row, member),                                     \
                  sizeof(RETICK_MEMBER_(row, member)), 0, fraction_bits, NULL, NULL, NULL)

/* An enum, shown by the array of retick_enum_name `names`. */
#define RETICK_FIELD_ENUM(row, member, names, flags)                                               \
    RETICK_FIELD_(#member, RETICK_ENUM, flags, offsetof(row, member),                              \
                  sizeof(RETICK_MEMBER_(row, member)), 0, RETICK_COUNT(names), names, NULL, NULL)

/* A value computed by `read`, which is how a pointer becomes an id. State tables only. */
#define RETICK_FIELD_READ(name, type, flags, read)                                                 \
    RETICK_FIELD_(name, type, flags, 0, 0, 0, 0, NULL, NULL, read)

/* A field that lives in an array of its own, of `element_type`: see retick_columns. */
#define RETICK_FIELD_COLUMN(name, element_type, type, flags)                                       \
    RETICK_FIELD_(name, type, flags, 0, sizeof(element_type), 0, 0, NULL, NULL, NULL)

/* The key of a table whose rows do not hold one: see retick_row. */
#define RETICK_GIVEN_KEY(name)                                                                     \
    RETICK_FIELD_(name, RETICK_U64, RETICK_KEY | RETICK_GIVEN, 0, 0, 0, 0, NULL, NULL, NULL)

/* ---- Opening and closing --------------------------------------------------------------------- */

typedef enum retick_level {
    RETICK_LEVEL_DEFAULT = 0,   /* checksums */
    RETICK_LEVEL_INPUTS = 1,    /* inputs only */
    RETICK_LEVEL_CHECKSUMS = 2, /* those, and a checksum of each sampled frame */
    RETICK_LEVEL_DUMPS = 3      /* those, and every value and trace of each sampled frame */
} retick_level;

typedef enum retick_desc_flags {
    RETICK_IGNORE_ENVIRONMENT = 1, /* the RETICK_* variables have no effect */
    RETICK_NO_THREADS = 2,         /* no worker: each retick_end compresses and writes */
    RETICK_NO_SIMD = 4,            /* the plain kernels; the log is the same */
    RETICK_ROLLBACK = 8,           /* frames are predictions until retick_confirm */
    RETICK_LATE_JOIN = 16,         /* the first frame's state came from elsewhere: snapshot it */
    RETICK_FULL_HASHES = 32,       /* 64 bits a field beside each checksum, as baselines keep */
    RETICK_LIVE = 64,              /* take checksums for retick_checksum even without a log */
    RETICK_OVERWRITE = 128         /* the user chose `path`: a closed log there is not kept */
} retick_desc_flags;

/* The values are fixed for good. */
typedef enum retick_result {
    RETICK_OK = 0,
    RETICK_ERROR_MISUSE = 1,  /* a call out of order, a bad field, a duplicate key */
    RETICK_ERROR_MEMORY = 2,  /* an allocation failed */
    RETICK_ERROR_IO = 3,      /* a file could not be opened, read or written */
    RETICK_ERROR_LIMIT = 4,   /* past a limit of docs/format.md */
    RETICK_ERROR_FOREIGN = 5, /* the file is not a log */
    RETICK_ERROR_DAMAGED = 6, /* the log fails its own checks */
    RETICK_ERROR_TOO_NEW = 7, /* the log needs a later release */
    RETICK_ERROR_REPLAY = 8   /* the log does not fit this program */
} retick_result;

/* Without one, the recorder maps pages of its own, so that recording never moves the game's heap.
 * Blocks are aligned as malloc's are. */
typedef struct retick_allocator {
    void *(*allocate)(size_t size, void *user);
    void (*release)(void *block, size_t size, void *user);
    void *user;
} retick_allocator;

/* Replaces files. Each function moves all `size` bytes and returns 0, or fails with non-zero. */
typedef struct retick_io {
    int (*write)(const void *bytes, size_t size, void *user); /* appends to the log, as `path` */
    int (*read)(uint64_t offset, void *bytes, size_t size, void *user); /* as `replay_path` */
    uint64_t read_size; /* length of the log behind `read` */
    void *user;
} retick_io;

typedef struct retick_desync {
    int64_t frame;
    uint64_t local_checksum;
    uint64_t peer_checksum;
    uint32_t peer; /* as given to retick_peer_checksum */
} retick_desync;

/* Zero means default. Later releases add members only at the end. */
typedef struct retick_desc {
    size_t size;             /* sizeof(retick_desc) */
    const char *program;     /* the game's name; logs of different programs are not compared */
    const char *build;       /* version or commit */
    const char *match;       /* the same on all peers of one match */
    const char *peer;        /* which of them this is */
    const char *path;        /* where to record, in UTF-8; without it or io.write, nowhere */
    const char *replay_path; /* a log whose inputs retick_input hands back */
    uint32_t level;          /* retick_level */
    uint32_t flags;          /* retick_desc_flags */
    uint32_t every;          /* sample the frames divisible by this; default 1 */
    uint32_t max_rollback;   /* deepest rollback, in frames; default 256 */
    uint32_t snapshot_every; /* `save` before each frame divisible by this; default never */
    uint32_t history_frames; /* keep this many frames of full state; default none */
    uint64_t history_bytes;  /* but in at most this much memory; default 128 MiB */
    void *user;              /* passed to the callbacks below and to read functions */

    /* Hands over all state with retick_rows and its siblings. Called only when state is wanted,
     * which in a re-run can be between phases. It must not change the game. */
    void (*capture)(retick_recorder *recorder, void *user);

    /* Both run inside retick_begin, and deal in the state before that frame. `save` writes with
     * retick_save_bytes. `load` restores it, the game's frame counter included, so that the frame
     * now being run is `frame`; the bytes come from a log, so check them. Both return 0 on
     * success. */
    int (*save)(retick_recorder *recorder, void *user);
    int (*load)(int64_t frame, const void *bytes, size_t size, void *user);

    /* A peer's checksum differs from ours. Called once; implies RETICK_LIVE. */
    void (*desync)(const retick_desync *desync, void *user);

    /* Hears why the recorder failed; `result` is a retick_result. Default: standard error. */
    void (*log)(int result, const char *message, void *user);

    retick_allocator allocator;
    retick_io io;
} retick_desc;

/* The library's RETICK_VERSION. */
RETICK_API const char *retick_version(void);

/* Returns null only if `desc` is null or there is no memory. The first recorder to open claims
 * the RETICK_* variables, which override `desc`. While a tool runs the game, no recorder writes
 * the descriptor's own log. A log that is already at `path` stays there until the first frame, and
 * then moves to a name beside it, such as NAME.previous-1.rtk or NAME.crash-1.rtk. */
RETICK_API retick_recorder *retick_open(const retick_desc *desc);

/* Finishes the log and frees the recorder. Returns 0 or the first retick_result. Safe from atexit,
 * also when a signal handler has interrupted this thread to call exit, and from any callback but
 * the allocator and io.write. In mid-frame it keeps the open frame's inputs and captures nothing.
 * It waits for the disk, and gives up if a write takes 8 seconds: that write then keeps its memory,
 * and no other follows. */
RETICK_API int retick_close(retick_recorder *recorder);

/* Returns 0 or the first retick_result. `message`, unless null, receives the reason ("" if none),
 * valid until retick_close. */
RETICK_API int retick_status(retick_recorder *recorder, const char **message);

/* For crash handlers; safe in a signal handler. Writes the frames still in memory and the inputs
 * of the open frame, and stops the recording. Waits at most two seconds for the worker. */
RETICK_API void retick_crash(retick_recorder *recorder);

/* ---- Tables ---------------------------------------------------------------------------------- */

typedef enum retick_table_flags {
    RETICK_STATE = 1,
    RETICK_INPUT = 2,
    RETICK_UNORDERED = 4, /* row order means nothing */
    RETICK_COPIES = 8     /* rows are copies, not live storage, so they get no watchpoint */
} retick_table_flags;

/* Allowed at any time. Returns zero on failure. */
RETICK_API retick_table retick_define(retick_recorder *recorder, const char *name, uint32_t flags,
                                      const retick_field *fields, size_t count);

/* Appends `count` rows, `stride` bytes apart, to a state table; a table that gets none is empty.
 * Call it from `capture`, or, without one, before retick_end. */
RETICK_API void retick_rows(retick_recorder *recorder, retick_table table, const void *rows,
                            size_t count, size_t stride);

/* Appends one row to a table that has a RETICK_GIVEN_KEY. */
RETICK_API void retick_row(retick_recorder *recorder, retick_table table, uint64_t key,
                           const void *row);

/* Appends `count` rows kept as one packed array per field: `columns[i]` belongs to the table's
 * i-th retick_field, whose offset is not used. */
RETICK_API void retick_columns(retick_recorder *recorder, retick_table table,
                               const void *const *columns, size_t count);

/* Whether the open frame's state is wanted, so that a game without `capture` can skip the work. */
RETICK_API int retick_wants_state(const retick_recorder *recorder);

/* ---- Frames ---------------------------------------------------------------------------------- */

/* Opens a frame. A number not above the last is a rollback, and voids that frame and all later
 * ones. Returns 0 once a replay or a tool's frame window is over: the log is then finished, and
 * the game should stop. Otherwise returns 1, also after a failure. */
RETICK_API int retick_begin(retick_recorder *recorder, int64_t frame);

/* Recording: logs `count` rows and returns `count`. Replaying: overwrites the described members
 * of `rows` with the logged ones and returns how many there are; more than `capacity` fails the
 * replay. A table's calls within a frame replay in order. Before the first frame it carries the
 * set-up (seed, settings). */
RETICK_API size_t retick_input(retick_recorder *recorder, retick_table table, void *rows,
                               size_t count, size_t capacity, size_t stride);

/* Starts a named part of the open frame. */
RETICK_API void retick_phase(retick_recorder *recorder, const char *name);

/* An ordered event, such as a random draw. Label and value are hashed; file and line are not.
 * Outside a frame it belongs to the next one. A rollback keeps those that came before its frame,
 * and drops those made since the last frame ended. */
#define RETICK_TRACE(recorder, label, value)                                                       \
    retick_trace(recorder, label, (int64_t)(value), __FILE__, __LINE__)
RETICK_API void retick_trace(retick_recorder *recorder, const char *label, int64_t value,
                             const char *file, int32_t line);

/* Closes the frame. The frame's state is the state here. */
RETICK_API void retick_end(retick_recorder *recorder);

/* Whether retick_input is handing back a log's inputs. */
RETICK_API int retick_replaying(const retick_recorder *recorder);

/* From `save`: appends to the snapshot. */
RETICK_API void retick_save_bytes(retick_recorder *recorder, const void *bytes, size_t size);

/* ---- Netcode --------------------------------------------------------------------------------- */

/* Frames up to this one are final. Once a game confirms, later frames are never compared. */
RETICK_API void retick_confirm(retick_recorder *recorder, int64_t frame);

/* Stores a frame's checksum, to send to peers, and returns 1. Returns 0 if the frame is not
 * sampled, not final yet, or more than 4,096 samples old. */
RETICK_API int retick_checksum(const retick_recorder *recorder, int64_t frame, uint64_t *checksum);

/* Hands over a peer's checksum: early, late or out of order. It is compared when our frame is
 * final. The first mismatch is noted in the log, writes the history and calls `desync`. */
RETICK_API void retick_peer_checksum(retick_recorder *recorder, uint32_t peer, int64_t frame,
                                     uint64_t checksum);

/* Writes the history to the log now. */
RETICK_API void retick_write_history(retick_recorder *recorder);

/* ---- Reports --------------------------------------------------------------------------------- */

typedef enum retick_report_flags {
    RETICK_REPORT_LATEST = 1, /* the newest log, even if an older one has a crash or a desync */
    RETICK_REPORT_ONLY_TROUBLE = 2 /* write nothing unless the log has a crash or a desync */
} retick_report_flags;

/* Zero means default. Later releases add members only at the end. Paths are UTF-8. */
typedef struct retick_report_desc {
    size_t size;              /* sizeof(retick_report_desc) */
    const char *output;       /* the zip to write */
    const char *path;         /* the `path` of retick_desc; default: where the recorder writes */
    const char *const *files; /* added as they are; one that cannot be read is left out */
    size_t file_count;
    uint64_t max_bytes; /* the log is thinned to keep the zip under this; default 25 MB */
    uint32_t flags;     /* retick_report_flags */
} retick_report_desc;

typedef enum retick_report_kind {
    RETICK_REPORT_NONE = 0,  /* no zip was written */
    RETICK_REPORT_MATCH = 1, /* its log has no trouble that the game saw */
    RETICK_REPORT_CRASH = 2,
    RETICK_REPORT_DESYNC = 3
} retick_report_kind;

typedef struct retick_report_result {
    uint32_t kind;     /* retick_report_kind */
    char message[508]; /* why it failed, or "" */
} retick_report_result;

/* Writes the zip that a player attaches to a bug report. Of the log at `path` and those kept beside
 * it, it takes the newest with a crash or a desync, or else the newest; so it works after a
 * restart. `recorder` may be null; if one is open, pass it, so that its last frames are in the zip.
 * Returns 0 or a retick_result, and never stops the recorder. `result` may be null.
 *
 * It waits for the disk and uses malloc, so it is not for a signal handler. While a tool replays
 * the game it writes nothing. */
RETICK_API int retick_report(retick_recorder *recorder, const retick_report_desc *desc,
                             retick_report_result *result);

/* ---- Nested values --------------------------------------------------------------------------- */

/* For bindings: a value of any shape, handed over piece by piece between a `_begin` call and
 * retick_tree_end. docs/bindings.md has the model, and docs/format.md how it is stored. A recorder
 * has one tree open at a time. Every call accepts a null tree, and does nothing after a failure. */
typedef struct retick_tree retick_tree;

/* The types of a nested value, besides RETICK_STRUCT and the single values of retick_type. */
typedef enum retick_shape {
    RETICK_ANY = 0, /* for retick_get */
    RETICK_NULL = 32,
    RETICK_LIST = 33,   /* values in order */
    RETICK_MAP = 34,    /* a key or a name, then its value, and so on, in any order */
    RETICK_SET = 35,    /* values in any order, which may repeat */
    RETICK_CHOICE = 36, /* a name and one value: the alternative that a variant holds */
    RETICK_LINK = 37    /* an object that lies elsewhere in the value */
} retick_shape;

typedef enum retick_tree_flags {
    RETICK_TREE_READS = 1,    /* take values out with retick_get, and put none in */
    RETICK_TREE_WORDS = 2,    /* only a checksum is wanted, so retick_put_words will do */
    RETICK_TREE_COSMETIC = 4, /* cosmetic members are wanted; else they may be left out */
    RETICK_TREE_LAYOUT = 8    /* retick_put_layout is wanted */
} retick_tree_flags;

/* Notes in the log that the game is written in "C#", "Lua", "Rust" or so. */
RETICK_API void retick_language(retick_recorder *recorder, const char *name);

/* Stops the recorder with RETICK_ERROR_MISUSE and this reason, as for an exception in a callback.
 */
RETICK_API void retick_fail(retick_recorder *recorder, const char *message);

/* One value of state, where retick_rows may be called. Null if state is not wanted now. */
RETICK_API retick_tree *retick_state_begin(retick_recorder *recorder, const char *name);

/* Any number of values, each of them one input, where retick_input may be called. A replay reads
 * them. Null if nothing is recorded or replayed. */
RETICK_API retick_tree *retick_input_begin(retick_recorder *recorder, const char *name);

/* From `save`: values to append to the snapshot. From `load`: reads the values in those bytes. */
RETICK_API retick_tree *retick_save_begin(retick_recorder *recorder);
RETICK_API retick_tree *retick_load_begin(retick_recorder *recorder, const void *bytes,
                                          size_t size);

/* The same for one value of a game in several languages, before anything is put or got. For "Lua",
 * it also makes the value's paths count from 1. */
RETICK_API void retick_tree_language(retick_tree *tree, const char *name);

/* The retick_tree_flags. */
RETICK_API uint32_t retick_tree_wants(const retick_tree *tree);

/* Returns 1 if all went well. It fails a tree that was read if a member in it was not. */
RETICK_API int retick_tree_end(retick_tree *tree);

/* Stops the recorder, and names the place: the value being put, or that was last got. */
RETICK_API void retick_tree_fail(retick_tree *tree, const char *message);

/* A number, a RETICK_STRING or a RETICK_BLOB, of `size` bytes in the game's own memory. */
RETICK_API void retick_put_value(retick_tree *tree, uint32_t type, const void *value, size_t size);

/* RETICK_NULL, or a number by its bits: an integer's extended to 64, a float's as they are. */
RETICK_API void retick_put_bits(retick_tree *tree, uint32_t type, uint64_t bits);

/* A number that is shown by a name. */
RETICK_API void retick_put_enum(retick_tree *tree, int32_t value, const char *name, size_t size);

/* Opens a RETICK_STRUCT, _LIST, _MAP, _SET or _CHOICE. If it returns 0, put nothing in it. */
RETICK_API int retick_put_open(retick_tree *tree, uint32_t shape);
RETICK_API void retick_put_close(retick_tree *tree);

/* Names the next value. `flags` may be RETICK_KEY or RETICK_COSMETIC. */
RETICK_API void retick_put_name(retick_tree *tree, const char *name, size_t size, uint32_t flags);

/* An object that may be reached in several ways, or from itself. The two pointers identify it, and
 * are never followed. Once the outermost value is closed, retick_put_next hands back each such
 * object once, to be put as the next value, until it returns 0. */
RETICK_API void retick_put_link(retick_tree *tree, const void *object, const void *type);
RETICK_API int retick_put_next(retick_tree *tree, const void **object, const void **type);

/* Says which bytes of a live object are described, as `count` pairs of an offset and a size, so
 * that `retick hunt` can name the members that change and are not. `type` is its class's name,
 * and after a comma each, those of the members that getters stand for. */
RETICK_API void retick_put_layout(retick_tree *tree, const char *type, const void *object,
                                  size_t size, const size_t *described, size_t count);

/* The quick way to a checksum: the value's words, as docs/format.md defines them, in place of all
 * the calls above. On meeting a fault, or an object for the second time, call retick_tree_restart
 * and put the value again the usual way; RETICK_TREE_WORDS is then never offered for it again. */
#define RETICK_WORD_NULL UINT64_C(0x7ffd52544b000000) /* false and true are the next two */
#define RETICK_WORD_EMPTY UINT64_C(0x7ffd52544b000003)
#define RETICK_WORD_ELEMENT UINT64_C(0x9e3779b97f4a7c15)
enum { RETICK_MAX_DEPTH = 512 };
RETICK_API void retick_put_words(retick_tree *tree, const uint64_t *words, size_t count);
RETICK_API int retick_is_first_link(retick_tree *tree, const void *object);
RETICK_API void retick_tree_restart(retick_tree *tree);
RETICK_API uint64_t retick_text_word(const void *bytes, size_t size);
RETICK_API uint64_t retick_bits_word(uint32_t type, uint64_t bits);
RETICK_API uint64_t retick_key_word(uint64_t word); /* of a key that is not text */

/* Room for `count` numbers, or null. It keeps what it held, but may move. */
RETICK_API uint64_t *retick_tree_scratch(retick_tree *tree, size_t count);
RETICK_API int retick_words_distinct(retick_tree *tree, const uint64_t *words, size_t count);

/* A value that is read. Its first child is the item after it; a map's are a key, its value, and so
 * on. Item 1 is a list of all the tree's values, and item 0 stands for one that is missing. */
typedef struct retick_item {
    uint64_t bits;     /* as for retick_put_bits; of a RETICK_LINK, the item of its object */
    uint32_t type;     /* RETICK_I64, or _U64 if it must be, for any integer that was put */
    uint32_t count;    /* of children; a map's key and value count as one */
    uint32_t next;     /* the item after all that it holds */
    uint32_t shared;   /* 1 if it was put through a link */
    const char *bytes; /* a string or blob, or an enum's name; with no NUL */
    size_t size;
    const char *name; /* in a struct or a choice */
    size_t name_size;
} retick_item;

/* Gets an item as `type`, and returns 1; if it does not fit, fails the recorder and returns 0.
 * Item 0 is zero or empty. */
RETICK_API int retick_get(retick_tree *tree, uint32_t index, uint32_t type, retick_item *item);

/* The item of a struct's member, or 0. */
RETICK_API uint32_t retick_get_member(retick_tree *tree, uint32_t index, const char *name,
                                      size_t size);

#ifdef __cplusplus
}
#endif

#endif
