#include "diff/finding/chain_text.h"

#include "support/text/escape.h"

const char *rtk_root_kind_name(rtk_root_kind kind)
{
    static const char *const names[] = {[RTK_ROOT_NONE] = NULL,
                                        [RTK_ROOT_CODE] = "code",
                                        [RTK_ROOT_ENVIRONMENT] = "environment",
                                        [RTK_ROOT_UNINITIALISED] = "uninitialised",
                                        [RTK_ROOT_FREED] = "freed",
                                        [RTK_ROOT_ADDRESS] = "address",
                                        [RTK_ROOT_FP_MODE] = "fp-mode",
                                        [RTK_ROOT_RACE] = "race",
                                        [RTK_ROOT_NOT_RESTORED] = "not-restored"};
    return names[kind];
}

const char *rtk_chain_side_name(rtk_chain_side side)
{
    static const char *const names[] = {
        [RTK_ON_LEFT] = "left", [RTK_ON_RIGHT] = "right", [RTK_ON_BOTH] = "both"};
    return names[side];
}

static const char *or_else(const char *text, const char *other)
{
    return text != NULL ? text : other;
}

static void put_step_of_both(rtk_buffer *out, const rtk_chain_step *step)
{
    const char *name = step->name;
    switch (step->action) {
    case RTK_CHAIN_WROTE:
        rtk_put_format(out, "the sides wrote different values%s%s", name != NULL ? " to " : "",
                       or_else(name, ""));
        break;
    case RTK_CHAIN_COMPUTED:
        rtk_put_format(out, "the sides computed %s differently", or_else(name, "a value"));
        break;
    case RTK_CHAIN_READ:
        rtk_put_format(out, "the sides read different places%s%s",
                       name != NULL ? ", one of them " : "", or_else(name, ""));
        break;
    case RTK_CHAIN_READ_AGAIN:
        rtk_put_format(out, "the sides read %s, which differed already", or_else(name, "a value"));
        break;
    default:
        rtk_put_string(out, "the sides went different ways");
    }
}

void rtk_put_step_sentence(rtk_buffer *out, const rtk_chain_step *step)
{
    /* The words before the side's name and after it, and what stands for a name that is not known.
     */
    static const struct {
        const char *before;
        const char *after;
        const char *unnamed; /* null if the sentence takes no name */
    } phrases[] = {
        [RTK_CHAIN_WROTE] = {"only the", "wrote", "a value"},
        [RTK_CHAIN_COMPUTED] = {"only the", "computed", "a value"},
        [RTK_CHAIN_READ] = {"the", "read", "a value"},
        [RTK_CHAIN_READ_AGAIN] = {"the", "read", "a value"},
        [RTK_CHAIN_BRANCHED] = {"the", "went another way", NULL},
        [RTK_CHAIN_CALLED] = {"only the", "called", "a function"},
        [RTK_CHAIN_ALLOCATED] = {"the", "made room for", "the block"},
        [RTK_CHAIN_SET_OTHER] = {"the", "began to fill it in, with", "another part"},
        [RTK_CHAIN_FREED] = {"the", "freed the block", NULL},
        [RTK_CHAIN_SET_MODE] = {"the", "set how floats are rounded", NULL},
        [RTK_CHAIN_RACED] = {"another thread of the", "had already written", "it"},
        [RTK_CHAIN_RAN_JOB] = {"a thread of the", "ran this beside the game's own", NULL},
        [RTK_CHAIN_SURVIVED] = {"in frames that it then rolled back, the", "wrote", "a value"},
        [RTK_CHAIN_WAS_LOST] = {"before the load, the", "had written", "it"},
        [RTK_CHAIN_SAVED] = {"the", "saved its state", NULL},
        [RTK_CHAIN_WROTE_LAST] = {"the", "last wrote", "it"}};
    if (step->side == RTK_ON_BOTH) {
        put_step_of_both(out, step);
        return;
    }
    rtk_put_format(out, "%s %s %s", phrases[step->action].before, rtk_chain_side_name(step->side),
                   phrases[step->action].after);
    if (phrases[step->action].unnamed != NULL) {
        rtk_put_format(out, " %s", or_else(step->name, phrases[step->action].unnamed));
    }
}

static void put_call(rtk_buffer *out, const rtk_root *root)
{
    if (root->argument != NULL) {
        rtk_put_format(out, "%s(\"%s\")", or_else(root->call, "a call"), root->argument);
    } else {
        rtk_put_format(out, "%s%s", or_else(root->call, "a call"),
                       root->library != NULL ? "()" : "");
    }
}

static void put_caller(rtk_buffer *out, const rtk_root *root)
{
    if (root->caller != NULL) {
        rtk_put_format(out, ", when %s called it", root->caller);
    }
}

static void put_source_change(rtk_buffer *out, const rtk_root *root)
{
    if (root->source[0] == NULL) {
        rtk_put_string(out, "the sides were built from different source here");
    } else if (root->source[0][0] == '\0' || root->source[1][0] == '\0') {
        rtk_put_format(out, "only the %s side's source has this line",
                       root->source[0][0] != '\0' ? "left" : "right");
    } else {
        rtk_put_format(out, "this line differs: the left has `%s` and the right `%s`",
                       root->source[0], root->source[1]);
    }
}

static void put_code(rtk_buffer *out, const rtk_root *root)
{
    switch (root->form) {
    case RTK_FORM_OTHER_SOURCE:
        put_source_change(out, root);
        return;
    case RTK_FORM_LIBRARY_CALL:
        put_call(out, root);
        rtk_put_format(out, " in %s gave different results for equal arguments",
                       or_else(root->library, "a library"));
        put_caller(out, root);
        return;
    case RTK_FORM_INITIAL_VALUE:
        rtk_put_format(out, "%s starts with another value in each build",
                       or_else(root->name, "a global"));
        return;
    case RTK_FORM_OTHER_VARIABLE:
        rtk_put_string(out, "one read got another variable in each build, as a read past the end "
                            "of an array does");
        return;
    case RTK_FORM_LONE_LINE:
        rtk_put_format(out, "only the %s side's build has code for this line",
                       rtk_chain_side_name(root->side));
        return;
    case RTK_FORM_OTHER_BRANCH:
        rtk_put_string(out, "the sides' code went different ways on equal inputs");
        break;
    default:
        rtk_put_string(out, "the sides' code turned equal inputs into different results");
    }
    if (root->instructions[0] != NULL && root->instructions[1] != NULL &&
        strcmp(root->instructions[0], root->instructions[1]) != 0) {
        rtk_put_format(out, ": the left ran %s and the right %s", root->instructions[0],
                       root->instructions[1]);
    }
}

static void put_cause(rtk_buffer *out, const rtk_root *root)
{
    const char *side = rtk_chain_side_name(root->side);
    switch (root->kind) {
    case RTK_ROOT_ENVIRONMENT:
        if (root->form == RTK_FORM_COMMAND_LINE) {
            rtk_put_string(out, "the sides were started with different arguments or variables");
        } else {
            put_call(out, root);
            rtk_put_string(out, " gave another answer");
            put_caller(out, root);
        }
        break;
    case RTK_ROOT_UNINITIALISED:
        rtk_put_format(out, "nothing had set %s, so it held whatever was %s before",
                       or_else(root->name, "the value that is read"),
                       root->form == RTK_FORM_LOCAL ? "on the stack" : "in that memory");
        break;
    case RTK_ROOT_FREED:
        rtk_put_format(out, "the %s read %s after its block was freed", side,
                       or_else(root->name, "a value"));
        break;
    case RTK_ROOT_ADDRESS:
        rtk_put_format(
            out,
            root->form == RTK_FORM_STORED
                ? "%s holds an address, and the sides keep the object in different places"
                : "the result depends on the address in %s, and the sides keep the object in "
                  "different places",
            or_else(root->name, "a pointer"));
        break;
    case RTK_ROOT_FP_MODE:
        rtk_put_format(
            out,
            "equal floats were rounded differently, because the %s has another floating-point mode",
            side);
        break;
    case RTK_ROOT_RACE:
        rtk_put_format(
            out,
            "another thread writes %s: on one side before this read, and on the other after it",
            or_else(root->name, "this value"));
        break;
    default:
        if (root->form == RTK_FORM_JOINED) {
            rtk_put_format(
                out, "the %s wrote %s here, and the save that the other side joined from lacks it",
                side, or_else(root->name, "a value"));
            break;
        }
        rtk_put_format(
            out,
            root->form == RTK_FORM_REBUILT
                ? "a load on the %s did not put %s back as it was when the state was saved"
                : "a rollback on the %s did not restore %s, which kept its value from the "
                  "abandoned frames",
            side, or_else(root->name, "a value"));
    }
}

void rtk_put_root_sentence(rtk_buffer *out, const rtk_root *root)
{
    if (root->kind == RTK_ROOT_CODE) {
        put_code(out, root);
    } else {
        put_cause(out, root);
    }
    if (!root->is_sure) {
        rtk_put_format(out, ". It is in %s, but the line is a best guess",
                       or_else(root->stack.calls[0].function, "this function"));
    }
}

const char *rtk_root_advice(const rtk_root *root)
{
    static const char *const advice[] = {
        [RTK_ROOT_ENVIRONMENT] = ("keep this out of the game's state, or pass it in as an input; "
                                  "the chain shows how it gets there"),
        [RTK_ROOT_UNINITIALISED] = "set the value where the object is made",
        [RTK_ROOT_FREED] =
            "clear every pointer to the block before it is freed, or keep an id in their place",
        [RTK_ROOT_ADDRESS] = "order, hash and store by an id, not by an address",
        [RTK_ROOT_FP_MODE] =
            "set the floating-point mode at the start of each frame, and after each load",
        [RTK_ROOT_RACE] = "give the job a copy of what it reads, or wait for it before the write",
        [RTK_ROOT_NOT_RESTORED] = "save and load this value with the rest of the state"};
    return advice[root->kind];
}
