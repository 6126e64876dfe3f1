/* Two desyncs have one cause if they have one root; without roots, if one line wrote both; and
 * without lines, if the same field differs. Two crashes have one if they end alike and need the
 * same inputs.
 *
 * An examination takes a hundred runs or so, and a common fault fails most matches. So a match that
 * fails like a known one, and holds the inputs that that one needs, is counted to it, and only ever
 * fewer of those are examined all the same. Every choice follows the matches' order, and none the
 * threads', so that a seed gives the same logs. */
#include "replay/soak/causes.h"

#include "replay/symbols/symbols.h"
#include "support/os/temporary.h"
#include "support/os/workers.h"

#include <inttypes.h>

enum {
    MAX_AT_ONCE = 16,
    /* Matches are examined when their count reaches a power of these. */
    HIT_INTERVAL = 16,
    MISS_INTERVAL = 2,
    ALL_MISSES_UP_TO = 8
};

typedef struct examinations {
    rtk_examination *items;
    size_t count;
} examinations;

static bool look_alike(const rtk_failure_signs *one, const rtk_failure_signs *other)
{
    return one->kind == other->kind && rtk_same_fault(&one->fault, &other->fault) &&
           one->sides[RTK_LEFT] == other->sides[RTK_LEFT] &&
           one->sides[RTK_RIGHT] == other->sides[RTK_RIGHT];
}

static bool is_power(uint64_t count, uint64_t base)
{
    while (count > base && count % base == 0) {
        count /= base;
    }
    return count == base;
}

/* Counts the match if it is not to be examined. */
static bool is_worth_examining(rtk_causes *causes, const rtk_played_match *played, bool has_time)
{
    rtk_known_failure *first_alike = NULL;
    for (size_t i = 0; causes->known.items != NULL && i < causes->known.count; i++) {
        rtk_known_failure *known = &causes->known.items[i];
        if (!look_alike(&known->signs, &played->play.signs)) {
            continue;
        }
        if (rtk_trigger_is_in(&known->trigger, &played->variant.match)) {
            const bool is_due = is_power(++known->hits, HIT_INTERVAL) && has_time;
            known->failure->match_count += !is_due;
            return is_due;
        }
        first_alike = first_alike != NULL ? first_alike : known;
    }
    if (first_alike == NULL) {
        return true;
    }
    const uint64_t misses = ++first_alike->misses;
    const bool is_due = has_time && (misses <= ALL_MISSES_UP_TO || is_power(misses, MISS_INTERVAL));
    causes->soak->unexamined += !is_due;
    return is_due;
}

/* Of matches that look alike only the first is chosen, since it may explain the others. */
static void choose(rtk_causes *causes, rtk_played_match *matches, size_t count, bool has_time,
                   examinations *chosen)
{
    chosen->count = 0;
    for (size_t i = 0; i < count && chosen->count < MAX_AT_ONCE; i++) {
        rtk_played_match *played = &matches[i];
        bool waits = played->is_settled || played->play.result != RTK_PLAY_FAILED;
        for (size_t k = 0; k < chosen->count && !waits; k++) {
            waits = look_alike(&chosen->items[k].played->play.signs, &played->play.signs);
        }
        played->is_settled |= !waits;
        if (!waits && is_worth_examining(causes, played, has_time)) {
            chosen->items[chosen->count++] = (rtk_examination){.played = played};
        }
    }
}

/* The innermost call in the game's own code, after `skipped` others; or null. */
static const rtk_call *line_of(rtk_stack stack, uint32_t skipped)
{
    for (uint32_t i = 0; i < stack.depth; i++) {
        if (rtk_call_is_games(&stack.calls[i]) && skipped-- == 0) {
            return &stack.calls[i];
        }
    }
    return NULL;
}

/* A game often reads all its settings, or the clock, through one function. It is then the callers
 * that have to be put right, each by itself. */
static bool is_same_root(const rtk_root *one, const rtk_root *other)
{
    const rtk_call *callers[] = {line_of(one->stack, 1), line_of(other->stack, 1)};
    const bool callers_count =
        one->kind == RTK_ROOT_ENVIRONMENT && callers[0] != NULL && callers[1] != NULL;
    return rtk_same_line(line_of(one->stack, 0), line_of(other->stack, 0)) &&
           (!callers_count || rtk_same_line(callers[0], callers[1]));
}

static bool is_same_desync(const rtk_soak_failure *one, const rtk_soak_failure *other)
{
    const rtk_root *roots[] = {&one->finding.chain.root, &other->finding.chain.root};
    const rtk_call *writes[] = {line_of(one->finding.first.site.stack, 0),
                                line_of(other->finding.first.site.stack, 0)};
    if (line_of(roots[0]->stack, 0) != NULL && line_of(roots[1]->stack, 0) != NULL) {
        return is_same_root(roots[0], roots[1]);
    }
    if (writes[0] != NULL && writes[1] != NULL) {
        return rtk_same_line(writes[0], writes[1]);
    }
    return rtk_same_fault(&one->signs.fault, &other->signs.fault);
}

static bool has_same_cause(const rtk_known_failure *known, const rtk_examination *examination)
{
    const rtk_soak_failure *old = known->failure;
    const rtk_soak_failure *found = &examination->failure;
    if (old->signs.kind != found->signs.kind) {
        return false;
    }
    if (found->signs.kind == RTK_FAILURE_DESYNC) {
        return is_same_desync(old, found);
    }
    const rtk_trigger *trigger = &examination->trigger;
    const bool are_minimal = old->size == RTK_FAILURE_MINIMAL && found->size == RTK_FAILURE_MINIMAL;
    return rtk_same_fault(&old->signs.fault, &found->signs.fault) &&
           (!are_minimal || (old->input_count == found->input_count &&
                             (rtk_trigger_is_in(&known->trigger, &trigger->match) ||
                              rtk_trigger_is_in(trigger, &known->trigger.match))));
}

/* A log is named for its inputs, so that shards and later soaks can share a folder, and one that is
 * there already is the same match. */
static bool keep_log(const rtk_causes *causes, rtk_soak_failure *found, rtk_known_failure *known,
                     rtk_error *error)
{
    rtk_path path;
    const int length = snprintf(path.text, sizeof path.text, "%s/%s-%012" PRIx64 ".rtk",
                                causes->options->folder, rtk_failure_kind_name(found->signs.kind),
                                rtk_soak_match_hash(&known->trigger.match) >> 16);
    if (length < 0 || (size_t)length >= sizeof path.text) {
        return RTK_FAIL(error, RETICK_ERROR_LIMIT, "%s: the path is too long",
                        causes->options->folder);
    }
    known->wrote_log = rtk_path_kind_of(path.text) == RTK_PATH_MISSING;
    const bool kept = !known->wrote_log || rtk_keep_log(found->log.text, path.text, error);
    found->log = path;
    return kept;
}

static bool is_smaller(const rtk_soak_failure *found, const rtk_soak_failure *old)
{
    return found->size != old->size ? found->size < old->size
                                    : found->input_count < old->input_count;
}

/* Removes the log that this soak wrote for a failure, unless `path` is that very one. */
static void remove_log(rtk_causes *causes, const rtk_soak_failure *failure, const char *path)
{
    for (size_t i = 0; strcmp(failure->log.text, path) != 0 && i + 1 < causes->known.count; i++) {
        rtk_known_failure *known = &causes->known.items[i];
        if (known->failure == failure && known->wrote_log) {
            rtk_file_remove(failure->log.text);
            known->wrote_log = false;
        }
    }
}

static rtk_soak_failure *add_failure(rtk_soak *soak)
{
    rtk_soak_failure *failure = rtk_allocate(NULL, sizeof *failure);
    if (failure == NULL || !RTK_LIST_ADD(&soak->failures, failure)) {
        rtk_release(NULL, failure);
        return NULL;
    }
    rtk_finding_init(&failure->finding);
    return failure;
}

static bool merge(rtk_causes *causes, rtk_examination *examination, rtk_error *error)
{
    rtk_soak_failure *found = &examination->failure;
    rtk_soak_failure *failure = NULL;
    for (size_t i = 0; i < causes->known.count && failure == NULL; i++) {
        const rtk_known_failure *known = &causes->known.items[i];
        failure = has_same_cause(known, examination) ? known->failure : NULL;
    }
    const bool is_new = failure == NULL;
    failure = is_new ? add_failure(causes->soak) : failure;
    const rtk_known_failure known = {.signs = examination->played->play.signs,
                                     .trigger = examination->trigger,
                                     .failure = failure};
    if (failure == NULL || !RTK_LIST_ADD(&causes->known, known)) {
        return RTK_FAIL_MEMORY(error);
    }
    examination->trigger = (rtk_trigger){0};
    found->match_count = ++failure->match_count;
    if (!is_new && !is_smaller(found, failure)) {
        return true;
    }
    if (!keep_log(causes, found, &causes->known.items[causes->known.count - 1], error)) {
        return false;
    }
    remove_log(causes, failure, found->log.text);
    rtk_finding_free(&failure->finding);
    *failure = *found;
    rtk_finding_init(&found->finding);
    causes->options->report(causes->soak, is_new ? failure : NULL, causes->options->user);
    return true;
}

static void examine_job(size_t index, void *user)
{
    const examinations *chosen = user;
    rtk_examination_run(&chosen->items[index], (uint32_t)index);
}

bool rtk_causes_take(rtk_causes *causes, rtk_played_match *matches, size_t count, double deadline,
                     rtk_error *error)
{
    const rtk_soak_options *options = causes->options;
    examinations chosen = {rtk_allocate(NULL, MAX_AT_ONCE * sizeof *chosen.items), 0};
    bool ok = chosen.items != NULL || RTK_FAIL_MEMORY(error);
    while (ok) {
        choose(causes, matches, count, rtk_clock_seconds() < deadline && !rtk_interrupted(),
               &chosen);
        causes->soak->is_examining = chosen.count > 0;
        if (chosen.count == 0) {
            break;
        }
        options->report(causes->soak, NULL, options->user);
        rtk_jobs_run(&(rtk_jobs){chosen.count, examine_job, NULL, &chosen}, options->jobs);
        for (size_t i = 0; i < chosen.count; i++) {
            rtk_examination *examination = &chosen.items[i];
            if (ok && examination->failed) {
                *error = examination->error;
            }
            ok = ok && !examination->failed && merge(causes, examination, error);
            rtk_examination_free(examination);
        }
    }
    rtk_release(NULL, chosen.items);
    return ok;
}

void rtk_causes_free(rtk_causes *causes)
{
    for (size_t i = 0; i < causes->known.count; i++) {
        rtk_trigger_free(&causes->known.items[i].trigger);
    }
    rtk_release(NULL, causes->known.items);
}
