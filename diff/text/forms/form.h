/* A form is one way of writing state as text, with a reader that turns it into records. A form
 * drops nothing but layout: whatever is no value of a row becomes a title, a comment or a clock. */
#ifndef RTK_TEXT_FORM_H
#define RTK_TEXT_FORM_H

#include "diff/text/clock.h"
#include "diff/text/forms/batch.h"
#include "diff/text/input/lines.h"
#include "diff/text/names.h"
#include "diff/text/options.h"

enum { RTK_HEAD_LINES = 400 };

/* A file's first lines, without the blank ones. */
typedef struct rtk_head {
    const rtk_text_file *file;
    rtk_span lines[RTK_HEAD_LINES];
    uint64_t numbers[RTK_HEAD_LINES];
    size_t count;
    bool out_of_memory; /* set by a form that could not finish looking */
} rtk_head;

/* What those lines say about how to read the file. */
typedef struct rtk_layout {
    const struct rtk_form *form;
    const char *description; /* "CSV", "JSON Lines" and so on */
    const rtk_text_options *options;
    bool by_line; /* reading can start at any record's line, once the header is known */

    /* Tables. */
    uint8_t separator; /* a space stands for any run of blanks */
    bool decimal_comma;
    bool has_headings;    /* lines of their own may start frames */
    uint64_t header_line; /* zero if it has none */
    uint64_t data_line;   /* lines before this one are titles, the header and units */
    size_t width;

    /* Blocks that start with their count of rows. */
    bool is_counted;
    size_t title_lines;   /* between the count and the rows */
    size_t trailer_lines; /* after the rows */

    /* Documents. */
    bool root_is_record; /* each document is one; otherwise they lie within the only document */
    bool is_strict;      /* the other dump is a document too, so kinds of value can differ */

    /* Lines. */
    const struct rtk_frame_prefix *prefix; /* or null */
    bool is_cpu_trace;
} rtk_layout;

/* One file being read. `state` is the form's own, zeroed at first. */
typedef struct rtk_parser {
    const rtk_layout *layout;
    rtk_lines lines;
    rtk_place place; /* of the line last read */
    rtk_batch batch;
    rtk_batch comments; /* and titles and clocks, which may lie within a record */
    rtk_clock_finder clocks;
    rtk_regex frame_pattern;
    const char *only_frames; /* a frame column: rows that do not change it may be passed over */
    bool header_changed;
    bool has_bad_syntax; /* why reading failed */
    void *state;
} rtk_parser;

typedef struct rtk_form {
    const char *name;
    size_t state_size;
    bool is_document;

    /* Whether the lines look like this form. Fills in the form's part of the layout either way. */
    bool (*recognise)(rtk_head *head, rtk_layout *layout);

    /* Adds the next records, or none, to the batches. RTK_NONE once the file is over. */
    rtk_found (*read)(rtk_parser *parser, rtk_error *error);

    /* Frees what `state` points to. */
    void (*free)(void *state);
} rtk_form;

extern const rtk_form rtk_form_table;
extern const rtk_form rtk_form_blocks;
extern const rtk_form rtk_form_json;
extern const rtk_form rtk_form_xml;
extern const rtk_form rtk_form_yaml;
extern const rtk_form rtk_form_lines;
extern const rtk_form rtk_form_pattern;

/* Reads the start of a file, and fills in the layout for the form named, or else for the first that
 * fits. The last, lines, fits any text. */
bool rtk_layout_detect(rtk_layout *layout, const rtk_text_file *file,
                       const rtk_text_options *options, const char *form, rtk_error *error);

/* The layout must outlive the parser. Close it whatever the result. */
bool rtk_parser_open(rtk_parser *parser, const rtk_layout *layout, const rtk_text_file *file,
                     rtk_error *error);

/* Replaces the batches, which then hold at least a record between them. */
rtk_found rtk_parser_read(rtk_parser *parser, rtk_error *error);

/* Accepts a zeroed struct. */
void rtk_parser_close(rtk_parser *parser);

/* ---- For forms ---- */

/* The next line that is not blank. If --frame-pattern matches it, adds the record for that. */
rtk_found rtk_parser_line(rtk_parser *parser, rtk_span *line, rtk_error *error);

/* Adds a title, a comment or a clock of the line last read. */
void rtk_parser_set_aside(rtk_parser *parser, rtk_text_record_kind kind, rtk_span text);

/* Fails for the file's syntax. */
rtk_found rtk_parser_reject(rtk_parser *parser, uint64_t line, const char *cause, rtk_error *error);

/* Whether a line starts with #, // or a code fence. */
bool rtk_line_is_comment(rtk_span line);

#endif
