/* A triage as JSON, and as CSV with a row a match. */
#include "cli/triage_data.h"

#include "cli/print.h"
#include "support/text/escape.h"

#include <inttypes.h>

static const char *const outcome_names[] = {[RTK_MATCH_IN_SYNC] = "identical",
                                            [RTK_MATCH_DESYNCED] = "diverged",
                                            [RTK_MATCH_UNCOMPARED] = "uncompared"};

static void set_rate(json_t *object, rtk_rate rate)
{
    json_t *interval = json_array();
    rtk_json_add(interval, json_real(rate.low));
    rtk_json_add(interval, json_real(rate.high));
    rtk_json_set(object, "matches", rtk_json_unsigned(rate.total));
    rtk_json_set(object, "desynced", rtk_json_unsigned(rate.hits));
    rtk_json_set(object, "rate", rate.total > 0 ? json_real(rate.share) : json_null());
    rtk_json_set(object, "interval", interval);
}

static json_t *groups_json(const rtk_groups *groups)
{
    json_t *array = json_array();
    for (size_t i = 0; i < groups->count; i++) {
        const rtk_group *group = &groups->items[i];
        json_t *object = json_object();
        rtk_json_set(object, "name", rtk_json_text(group->name));
        set_rate(object, group->matches);
        rtk_json_set(object, "logs", rtk_json_unsigned(group->odd.total));
        rtk_json_set(object, "odd_logs", rtk_json_unsigned(group->odd.hits));
        rtk_json_add(array, object);
    }
    return array;
}

static json_t *match_json(const rtk_played_match *match)
{
    json_t *odd = json_array();
    for (size_t i = 0; i < match->peer_count; i++) {
        const rtk_peer *peer = &match->peers[i];
        if (peer->is_odd) {
            json_t *object = json_object();
            rtk_json_set(object, "peer", rtk_json_text(peer->name));
            rtk_json_set(object, "build", rtk_json_text(peer->build));
            rtk_json_set(object, "platform", rtk_json_text(peer->platform));
            rtk_json_set(object, "file", rtk_json_text(peer->path));
            rtk_json_add(odd, object);
        }
    }
    json_t *object = json_object();
    rtk_json_set(object, "program", rtk_json_text(match->peers->program));
    rtk_json_set(object, "match", rtk_json_text(match->peers->match));
    rtk_json_set(object, "peers", rtk_json_unsigned(match->peer_count));
    rtk_json_set(object, "result", rtk_json_text(outcome_names[match->outcome]));
    rtk_json_set(object, "frames_compared", rtk_json_unsigned(match->frames_compared));
    rtk_json_set(object, "frame", rtk_json_frame(match->frame));
    rtk_json_set(object, "field", rtk_json_text(match->field));
    rtk_json_set(object, "symptom", rtk_json_text(rtk_symptom_name(match->symptom)));
    rtk_json_set(object, "odd_peers", odd);
    rtk_json_set(object, "left", rtk_json_text(match->example[RTK_LEFT]));
    rtk_json_set(object, "right", rtk_json_text(match->example[RTK_RIGHT]));
    rtk_json_set(object, "reason", rtk_json_text(match->reason));
    return object;
}

static json_t *matches_json(const rtk_triage *triage, rtk_match_outcome outcome)
{
    json_t *array = json_array();
    for (size_t i = 0; i < triage->match_count; i++) {
        if (triage->matches[i].outcome == outcome) {
            rtk_json_add(array, match_json(&triage->matches[i]));
        }
    }
    return array;
}

json_t *rtk_triage_json(const rtk_triage *triage)
{
    json_t *fields = json_array();
    json_t *skipped = json_array();
    for (size_t i = 0; i < triage->field_count; i++) {
        json_t *rank = json_object();
        rtk_json_set(rank, "field", rtk_json_text(triage->fields[i].field));
        rtk_json_set(rank, "matches", rtk_json_unsigned(triage->fields[i].matches));
        rtk_json_set(rank, "example", match_json(triage->fields[i].example));
        rtk_json_add(fields, rank);
    }
    for (size_t i = 0; i < triage->skipped_count; i++) {
        json_t *file = json_object();
        rtk_json_set(file, "file", rtk_json_text(triage->skipped[i].path));
        rtk_json_set(file, "reason", rtk_json_text(triage->skipped[i].reason));
        rtk_json_add(skipped, file);
    }
    json_t *object = json_object();
    rtk_json_set(object, "logs", rtk_json_unsigned(triage->log_count));
    set_rate(object, triage->rate);
    rtk_json_set(object, "unread", rtk_json_unsigned(triage->unread_count));
    rtk_json_set(object, "unproven", rtk_json_unsigned(triage->unproven_matches));
    rtk_json_set(object, "suspect_build", rtk_json_text(triage->builds.suspect));
    rtk_json_set(object, "suspect_platform", rtk_json_text(triage->platforms.suspect));
    rtk_json_set(object, "builds", groups_json(&triage->builds));
    rtk_json_set(object, "platforms", groups_json(&triage->platforms));
    rtk_json_set(object, "fields", fields);
    rtk_json_set(object, "desyncs", matches_json(triage, RTK_MATCH_DESYNCED));
    rtk_json_set(object, "uncompared", matches_json(triage, RTK_MATCH_UNCOMPARED));
    rtk_json_set(object, "skipped", skipped);
    return object;
}

static void put_text_column(rtk_buffer *line, const char *text)
{
    rtk_put_u8(line, ',');
    rtk_put_escaped(line, rtk_span_of(text != NULL ? text : ""), RTK_ESCAPE_CSV);
}

static const char *name_of(const rtk_peer *peer)
{
    return peer->name;
}

static const char *build_of(const rtk_peer *peer)
{
    return peer->build;
}

static const char *platform_of(const rtk_peer *peer)
{
    return peer->platform;
}

/* One column with a word for each peer, or each odd one, between semicolons. */
static void put_peers_column(rtk_buffer *line, const rtk_played_match *match,
                             const char *(*word_of)(const rtk_peer *), bool only_odd)
{
    rtk_buffer words = {0};
    for (size_t i = 0; i < match->peer_count; i++) {
        if (!only_odd || match->peers[i].is_odd) {
            rtk_put_format(&words, "%s%s", words.size > 0 ? ";" : "", word_of(&match->peers[i]));
        }
    }
    put_text_column(line, rtk_buffer_string(&words));
    line->failed |= words.failed;
    rtk_buffer_free(&words);
}

void rtk_print_triage_csv(const rtk_triage *triage)
{
    rtk_print_line(
        "match,program,peers,result,frames_compared,frame,field,symptom,builds,platforms,"
        "odd_peers,odd_builds,odd_platforms,left,right");
    rtk_buffer line = {0};
    for (size_t i = 0; i < triage->match_count; i++) {
        const rtk_played_match *match = &triage->matches[i];
        line.size = 0;
        rtk_put_escaped(&line, rtk_span_of(match->peers->match), RTK_ESCAPE_CSV);
        put_text_column(&line, match->peers->program);
        rtk_put_format(&line, ",%" PRIu64 ",%s,%" PRIu64 ",", (uint64_t)match->peer_count,
                       outcome_names[match->outcome], match->frames_compared);
        if (match->frame != RTK_NO_FRAME) {
            rtk_put_format(&line, "%" PRId64, match->frame);
        }
        put_text_column(&line, match->field);
        put_text_column(&line, rtk_symptom_name(match->symptom));
        put_peers_column(&line, match, build_of, false);
        put_peers_column(&line, match, platform_of, false);
        put_peers_column(&line, match, name_of, true);
        put_peers_column(&line, match, build_of, true);
        put_peers_column(&line, match, platform_of, true);
        put_text_column(&line, match->example[RTK_LEFT]);
        put_text_column(&line, match->example[RTK_RIGHT]);
        rtk_put_u8(&line, '\n');
        rtk_print_buffer(&line);
    }
    rtk_buffer_free(&line);
}
