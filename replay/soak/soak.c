/* A soak goes in rounds. The matches of a round are made from what earlier rounds learnt, played on
 * all cores, and then taken in their order. So the seed alone decides what each match is, however
 * many cores there are and whichever finishes first; the time only decides how many are played.
 *
 * A log of the corpus is first played as it is. Then it is a parent, as is each new match that
 * reached a new state. */
#include "replay/soak/causes.h"

#include "support/os/temporary.h"
#include "support/os/workers.h"

#include <math.h>
#include <stdatomic.h>

/* Short rounds learn sooner, and long ones leave cores idle less often. */
enum { SHORTEST_ROUND = 32, LONGEST_ROUND = 512, ROUND_SHARE = 8, CORPUS_PER_ROUND = 16 };
enum { TRIES_FOR_ASPECT = 8 };

static const double least_timeout_seconds = 10;
static const double timeout_factor = 10;

typedef struct soaker {
    const rtk_soak_options *options;
    rtk_soak *soak;
    double started_at;
    double deadline;
    rtk_soak_sources sources;
    size_t sources_played;
    RTK_LIST(rtk_variant) parents;
    RTK_LIST(uint32_t) corpus_parents; /* indexes in that */
    uint64_t parent_inputs;
    rtk_novelty novelty;
    rtk_causes causes;
    rtk_error last_uncompared;

    /* The round: logs of the corpus, and then new matches. */
    rtk_played_match *matches;
    size_t corpus_count;
    size_t count;
    uint64_t first_number; /* of its first new match */
    atomic_size_t next;
    atomic_size_t done;
    atomic_bool is_broken;
} soaker;

const char *rtk_failure_kind_name(rtk_failure_kind kind)
{
    static const char *const names[] = {[RTK_FAILURE_DESYNC] = "desync",
                                        [RTK_FAILURE_LONE_CRASH] = "lone-crash",
                                        [RTK_FAILURE_SHARED_CRASH] = "shared-crash"};
    return names[kind];
}

static bool is_over(void *user)
{
    soaker *work = user;
    return rtk_clock_seconds() > work->deadline || rtk_interrupted() ||
           atomic_load(&work->is_broken);
}

/* Half of the new matches go on from where some field last took a new value, if it has few. */
static rtk_variant choose_parent(const soaker *work, rtk_random *random)
{
    const rtk_novelty *novelty = &work->novelty;
    const bool follows = rtk_random_one_in(random, 2) && novelty->aspects.count > 0;
    for (int i = 0; follows && i < TRIES_FOR_ASPECT; i++) {
        const rtk_aspect *aspect =
            &novelty->aspects.items[rtk_random_below(random, novelty->aspects.count)];
        if (rtk_aspect_is_telling(aspect) && aspect->value_count > 1) {
            rtk_variant parent = work->parents.items[aspect->finder];
            parent.focus = aspect->frame;
            return parent;
        }
    }
    if (rtk_random_one_in(random, 2)) {
        return work->parents.items[rtk_random_below(random, work->parents.count)];
    }
    const uint32_t index = rtk_random_below(random, work->corpus_parents.count);
    return work->parents.items[work->corpus_parents.items[index]];
}

/* Each shard starts at another part of the corpus, in case the time is too short for all of it. */
static const rtk_soak_source *source_at(const soaker *work, size_t index)
{
    const rtk_shard shard = work->options->shard;
    const size_t count = work->sources.logs.count;
    const size_t start = (size_t)((uint64_t)count * (shard.index - 1) / shard.count);
    return work->sources.logs.items[(start + work->sources_played + index) % count];
}

static bool make_match(soaker *work, size_t index, rtk_played_match *played, rtk_error *error)
{
    const rtk_soak_options *options = work->options;
    rtk_play_setup *setup = &played->setup;
    rtk_variant *variant = &played->variant;
    bool is_made = false;
    if (index < work->corpus_count) {
        is_made = rtk_variant_of_source(variant, source_at(work, index));
        setup->number = work->sources_played + index;
        setup->checks_inputs = true;
    } else {
        setup->number = work->first_number + index - work->corpus_count;
        const uint64_t among_shards = setup->number * options->shard.count + options->shard.index;
        rtk_random random = {.seed = rtk_hash_pair(options->seed, among_shards)};
        const rtk_variant parent = choose_parent(work, &random);
        is_made = rtk_variant_mutate(variant, &parent, &random);
        setup->may_be_refused = variant->has_new_setup;
        if (options->timeout_seconds == 0) {
            setup->control.timeout_seconds =
                least_timeout_seconds + timeout_factor * variant->source->game->longest_seconds;
        }
    }
    const rtk_named_log original = rtk_soak_source_log(variant->source);
    setup->log =
        (rtk_named_log){rtk_scratch_path(&played->play.scratch, "rtk", error), original.name};
    return (is_made || RTK_FAIL_MEMORY(error)) && setup->log.path != NULL &&
           rtk_soak_match_write(&variant->match, variant->played_count, original, setup->log.path,
                                error);
}

static void play_match(soaker *work, size_t index, uint32_t cpu)
{
    rtk_played_match *played = &work->matches[index];
    rtk_play *play = &played->play;
    played->setup = (rtk_play_setup){.options = work->options,
                                     .cpu = cpu,
                                     .control = {.timeout_seconds = work->options->timeout_seconds,
                                                 .cancelled = is_over,
                                                 .user = work}};
    play->result = RTK_PLAY_BROKEN;
    if (make_match(work, index, played, &play->error)) {
        rtk_play_match(&played->setup, play);
    }
    if (play->result == RTK_PLAY_SAME &&
        !rtk_novelty_find(&work->novelty, play->witness.text, &played->features, &play->error)) {
        play->result = RTK_PLAY_BROKEN;
    }
    if (play->result == RTK_PLAY_BROKEN) {
        atomic_store(&work->is_broken, true);
    }
    if (play->result != RTK_PLAY_FAILED) {
        rtk_scratch_close(&play->scratch);
    }
    if (play->result != RTK_PLAY_FAILED && played->features.list.count == 0 &&
        index >= work->corpus_count) {
        rtk_soak_match_free(&played->variant.match);
    }
}

static void report(soaker *work)
{
    rtk_soak now = *work->soak;
    const size_t done = atomic_load(&work->done);
    now.new_matches += done > work->corpus_count ? done - work->corpus_count : 0;
    now.seconds = rtk_clock_seconds() - work->started_at;
    work->options->report(&now, NULL, work->options->user);
}

static void work_through_round(size_t worker, void *user)
{
    soaker *work = user;
    for (size_t index = atomic_fetch_add(&work->next, 1); index < work->count && !is_over(work);
         index = atomic_fetch_add(&work->next, 1)) {
        play_match(work, index, (uint32_t)worker);
        atomic_fetch_add(&work->done, 1);
        if (worker == 0) {
            report(work);
        }
    }
}

/* Makes the match a parent if it is a log of the corpus or reached a new state, and there is room.
 */
static bool learn(soaker *work, rtk_played_match *played, bool is_corpus)
{
    const uint32_t index = (uint32_t)work->parents.count;
    const size_t input_count = played->variant.match.inputs.count;
    if (!is_corpus && work->parent_inputs + input_count > RTK_MAX_SOAK_INPUTS) {
        return true;
    }
    const rtk_found novel = rtk_novelty_add(&work->novelty, &played->features, index);
    if (novel == RTK_NONE && !is_corpus) {
        return true;
    }
    if (novel == RTK_FAILED || !RTK_LIST_ADD(&work->parents, played->variant)) {
        return false;
    }
    played->variant.match = (rtk_soak_match){0};
    work->parent_inputs += is_corpus ? 0 : input_count;
    work->soak->novel += !is_corpus;
    return !is_corpus || RTK_LIST_ADD(&work->corpus_parents, index);
}

static bool take_match(soaker *work, size_t index, rtk_error *error)
{
    rtk_played_match *played = &work->matches[index];
    const rtk_play *play = &played->play;
    const bool is_corpus = index < work->corpus_count;
    rtk_soak *soak = work->soak;
    soak->frames += play->frames;
    if (play->result == RTK_PLAY_CANCELLED) {
        return true;
    }
    if (play->result == RTK_PLAY_BROKEN) {
        soak->failure = play->run;
        *error = play->error;
        return false;
    }
    soak->corpus_matches += is_corpus;
    soak->new_matches += !is_corpus;
    if (play->result == RTK_PLAY_UNCOMPARED && is_corpus) {
        rtk_finding_warn(&soak->trouble, "%s: %s", played->setup.log.name, play->error.message);
        return true;
    }
    if (play->result == RTK_PLAY_UNCOMPARED) {
        soak->uncompared++;
        work->last_uncompared = play->error;
        return true;
    }
    rtk_game_inputs *game = played->variant.source->game;
    if (is_corpus && !play->signs.fault.hangs) {
        game->longest_seconds = fmax(game->longest_seconds, play->longest_seconds);
    }
    return learn(work, played, is_corpus) || RTK_FAIL_MEMORY(error);
}

static void plan_round(soaker *work)
{
    const uint64_t limit = work->options->match_limit;
    const size_t unplayed = work->sources.logs.count - work->sources_played;
    uint64_t count = SHORTEST_ROUND + work->first_number / ROUND_SHARE;
    count = count < LONGEST_ROUND ? count : LONGEST_ROUND;
    count = limit > 0 && count > limit - work->first_number ? limit - work->first_number : count;
    work->corpus_count = unplayed < CORPUS_PER_ROUND ? unplayed : CORPUS_PER_ROUND;
    work->count = work->corpus_count + (work->parents.count > 0 ? (size_t)count : 0);
    memset(work->matches, 0, work->count * sizeof *work->matches);
    atomic_store(&work->next, 0);
}

static bool play_round(soaker *work, rtk_error *error)
{
    const uint32_t jobs = work->options->jobs;
    rtk_jobs_run(&(rtk_jobs){jobs, work_through_round, NULL, work}, jobs);
    work->soak->seconds = rtk_clock_seconds() - work->started_at;
    /* What has failed is kept, even if a side could not be run for some other match. */
    bool ok = rtk_causes_take(&work->causes, work->matches, work->count, work->deadline, error);
    for (size_t i = 0; i < work->count; i++) {
        rtk_played_match *played = &work->matches[i];
        ok = ok && take_match(work, i, error);
        rtk_soak_match_free(&played->variant.match);
        rtk_release(NULL, played->features.list.items);
        rtk_scratch_close(&played->play.scratch);
    }
    atomic_store(&work->done, 0);
    work->sources_played += work->corpus_count;
    work->first_number += work->count - work->corpus_count;
    return ok;
}

static bool read_corpus(soaker *work, rtk_error *error)
{
    const rtk_soak_options *options = work->options;
    for (size_t i = 0; i < options->log_count && !rtk_interrupted(); i++) {
        if (rtk_soak_sources_add(&work->sources, options->logs[i], error)) {
            continue;
        }
        if (error->code == RETICK_ERROR_MEMORY || error->code == RETICK_ERROR_LIMIT ||
            options->log_count == 1) {
            return false;
        }
        rtk_finding_warn(&work->soak->trouble, "%s", error->message);
    }
    return true;
}

/* A soak in which most matches proved nothing has not passed. */
static void judge(soaker *work)
{
    rtk_soak *soak = work->soak;
    if (soak->uncompared > soak->new_matches / 2) {
        rtk_finding_warn(&soak->trouble, "most new matches could not be compared; of the last: %s",
                         work->last_uncompared.message);
    } else if (soak->new_matches == 0 && soak->trouble.warnings.count == 0) {
        rtk_finding_warn(&soak->trouble,
                         "no new match was played to its end; give it more time with --for");
    }
    soak->verdict = soak->trouble.warnings.count > 0 ? RTK_VERDICT_INCONCLUSIVE : RTK_VERDICT_SAME;
    for (size_t i = 0; i < soak->failures.count; i++) {
        const bool is_shared = soak->failures.items[i]->signs.kind == RTK_FAILURE_SHARED_CRASH;
        soak->verdict = rtk_verdict_join(soak->verdict, is_shared ? RTK_VERDICT_INCONCLUSIVE
                                                                  : RTK_VERDICT_DIFFERENT);
    }
}

static void free_soaker(soaker *work)
{
    rtk_causes_free(&work->causes);
    for (size_t i = 0; i < work->parents.count; i++) {
        rtk_soak_match_free(&work->parents.items[i].match);
    }
    rtk_release(NULL, work->parents.items);
    rtk_release(NULL, work->corpus_parents.items);
    rtk_release(NULL, work->matches);
    rtk_novelty_free(&work->novelty);
    rtk_soak_sources_free(&work->sources);
}

/* Those of one kind stay in the order in which they were found. */
static void sort_failures(rtk_soak *soak)
{
    rtk_soak_failure **failures = soak->failures.items;
    for (size_t i = 1; i < soak->failures.count; i++) {
        rtk_soak_failure *moved = failures[i];
        size_t place = i;
        for (; place > 0 && failures[place - 1]->signs.kind > moved->signs.kind; place--) {
            failures[place] = failures[place - 1];
        }
        failures[place] = moved;
    }
}

void rtk_soak_init(rtk_soak *soak)
{
    memset(soak, 0, sizeof *soak);
    rtk_finding_init(&soak->trouble);
}

bool rtk_soak_run(const rtk_soak_options *options, rtk_soak *soak, rtk_error *error)
{
    soaker work = {.options = options,
                   .soak = soak,
                   .started_at = rtk_clock_seconds(),
                   .causes = {.options = options, .soak = soak}};
    work.deadline = work.started_at + options->seconds;
    work.matches = rtk_allocate(NULL, (LONGEST_ROUND + CORPUS_PER_ROUND) * sizeof *work.matches);
    bool ok = (work.matches != NULL || RTK_FAIL_MEMORY(error)) && read_corpus(&work, error);
    while (ok && !is_over(&work)) {
        plan_round(&work);
        if (work.count == 0) {
            break;
        }
        ok = play_round(&work, error);
    }
    soak->seconds = rtk_clock_seconds() - work.started_at;
    sort_failures(soak);
    judge(&work);
    free_soaker(&work);
    return ok && rtk_finding_check(&soak->trouble, error);
}

void rtk_soak_free(rtk_soak *soak)
{
    for (size_t i = 0; i < soak->failures.count; i++) {
        rtk_finding_free(&soak->failures.items[i]->finding);
        rtk_release(NULL, soak->failures.items[i]);
    }
    rtk_release(NULL, (void *)soak->failures.items);
    rtk_finding_free(&soak->trouble);
}
