/* Opens a probe log at its frame. */
#include "replay/line/probe_log.h"

#include "diff/log/phase_reader.h"

bool rtk_probe_log_init(rtk_probe_log *probe_log, const char *path, int64_t frame, rtk_error *error)
{
    *probe_log = (rtk_probe_log){0};
    if (!path || path[0] == '\0') {
        return true;
    }
    probe_log->log = rtk_log_open(path, error);
    if (!probe_log->log) {
        return false;
    }
    const rtk_state *state = NULL;
    rtk_found found = rtk_frame_find(probe_log->log, frame, &probe_log->frame, error);
    if (found == RTK_FOUND) {
        found = rtk_log_dump(probe_log->log, &probe_log->frame, &state, error);
    }
    if (found != RTK_FOUND) {
        rtk_probe_log_free(probe_log);
        return found == RTK_NONE;
    }
    return rtk_state_copy(&probe_log->end, state, error) &&
           rtk_modules_read(&probe_log->modules, probe_log->log, &probe_log->arena, error) &&
           rtk_note_find(probe_log->log, RTK_NOTE_STACKS, &probe_log->frame, &probe_log->arena,
                         &probe_log->stacks, error) != RTK_FAILED;
}

void rtk_probe_log_free(rtk_probe_log *probe_log)
{
    rtk_state_free(&probe_log->end);
    rtk_log_close(probe_log->log);
    rtk_arena_free(&probe_log->arena);
    *probe_log = (rtk_probe_log){0};
}

rtk_found rtk_probe_log_phase(const rtk_probe_log *probe_log, const char *phase,
                              uint32_t occurrence, rtk_state *state, uint32_t *position,
                              rtk_error *error)
{
    rtk_phase_reader reader = {.log = probe_log->log,
                               .frame = probe_log->frame.number,
                               .serial = probe_log->frame.serial,
                               .state = *state};
    rtk_found found = probe_log->log != NULL ? RTK_FOUND : RTK_NONE;
    *position = 0;
    while (found == RTK_FOUND) {
        found = rtk_phase_next(&reader, error);
        if (found != RTK_FOUND || (strcmp(reader.phase, phase) == 0 && occurrence-- == 0)) {
            break;
        }
        ++*position;
    }
    *state = reader.state;
    return found;
}
