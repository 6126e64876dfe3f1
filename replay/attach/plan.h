/* The plan: what the planner (in retick, from DWARF) tells the agent (in the game) about the tick
 * and the state. It is a file of a header and then its arrays, in the order of rtk_plan_part, and
 * never leaves the machine. Names are offsets into the text, and types indices; zero is none. */
#ifndef RTK_ATTACH_PLAN_H
#define RTK_ATTACH_PLAN_H

#include <retick.h>
#include <stdbool.h>

#define RTK_AGENT_FILE "retick-attach.so"
/* retick's first argument when the agent runs it: PLANS KEY DESCRIPTION LOG MODULE... follow. */
#define RTK_PLANNER_FLAG "--plan-for-agent"
/* After the status file's path: where the agent says why a process has no frames yet. */
#define RTK_HINT_SUFFIX ".hint"

#define RTK_VARIABLE_DESCRIPTION "RETICK_ATTACH"
#define RTK_VARIABLE_PLANNER "RETICK_ATTACH_PLANNER"
#define RTK_VARIABLE_PLANS "RETICK_ATTACH_PLANS" /* the file that plans are appended to */
/* A file for `length = NAME` and `type = NAME` lines, each about what was not followed. */
#define RTK_VARIABLE_UNFOLLOWED "RETICK_ATTACH_UNFOLLOWED"
#define RTK_VARIABLE_FILL "RETICK_ATTACH_FILL" /* what new heap blocks hold: */
#define RTK_FILL_ZERO "0"
#define RTK_FILL_PATTERN "1"
#define RTK_VARIABLE_SURVEY "RETICK_ATTACH_SURVEY"   /* the file to write a survey to */
#define RTK_VARIABLE_PIN "RETICK_ATTACH_PIN"         /* a seed for a made-up clock and entropy */
#define RTK_VARIABLE_PERTURB "RETICK_ATTACH_PERTURB" /* a file of slots to perturb, one a line */

enum {
    RTK_PLAN_MODULES = 512,
    RTK_PAGE = 4096,
    RTK_MAX_ENTRIES = 8,
    RTK_MAX_DEREFERENCES = 8,
    RTK_ARGUMENT_REGISTERS = 6
};

typedef enum rtk_kind {
    RTK_KIND_OPAQUE,       /* nothing is known of it, or it is the system's */
    RTK_KIND_MISSING,      /* the compiler optimised it away */
    RTK_KIND_NUMBER,       /* of `number`; a char has RTK_TYPE_CHAR */
    RTK_KIND_SCALED,       /* a number kept as one byte: byte * at[0] + at[1] */
    RTK_KIND_ENUM,         /* its members are its names */
    RTK_KIND_BYTES,        /* `count` bytes, as of a long double */
    RTK_KIND_WORD,         /* an integer that may hold an address */
    RTK_KIND_STRUCT,       /* members sorted by name */
    RTK_KIND_ARRAY,        /* `count` elements, or `operand` of them */
    RTK_KIND_POINTER,      /* to `operand` elements, if that is given */
    RTK_KIND_CHOICE,       /* the member whose `value` the operand has, or else `element` */
    RTK_KIND_MOVED,        /* an `element` at[0] bytes on */
    RTK_KIND_STRING,       /* a pointer at at[0], a size at at[1] */
    RTK_KIND_SHORT_STRING, /* libc++'s */
    RTK_KIND_BITS,         /* vector<bool> */
    RTK_KIND_VECTOR,       /* a pointer to the first element and one past the last */
    RTK_KIND_DEQUE,        /* `count` elements a block */
    RTK_KIND_NODES,        /* linked: at[0] the first, at[1] a node's next, at[2] its element */
    RTK_KIND_TREE /* at[0] the root, at[1] a node's left and then right, at[2] its element */
} rtk_kind;

typedef enum rtk_type_flags {
    RTK_TYPE_CHAR = 1 << 0,
    RTK_TYPE_LEADS_ON = 1 << 1,    /* it holds a pointer or a container */
    RTK_TYPE_POLYMORPHIC = 1 << 2, /* it starts with a vtable pointer */
    RTK_TYPE_CHAINED = 1 << 3,     /* a struct whose `next` pointer lies at at[0] */
    RTK_TYPE_SINGLE = 1 << 4,      /* a pointer that is never to an array; a struct never in one */
    RTK_TYPE_WEAK = 1 << 5,        /* a pointer that names its target, and does not lead to it */
    RTK_TYPE_UNORDERED = 1 << 6,
    RTK_TYPE_MAP = 1 << 7, /* its elements are structs of a key and then a value */
    RTK_TYPE_SET = 1 << 8,
    RTK_TYPE_MULTI = 1 << 9,
    RTK_TYPE_LIBCXX = 1 << 10,
    RTK_TYPE_AS_LIST = 1 << 11, /* a struct that stands for an array which was split up */
    RTK_TYPE_UNION = 1 << 12,
    RTK_TYPE_UNNAMED = 1 << 13, /* a choice that does not show which member it holds */
    RTK_TYPE_LIBRARY = 1 << 14, /* a struct of the standard library's */
    RTK_TYPE_FIXED = 1 << 15,   /* a number with `count` fraction bits */
    RTK_TYPE_FUNCTION = 1 << 16,
    RTK_TYPE_OPEN_ENDED = 1 << 17 /* an array of no stated length, or a struct that ends in one */
} rtk_type_flags;

typedef enum rtk_origin {
    RTK_ORIGIN_NONE,
    RTK_ORIGIN_MODULE,   /* where module `index` is loaded */
    RTK_ORIGIN_ARGUMENT, /* where the agent keeps the tick's argument `index` */
    RTK_ORIGIN_SELF,     /* the value that the place belongs to */
    RTK_ORIGIN_CONSTANT  /* an operand's value is offsets[0] */
} rtk_origin;

/* An address: the origin plus offsets[0]; then, `dereferences` times, what is stored there plus
 * the next offset. As an operand it is the integer of `size` bytes at that address. */
typedef struct rtk_location {
    int64_t offsets[RTK_MAX_DEREFERENCES + 1];
    uint32_t origin;
    uint32_t index;
    uint32_t dereferences;
    uint16_t size;
    bool is_signed;
    bool is_function; /* the operand is a function pointer, and its value the word of the name */
} rtk_location;

typedef struct rtk_plan_type {
    uint32_t kind;
    uint32_t flags;
    uint32_t number; /* retick_type */
    uint32_t name;
    uint64_t size;
    uint64_t count;
    uint32_t element;
    uint32_t operand;   /* index of a place */
    uint32_t real_type; /* of a struct: a choice among the structs that start with it */
    uint32_t alignment;
    uint32_t first_member;
    uint32_t member_count;
    int64_t at[3];
} rtk_plan_type;

typedef struct rtk_plan_member {
    int64_t offset;
    uint64_t word; /* of its name */
    int64_t value; /* in an enum or a choice */
    uint32_t name;
    uint32_t type;
    uint8_t flags;        /* RETICK_KEY, RETICK_COSMETIC */
    bool is_plain_number; /* whole bytes at `offset`, and compared */
    /* In a virtual base, `offset` counts from the base, whose own offset from `value` is in the
     * vtable found there, this many bytes before its address point. */
    uint16_t vtable_slot;
    uint8_t bit_offset;
    uint8_t bit_size;
} rtk_plan_member;

typedef enum rtk_symbol_kind {
    RTK_SYMBOL_VARIABLE,
    RTK_SYMBOL_CONSTANT,
    RTK_SYMBOL_FUNCTION,
    RTK_SYMBOL_VTABLE /* `type` is its class */
} rtk_symbol_kind;

typedef struct rtk_plan_symbol {
    uint64_t offset;
    uint64_t size;
    uint64_t word; /* of its name */
    uint32_t module;
    uint32_t kind;
    uint32_t name;
    uint32_t type;
} rtk_plan_symbol;

/* State or an input. Those of one table are neighbours, sorted by `member`. */
typedef struct rtk_plan_root {
    uint32_t table;
    uint32_t member; /* the rest of its path, or zero for the whole variable */
    uint32_t type;
    uint32_t place;
    uint32_t flags; /* RETICK_STATE, RETICK_INPUT */
} rtk_plan_root;

typedef struct rtk_plan_entry {
    uint64_t offset;
    uint64_t size;
    uint64_t module;
} rtk_plan_entry;

typedef enum rtk_plan_result {
    RTK_PLAN_READY,
    RTK_PLAN_NOT_HERE, /* the tick may yet come, in a plug-in or in another process */
    RTK_PLAN_FAILED
} rtk_plan_result;

typedef enum rtk_plan_part {
    RTK_PART_TYPES,
    RTK_PART_MEMBERS,
    RTK_PART_PLACES,
    RTK_PART_SYMBOLS,
    RTK_PART_ROOTS,
    RTK_PART_TEXT,
    RTK_PARTS
} rtk_plan_part;

typedef struct rtk_plan_header {
    uint64_t key;                            /* of the description and the modules */
    uint64_t size;                           /* of the whole plan, in whole pages */
    uint64_t sizes[RTK_PARTS];               /* in bytes */
    rtk_plan_entry entries[RTK_MAX_ENTRIES]; /* the tick, and the compiler's copies of it */
    uint32_t entry_count;
    uint32_t result;
    uint32_t message; /* why it is not ready */
    uint32_t tick;
    uint32_t description;
    uint32_t zeroes_heap;
    uint64_t frame_counter;        /* a place, or zero if frames are counted by calls */
    uint64_t stack_argument_bytes; /* at least what the tick takes on the stack */
} rtk_plan_header;

/* What a survey says of a slot, besides its values. */
typedef enum rtk_slot_note {
    RTK_SLOT_UNFOLLOWED = 1,
    RTK_SLOT_UNSIZED = 2,
    RTK_SLOT_MISSING = 4,
    RTK_SLOT_LIBRARY = 8,
    RTK_SLOT_UNSET = 16
} rtk_slot_note;

#endif
