/* JSON Lines, and JSON documents. A document's outermost list, or its list of frames, is read an
 * item at a time. */
#include "diff/text/forms/json_scan.h"

typedef struct json_state {
    rtk_json_scanner scanner;
    bool in_wrapper; /* within an object whose list of frames has been reached */
    bool in_list;
    bool past_first; /* of the file's outermost values */
    rtk_buffer list_name;
} json_state;

static bool recognise_json(const rtk_head *head, rtk_layout *layout)
{
    size_t whole = 0;
    size_t lines = 0;
    rtk_span first = rtk_span_of("");
    for (size_t i = 0; i < head->count; i++) {
        const rtk_span line = rtk_span_trim(head->lines[i]);
        if (!rtk_line_is_comment(line)) {
            const rtk_span bare = rtk_span_strip(line, ", ");
            whole += (rtk_span_starts(bare, "{") && rtk_span_ends(bare, '}')) ||
                     (rtk_span_starts(bare, "[") && rtk_span_ends(bare, ']'));
            first = lines++ == 0 ? line : first;
        }
    }
    const rtk_span inside = rtk_span_trim(rtk_span_from(first, first.size > 0));
    const bool opens_object = rtk_span_starts(first, "{");
    const bool opens_list =
        rtk_span_starts(first, "[") && (inside.size == 0 || rtk_is_one_of(inside.data[0], "{[\""));
    const bool first_is_whole =
        rtk_span_ends(rtk_span_strip(first, ", "), opens_object ? '}' : ']');
    const bool is_export =
        opens_object && strstr((const char *)first.data, "\"" RTK_TEXT_MANIFEST "\"") != NULL;
    layout->by_line =
        is_export ||
        (lines > 1 && whole * 2 >= lines &&
         (opens_object ? first_is_whole
                       : !opens_list || (first_is_whole && !rtk_span_ends(first, ','))));
    return layout->by_line || opens_object || opens_list;
}

static rtk_found read_line(rtk_parser *parser, rtk_json_scanner *scanner, rtk_error *error)
{
    rtk_span line;
    const rtk_found found = rtk_parser_line(parser, &line, error);
    if (found != RTK_FOUND) {
        return found;
    }
    scanner->rest = line;
    scanner->one_line = true;
    if (rtk_line_is_comment(line)) {
        rtk_batch_add_line(&parser->batch, RTK_RECORD_ASIDE, line, parser->lines.number);
        return RTK_FOUND;
    }
    for (uint8_t first = rtk_json_peek(scanner); first != 0; first = rtk_json_peek(scanner)) {
        scanner->node_count = 0;
        if (first != '{' && first != '[') {
            rtk_json_expected(scanner, "an object");
        } else if (rtk_json_scan_value(scanner, rtk_span_of(""), 0)) {
            rtk_json_flatten(&parser->batch, scanner->nodes, 0, rtk_span_of(RTK_TEXT_ROWS));
            rtk_json_accept(scanner, ',');
        }
    }
    if (scanner->broken) {
        scanner->broken = scanner->failed = false;
        rtk_batch_clear(&parser->batch);
        rtk_batch_add_line(&parser->batch, RTK_RECORD_UNREAD, line, parser->lines.number);
    }
    return scanner->failed ? RTK_FAILED : RTK_FOUND;
}

static bool names_frame(const rtk_parser *parser, const rtk_json_scanner *scanner, uint32_t object)
{
    const char *chosen = parser->layout->options->frame_column;
    const rtk_json_node *nodes = scanner->nodes;
    for (uint32_t child = object + 1; child < nodes[object].end; child = nodes[child].end) {
        const rtk_span key = nodes[child].key;
        if (nodes[child].kind == RTK_JSON_WORD &&
            (chosen != NULL ? rtk_span_alike(key, rtk_span_of(chosen))
                            : rtk_name_frame_rank(key) >= RTK_FRAME_BY_TIME)) {
            return true;
        }
    }
    return false;
}

static void add_wrapper(rtk_parser *parser, rtk_json_scanner *scanner, uint32_t end,
                        const char *table)
{
    scanner->nodes[0].end = end;
    if (end > 1) {
        rtk_json_flatten(&parser->batch, scanner->nodes, 0, rtk_span_of(table));
    }
}

/* A member of the outermost object whose value is a list. If its first item is a frame, that and
 * the members so far are handed on, and the other items follow one by one. */
static bool scan_outer_list(rtk_parser *parser, json_state *json, rtk_span key)
{
    rtk_json_scanner *scanner = &json->scanner;
    const uint32_t list = (uint32_t)scanner->node_count;
    scanner->nodes[0].end = list;
    const bool is_frame_itself = names_frame(parser, scanner, 0) && !rtk_name_is_frame_list(key);
    if (rtk_json_add_node(scanner, RTK_JSON_ARRAY, key) == NULL) {
        return false;
    }
    while (!rtk_json_accept(scanner, ']')) {
        const bool is_first = scanner->node_count == list + 1;
        if (!rtk_json_scan_value(scanner, rtk_span_of(""), 2) ||
            !rtk_json_scan_separator(scanner, ']')) {
            return false;
        }
        if (is_first && !is_frame_itself && scanner->nodes[list + 1].kind == RTK_JSON_OBJECT &&
            (rtk_name_is_frame_list(key) || names_frame(parser, scanner, list + 1))) {
            add_wrapper(parser, scanner, list, RTK_TEXT_HEADER);
            rtk_json_flatten(&parser->batch, scanner->nodes, list + 1, key);
            json->list_name.size = 0;
            rtk_put_bytes(&json->list_name, key.data, key.size);
            parser->batch.failed |= json->list_name.failed;
            json->in_wrapper = json->in_list = true;
            return true;
        }
    }
    scanner->nodes[list].end = (uint32_t)scanner->node_count;
    return true;
}

/* The members of the file's first object, up to its end or to a list of frames. */
static bool scan_members(rtk_parser *parser, json_state *json)
{
    rtk_json_scanner *scanner = &json->scanner;
    const bool was_wrapper = json->in_wrapper;
    json->in_wrapper = false;
    if (rtk_json_add_node(scanner, RTK_JSON_OBJECT, rtk_span_of("")) == NULL) {
        return false;
    }
    while (!rtk_json_accept(scanner, '}')) {
        rtk_span key = rtk_span_of("");
        if (!rtk_json_scan_key(scanner, &key) ||
            !(rtk_json_accept(scanner, '[') ? scan_outer_list(parser, json, key)
                                            : rtk_json_scan_value(scanner, key, 1))) {
            return false;
        }
        if (json->in_list) {
            return true;
        }
        if (!rtk_json_scan_separator(scanner, '}')) {
            return false;
        }
    }
    add_wrapper(parser, scanner, (uint32_t)scanner->node_count,
                was_wrapper ? "footer" : RTK_TEXT_ROWS);
    return true;
}

static bool scan_item(rtk_parser *parser, json_state *json)
{
    rtk_json_scanner *scanner = &json->scanner;
    if (json->in_list && rtk_json_accept(scanner, ']')) {
        json->in_list = false;
        return !json->in_wrapper || rtk_json_scan_separator(scanner, '}');
    }
    if (!rtk_json_scan_value(scanner, rtk_span_of(""), 1)) {
        return false;
    }
    const rtk_span table = json->in_wrapper && json->list_name.size > 0
                               ? rtk_buffer_span(&json->list_name)
                               : rtk_span_of(RTK_TEXT_ROWS);
    rtk_json_flatten(&parser->batch, scanner->nodes, 0, table);
    return !json->in_list || rtk_json_scan_separator(scanner, ']');
}

static rtk_found read_document(rtk_parser *parser, json_state *json)
{
    rtk_json_scanner *scanner = &json->scanner;
    const bool is_first = !json->past_first;
    bool ok = true;
    json->past_first = true;
    parser->lines.give_pieces = true;
    if (!json->in_list && (json->in_wrapper || (is_first && rtk_json_accept(scanner, '{')))) {
        ok = scan_members(parser, json);
    } else if (json->in_list || rtk_json_peek(scanner) == '{') {
        ok = scan_item(parser, json);
    } else if (rtk_json_accept(scanner, '[')) {
        json->in_list = true;
    } else if (rtk_json_peek(scanner) == 0) {
        return scanner->failed ? RTK_FAILED : RTK_NONE;
    } else {
        ok = rtk_json_accept(scanner, ',') || rtk_json_expected(scanner, "an object or a list");
    }
    return ok ? RTK_FOUND : RTK_FAILED;
}

static rtk_found read_json(rtk_parser *parser, rtk_error *error)
{
    json_state *json = parser->state;
    json->scanner.parser = parser;
    json->scanner.error = error;
    json->scanner.node_count = 0;
    return parser->layout->by_line ? read_line(parser, &json->scanner, error)
                                   : read_document(parser, json);
}

static void free_json(void *state)
{
    json_state *json = state;
    rtk_buffer_free(&json->list_name);
    rtk_buffer_free(&json->scanner.string);
    rtk_release(NULL, json->scanner.nodes);
}

const rtk_form rtk_form_json = {"json", sizeof(json_state), recognise_json, read_json, free_json};
