/* A form is one way of writing state as text, with a reader that turns lines into records. */
#ifndef RTK_TEXT_FORM_H
#define RTK_TEXT_FORM_H

#include "diff/text/forms/batch.h"
#include "diff/text/input/lines.h"
#include "diff/text/names.h"
#include "diff/text/options.h"

/* A file's first lines, without the blank ones. */
typedef struct rtk_head {
    rtk_span *lines;
    uint64_t *numbers;
    size_t count;
    rtk_arena text;
} rtk_head;

/* What those lines say about how to read the file. */
typedef struct rtk_layout {
    const struct rtk_form *form;
    const rtk_text_options *options;
    uint8_t separator;          /* table: a space stands for any run of blanks */
    bool decimal_comma;         /* table */
    uint64_t header_line;       /* table: zero if it has none */
    uint64_t data_line;         /* table: lines before this one are titles, the header and units */
    size_t width;               /* table without a header: cells in a row */
    bool by_line;               /* JSON: each line is a value */
    bool has_markers;           /* table, tree: lines of their own may start frames */
    rtk_frame_rank marker_rank; /* tree: of the name in those lines */
} rtk_layout;

/* One file being read. `state` is the form's own, zeroed at first. */
typedef struct rtk_parser {
    const rtk_layout *layout;
    rtk_lines lines;
    rtk_batch batch;
    void *state;
} rtk_parser;

typedef struct rtk_form {
    const char *name;
    size_t state_size;

    /* Whether the lines look like this form. Fills in the form's part of the layout either way. */
    bool (*recognise)(const rtk_head *head, rtk_layout *layout);

    /* Adds the next records, or none, to the empty batch. RTK_NONE once the file is over. */
    rtk_found (*read)(rtk_parser *parser, rtk_error *error);

    /* Frees what `state` points to. May be null. */
    void (*free)(void *state);
} rtk_form;

extern const rtk_form rtk_form_table;
extern const rtk_form rtk_form_blocks;
extern const rtk_form rtk_form_json;
extern const rtk_form rtk_form_pairs;
extern const rtk_form rtk_form_pattern;
extern const rtk_form rtk_form_tree;
extern const rtk_form rtk_form_events;

/* Reads the start of a file and chooses its form. Takes the source. */
bool rtk_layout_detect(rtk_layout *layout, rtk_source source, const rtk_text_options *options,
                       rtk_error *error);

/* Fits a table's layout to another file of the same dump, unless that one has no rows. */
bool rtk_layout_refresh(rtk_layout *layout, rtk_source source, rtk_error *error);

/* "CSV", "JSON Lines" and so on. */
const char *rtk_layout_describe(const rtk_layout *layout);

/* Takes the source, also on failure. The layout must outlive the parser. */
bool rtk_parser_open(rtk_parser *parser, const rtk_layout *layout, rtk_source source,
                     rtk_error *error);

/* Replaces the batch with one that holds at least a record. */
rtk_found rtk_parser_read(rtk_parser *parser, rtk_error *error);

/* For forms: the next line that is not blank. */
rtk_found rtk_parser_line(rtk_parser *parser, rtk_span *line, rtk_error *error);

/* For forms: adds the record for a line that starts a frame, if this is one. */
bool rtk_parser_marker(rtk_parser *parser, rtk_span line);

/* Adds a marker's cells to the batch's last record. */
void rtk_marker_add(rtk_batch *batch, const rtk_marker *marker, uint64_t line);

/* Accepts a zeroed struct. */
void rtk_parser_close(rtk_parser *parser);

/* Whether a line starts with #, // or a code fence. */
bool rtk_line_is_comment(rtk_span line);

#endif
