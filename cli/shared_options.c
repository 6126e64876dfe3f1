/* Turns the shared options into the structs that the analysis takes. */
#include "cli/shared_options.h"

#include "cli/print.h"

rtk_compare_options rtk_compare_options_from(const rtk_arguments *arguments)
{
    rtk_compare_options options = {
        .overlap = rtk_argument_given(arguments, "overlap"),
        .has_from = rtk_argument_given(arguments, "from"),
        .has_to = rtk_argument_given(arguments, "to"),
        .from = rtk_argument_integer(arguments, "from", 0),
        .to = rtk_argument_integer(arguments, "to", 0),
        .tolerance = rtk_argument_real(arguments, "tolerance", 0),
        .tolerance_ulps = (uint64_t)rtk_argument_integer(arguments, "ulps", 0),
        .progress = rtk_progress_bar(),
    };
    options.ignore = rtk_argument_list(arguments, "ignore", &options.ignore_count);
    options.renames = rtk_argument_list(arguments, "rename", &options.rename_count);
    return options;
}

rtk_open_options rtk_open_options_from(const rtk_arguments *arguments)
{
    return (rtk_open_options){
        .frame_column = rtk_argument_text(arguments, "frame-column"),
        .key_column = rtk_argument_text(arguments, "key-column"),
        .pattern = rtk_argument_text(arguments, "pattern"),
        .form = rtk_argument_text(arguments, "form"),
        .precision = rtk_argument_text(arguments, "precision"),
        .progress = rtk_progress_bar(),
    };
}
