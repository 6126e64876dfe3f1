/* XML, through expat. An element's attributes, children and text are its members; one with only
 * text is a plain value. Nothing outside the file is ever loaded. */
#include "diff/text/forms/document.h"

#include <expat.h>

enum { BLOCK = 16 << 10 };

typedef struct xml_state {
    XML_Parser expat;
    rtk_parser *parser;
    rtk_document document;
    rtk_buffer tag;  /* of an element without attributes that is not yet known to have children */
    rtk_buffer text; /* since the last tag */
    uint64_t line;   /* of that tag */
    bool is_over;
} xml_state;

static uint64_t line_of(const xml_state *xml)
{
    return (uint64_t)XML_GetCurrentLineNumber(xml->expat);
}

static rtk_span take_text(xml_state *xml)
{
    const rtk_span text = xml->text.size > 0 ? rtk_buffer_span(&xml->text) : rtk_span_of("");
    xml->text.size = 0;
    return rtk_span_strip(text, " \t\r\n");
}

/* Opens the waiting element, and adds the text that stands before the next tag. */
static void settle(xml_state *xml)
{
    const rtk_span text = take_text(xml);
    if (xml->tag.size > 0) {
        rtk_document_key(&xml->document, rtk_buffer_span(&xml->tag));
        rtk_document_open(&xml->document, RTK_NODE_ELEMENT, xml->line);
        xml->tag.size = 0;
    }
    if (text.size > 0) {
        rtk_document_key(&xml->document, rtk_span_of(RTK_TEXT_WORDS));
        rtk_document_scalar(&xml->document, RTK_NODE_WORD, text, xml->line);
    }
}

static void XMLCALL on_start(void *user, const XML_Char *name, const XML_Char **attributes)
{
    xml_state *xml = user;
    settle(xml);
    xml->line = line_of(xml);
    rtk_put_string(&xml->tag, name);
    if (*attributes != NULL) {
        settle(xml);
    }
    for (; *attributes != NULL; attributes += 2) {
        rtk_document_key(&xml->document, rtk_span_of(attributes[0]));
        rtk_document_scalar(&xml->document, RTK_NODE_WORD, rtk_span_of(attributes[1]), xml->line);
    }
}

static void XMLCALL on_end(void *user, const XML_Char *name)
{
    xml_state *xml = user;
    xml->parser->batch.failed |= xml->tag.failed;
    if (xml->tag.size > 0) {
        xml->tag.size = 0;
        rtk_document_key(&xml->document, rtk_span_of(name));
        rtk_document_scalar(&xml->document, RTK_NODE_WORD, take_text(xml), xml->line);
    } else {
        settle(xml);
        rtk_document_close(&xml->document);
    }
    xml->line = line_of(xml);
}

static void XMLCALL on_text(void *user, const XML_Char *text, int size)
{
    xml_state *xml = user;
    rtk_batch *batch = &xml->parser->batch;
    batch->too_large |= xml->text.size > RTK_TEXT_MAX_RECORD_BYTES;
    batch->failed |= batch->too_large || xml->text.failed;
    if (!batch->failed) {
        rtk_put_bytes(&xml->text, text, (size_t)size);
    }
}

/* Comments, the document type and processing instructions. */
static void XMLCALL on_other(void *user, const XML_Char *text, int size)
{
    xml_state *xml = user;
    const rtk_span other =
        rtk_span_strip((rtk_span){(const uint8_t *)text, (size_t)size}, " \t\r\n");
    const bool is_layout = other.size == 0 || rtk_span_starts(other, "<?xml ") ||
                           rtk_span_is(other, "<![CDATA[") || rtk_span_is(other, "]]>");
    if (!is_layout) {
        rtk_batch_add_line(&xml->parser->comments, RTK_RECORD_COMMENT, other, line_of(xml));
    }
}

static bool start(rtk_parser *parser, xml_state *xml)
{
    xml->expat = XML_ParserCreate(parser->lines.converter != NULL ? "UTF-8" : NULL);
    xml->parser = parser;
    xml->document = (rtk_document){.batch = &parser->batch, .layout = parser->layout};
    if (xml->expat != NULL) {
        XML_SetUserData(xml->expat, xml);
        XML_SetElementHandler(xml->expat, on_start, on_end);
        XML_SetCharacterDataHandler(xml->expat, on_text);
        XML_SetDefaultHandlerExpand(xml->expat, on_other);
    }
    return xml->expat != NULL;
}

static rtk_found read_xml(rtk_parser *parser, rtk_error *error)
{
    xml_state *xml = parser->state;
    rtk_span text;
    parser->batch.failed |= xml->expat == NULL && !start(parser, xml);
    if (xml->is_over || parser->batch.failed) {
        return RTK_NONE;
    }
    /* Expat scans an unfinished tag again with each block, so the blocks grow with it. */
    const uint64_t waiting =
        rtk_lines_place(&parser->lines).offset - (uint64_t)XML_GetCurrentByteIndex(xml->expat);
    const size_t wanted = BLOCK + (size_t)waiting;
    parser->batch.too_large |= waiting > RTK_TEXT_MAX_RECORD_BYTES;
    parser->batch.failed |= parser->batch.too_large;
    if (parser->batch.failed || !rtk_lines_peek(&parser->lines, wanted, &text, error)) {
        return RTK_FAILED;
    }
    text.size = text.size < wanted ? text.size : wanted;
    xml->is_over = text.size == 0;
    const bool ok = XML_Parse(xml->expat, (const char *)text.data, (int)text.size, xml->is_over) ==
                    XML_STATUS_OK;
    rtk_lines_pass(&parser->lines, text.size, line_of(xml) - parser->lines.number);
    parser->batch.failed |= XML_GetErrorCode(xml->expat) == XML_ERROR_NO_MEMORY;
    return ok ? RTK_FOUND
              : rtk_parser_reject(parser, line_of(xml),
                                  XML_ErrorString(XML_GetErrorCode(xml->expat)), error);
}

static bool recognise_xml(rtk_head *head, rtk_layout *layout)
{
    layout->description = "XML";
    return rtk_span_starts(rtk_span_trim(head->lines[0]), "<") && rtk_document_probe(head, layout);
}

static void free_xml(void *state)
{
    xml_state *xml = state;
    XML_ParserFree(xml->expat);
    rtk_document_free(&xml->document);
    rtk_buffer_free(&xml->tag);
    rtk_buffer_free(&xml->text);
}

const rtk_form rtk_form_xml = {"xml", sizeof(xml_state), true, recognise_xml, read_xml, free_xml};
