/* Splits a line of free text into named values and the words around them. */
#ifndef RTK_TEXT_TOKENS_H
#define RTK_TEXT_TOKENS_H

#include "diff/text/forms/document.h"

/* Zeroed at first, and used for any number of lines. */
typedef struct rtk_tokenizer {
    rtk_buffer words;
    rtk_buffer marks;
    rtk_document json;
} rtk_tokenizer;

typedef struct rtk_tokens {
    rtk_span words;     /* those that name no value, with one blank between */
    rtk_span tag;       /* a name in brackets that ends in a number, as in [Crab_1] */
    rtk_span marks;     /* the punctuation, with _ for each token; empty if it is only layout */
    size_t pairs;       /* values with = or : before them */
    size_t tight_pairs; /* of those, without blanks around it */
    size_t bare_values; /* the others, but for those that only go on with the one before */
} rtk_tokens;

/* A copy of a line in the parser's batch, with its wall clocks set aside and blanked out. */
uint8_t *rtk_line_without_clocks(rtk_parser *parser, rtk_span line);

/* Adds a cell for each value to the batch's last record. The line must last as long as the batch.
 */
rtk_tokens rtk_tokenize(rtk_tokenizer *tokenizer, rtk_parser *parser, rtk_span line);

/* Adds a record of `state` with the values and the words of any line. */
void rtk_tokenize_row(rtk_tokenizer *tokenizer, rtk_parser *parser, rtk_span line,
                      rtk_text_record_kind kind);

/* Adds a cell for the words, and one for the marks, where there are any. */
void rtk_tokens_add_rest(rtk_batch *batch, const rtk_tokens *tokens);

void rtk_tokenizer_free(rtk_tokenizer *tokenizer);

/* Whether a word starts as a number does, or is hex with a digit in it. */
bool rtk_is_value(rtk_span word);

/* `chosen` is the user's name for the frame, or null. */
bool rtk_is_frame_name(rtk_span name, const char *chosen);

/* Whether a line is such as "--- frame 12 ---", "# Step: 3" or "Time = 0.5 s". */
bool rtk_line_is_heading(rtk_span line, const char *chosen);

#endif
