/* Limits that both the recorder and the reader enforce. docs/format.md lists them. */
#ifndef RTK_LIMITS_H
#define RTK_LIMITS_H

enum {
    RTK_MAX_NAME = 255, /* bytes in a table, field, enum, phase or label name, or an id */
    RTK_MAX_TABLES = 1024,
    RTK_MAX_FIELDS = 16384,       /* in one table, with arrays spelled out */
    RTK_MAX_TOTAL_FIELDS = 65536, /* in one log */
    RTK_MAX_KEY_FIELDS = 8,
    RTK_MAX_ENUM_NAMES = 65536,      /* in one log */
    RTK_MAX_NESTING = 8,             /* structs within structs */
    RTK_MAX_ROWS = 1 << 24,          /* in one table in one frame */
    RTK_MAX_STATE_BYTES = 192 << 20, /* one frame's values in memory */
    RTK_MAX_INPUT_BYTES = 64 << 20,  /* one frame's inputs, or the set-up */
    RTK_MAX_TRACE_BYTES = 32 << 20,  /* one frame's traces */
    RTK_MAX_CHUNK_BYTES = 256 << 20, /* a chunk before compression, so also a snapshot */
    RTK_MAX_INPUT_CALLS = 1 << 20,   /* with rows, in one frame */
    RTK_MAX_NOTES = 4096,
    RTK_MAX_PHASE_NOTES = 4000,
    RTK_DEFAULT_ROLLBACK = 256,
    RTK_MAX_ROLLBACK = 65536
};

/* Frame numbers lie within plus and minus this, so that their differences never overflow. */
#define RTK_MAX_FRAME (((int64_t)1 << 61) - 1)

/* Stands for "no frame"; it is below every frame. */
#define RTK_NO_FRAME (-RTK_MAX_FRAME - 1)

#endif
