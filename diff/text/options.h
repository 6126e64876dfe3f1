/* What a user can say about a text dump, where the guesses are wrong. Zero means guess. */
#ifndef RTK_TEXT_OPTIONS_H
#define RTK_TEXT_OPTIONS_H

#include <stdbool.h>
#include <stddef.h>

/* As a pattern of --ignore, this stands for titles, units and comments. */
#define RTK_IGNORE_COMMENTS "comments"

typedef struct rtk_text_options {
    const char *form;          /* the name of one, such as "table" */
    const char *pattern;       /* a regular expression whose named groups are a line's fields */
    const char *frame_pattern; /* one whose first group is the frame, from that line on */
    const char *frame_column;  /* a name; "none" for a frame a file; "each" for a frame a record */
    const char *key_column;    /* names with commas between them, or "none" */
    const char *precision;     /* "exact", "6" for significant digits, or ".3" for decimals */
    const char *encoding;      /* iconv's name for both dumps, or two names with a comma between */
    const char *const *ignore; /* as the comparison will have them */
    size_t ignore_count;
    bool counts_ulps; /* the comparison will, so 32-bit floats must be read as such */
    bool explain;
} rtk_text_options;

#endif
