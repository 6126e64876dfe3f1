#include "replay/hunt/varied_state.h"

#include "replay/attach/choose_state.h"
#include "replay/attach/host.h"
#include "support/os/workers.h"

typedef struct survey_job {
    rtk_globals_survey survey;
    bool is_done;
    rtk_error error;
} survey_job;

typedef struct survey_work {
    const rtk_pinned_run *pinned;
    const rtk_conditions *varied;
    survey_job *jobs; /* the pinned run's, and then one for each of `varied` */
} survey_work;

static bool survey_staged(const survey_work *work, const rtk_launch *launch, survey_job *job)
{
    rtk_survey_run *run = rtk_allocate(NULL, sizeof *run);
    if (run == NULL) {
        return RTK_FAIL_MEMORY(&job->error);
    }
    rtk_scratch scratch = {0};
    rtk_recorder_env env = work->pinned->env;
    rtk_survey_prepare(run, launch, (rtk_survey_setup){0}, &env, &scratch);
    rtk_run_once(&run->run, launch, &env, &work->pinned->control, &scratch);
    const bool is_done =
        rtk_survey_read(&job->survey, run, &job->error) &&
        (job->survey.frames > 0 ||
         RTK_FAIL(&job->error, RETICK_ERROR_REPLAY,
                  "nothing differed, but the globals that an experiment changes could not be "
                  "surveyed, so name the state with --state. %s",
                  run->run.report.error.message));
    rtk_scratch_close(&scratch);
    rtk_release(NULL, run);
    return is_done;
}

static void survey_one(size_t index, void *user)
{
    const survey_work *work = user;
    const rtk_conditions none = {0};
    survey_job *job = &work->jobs[index];
    rtk_staged_run staged;
    job->is_done = rtk_staged_run_init(&staged, &work->pinned->pins,
                                       index > 0 ? &work->varied[index - 1] : &none, "the program",
                                       (uint32_t)index, &job->error) &&
                   survey_staged(work, &staged.launch, job);
    rtk_staged_run_free(&staged);
}

static bool is_described(const rtk_description *description, const char *name)
{
    for (size_t i = 0; i < description->settings.count; i++) {
        const rtk_setting *setting = &description->settings.items[i];
        if ((setting->key == RTK_SETTING_STATE || setting->key == RTK_SETTING_COSMETIC) &&
            strcmp(setting->value, name) == 0) {
            return true;
        }
    }
    return false;
}

/* One that the pinned run writes too, and that is not described, was left out on purpose. */
static void add_written(rtk_description *description, const rtk_globals_survey *varied,
                        const rtk_globals_survey *pinned)
{
    for (size_t i = 0; i < varied->slots.count; i++) {
        const rtk_surveyed_slot *slot = &varied->slots.items[i];
        const rtk_surveyed_slot *same = rtk_survey_find(pinned, slot->name);
        if (slot->is_written && (same == NULL || !same->is_written) &&
            strlen(slot->name) <= RTK_MAX_SETTING && !is_described(description, slot->name)) {
            rtk_description_add(description, RTK_SETTING_STATE, "%s", slot->name);
        }
    }
}

bool rtk_add_varied_state(const rtk_pinned_run *pinned, const rtk_conditions *varied, size_t count,
                          rtk_description *description, rtk_error *error)
{
    survey_work work = {.pinned = pinned,
                        .varied = varied,
                        .jobs = rtk_allocate(NULL, (count + 1) * sizeof *work.jobs)};
    if (work.jobs == NULL) {
        return RTK_FAIL_MEMORY(error);
    }
    bool is_done = rtk_attach_for_survey(description, error);
    if (is_done) {
        const uint32_t threads = pinned->options->jobs;
        const rtk_jobs jobs = {.count = count + 1, .work = survey_one, .user = &work};
        rtk_jobs_run(&jobs, threads > 0 ? threads : rtk_cpu_count());
    }
    for (size_t i = 0; is_done && i <= count; i++) {
        is_done = work.jobs[i].is_done;
        if (is_done) {
            add_written(description, &work.jobs[i].survey, &work.jobs[0].survey);
        } else {
            *error = work.jobs[i].error;
        }
    }
    for (size_t i = 0; i <= count; i++) {
        rtk_survey_free(&work.jobs[i].survey);
    }
    rtk_release(NULL, work.jobs);
    return is_done && rtk_attach(description, error);
}
