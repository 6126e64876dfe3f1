/* What JSON, XML and YAML have in common: a tree of values, built as the syntax is read, and turned
 * into records. Nested objects become dotted fields, and lists of objects become tables. An item
 * that is a frame is given as soon as it is whole and then dropped, so a document may be any size.
 */
#ifndef RTK_TEXT_DOCUMENT_H
#define RTK_TEXT_DOCUMENT_H

#include "diff/text/forms/form.h"

typedef enum rtk_node_kind {
    RTK_NODE_WORD, /* a number, true, null, or text that is not marked as such */
    RTK_NODE_STRING,
    RTK_NODE_LIST,
    RTK_NODE_OBJECT,
    RTK_NODE_ELEMENT /* of XML: an object whose members may repeat */
} rtk_node_kind;

/* A container's children follow it. Its key and then its text lie at `at` in the document's text.
 */
typedef struct rtk_document_node {
    rtk_node_kind kind;
    uint32_t end; /* the node after it and its children */
    uint32_t at;
    uint32_t key_size;
    uint32_t text_size;
    uint64_t line;
} rtk_document_node;

/* A container that is still open. */
typedef struct rtk_level {
    uint32_t node;
    bool may_hold_frames;
    bool names_frame; /* one of its members does */
    bool gave_frames;
} rtk_level;

/* Zeroed, but for `batch`, which also takes any failure. */
typedef struct rtk_document {
    rtk_batch *batch;
    const rtk_layout *layout; /* if null, all values become fields of the batch's last record */
    rtk_span prefix;          /* of those fields */
    rtk_document_node *nodes;
    size_t node_count;
    size_t node_capacity;
    rtk_buffer text;
    size_t key_size; /* at the end of `text`, for the next node */
    rtk_level levels[RTK_TEXT_MAX_DEPTH];
    size_t depth;
    bool gave_frames;
} rtk_document;

/* A member of an object has its key first. */
void rtk_document_key(rtk_document *document, rtk_span key);
void rtk_document_scalar(rtk_document *document, rtk_node_kind kind, rtk_span text, uint64_t line);
void rtk_document_open(rtk_document *document, rtk_node_kind kind, uint64_t line);
void rtk_document_close(rtk_document *document);

/* The kind of the innermost open container, of which there must be one. */
static inline rtk_node_kind rtk_document_within(const rtk_document *document)
{
    return document->nodes[document->levels[document->depth - 1].node].kind;
}

/* Drops a value that was left unfinished. */
void rtk_document_clear(rtk_document *document);
void rtk_document_free(rtk_document *document);

/* For a form's `recognise`: reads the file's start, to see whether the syntax fits and whether each
 * document is a record. */
bool rtk_document_probe(rtk_head *head, rtk_layout *layout);

/* ---- flatten.c ---- */

/* A node, and what its record gets besides its members. */
typedef struct rtk_item {
    uint32_t node;
    rtk_text_record_kind kind;
    uint32_t traits;
    rtk_span table;
    rtk_text_cell frame; /* unless its name is empty */
    rtk_span id;
} rtk_item;

/* Adds the records of an item, which must be the last in the document. */
void rtk_document_flatten(rtk_document *document, const rtk_item *item);

/* ---- json.c ---- */

/* If `text` starts with a JSON object or list, adds it to the document and gives its size. */
size_t rtk_json_read_value(rtk_document *document, rtk_span text, uint64_t line);

#endif
