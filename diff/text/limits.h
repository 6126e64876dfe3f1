/* What the readers of text dumps refuse. docs/text-dumps.md lists these. */
#ifndef RTK_TEXT_LIMITS_H
#define RTK_TEXT_LIMITS_H

enum {
    RTK_TEXT_MAX_LINE = 16 << 20,         /* bytes in a line, a quoted cell or a JSON string */
    RTK_TEXT_MAX_RECORD_BYTES = 96 << 20, /* names and values of one record and its children */
    RTK_TEXT_MAX_RECORD_VALUES = 1 << 21,
    RTK_TEXT_MAX_DEPTH = 64,           /* nesting of documents and of indented lines */
    RTK_TEXT_NAME_SIZE = 256,          /* a name that the user gives, with its NUL */
    RTK_TEXT_MAX_FILES = 1 << 20,      /* in a folder */
    RTK_TEXT_MAX_EXPANSION = 500,      /* of compressed bytes, beyond the allowance */
    RTK_TEXT_FREE_EXPANSION = 64 << 20 /* bytes */
};

#endif
