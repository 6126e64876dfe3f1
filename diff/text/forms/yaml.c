/* YAML, through libyaml. Anchors, aliases and tags are compared as they are written, so nothing is
 * ever expanded. The library drops comments, so they are picked from the lines on their way in. */
#include "diff/text/forms/document.h"

#include "diff/text/index.h"

#include <yaml.h>

typedef struct yaml_state {
    yaml_parser_t library;
    rtk_parser *parser; /* null until the library is ready */
    rtk_error *error;
    bool read_failed;
    rtk_span rest; /* of the line that the library is being given */
    bool owes_line_end;
    rtk_document document;
    bool has_key;
    rtk_buffer scratch;
} yaml_state;

static void pick_comment(rtk_parser *parser, rtk_span line)
{
    size_t at = rtk_span_find(line, 0, '#');
    while (at > 0 && at < line.size && !rtk_is_blank(line.data[at - 1])) {
        at = rtk_span_find(line, at + 1, '#');
    }
    if (at < line.size) {
        rtk_parser_set_aside(parser, RTK_RECORD_COMMENT, rtk_span_from(line, at));
    }
}

static int give_text(void *user, unsigned char *bytes, size_t room, size_t *size)
{
    yaml_state *yaml = user;
    *size = 0;
    if (!yaml->owes_line_end) {
        const rtk_found found = rtk_lines_next(&yaml->parser->lines, &yaml->rest, yaml->error);
        yaml->read_failed = found == RTK_FAILED;
        if (found != RTK_FOUND) {
            return found == RTK_NONE;
        }
        pick_comment(yaml->parser, yaml->rest);
    }
    *size = yaml->rest.size < room ? yaml->rest.size : room;
    memcpy(bytes, yaml->rest.data, *size);
    yaml->rest = rtk_span_from(yaml->rest, *size);
    yaml->owes_line_end = *size == room;
    if (!yaml->owes_line_end) {
        bytes[(*size)++] = '\n';
    }
    return 1;
}

/* The text with its anchor and its tag before it. */
static rtk_span decorate(yaml_state *yaml, const yaml_char_t *anchor, const yaml_char_t *tag,
                         rtk_span text)
{
    rtk_buffer *out = &yaml->scratch;
    if (anchor == NULL && tag == NULL) {
        return text;
    }
    out->size = 0;
    rtk_put_format(out, "%s%s%s ", anchor != NULL ? "&" : "",
                   anchor != NULL ? (const char *)anchor : "",
                   tag != NULL ? (const char *)tag : "");
    rtk_put_bytes(out, text.data, text.size);
    yaml->parser->batch.failed |= out->failed;
    return out->failed ? text : rtk_buffer_span(out);
}

static bool wants_key(const yaml_state *yaml)
{
    return yaml->document.depth > 0 && rtk_document_within(&yaml->document) == RTK_NODE_OBJECT &&
           !yaml->has_key;
}

static void add_scalar(yaml_state *yaml, rtk_span text, bool is_plain, uint64_t line)
{
    const bool is_null = is_plain && (text.size == 0 || rtk_span_is(text, "~"));
    yaml->has_key = wants_key(yaml);
    if (yaml->has_key) {
        rtk_document_key(&yaml->document, text);
    } else if (yaml->document.depth > 0 || !is_null) {
        rtk_document_scalar(&yaml->document, is_plain ? RTK_NODE_WORD : RTK_NODE_STRING,
                            is_null ? rtk_span_of("null") : text, line);
    }
}

static void open_container(yaml_state *yaml, rtk_node_kind kind, rtk_span decoration, uint64_t line)
{
    yaml->has_key = false;
    rtk_document_open(&yaml->document, kind, line);
    if (decoration.size > 0 && kind == RTK_NODE_OBJECT) {
        rtk_document_key(&yaml->document, rtk_span_of("_tag"));
    }
    if (decoration.size > 0) {
        rtk_document_scalar(&yaml->document, RTK_NODE_WORD, decoration, line);
    }
}

static rtk_found add_event(yaml_state *yaml, const yaml_event_t *event)
{
    const uint64_t line = event->start_mark.line + 1;
    const rtk_span nothing = rtk_span_of("");
    const bool opens =
        event->type == YAML_MAPPING_START_EVENT || event->type == YAML_SEQUENCE_START_EVENT;
    if (opens && wants_key(yaml)) {
        return rtk_parser_reject(yaml->parser, line, "a key is not plain text", yaml->error);
    }
    if (event->type == YAML_SCALAR_EVENT) {
        const rtk_span text = {event->data.scalar.value, event->data.scalar.length};
        add_scalar(yaml, decorate(yaml, event->data.scalar.anchor, event->data.scalar.tag, text),
                   event->data.scalar.style == YAML_PLAIN_SCALAR_STYLE, line);
    } else if (event->type == YAML_ALIAS_EVENT) {
        add_scalar(yaml, decorate(yaml, NULL, event->data.alias.anchor, rtk_span_of("(alias)")),
                   true, line);
    } else if (event->type == YAML_MAPPING_START_EVENT) {
        open_container(yaml, RTK_NODE_OBJECT,
                       decorate(yaml, event->data.mapping_start.anchor,
                                event->data.mapping_start.tag, nothing),
                       line);
    } else if (event->type == YAML_SEQUENCE_START_EVENT) {
        open_container(yaml, RTK_NODE_LIST,
                       decorate(yaml, event->data.sequence_start.anchor,
                                event->data.sequence_start.tag, nothing),
                       line);
    } else if (event->type == YAML_MAPPING_END_EVENT || event->type == YAML_SEQUENCE_END_EVENT) {
        rtk_document_close(&yaml->document);
    }
    return event->type == YAML_STREAM_END_EVENT || event->type == YAML_NO_EVENT ? RTK_NONE
                                                                                : RTK_FOUND;
}

static rtk_found read_yaml(rtk_parser *parser, rtk_error *error)
{
    yaml_state *yaml = parser->state;
    yaml_event_t event;
    if (yaml->parser == NULL && yaml_parser_initialize(&yaml->library)) {
        yaml->parser = parser;
        yaml->document = (rtk_document){.batch = &parser->batch, .layout = parser->layout};
        yaml_parser_set_input(&yaml->library, give_text, yaml);
    }
    yaml->error = error;
    if (yaml->parser != NULL && yaml_parser_parse(&yaml->library, &event)) {
        const rtk_found found = add_event(yaml, &event);
        yaml_event_delete(&event);
        return found;
    }
    parser->batch.failed |= !yaml->read_failed && yaml->library.problem == NULL;
    return yaml->read_failed || parser->batch.failed
               ? RTK_FAILED
               : rtk_parser_reject(parser, parser->lines.number, yaml->library.problem, error);
}

static bool is_key_byte(uint8_t byte)
{
    return rtk_is_letter(byte) || rtk_is_digit(byte) || rtk_is_one_of(byte, "-./'\"");
}

/* Much that parses as YAML is a log. So each line at the margin must be an item, or a key of one
 * word that its document has only once; and something must be nested, or marked with ---. */
static bool recognise_yaml(rtk_head *head, rtk_layout *layout)
{
    rtk_hash_index keys = {0};
    bool fits = true;
    bool has_key = false;
    bool has_structure = false;
    for (size_t i = 0; i < head->count && fits; i++) {
        const rtk_span line = head->lines[i];
        const size_t end = rtk_span_skip(line, 0, is_key_byte);
        if (rtk_span_is(rtk_span_trim(line), "---") || rtk_span_starts(line, "--- !") ||
            rtk_span_starts(line, "%YAML") || rtk_span_is(line, "...")) {
            rtk_hash_index_clear(&keys);
            has_structure = true;
        } else if (line.data[0] == ' ' || rtk_span_starts(line, "- ") || rtk_span_is(line, "-")) {
            has_key |= rtk_span_find(line, 0, ':') < line.size;
            has_structure = true;
        } else if (!rtk_line_is_comment(line)) {
            uint64_t *count =
                rtk_hash_index_edit(&keys, rtk_name_hash(rtk_span_part(line, 0, end)));
            const rtk_span rest = rtk_span_from(line, end);
            head->out_of_memory |= count == NULL;
            fits = count != NULL && (*count)++ == 0 &&
                   (rtk_span_is(rest, ":") || rtk_span_starts(rest, ": "));
            has_key = true;
        }
    }
    rtk_hash_index_free(&keys);
    layout->description = "YAML";
    return (layout->options->form != NULL || (fits && has_key && has_structure)) &&
           rtk_document_probe(head, layout);
}

static void free_yaml(void *state)
{
    yaml_state *yaml = state;
    if (yaml->parser != NULL) {
        yaml_parser_delete(&yaml->library);
    }
    rtk_document_free(&yaml->document);
    rtk_buffer_free(&yaml->scratch);
}

const rtk_form rtk_form_yaml = {"yaml",         sizeof(yaml_state), true,
                                recognise_yaml, read_yaml,          free_yaml};
