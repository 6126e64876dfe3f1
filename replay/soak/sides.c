#include "replay/soak/sides.h"
bool rtk_soak_sides_init(rtk_soak_sides *sides, const rtk_platform *platforms, size_t count,
                         rtk_soak_options *options, rtk_soak *soak, rtk_error *error)
{
    (void)soak;
    (void)error;
    memset(sides, 0, sizeof *sides);
    for (size_t i = 0; i < count; i++) {
        if (!RTK_LIST_ADD(&sides->list, (rtk_soak_side){.launch = platforms[i].launch,
                                                        .command = platforms[i].launch.command}))
            return false;
    }
    options->sides = sides->list.items;
    options->side_count = count;
    return true;
}
void rtk_soak_sides_free(rtk_soak_sides *sides)
{
    rtk_release(NULL, sides->list.items);
}
