#include "replay/attach/host.h"

#if !RTK_CAN_ATTACH

static bool refuse(rtk_error *error)
{
    return RTK_FAIL(
        error, RETICK_ERROR_MISUSE,
        "--tick, --state, --input, --describe and 'retick describe' work only on x86-64 "
        "Linux; here the game must link libretick");
}

bool rtk_attach(const rtk_description *description, rtk_error *error)
{
    (void)description;
    return refuse(error);
}

const char *rtk_attach_collect_unfollowed(rtk_error *error)
{
    refuse(error);
    return NULL;
}

int rtk_planner_main(const char *const *words)
{
    (void)words;
    return 2;
}

bool rtk_put_field_tables(rtk_buffer *out, const char *program, const char *const *types,
                          size_t type_count, rtk_error *error)
{
    (void)out;
    (void)program;
    (void)types;
    (void)type_count;
    return refuse(error);
}

#endif
