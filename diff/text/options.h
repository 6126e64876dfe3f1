/* What a user can say about a text dump, where the guesses are wrong. Zero means guess. */
#ifndef RTK_TEXT_OPTIONS_H
#define RTK_TEXT_OPTIONS_H

typedef struct rtk_text_options {
    const char *form;         /* table, blocks, json, pairs, tree or events */
    const char *pattern;      /* a regular expression whose named groups are a line's fields */
    const char *frame_column; /* a name; "none" for a frame a file; "each" for a frame a record */
    const char *key_column;   /* names with commas between them, or "none" */
    const char *precision;    /* "exact", "6" for significant digits, or ".3" for decimals */
} rtk_text_options;

#endif
