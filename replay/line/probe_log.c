/* Opens a probe log at its frame. */
#include "replay/line/probe_log.h"

#include "diff/log/phase_reader.h"

bool rtk_probe_log_init(rtk_probe_log *probed, const char *path, int64_t frame, rtk_error *error)
{
    *probed = (rtk_probe_log){0};
    if (!path || path[0] == '\0') {
        return true;
    }
    probed->log = rtk_log_open(path, error);
    if (!probed->log) {
        return false;
    }
    const rtk_state *state = NULL;
    rtk_found found = rtk_frame_find(probed->log, frame, &probed->frame, error);
    if (found == RTK_FOUND) {
        found = rtk_log_dump(probed->log, &probed->frame, &state, error);
    }
    if (found != RTK_FOUND) {
        rtk_probe_log_free(probed);
        return found == RTK_NONE;
    }
    return rtk_state_copy(&probed->end, state, error) &&
           rtk_modules_read(&probed->modules, probed->log, &probed->arena, error) &&
           rtk_note_find(probed->log, RTK_NOTE_STACKS, &probed->frame, &probed->arena,
                         &probed->stacks, error) != RTK_FAILED;
}

void rtk_probe_log_free(rtk_probe_log *probed)
{
    rtk_state_free(&probed->end);
    rtk_log_close(probed->log);
    rtk_arena_free(&probed->arena);
    *probed = (rtk_probe_log){0};
}

rtk_found rtk_probe_log_phase(const rtk_probe_log *probed, const char *phase, uint32_t occurrence,
                              rtk_state *state, uint32_t *position, rtk_error *error)
{
    rtk_phase_reader reader = {.log = probed->log,
                               .frame = probed->frame.number,
                               .serial = probed->frame.serial,
                               .state = *state};
    rtk_found found = probed->log != NULL ? RTK_FOUND : RTK_NONE;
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
