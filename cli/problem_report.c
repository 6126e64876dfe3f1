#include "cli/problem_report.h"

#include "cli/print.h"
#include "support/text/escape.h"

#include <inttypes.h>

enum { INDENT = 10 };

static const char *text_of(const rtk_problem *problem, rtk_diagnosis_text which)
{
    return problem->diagnosis->texts[which];
}

static void print_detail(const char *label, const char *text)
{
    if (text != NULL) {
        rtk_print(RTK_DIM, "%*s%s", INDENT, "", label);
        rtk_print_line("%s", text);
    }
}

static void print_problem(const rtk_problem *problem)
{
    const rtk_incident *smallest = problem->incidents;
    const char *cause = text_of(problem, RTK_DIAGNOSIS_CAUSE);
    const char *place = text_of(problem, RTK_DIAGNOSIS_PLACE);
    rtk_print(RTK_BOLD, "%8zu  ", problem->match_count);
    rtk_print(problem->diagnosis->is_trouble ? RTK_YELLOW : RTK_RED, "%s%s",
              smallest->is_crash ? "crash" : "desync of ",
              smallest->is_crash ? "" : smallest->match->field);
    if (cause != NULL && !smallest->is_crash) {
        rtk_print(RTK_PLAIN, " (%s)", cause);
    }
    rtk_print_line("%s%s: %s", place != NULL ? " at " : "", place != NULL ? place : "",
                   text_of(problem, RTK_DIAGNOSIS_SENTENCE));
    print_detail("> ", text_of(problem, RTK_DIAGNOSIS_SOURCE));
    for (size_t i = 0; i < problem->in_common.count; i++) {
        print_detail("in common: ", problem->in_common.items[i]);
    }
    rtk_print(RTK_DIM, "%*ssmallest log: ", INDENT, "");
    rtk_print(RTK_PLAIN, "%s", smallest->peers[RTK_RIGHT]->path);
    if (smallest->frame != RTK_NO_FRAME) {
        rtk_print(RTK_PLAIN, ", at frame %" PRId64, smallest->frame);
    }
    rtk_print_line("; %zu of %zu replayed", problem->replayed_count, problem->incident_count);
    print_detail("", text_of(problem, RTK_DIAGNOSIS_COMMAND));
}

void rtk_print_problems(const rtk_problems *problems)
{
    rtk_end_line();
    rtk_print(RTK_BOLD, problems->list.count > 0 ? " matches  problem" : "No problem to replay");
    rtk_end_line();
    for (size_t i = 0; i < problems->list.count; i++) {
        print_problem(&problems->list.items[i]);
    }
}

static json_t *problem_json(const rtk_problem *problem)
{
    const rtk_incident *smallest = problem->incidents;
    const char *kept = text_of(problem, RTK_DIAGNOSIS_JSON);
    json_t *detail = kept != NULL ? json_loads(kept, 0, NULL) : NULL;
    json_t *root = json_object_get(detail, "root");
    json_t *logs = json_array();
    json_t *object = json_object();
    for (size_t i = 0; i < problem->incident_count; i++) {
        rtk_json_add(logs, rtk_json_text(problem->incidents[i].peers[RTK_RIGHT]->path));
    }
    rtk_json_set(object, "kind", rtk_json_text(smallest->is_crash ? "crash" : "desync"));
    rtk_json_set(object, "matches", rtk_json_unsigned(problem->match_count));
    rtk_json_set(object, "replayed", rtk_json_unsigned(problem->replayed_count));
    rtk_json_set(object, "trouble", json_boolean(problem->diagnosis->is_trouble));
    rtk_json_set(object, "field",
                 rtk_json_text(smallest->is_crash ? NULL : smallest->match->field));
    rtk_json_set(object, "cause", rtk_json_text(text_of(problem, RTK_DIAGNOSIS_CAUSE)));
    rtk_json_set(object, "text", rtk_json_text(text_of(problem, RTK_DIAGNOSIS_SENTENCE)));
    rtk_json_set(object, "place", rtk_json_text(text_of(problem, RTK_DIAGNOSIS_PLACE)));
    rtk_json_set(object, "root", root != NULL ? json_incref(root) : json_null());
    rtk_json_set(object, "stack", json_is_array(detail) ? json_incref(detail) : json_null());
    rtk_json_set(object, "finding", json_is_object(detail) ? json_incref(detail) : json_null());
    rtk_json_set(object, "in_common", rtk_json_sentences(&problem->in_common));
    rtk_json_set(object, "smallest_log", rtk_json_text(smallest->peers[RTK_RIGHT]->path));
    rtk_json_set(object, "frame", rtk_json_frame(smallest->frame));
    rtk_json_set(object, "command", rtk_json_text(text_of(problem, RTK_DIAGNOSIS_COMMAND)));
    rtk_json_set(object, "logs", logs);
    json_decref(detail);
    return object;
}

json_t *rtk_problems_json(const rtk_problems *problems)
{
    json_t *array = json_array();
    for (size_t i = 0; i < problems->list.count; i++) {
        rtk_json_add(array, problem_json(&problems->list.items[i]));
    }
    return array;
}
