#include "replay/triage/crash.h"

#include "replay/symbols/source.h"
#include "replay/symbols/symbols.h"

static bool read_stack(rtk_crash *crash, rtk_log *log, const char *source_root, rtk_error *error)
{
    rtk_arena arena = {0};
    rtk_span note;
    const rtk_found found = rtk_note_find(log, RTK_NOTE_CRASH, NULL, &arena, &note, error);
    rtk_symbols *symbols = found == RTK_FOUND ? rtk_allocate(NULL, sizeof *symbols) : NULL;
    bool ok = found == RTK_NONE || symbols != NULL;
    if (symbols != NULL) {
        uint64_t addresses[RTK_MAX_DEPTH];
        rtk_cursor cursor = rtk_cursor_over(note);
        const uint32_t depth = rtk_stack_decode(addresses, &cursor);
        rtk_stack stack;
        ok = rtk_modules_read(&symbols->modules, log, &arena, error) &&
             rtk_symbols_stack(symbols, addresses, cursor.failed ? 0 : depth, &stack, error) &&
             (rtk_stack_keep(&crash->stack, &crash->excerpt, stack, source_root,
                             &crash->store.arena) ||
              RTK_FAIL_MEMORY(error));
        rtk_symbols_free(symbols);
    } else if (found == RTK_FOUND) {
        ok = RTK_FAIL_MEMORY(error);
    }
    rtk_release(NULL, symbols);
    rtk_arena_free(&arena);
    return ok;
}

bool rtk_crash_replay(rtk_crash *crash, rtk_named_log log, const rtk_launch *launch,
                      const rtk_control *control, const char *source_root, rtk_error *error)
{
    static const char *const catching[] = {RTK_VARIABLE_CRASH "=1", NULL};
    rtk_scratch scratch = {0};
    rtk_run run;
    rtk_recorder_env env = rtk_recorder_env_default();
    env.replay = log.path;
    env.level = RETICK_LEVEL_INPUTS;
    env.unbuffered = true;
    env.environment = catching;
    memset(crash, 0, sizeof *crash);
    rtk_run_once(&run, launch, &env, control, &scratch);
    crash->run = run.report;
    crash->frame = run.report.last_frame != RTK_NO_FRAME ? run.report.last_frame + 1 : RTK_NO_FRAME;
    rtk_error ignored;
    rtk_log *own =
        run.report.outcome == RTK_RUN_CRASHED ? rtk_log_open(run.log.text, &ignored) : NULL;
    const bool ok = own == NULL || read_stack(crash, own, source_root, error);
    rtk_log_close(own);
    rtk_scratch_close(&scratch);
    return ok;
}

void rtk_crash_free(rtk_crash *crash)
{
    rtk_finding_free(&crash->store);
}
