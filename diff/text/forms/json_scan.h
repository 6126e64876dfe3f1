/* JSON text as a flat list of nodes. Unlike a JSON library it keeps numbers as they were printed
 * and each value's line, and it can read a large document an item at a time. It also takes NaN and
 * Infinity, a comma after the last item, and // comments. */
#ifndef RTK_TEXT_JSON_SCAN_H
#define RTK_TEXT_JSON_SCAN_H

#include "diff/text/forms/form.h"

typedef enum rtk_json_kind {
    RTK_JSON_WORD, /* a number, true, false or null */
    RTK_JSON_STRING,
    RTK_JSON_ARRAY,
    RTK_JSON_OBJECT
} rtk_json_kind;

/* A container's children follow it. */
typedef struct rtk_json_node {
    rtk_json_kind kind;
    uint32_t end; /* the node after it and its children */
    uint64_t line;
    rtk_span key;
    rtk_span text;
} rtk_json_node;

typedef struct rtk_json_scanner {
    rtk_parser *parser; /* its batch keeps the nodes' text */
    rtk_span rest;      /* of the line */
    bool one_line;      /* the value may not go on past it */
    bool broken;        /* the failure was in the syntax, not in reading */
    bool failed;
    rtk_error *error;
    rtk_buffer string;
    rtk_json_node *nodes;
    size_t node_count;
    size_t node_capacity;
} rtk_json_scanner;

/* The next byte that is not white space, left in place; zero at the end or after a failure. */
uint8_t rtk_json_peek(rtk_json_scanner *scanner);

/* Takes the next byte if it is this one. */
bool rtk_json_accept(rtk_json_scanner *scanner, uint8_t byte);

/* Takes a member's name and its colon. */
bool rtk_json_scan_key(rtk_json_scanner *scanner, rtk_span *key);

/* Appends the nodes of one value. */
bool rtk_json_scan_value(rtk_json_scanner *scanner, rtk_span key, size_t depth);

/* Appends a node without children, or gives null. */
rtk_json_node *rtk_json_add_node(rtk_json_scanner *scanner, rtk_json_kind kind, rtk_span key);

/* After an item: takes its comma, or makes sure that `close` follows. */
bool rtk_json_scan_separator(rtk_json_scanner *scanner, uint8_t close);

/* Fails the scanner, saying what should have come next. Always false. */
bool rtk_json_expected(rtk_json_scanner *scanner, const char *what);

/* Adds the records of the value at a node to the batch. */
void rtk_json_flatten(rtk_batch *batch, const rtk_json_node *nodes, uint32_t root, rtk_span table);

#endif
