/* The scratch folder. */
#include "replay/run/scratch.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

bool rtk_scratch_open(rtk_scratch *scratch, rtk_error *error)
{
    memset(scratch, 0, sizeof *scratch);
    if (!rtk_folder_make_temporary(&scratch->folder, error)) {
        scratch->folder.text[0] = '\0';
        return false;
    }
    return true;
}

void rtk_scratch_name(rtk_scratch *scratch, const char *extension, rtk_path *path)
{
    const size_t size = strlen(scratch->folder.text);
    memcpy(path->text, scratch->folder.text, size);
    snprintf(path->text + size, sizeof path->text - size, "/%08" PRIx32 ".%s",
             scratch->names_given++, extension);
}

void rtk_scratch_close(rtk_scratch *scratch)
{
    if (scratch->folder.text[0] != '\0') {
        rtk_path_remove(scratch->folder.text);
        scratch->folder.text[0] = '\0';
    }
}
