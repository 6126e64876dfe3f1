/* Every token of a line ends up in one of three places. A value becomes a cell, named by the words
 * before it (`hp=3`, `max speed: 2`, `cargo 44`), or else as the value before it was. Words that
 * name nothing are kept in order. Blanks, separators and brackets are layout while they only stand
 * between tokens. Where they may say more, as in a picture of a board, an empty item or a list of
 * lists, the line's punctuation is kept as one more value. */
#include "diff/text/forms/tokens.h"

#include "support/text/number.h"

enum { WORDS_BEFORE_FRAME = 4, LONGEST_GROUP = 4096, LONGEST_DATE = 64 };

typedef struct token_splitter {
    rtk_tokenizer *tokenizer;
    rtk_parser *parser;
    rtk_span line;
    size_t at;
    rtk_span phrase; /* the words since the last value or comma, which may name the next value */
    rtk_span last_name;
    bool tried_json; /* in vain; trying at each later brace would take quadratic time */
    size_t open_brackets;
    bool has_rule; /* such as ----, which around a heading is layout */
    bool has_telling_marks;
    rtk_tokens found;
} token_splitter;

bool rtk_is_value(rtk_span word)
{
    size_t at = 0;
    while (at < 2 && at < word.size && rtk_is_one_of(word.data[at], "+-.$#")) {
        at++;
    }
    if (at == word.size || rtk_is_digit(word.data[at])) {
        return at < word.size;
    }
    size_t letters = at;
    while (letters < word.size && !rtk_is_digit(word.data[letters])) {
        letters++;
    }
    return letters < word.size ? rtk_span_skip(word, at, rtk_is_hex) == word.size
                               : rtk_is_number(word);
}

bool rtk_is_frame_name(rtk_span name, const char *chosen)
{
    return (chosen != NULL && rtk_span_alike(name, rtk_span_of(chosen))) ||
           rtk_name_frame_rank(name) != RTK_NOT_A_FRAME;
}

bool rtk_line_is_heading(rtk_span line, const char *chosen)
{
    rtk_span rest = rtk_span_strip(line, " \t#/=-*~[]<>%");
    for (int words = 0; words <= WORDS_BEFORE_FRAME && rest.size > 0 && rtk_is_letter(rest.data[0]);
         words++) {
        const rtk_span name = rtk_span_part(rest, 0, rtk_span_skip(rest, 0, rtk_is_letter));
        const rtk_span after = rtk_span_from(rest, name.size);
        rest = rtk_span_strip(after, " :=#");
        if (rest.size > 0 && rest.data != after.data && rtk_is_digit(rest.data[0])) {
            /* "reload time 5" is a value; "sync for net frame 5" is a heading. */
            return words == 0 ? rtk_is_frame_name(name, chosen)
                              : rtk_name_frame_rank(name) == RTK_FRAME_BY_NAME;
        }
    }
    return false;
}

uint8_t *rtk_line_without_clocks(rtk_parser *parser, rtk_span line)
{
    uint8_t *copy = rtk_batch_room(&parser->batch, line.size + 1);
    if (copy == NULL) {
        return NULL;
    }
    memcpy(copy, line.data, line.size);
    line.data = copy;
    for (rtk_span clock; (clock = rtk_clock_in_line(&parser->clocks, line)).size > 0;) {
        rtk_parser_set_aside(parser, RTK_RECORD_CLOCK, clock);
        memset(copy + (clock.data - copy), ' ', clock.size);
    }
    return copy;
}

static uint8_t byte_at(const token_splitter *self, size_t at)
{
    return at < self->line.size ? self->line.data[at] : ' ';
}

static bool is_sign(const token_splitter *self, size_t at)
{
    const uint8_t next = byte_at(self, at + 1);
    if (byte_at(self, at) == ':') {
        return !rtk_is_one_of(next, ":/\\") && (at == 0 || byte_at(self, at - 1) != ':');
    }
    return byte_at(self, at) == '=' && next != '=' && next != '>';
}

/* The end of the quoted text or the token at `at`. A value's token runs on past a sign. */
static size_t token_end(const token_splitter *self, size_t at, bool is_value)
{
    const size_t start = at;
    if (byte_at(self, at) == '"') {
        for (at++; at < self->line.size && self->line.data[at] != '"'; at++) {
            at += self->line.data[at] == '\\';
        }
        return at < self->line.size ? at + 1 : start + 1;
    }
    for (; at < self->line.size; at++) {
        const uint8_t byte = self->line.data[at];
        if (rtk_is_letter(byte) || rtk_is_digit(byte) || byte == '.') {
            continue;
        }
        /* 12,5 and 12:05 are one token. */
        const bool joins_digits =
            at > start && byte != '=' && rtk_is_one_of(self->line.data[start], "+-0123456789") &&
            rtk_is_digit(byte_at(self, at - 1)) && rtk_is_digit(byte_at(self, at + 1));
        const bool splits = byte == ',' || (!is_value && is_sign(self, at));
        if (rtk_is_one_of(byte, " \t;|()[]{}\"") || (splits && !joins_digits)) {
            break;
        }
    }
    return at;
}

/* The place of the sign after a key that ends at `end`, or zero. */
static size_t sign_after(const token_splitter *self, size_t start, size_t end)
{
    const size_t sign = rtk_span_skip(self->line, end, rtk_is_blank);
    const bool is_key =
        end > start && (rtk_is_letter(byte_at(self, start)) || byte_at(self, start) == '"');
    return is_key && is_sign(self, sign) ? sign : 0;
}

static void add_words(token_splitter *self, rtk_span words)
{
    rtk_buffer *out = &self->tokenizer->words;
    for (rtk_span word = rtk_span_word(&words); word.size > 0; word = rtk_span_word(&words)) {
        rtk_put_string(out, out->size > 0 ? " " : "");
        rtk_put_bytes(out, word.data, word.size);
    }
}

static void end_phrase(token_splitter *self)
{
    add_words(self, self->phrase);
    self->phrase.size = 0;
}

static void extend_phrase(token_splitter *self, size_t start, size_t end)
{
    const size_t from =
        self->phrase.size > 0 ? (size_t)(self->phrase.data - self->line.data) : start;
    self->phrase = rtk_span_part(self->line, from, end);
}

/* The name for the next value: the phrase, or only its last word, or else the last name again. */
static rtk_span take_name(token_splitter *self, bool one_word)
{
    const size_t last = rtk_span_last_word(self->phrase);
    rtk_span name = self->phrase;
    if (last > 0 &&
        (one_word || rtk_name_frame_rank(rtk_span_from(name, last)) == RTK_FRAME_BY_NAME)) {
        add_words(self, rtk_span_part(name, 0, last));
        name = rtk_span_from(name, last);
    }
    self->phrase.size = 0;
    name = rtk_span_strip(name, "\"");
    self->last_name = name.size > 0 ? name : self->last_name;
    return self->last_name;
}

static void add_value(token_splitter *self, rtk_span name, rtk_span value)
{
    if (value.size > 1 && value.data[0] == '"' && rtk_span_ends(value, '"')) {
        value = rtk_span_part(value, 1, value.size - 1);
    } else if (rtk_span_ends(value, '.') &&
               rtk_is_number(rtk_span_part(value, 0, value.size - 1))) {
        value.size--;
    }
    /* "Step 10/500" names a frame. */
    const size_t slash = rtk_span_skip(value, 0, rtk_is_digit);
    if (slash > 0 && slash < value.size && value.data[slash] == '/' &&
        rtk_span_skip(value, slash + 1, rtk_is_digit) == value.size &&
        rtk_is_frame_name(name, self->parser->layout->options->frame_column)) {
        rtk_batch_add(&self->parser->batch, name, rtk_span_part(value, 0, slash));
        name = rtk_span_of("of");
        value = rtk_span_from(value, slash + 1);
    }
    rtk_batch_add(&self->parser->batch, name, value);
}

/* The size of a group such as (1, 2) or <0.5 3> at `at`, or zero. */
static size_t tuple_size(const token_splitter *self, size_t at)
{
    static const char brackets[] = "()[]{}<>";
    const uint8_t open = byte_at(self, at);
    if (!rtk_is_one_of(open, "([{<")) {
        return 0;
    }
    rtk_span group = rtk_span_from(self->line, at);
    group.size = group.size < LONGEST_GROUP ? group.size : LONGEST_GROUP;
    size_t start = 1;
    bool has_value = false;
    for (size_t i = 1; i < group.size; i++) {
        if (!rtk_is_one_of(group.data[i], " \t,;()[]{}<>")) {
            continue;
        }
        if (i > start && !rtk_is_value(rtk_span_part(group, start, i))) {
            return 0;
        }
        has_value |= i > start;
        start = i + 1;
        if (rtk_is_one_of(group.data[i], brackets)) {
            return has_value && group.data[i] == (uint8_t)strchr(brackets, open)[1] ? i + 1 : 0;
        }
    }
    return 0;
}

/* Adds the tuple or the JSON object that starts here, if one does. */
static bool add_group(token_splitter *self, bool is_named)
{
    rtk_batch *batch = &self->parser->batch;
    size_t size = tuple_size(self, self->at);
    if (size > 0) {
        const rtk_span name = take_name(self, false);
        const size_t end = self->at + size - 1;
        const bool is_frame = rtk_span_skip(self->line, self->at + 1, rtk_is_digit) == end &&
                              rtk_name_frame_rank(name) == RTK_FRAME_BY_NAME;
        for (size_t at = self->at + 1, start = at, index = 0; at <= end; at++) {
            if (at == end || rtk_is_one_of(self->line.data[at], " \t,;")) {
                if (at > start) {
                    add_value(self, is_frame ? name : rtk_batch_indexed(batch, name, index++),
                              rtk_span_part(self->line, start, at));
                }
                start = at + 1;
            }
        }
    } else if (byte_at(self, self->at) == '{' && !self->tried_json) {
        rtk_document *json = &self->tokenizer->json;
        json->batch = batch;
        json->prefix = is_named ? self->phrase : rtk_span_of("");
        size = rtk_json_read_value(json, rtk_span_from(self->line, self->at),
                                   self->parser->lines.number);
        self->tried_json = size == 0;
        self->found.pairs += size > 0 && !is_named;
        if (size > 0 && is_named) {
            take_name(self, false);
        } else if (size > 0) {
            end_phrase(self);
        }
    }
    self->at += size;
    return size > 0;
}

/* After "key: ", a value of words runs up to punctuation, or to the name of the next value. */
static size_t words_end(const token_splitter *self, size_t at)
{
    size_t end = at;
    for (size_t start = at;;) {
        const size_t stop = token_end(self, start, false);
        const size_t next = rtk_span_skip(self->line, stop, rtk_is_blank);
        if (stop == start || sign_after(self, start, stop) > 0 ||
            (next > stop &&
             rtk_is_value(rtk_span_part(self->line, next, token_end(self, next, false))))) {
            return end;
        }
        end = stop;
        start = next;
    }
}

/* The key has joined the phrase. A key without a value is only a word. */
static void add_pair(token_splitter *self, size_t key_end, size_t sign)
{
    const bool has_bar = byte_at(self, sign + 1) == '|' && rtk_is_digit(byte_at(self, sign + 2));
    const size_t start = rtk_span_skip(self->line, sign + 1 + has_bar, rtk_is_blank);
    const bool is_tight = sign == key_end && start == sign + 1 && start < self->line.size;
    const size_t last = rtk_span_last_word(self->phrase);
    if (is_tight && !rtk_span_ends(self->phrase, '"')) {
        add_words(self, rtk_span_part(self->phrase, 0, last));
        self->phrase = rtk_span_from(self->phrase, last);
    }
    self->at = start;
    if (!add_group(self, true)) {
        size_t end = token_end(self, start, true);
        const rtk_span first = rtk_span_part(self->line, start, token_end(self, start, false));
        if (!is_tight && byte_at(self, start) != '"' &&
            (!rtk_is_value(first) || sign_after(self, start, start + first.size) > 0)) {
            end = words_end(self, start);
        }
        /* "Date: Jun 18 2031" is one value. */
        const rtk_span rest = rtk_span_from(self->line, start);
        const rtk_span date =
            end == start && rtk_name_clock_rank(self->phrase) != RTK_NOT_A_CLOCK
                ? rtk_clock_find(
                      &self->parser->clocks,
                      rtk_span_part(rest, 0, rest.size < LONGEST_DATE ? rest.size : LONGEST_DATE),
                      0)
                : (rtk_span){NULL, 0};
        end += date.data == rest.data ? date.size : 0;
        if (end == start) {
            end_phrase(self);
            return;
        }
        add_value(self, take_name(self, false), rtk_span_part(self->line, start, end));
        self->at = end;
    }
    self->found.pairs++;
    self->found.tight_pairs += is_tight;
}

/* Whether the next value has a name of its own, as opposed to being the 2 of "pos: 1, 2". */
static bool starts_name(const token_splitter *self)
{
    return self->phrase.size > 0 || self->found.pairs + self->found.bare_values == 0;
}

static bool is_word_byte(uint8_t byte)
{
    return rtk_is_letter(byte) || rtk_is_digit(byte);
}

/* Takes a token that is no key. */
static void add_token(token_splitter *self, size_t start, size_t end)
{
    const rtk_span token = rtk_span_part(self->line, start, end);
    const uint8_t before = start > 0 ? self->line.data[start - 1] : ' ';
    const size_t letters = rtk_span_skip(token, 0, rtk_is_letter);
    const bool ends_in_number =
        letters > 0 && letters < token.size && rtk_is_number(rtk_span_from(token, letters));
    self->at = end;
    if (ends_in_number && before == '[' && byte_at(self, end) == ']' && self->found.tag.size == 0) {
        self->found.tag = token;
    } else if (ends_in_number && (before == ',' || before == ';') && !rtk_is_value(token)) {
        /* An item of "pos(1,2),body90,kills3". */
        extend_phrase(self, start, start + letters);
        add_value(self, take_name(self, false), rtk_span_from(token, letters));
        self->found.bare_values++;
    } else if (rtk_is_value(token) || (token.size > 1 && token.data[0] == '"')) {
        self->found.bare_values += starts_name(self);
        add_value(self, take_name(self, false), token);
    } else if (is_word_byte(token.data[0])) {
        extend_phrase(self, start, end);
    } else {
        const bool is_rule = rtk_span_strip(token, token.size > 1 ? "-=*#~.:|" : "#.:|").size == 0;
        if (!rtk_span_is(token, "#")) {
            end_phrase(self);
        }
        add_words(self, is_rule ? rtk_span_of("") : token);
        if (is_rule && !rtk_span_is(token, ":")) {
            const bool is_even = memcmp(token.data, token.data + 1, token.size - 1) == 0;
            self->has_rule = true;
            self->has_telling_marks |= !is_even || token.data[0] == '.';
            rtk_put_bytes(&self->tokenizer->marks, token.data, token.size);
        }
    }
}

/* Takes a separator or a bracket that belongs to no value. */
static void add_mark(token_splitter *self)
{
    const uint8_t mark = self->line.data[self->at];
    const rtk_span before = rtk_span_trim(rtk_span_part(self->line, 0, self->at));
    const bool opens = rtk_is_one_of(mark, "([{");
    const bool separates = rtk_is_one_of(mark, ",;|");
    const bool is_empty_item = separates
                                   ? rtk_span_ends(before, mark)
                                   : opens && rtk_is_one_of(byte_at(self, self->at + 1), "]}");
    self->has_telling_marks |= is_empty_item || ((opens || separates) && self->open_brackets > 0);
    self->open_brackets += opens;
    self->open_brackets -= rtk_is_one_of(mark, ")]}") && self->open_brackets > 0;
    rtk_put_u8(&self->tokenizer->marks, mark);
    /* "frame,12" and "|turn|12" are a name and its value. */
    if (!rtk_is_one_of(mark, ",|") || !rtk_is_digit(byte_at(self, self->at + 1))) {
        end_phrase(self);
    }
    self->at++;
}

/* In a line without values, blanks count too: it may be a picture. */
static rtk_span telling_marks(const token_splitter *self, size_t values)
{
    const bool is_heading = values == 1 && rtk_line_is_heading(self->line, NULL);
    const bool is_telling = self->has_telling_marks || (self->has_rule && !is_heading);
    if (values == 0 && (is_telling || rtk_span_find(self->line, 0, '|') < self->line.size)) {
        return self->line;
    }
    return is_telling
               ? rtk_batch_keep(&self->parser->batch, rtk_buffer_span(&self->tokenizer->marks))
               : rtk_span_of("");
}

rtk_tokens rtk_tokenize(rtk_tokenizer *tokenizer, rtk_parser *parser, rtk_span line)
{
    token_splitter self = {.tokenizer = tokenizer,
                           .parser = parser,
                           .line = line,
                           .phrase = rtk_span_of(""),
                           .last_name = rtk_span_of(RTK_TEXT_VALUE)};
    const size_t first = parser->batch.cell_count;
    tokenizer->words.size = 0;
    tokenizer->marks.size = 0;
    while ((self.at = rtk_span_skip(line, self.at, rtk_is_blank)) < line.size &&
           !parser->batch.failed) {
        const size_t start = self.at;
        const bool is_new = starts_name(&self);
        const size_t pairs = self.found.pairs;
        if (add_group(&self, false)) {
            self.found.bare_values += is_new && self.found.pairs == pairs;
            rtk_put_u8(&tokenizer->marks, '_');
            continue;
        }
        const size_t end = token_end(&self, start, false);
        const size_t sign = sign_after(&self, start, end);
        rtk_put_string(&tokenizer->marks, end > start ? "_" : "");
        if (sign > 0) {
            extend_phrase(&self, start, end);
            add_pair(&self, end, sign);
        } else if (end > start) {
            add_token(&self, start, end);
        } else {
            add_mark(&self);
        }
    }
    end_phrase(&self);
    parser->batch.failed |= tokenizer->words.failed || tokenizer->marks.failed;
    self.found.marks = telling_marks(&self, parser->batch.cell_count - first);
    self.found.words = rtk_batch_keep(&parser->batch, rtk_buffer_span(&tokenizer->words));
    return self.found;
}

void rtk_tokenize_row(rtk_tokenizer *tokenizer, rtk_parser *parser, rtk_span line,
                      rtk_text_record_kind kind)
{
    rtk_batch *batch = &parser->batch;
    line.data = rtk_line_without_clocks(parser, line);
    rtk_batch_begin(batch, kind, rtk_span_of(RTK_TEXT_STATE), parser->lines.number);
    if (batch->failed) {
        return;
    }
    const rtk_tokens tokens = rtk_tokenize(tokenizer, parser, line);
    rtk_tokens_add_rest(batch, &tokens);
}

void rtk_tokens_add_rest(rtk_batch *batch, const rtk_tokens *tokens)
{
    const rtk_span words = rtk_batch_join(batch, tokens->words, " ", tokens->tag);
    if (words.size > 0) {
        rtk_batch_add(batch, rtk_span_of(RTK_TEXT_WORDS), words);
    }
    if (tokens->marks.size > 0) {
        rtk_batch_add(batch, rtk_span_of(RTK_TEXT_MARKS), tokens->marks);
    }
}

void rtk_tokenizer_free(rtk_tokenizer *tokenizer)
{
    rtk_buffer_free(&tokenizer->words);
    rtk_buffer_free(&tokenizer->marks);
    rtk_document_free(&tokenizer->json);
}
