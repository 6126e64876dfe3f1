/* Incidents that look alike in their logs are taken to be alike, once up to three samples of them
 * have replayed alike: the earliest, the latest and one between. If the samples disagree, or the
 * peers differ in two facts that each cause desyncs in that field, every one is replayed.
 *
 * Each kind is then bisected once, on its smallest log, and kinds with one root become one problem.
 */
#include "replay/triage/problems.h"

#include "record/base/hash.h"
#include "replay/triage/journal.h"
#include "support/os/temporary.h"
#include "support/os/workers.h"

#include <stdlib.h>

typedef struct replay_job {
    rtk_incident *incident;
    rtk_diagnosis *diagnosis;
    uint64_t key;
} replay_job;

typedef struct problem_search {
    rtk_problems *problems;
    const rtk_problem_options *options;
    rtk_journal journal;
    RTK_LIST(replay_job) jobs;
    size_t finished;
    bool is_deep;
    bool ok;
    rtk_error *error;
} problem_search;

static uint64_t hash_text(uint64_t hash, const char *text)
{
    return rtk_hash_pair(hash, rtk_hash_bytes(text, strlen(text)));
}

static uint64_t key_of(const problem_search *search, const rtk_incident *incident)
{
    const rtk_diagnosis_options *options = &search->options->diagnosing;
    uint64_t key =
        rtk_hash_pair((uint64_t)incident->frame, (uint64_t)incident->is_crash << 2 |
                                                     (uint64_t)search->is_deep << 1 |
                                                     (search->is_deep && options->hunt.no_root));
    for (size_t side = 0; side < RTK_SIDES; side++) {
        const rtk_peer *peer = incident->peers[side];
        rtk_error ignored;
        const rtk_build_file *program =
            peer != NULL ? rtk_builds_find(options->builds, peer->program, peer->build,
                                           peer->facts[RTK_FACT_BUILD_ID], &ignored)
                         : NULL;
        if (program != NULL) {
            key = rtk_hash_pair(hash_text(hash_text(key, program->path), program->id),
                                rtk_file_size(program->path));
        }
        if (peer != NULL) {
            key = rtk_hash_pair(hash_text(hash_text(key, peer->path), peer->match), peer->size);
        }
    }
    for (const char *const *word = options->words; word != NULL && *word != NULL; word++) {
        key = hash_text(key, *word);
    }
    for (size_t i = 0; i < options->hunt.compare.ignore_count; i++) {
        key = hash_text(key, options->hunt.compare.ignore[i]);
    }
    return rtk_hash_pair(key, (uint64_t)options->hunt.timeout_seconds);
}

/* Gives the incident its diagnosis from the journal, or else by the next run_jobs. */
static void ask(problem_search *search, rtk_incident *incident)
{
    if (!search->ok || (incident->was_replayed && !search->is_deep)) {
        return;
    }
    rtk_diagnosis *diagnosis = rtk_allocate(NULL, sizeof *diagnosis);
    const replay_job job = {incident, diagnosis, key_of(search, incident)};
    if (diagnosis == NULL || !RTK_LIST_ADD(&search->problems->diagnoses, diagnosis)) {
        rtk_release(NULL, diagnosis);
        search->ok = RTK_FAIL_MEMORY(search->error);
        return;
    }
    incident->diagnosis = diagnosis;
    incident->was_replayed = true;
    search->ok = rtk_journal_find(&search->journal, job.key, diagnosis) ||
                 RTK_LIST_ADD(&search->jobs, job) || RTK_FAIL_MEMORY(search->error);
}

static void run_job(size_t index, void *user)
{
    const problem_search *search = user;
    const replay_job *job = &search->jobs.items[index];
    rtk_diagnose(&search->options->diagnosing, job->incident, search->is_deep, (uint32_t)index,
                 job->diagnosis);
}

static void finish_job(size_t index, void *user)
{
    problem_search *search = user;
    const replay_job *job = &search->jobs.items[index];
    search->problems->replay_count++;
    search->ok =
        search->ok &&
        (!rtk_interrupted() || RTK_FAIL(search->error, RETICK_ERROR_REPLAY, "interrupted")) &&
        rtk_journal_add(&search->journal, job->key, job->diagnosis, search->error) &&
        rtk_progress_step(&search->options->progress, search->is_deep ? "bisecting" : "replaying",
                          ++search->finished, search->jobs.count, search->error);
}

static void run_jobs(problem_search *search)
{
    const rtk_jobs jobs = {search->ok ? search->jobs.count : 0, run_job, finish_job, search};
    search->finished = 0;
    rtk_jobs_run(&jobs, search->options->jobs);
    search->jobs.count = 0;
}

static const char *identity_of(const rtk_incident *incident)
{
    return incident->diagnosis->texts[RTK_DIAGNOSIS_IDENTITY];
}

static int by_size(const rtk_incident *one, const rtk_incident *other)
{
    const rtk_peer *peers[2] = {one->peers[RTK_RIGHT], other->peers[RTK_RIGHT]};
    if (one->frame != other->frame) {
        return one->frame < other->frame ? -1 : 1;
    }
    if (peers[0]->size != peers[1]->size) {
        return peers[0]->size < peers[1]->size ? -1 : 1;
    }
    return strcmp(peers[0]->path, peers[1]->path);
}

static int by_look(const void *one, const void *other)
{
    const int order =
        strcmp(((const rtk_incident *)one)->look, ((const rtk_incident *)other)->look);
    return order != 0 ? order : by_size(one, other);
}

static int by_identity(const void *one, const void *other)
{
    const int order = strcmp(identity_of(one), identity_of(other));
    return order != 0 ? order : by_size(one, other);
}

/* Sorts the incidents, and calls `visit` on each run of them with one look or one identity. */
static void for_each_kind(problem_search *search, bool by_looks,
                          void (*visit)(problem_search *search, rtk_incident *first, size_t count))
{
    rtk_incident *all = search->problems->incidents.items;
    const size_t total = search->problems->incidents.count;
    if (total > 0 && search->ok) {
        qsort(all, total, sizeof *all, by_looks ? by_look : by_identity);
    }
    for (size_t start = 0, end = 0; search->ok && start < total; start = end) {
        while (end < total &&
               (by_looks ? strcmp(all[end].look, all[start].look)
                         : strcmp(identity_of(&all[end]), identity_of(&all[start]))) == 0) {
            end++;
        }
        visit(search, all + start, end - start);
    }
    run_jobs(search);
}

static void ask_samples(problem_search *search, rtk_incident *first, size_t count)
{
    ask(search, first);
    ask(search, first + count / 2);
    ask(search, first + count - 1);
}

/* The facts that have been seen to cause desyncs in the incident's field. */
static uint32_t known_causes(const rtk_problems *problems, const rtk_incident *incident)
{
    uint32_t facts = 0;
    for (size_t i = 0; !incident->is_crash && i < problems->incidents.count; i++) {
        const rtk_incident *other = &problems->incidents.items[i];
        if (other->was_replayed && !other->is_crash &&
            strcmp(other->match->field, incident->match->field) == 0) {
            facts |= other->diagnosis->facts;
        }
    }
    return facts;
}

static void settle_look(problem_search *search, rtk_incident *first, size_t count)
{
    const uint32_t causes = rtk_incident_facts(first) & known_causes(search->problems, first);
    const rtk_incident *sample = first;
    bool is_mixed = (causes & (causes - 1)) != 0;
    for (const rtk_incident *each = first; each < first + count; each++) {
        if (each->was_replayed && !each->diagnosis->is_trouble) {
            sample = sample->diagnosis->is_trouble ? each : sample;
            is_mixed |= strcmp(identity_of(each), identity_of(sample)) != 0;
        }
    }
    for (rtk_incident *each = first; each < first + count; each++) {
        if (is_mixed) {
            ask(search, each);
        } else if (!each->was_replayed) {
            each->diagnosis = sample->diagnosis;
        }
    }
}

static void ask_for_root(problem_search *search, rtk_incident *first, size_t count)
{
    rtk_incident *smallest = first;
    while (smallest < first + count && !smallest->was_replayed) {
        smallest++;
    }
    if (smallest < first + count && smallest->diagnosis->can_deepen) {
        ask(search, smallest);
        for (size_t i = 0; i < count; i++) {
            first[i].diagnosis = smallest->diagnosis;
        }
    }
}

static void add_problem(problem_search *search, rtk_incident *first, size_t count)
{
    const rtk_problem problem = {
        .diagnosis = first->diagnosis, .incidents = first, .incident_count = count};
    search->ok = RTK_LIST_ADD(&search->problems->list, problem) || RTK_FAIL_MEMORY(search->error);
}

static int by_harm(const void *one, const void *other)
{
    const rtk_problem *problems[2] = {one, other};
    if (problems[0]->match_count != problems[1]->match_count) {
        return problems[0]->match_count > problems[1]->match_count ? -1 : 1;
    }
    return by_identity(problems[0]->incidents, problems[1]->incidents);
}

bool rtk_problems_find(rtk_problems *problems, const rtk_triage *triage,
                       const rtk_problem_options *options, rtk_error *error)
{
    problem_search search = {.problems = problems, .options = options, .error = error};
    memset(problems, 0, sizeof *problems);
    search.ok = rtk_journal_open(&search.journal, options->journal, error) &&
                (rtk_incidents_collect(problems, triage, options->shard) || RTK_FAIL_MEMORY(error));
    for_each_kind(&search, true, ask_samples);
    for_each_kind(&search, true, settle_look);
    search.is_deep = true;
    for_each_kind(&search, false, ask_for_root);
    for_each_kind(&search, false, add_problem);
    for (size_t i = 0; search.ok && i < problems->list.count; i++) {
        rtk_problem_describe(&problems->list.items[i], triage, &problems->store);
    }
    if (search.ok && problems->list.count > 0) {
        qsort(problems->list.items, problems->list.count, sizeof(rtk_problem), by_harm);
    }
    rtk_journal_close(&search.journal);
    rtk_release(NULL, search.jobs.items);
    return search.ok && rtk_finding_check(&problems->store, error);
}

void rtk_problems_free(rtk_problems *problems)
{
    for (size_t i = 0; i < problems->diagnoses.count; i++) {
        rtk_finding_free(&problems->diagnoses.items[i]->store);
        rtk_release(NULL, problems->diagnoses.items[i]);
    }
    rtk_release(NULL, (void *)problems->diagnoses.items);
    rtk_release(NULL, problems->incidents.items);
    rtk_release(NULL, problems->list.items);
    rtk_finding_free(&problems->store);
}
