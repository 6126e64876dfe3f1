/* Chooses the state of a game that was given none: the globals that its tick writes, without their
 * noise and without what only one of two builds has. */
#ifndef RTK_CHOOSE_STATE_H
#define RTK_CHOOSE_STATE_H

#include "replay/attach/description.h"
#include "replay/attach/noise.h"

typedef enum rtk_choice_list {
    RTK_CHOSEN_STATE,
    RTK_CHOSEN_NOISE,
    RTK_CHOSEN_UNREACHED_NOISE, /* in globals that the tick does not write */
    RTK_CHOSEN_ONE_SIDED,
    RTK_CHOSEN_UNSTABLE,
    RTK_CHOSEN_UNSIZED,
    RTK_CHOSEN_UNFOLLOWED,
    RTK_CHOICE_LISTS
} rtk_choice_list;

/* Names of globals and of members. Free each with rtk_paths_free. */
typedef struct rtk_state_choice {
    rtk_paths lists[RTK_CHOICE_LISTS];
    bool zeroes_heap;
} rtk_state_choice;

/* Has the agent survey the runs that follow. The description's `state` settings are left out. */
bool rtk_attach_for_survey(const rtk_description *description, rtk_error *error);

/* Runs the searches, and then attaches with the choice added to the description. A global that the
 * tick wrote when their log was recorded is state, even if it no longer does. */
bool rtk_choose_state(rtk_noise_search *searches, size_t count, rtk_description *description,
                      rtk_state_choice *choice, rtk_error *error);

/* Reads the file of rtk_attach_collect_unfollowed, and adds what it lists to the description's
 * comments. */
bool rtk_read_unfollowed(const char *path, rtk_description *description, rtk_state_choice *choice,
                         rtk_error *error);

#endif
