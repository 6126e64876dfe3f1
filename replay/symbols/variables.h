/* Names memory and registers as the source does, from the debug information. */
#ifndef RTK_SYMBOLS_VARIABLES_H
#define RTK_SYMBOLS_VARIABLES_H

#include "replay/symbols/debug_info.h"

enum { RTK_VARIABLE_NAME_SIZE = 160 };

typedef enum rtk_scalar_kind {
    RTK_SCALAR_UNKNOWN,
    RTK_SCALAR_SIGNED,
    RTK_SCALAR_UNSIGNED,
    RTK_SCALAR_FLOAT,
    RTK_SCALAR_POINTER
} rtk_scalar_kind;

/* The smallest part of a variable that holds some byte. */
typedef struct rtk_variable {
    char name[RTK_VARIABLE_NAME_SIZE]; /* such as "troops[3].x" */
    rtk_scalar_kind kind;
    uint32_t size;
    uint32_t byte;        /* which of its bytes was asked about */
    uint64_t object_size; /* of the whole variable, or of what a pointer leads to */
    uint64_t object_byte;
    int32_t line;         /* where a local variable is declared */
    bool is_in_container; /* the name stops at a container of the standard library */
    uint64_t type[4];     /* private */
} rtk_variable;

/* A thread at one instruction. Registers have their DWARF numbers. The readers may fail. */
typedef struct rtk_thread_view {
    uint64_t offset;    /* of the instruction */
    uint64_t frame_top; /* the stack pointer before the call of its function */
    bool (*read_register)(const struct rtk_thread_view *view, uint32_t reg, uint64_t *value);
    bool (*read_pointer)(const struct rtk_thread_view *view, uint64_t address, uint64_t *value);
    void *user;
} rtk_thread_view;

/* A byte of a global. The unit of the code at `code_offset` is searched first. */
bool rtk_variable_at_offset(rtk_debug_info *info, uint64_t offset, uint64_t code_offset,
                            rtk_variable *variable);

/* A byte of a local variable, or of what one points to. */
bool rtk_variable_at_address(rtk_debug_info *info, const rtk_thread_view *view, uint64_t address,
                             rtk_variable *variable);

/* The local variable that a register holds. */
bool rtk_variable_in_register(rtk_debug_info *info, uint64_t offset, uint32_t reg,
                              rtk_variable *variable);

/* Turns a pointer into the byte at a distance from where it points. */
bool rtk_variable_follow(rtk_variable *pointer, uint64_t distance);

/* Whether a struct or class has one size in the code at an offset, and another in another build. */
bool rtk_layouts_differ(rtk_debug_info *const infos[2], const uint64_t offsets[2]);

#endif
