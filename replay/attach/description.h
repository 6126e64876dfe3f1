/* What to record of a program, and what its debug information cannot say: the options, and the INI
 * file of --describe. docs/attach.md has the syntax. */
#ifndef RTK_DESCRIPTION_H
#define RTK_DESCRIPTION_H

#include "record/base/bytes.h"
#include "record/base/error.h"
#include "support/list.h"

typedef enum rtk_setting_key {
    RTK_SETTING_TICK,
    RTK_SETTING_STATE,
    RTK_SETTING_INPUT,
    RTK_SETTING_EXIT_STATUS,
    RTK_SETTING_FRAME_COUNTER,
    RTK_SETTING_CHOSEN, /* the state is what a survey chose, so a build may lack some of it */
    RTK_SETTING_ZERO_HEAP,
    RTK_SETTING_SURVEY, /* take every global */
    RTK_SETTING_COSMETIC,
    RTK_SETTING_KEY,
    RTK_SETTING_FIXED,
    RTK_SETTING_LENGTH,
    RTK_SETTING_TYPE,
    RTK_SETTING_ACTIVE,
    RTK_SETTING_WROTE, /* in a log: a survey chose this global, as the next one should */
    RTK_SETTING_COMMENT
} rtk_setting_key;

enum { RTK_MAX_SETTING = 500 }; /* bytes in a value */

typedef struct rtk_setting {
    rtk_setting_key key;
    const char *value;
} rtk_setting;

/* Zeroed, it is an empty one. */
typedef struct rtk_description {
    RTK_LIST(rtk_setting) settings;
    rtk_arena arena;
    bool failed; /* out of memory */
} rtk_description;

void rtk_description_add(rtk_description *description, rtk_setting_key key, const char *format, ...)
    RTK_PRINTF(3, 4);

/* The last value of a key, or null. */
const char *rtk_description_get(const rtk_description *description, rtk_setting_key key);
bool rtk_description_says_yes(const rtk_description *description, rtk_setting_key key);

/* Whether it says what the state is, even if that is nothing. */
bool rtk_description_has_state(const rtk_description *description);

const char *rtk_setting_name(rtk_setting_key key);
void rtk_put_description(rtk_buffer *out, const rtk_description *description);
void rtk_description_free(rtk_description *description);

/* Each adds to the description. Of a log it takes the state, if the log keeps a description, but
 * never the tick or the inputs: a stranger's log does not say what to hook or overwrite. */
bool rtk_description_read(rtk_description *description, const char *path, rtk_error *error);
bool rtk_description_read_log(rtk_description *description, const char *path, rtk_error *error);

/* Copies the inputs of a log, and has the copy say what state a survey has chosen for it. */
bool rtk_copy_log_with_choice(const rtk_description *description, const char *from, const char *to,
                              rtk_error *error);

#endif
