/* The debug sections and the functions of a program's file that libdw does not open: a PE file of
 * Windows, or where there is no libdw, a 64-bit ELF file too. */
#ifndef RTK_SYMBOLS_IMAGE_H
#define RTK_SYMBOLS_IMAGE_H

#include "record/base/bytes.h"

typedef enum rtk_debug_section {
    RTK_DEBUG_INFO,
    RTK_DEBUG_ABBREV,
    RTK_DEBUG_LINE,
    RTK_DEBUG_LINE_STR,
    RTK_DEBUG_STR,
    RTK_DEBUG_STR_OFFSETS,
    RTK_DEBUG_ADDR,
    RTK_DEBUG_RANGES,
    RTK_DEBUG_RNGLISTS,
    RTK_DEBUG_SECTIONS
} rtk_debug_section;

extern const char *const rtk_debug_section_names[RTK_DEBUG_SECTIONS];

typedef struct rtk_image {
    rtk_span bytes;
    rtk_span sections[RTK_DEBUG_SECTIONS];
    uint64_t base; /* of a PE file: what DWARF adds to its offsets */
    bool is_pe;
    bool names_pdb;
    bool is_compressed; /* its debug sections, which are then left out */
    rtk_span section_table;
    rtk_span symbol_table;
    rtk_span symbol_names;
} rtk_image;

/* False if it is no such file. A zeroed image may be closed. */
bool rtk_image_open(rtk_image *image, const char *path);
void rtk_image_close(rtk_image *image);

/* The name need not outlast the call. A size may reach over the functions that follow. */
typedef void rtk_function_handler(void *user, const char *name, uint64_t offset, uint64_t size);
void rtk_image_functions(const rtk_image *image, rtk_function_handler *handler, void *user);

#endif
