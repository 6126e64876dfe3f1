#include "replay/attach/survey.h"

#include "replay/attach/plan.h"

#include <inttypes.h>
#include <stdlib.h>

enum { LINE_SIZE = 1024 };

static void set_variable(rtk_survey_run *run, size_t index, const char *name, const char *value)
{
    snprintf(run->variables[index], sizeof run->variables[index], "%s%s%s", name,
             value != NULL ? "=" : "", value != NULL ? value : "");
    run->environment[index] = run->variables[index];
}

void rtk_survey_prepare(rtk_survey_run *run, const rtk_launch *launch, rtk_survey_setup setup,
                        rtk_recorder_env *env, rtk_scratch *scratch)
{
    const rtk_process_setup fixed = {.fixed_addresses = true};
    rtk_error ignored;
    char seed[16];
    snprintf(seed, sizeof seed, "%u", setup.seed);
    *run = (rtk_survey_run){.launch = *launch};
    run->launch.setup.fixed_addresses =
        setup.seed != 0 && rtk_process_setup_works(&fixed, &ignored);
    rtk_scratch_name(scratch, "survey", &run->output);
    set_variable(run, 0, RTK_VARIABLE_SURVEY, run->output.text);
    set_variable(run, 1, RTK_VARIABLE_FILL, setup.fill);
    set_variable(run, 2, RTK_VARIABLE_PIN, setup.seed != 0 ? seed : NULL);
    set_variable(run, 3, RTK_VARIABLE_PERTURB, setup.perturbed);
    /* The game's thread would read the made-up clock as often as it has to wait for the worker. */
    run->environment[4] = setup.seed != 0 ? "RETICK_THREADS=0" : NULL;
    env->environment = run->environment;
    env->level = RETICK_LEVEL_INPUTS;
}

static int by_name(const void *one, const void *other)
{
    const rtk_surveyed_slot *slots[2] = {one, other};
    return strcmp(slots[0]->name, slots[1]->name);
}

static bool read_slot(rtk_globals_survey *survey, char *line)
{
    rtk_surveyed_slot slot = {.hash = strtoull(line, &line, 16)};
    slot.start = strtoull(line, &line, 16);
    slot.first_change = strtoull(line, &line, 16);
    slot.notes = (uint32_t)strtoul(line, &line, 16);
    slot.is_table = strtoul(line, &line, 16) != 0;
    slot.is_written = strtoul(line, &line, 16) != 0;
    line += *line == ' ';
    slot.name = rtk_arena_copy(&survey->arena, line, strcspn(line, "\n"));
    return slot.name != NULL && RTK_LIST_ADD(&survey->slots, slot);
}

bool rtk_survey_read(rtk_globals_survey *survey, const rtk_survey_run *run, rtk_error *error)
{
    char line[LINE_SIZE];
    rtk_error ignored;
    FILE *file = rtk_file_open(run->output.text, "rb", &ignored);
    bool has_memory = true;
    rtk_survey_free(survey);
    if (file == NULL) {
        return true;
    }
    survey->frames = fgets(line, sizeof line, file) != NULL ? strtoull(line, NULL, 16) : 0;
    while (has_memory && fgets(line, sizeof line, file) != NULL) {
        has_memory = read_slot(survey, line);
    }
    fclose(file);
    if (survey->slots.count > 0) {
        qsort(survey->slots.items, survey->slots.count, sizeof *survey->slots.items, by_name);
    }
    return has_memory || RTK_FAIL_MEMORY(error);
}

const rtk_surveyed_slot *rtk_survey_find(const rtk_globals_survey *survey, const char *name)
{
    const rtk_surveyed_slot key = {.name = name};
    return survey->slots.count > 0
               ? bsearch(&key, survey->slots.items, survey->slots.count, sizeof key, by_name)
               : NULL;
}

void rtk_survey_free(rtk_globals_survey *survey)
{
    rtk_release(NULL, survey->slots.items);
    rtk_arena_free(&survey->arena);
    *survey = (rtk_globals_survey){0};
}
