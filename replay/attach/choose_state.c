#include "replay/attach/choose_state.h"

#include "replay/attach/host.h"
#include "replay/attach/plan.h"
#include "support/text/ini_file.h"

#include <stdlib.h>

bool rtk_attach_for_survey(const rtk_description *description, rtk_error *error)
{
    rtk_description copy = {0};
    for (size_t i = 0; i < description->settings.count; i++) {
        const rtk_setting *setting = &description->settings.items[i];
        if (setting->key != RTK_SETTING_STATE) {
            rtk_description_add(&copy, setting->key, "%s", setting->value);
        }
    }
    rtk_description_add(&copy, RTK_SETTING_SURVEY, "yes");
    const bool is_attached = rtk_attach(&copy, error);
    rtk_description_free(&copy);
    return is_attached;
}

static bool is_listed(const rtk_paths *list, const char *name)
{
    for (size_t i = 0; i < list->count; i++) {
        if (strcmp(list->items[i], name) == 0) {
            return true;
        }
    }
    return false;
}

static bool add_name(rtk_state_choice *choice, rtk_choice_list list, const char *name,
                     rtk_error *error)
{
    return strlen(name) > RTK_MAX_SETTING || is_listed(&choice->lists[list], name) ||
           rtk_paths_add(&choice->lists[list], name, error);
}

/* Whether it is a member of one of the standard library's own structs. */
static bool is_in_library_type(const rtk_globals_survey *survey, const char *name)
{
    char owner[RTK_MAX_SETTING + 1];
    const char *dot = strrchr(name, '.');
    snprintf(owner, sizeof owner, "%.*s", dot != NULL ? (int)(dot - name) : 0, name);
    const rtk_surveyed_slot *slot = rtk_survey_find(survey, owner);
    return slot != NULL && (slot->notes & RTK_SLOT_LIBRARY) != 0;
}

/* The global that a slot is in, or null if it is in a type. */
static const rtk_surveyed_slot *table_of(const rtk_globals_survey *survey, const char *name)
{
    char table[RTK_MAX_SETTING + 1];
    const char *scope_end = strstr(name, "::") != NULL ? strstr(name, "::") : name;
    snprintf(table, sizeof table, "%.*s",
             (int)((size_t)(scope_end - name) + strcspn(scope_end, ".")), name);
    const rtk_surveyed_slot *slot = rtk_survey_find(survey, table);
    return slot != NULL && slot->is_table ? slot : NULL;
}

static bool judge_slot(rtk_state_choice *choice, const rtk_noise_search *search, size_t index,
                       const rtk_globals_survey *other, rtk_error *error)
{
    const rtk_surveyed_slot *slot = &search->natural.slots.items[index];
    const rtk_surveyed_slot *counterpart = rtk_survey_find(other, slot->name);
    const rtk_surveyed_slot *pinned = rtk_survey_find(&search->pinned, slot->name);
    const rtk_surveyed_slot *table = table_of(&search->natural, slot->name);
    const rtk_surveyed_slot *other_table = table_of(other, slot->name);
    const rtk_surveyed_slot *pinned_table = table_of(&search->pinned, slot->name);
    const bool is_state = table == NULL || table->is_written ||
                          (other_table != NULL && other_table->is_written) ||
                          (pinned_table != NULL && pinned_table->is_written);
    choice->zeroes_heap |= is_state && pinned != NULL && (pinned->notes & RTK_SLOT_UNSET) != 0;
    if (search->verdicts[index] == RTK_SLOT_NOISE) {
        return add_name(choice, is_state ? RTK_CHOSEN_NOISE : RTK_CHOSEN_UNREACHED_NOISE,
                        slot->name, error);
    }
    if (!is_state) {
        return true;
    }
    if ((slot->notes & RTK_SLOT_MISSING) != 0 ||
        (counterpart == NULL &&
         (slot->is_table || is_in_library_type(&search->natural, slot->name)))) {
        return add_name(choice, RTK_CHOSEN_ONE_SIDED, slot->name, error);
    }
    return (!slot->is_table || add_name(choice, RTK_CHOSEN_STATE, slot->name, error)) &&
           (search->verdicts[index] != RTK_SLOT_UNSTABLE ||
            add_name(choice, RTK_CHOSEN_UNSTABLE, slot->name, error)) &&
           ((slot->notes & RTK_SLOT_UNSIZED) == 0 ||
            add_name(choice, RTK_CHOSEN_UNSIZED, slot->name, error)) &&
           ((slot->notes & RTK_SLOT_UNFOLLOWED) == 0 ||
            add_name(choice, RTK_CHOSEN_UNFOLLOWED, slot->name, error));
}

static void remove_listed(rtk_paths *list, const rtk_paths *unwanted)
{
    size_t kept = 0;
    for (size_t i = 0; i < list->count; i++) {
        if (!is_listed(unwanted, list->items[i])) {
            list->items[kept++] = list->items[i];
        }
    }
    list->count = kept;
}

static void describe_list(rtk_description *description, const rtk_paths *list, const char *title,
                          rtk_setting_key key, const char *before, const char *after)
{
    if (list->count > 0) {
        rtk_description_add(description, RTK_SETTING_COMMENT, "%s", "");
        rtk_description_add(description, RTK_SETTING_COMMENT, "%s", title);
    }
    for (size_t i = 0; i < list->count; i++) {
        rtk_description_add(description, key, "%s%s%s", before, list->items[i], after);
    }
}

static void describe_unfollowed(rtk_description *description, const rtk_paths *lists)
{
    describe_list(
        description, &lists[RTK_CHOSEN_UNSIZED],
        "Only the first element of these is compared. If one is an array, give its length:",
        RTK_SETTING_COMMENT, "length = ", " @ COUNT");
    describe_list(description, &lists[RTK_CHOSEN_UNFOLLOWED],
                  "What these point to is not compared, as its type is not known. To follow one:",
                  RTK_SETTING_COMMENT, "type = ", " is TYPE");
}

static bool take_unfollowed(void *user, const rtk_ini_setting *setting, rtk_error *error)
{
    const bool is_unsized = strcmp(setting->name, rtk_setting_name(RTK_SETTING_LENGTH)) == 0;
    return add_name(user, is_unsized ? RTK_CHOSEN_UNSIZED : RTK_CHOSEN_UNFOLLOWED, setting->value,
                    error);
}

bool rtk_read_unfollowed(const char *path, rtk_description *description, rtk_state_choice *choice,
                         rtk_error *error)
{
    const bool is_read =
        rtk_file_size(path) == 0 || rtk_ini_read(path, take_unfollowed, choice, error);
    describe_unfollowed(description, choice->lists);
    return is_read;
}

static void describe_choice(rtk_description *description, const rtk_state_choice *choice)
{
    const rtk_paths *lists = choice->lists;
    describe_list(
        description, &lists[RTK_CHOSEN_STATE],
        "The globals that the tick changes. Remove any that the game's logic never reads.",
        RTK_SETTING_STATE, "", "");
    rtk_description_add(description, RTK_SETTING_COMMENT,
                        "They were chosen from a run, so a build may lack some.");
    rtk_description_add(description, RTK_SETTING_CHOSEN, "yes");
    if (choice->zeroes_heap) {
        rtk_description_add(description, RTK_SETTING_COMMENT,
                            "Some of it is never set, and never used. New heap blocks are zeroed.");
        rtk_description_add(description, RTK_SETTING_ZERO_HEAP, "yes");
    }
    describe_list(
        description, &lists[RTK_CHOSEN_NOISE],
        "These differ between two runs of one build, and no other state is computed from them.",
        RTK_SETTING_COSMETIC, "", "");
    describe_list(description, &lists[RTK_CHOSEN_UNREACHED_NOISE],
                  "So do these, which the tick does not change, but a pointer may lead to.",
                  RTK_SETTING_COSMETIC, "", "");
    describe_list(description, &lists[RTK_CHOSEN_ONE_SIDED],
                  "One build lacks these: it optimised them away, or has another standard library.",
                  RTK_SETTING_COSMETIC, "", "");
    describe_list(
        description, &lists[RTK_CHOSEN_UNSTABLE],
        "These differ between two runs of one build, and are compared. If one is only noise:",
        RTK_SETTING_COMMENT, "cosmetic = ", "");
    describe_unfollowed(description, lists);
}

static void take_logged_writes(rtk_noise_search *search)
{
    rtk_description logged = {0};
    rtk_error ignored; /* the runs have read it too, and would have said what is wrong */
    if (search->env.replay != NULL) {
        rtk_description_read_log(&logged, search->env.replay, &ignored);
    }
    for (size_t i = 0; i < logged.settings.count; i++) {
        const rtk_setting *setting = &logged.settings.items[i];
        const rtk_surveyed_slot *slot = rtk_survey_find(&search->natural, setting->value);
        if (setting->key == RTK_SETTING_WROTE && slot != NULL && slot->is_table) {
            search->natural.slots.items[slot - search->natural.slots.items].is_written = true;
        }
    }
    rtk_description_free(&logged);
}

bool rtk_choose_state(rtk_noise_search *searches, size_t count, rtk_description *description,
                      rtk_state_choice *choice, rtk_error *error)
{
    bool is_chosen = rtk_noise_search_run(searches, count, error);
    for (size_t side = 0; is_chosen && side < count; side++) {
        take_logged_writes(&searches[side]);
        for (size_t i = 0; is_chosen && i < searches[side].natural.slots.count; i++) {
            is_chosen =
                judge_slot(choice, &searches[side], i, &searches[count - 1 - side].natural, error);
        }
    }
    if (!is_chosen) {
        return false;
    }
    rtk_paths *lists = choice->lists;
    choice->zeroes_heap &= !searches[0].reads_unset_heap && !searches[count - 1].reads_unset_heap;
    remove_listed(&lists[RTK_CHOSEN_NOISE], &lists[RTK_CHOSEN_UNSTABLE]);
    remove_listed(&lists[RTK_CHOSEN_STATE], &lists[RTK_CHOSEN_NOISE]);
    remove_listed(&lists[RTK_CHOSEN_STATE], &lists[RTK_CHOSEN_ONE_SIDED]);
    if (lists[RTK_CHOSEN_STATE].count == 0) {
        return RTK_FAIL(error, RETICK_ERROR_MISUSE,
                        "%s changes no global%s, and nothing that it is given a pointer to; name "
                        "the state with --state, or another function with --tick",
                        rtk_description_get(description, RTK_SETTING_TICK),
                        lists[RTK_CHOSEN_NOISE].count > 0 ? " that is the same in two runs" : "");
    }
    describe_choice(description, choice);
    return rtk_attach(description, error);
}
