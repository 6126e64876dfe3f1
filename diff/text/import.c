/* An export is restored by its manifest; any other dump has its frames, keys and types guessed. */
#include "diff/text/import.h"

#include "diff/text/export/restore.h"
#include "diff/text/infer/import_job.h"

bool rtk_import(rtk_dump *dump, rtk_sink sink, rtk_finding *remarks, rtk_error *error)
{
    rtk_manifest *manifest = NULL;
    rtk_import_job job = {.dumps = {dump}, .count = 1, .remarks = remarks};
    rtk_error ignored;
    bool ok = rtk_manifest_find(dump, false, &manifest, error) &&
              (manifest != NULL ||
               (rtk_guess_frames(&job, error) && rtk_import_job_prepare(&job, error)));
    if (!ok && sink.close != NULL) {
        sink.close(&sink, &ignored);
    }
    ok = ok && (manifest != NULL ? rtk_restore(dump, manifest, false, sink, error)
                                 : rtk_import_job_write(&job, &sink, error));
    rtk_manifest_close(manifest);
    rtk_import_job_free(&job);
    return ok;
}
