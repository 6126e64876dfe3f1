/* For a desync, conditions are found that reproduce each peer's log, the second as near to the
 * first as can be. What still differs between them is the cause, and bisecting the two gives the
 * root. */
#include "replay/triage/diagnose.h"

#include "diff/finding/chain_text.h"
#include "diff/finding/json.h"
#include "diff/finding/sentences.h"
#include "replay/hunt/reproduce.h"
#include "replay/symbols/symbols.h"
#include "replay/triage/crash.h"
#include "support/text/escape.h"

#include <inttypes.h>

enum { SIGNAL_SIZE = 64 };

typedef struct replayed_peer {
    rtk_opened_log log;
    rtk_build_launch program;
    rtk_reproduce_options options;
    rtk_reproduction match;
} replayed_peer;

/* It is large. */
typedef struct diagnosing {
    const rtk_diagnosis_options *options;
    const rtk_incident *incident;
    rtk_diagnosis *diagnosis;
    uint32_t cpu;
    replayed_peer peers[RTK_SIDES];
    rtk_bisection bisection;
    rtk_error error;
} diagnosing;

/* Empties `text`. */
static void set_text(diagnosing *work, rtk_diagnosis_text which, rtk_buffer *text)
{
    work->diagnosis->texts[which] =
        text->size > 0 ? rtk_finding_copy(&work->diagnosis->store, rtk_buffer_string(text)) : NULL;
    rtk_buffer_free(text);
}

static void say(diagnosing *work, const char *sentence)
{
    rtk_diagnosis *diagnosis = work->diagnosis;
    const char *field = work->incident->is_crash ? "" : work->incident->match->field;
    diagnosis->texts[RTK_DIAGNOSIS_SENTENCE] = rtk_finding_copy(&diagnosis->store, sentence);
    diagnosis->texts[RTK_DIAGNOSIS_IDENTITY] =
        rtk_finding_format(&diagnosis->store, "%s: %s", field, sentence);
}

/* A line keeps its function and its text from build to build, but not its number. */
static void set_place(diagnosing *work, const rtk_call *call, const rtk_excerpt *excerpt,
                      const char *kind)
{
    rtk_buffer text = {0};
    rtk_put_call(&text, call);
    set_text(work, RTK_DIAGNOSIS_PLACE, &text);
    const int32_t index = call->line - excerpt->first_line;
    if (index >= 0 && (uint32_t)index < excerpt->line_count) {
        rtk_put_string(&text, excerpt->lines[index] + strspn(excerpt->lines[index], " \t"));
    }
    set_text(work, RTK_DIAGNOSIS_SOURCE, &text);
    const char *source = work->diagnosis->texts[RTK_DIAGNOSIS_SOURCE];
    rtk_put_format(&text, "%s in %s: ", kind, call->function != NULL ? call->function : "?");
    if (source != NULL) {
        rtk_put_string(&text, source);
    } else {
        rtk_put_short_place(&text, call);
    }
    set_text(work, RTK_DIAGNOSIS_IDENTITY, &text);
}

static void put_log_word(rtk_buffer *out, const char *path)
{
    rtk_put_shell_word(out, *path == '-' ? " ./" : " ", path);
}

static bool open_peer(diagnosing *work, rtk_side side)
{
    const rtk_peer *peer = work->incident->peers[side];
    replayed_peer *replayed = &work->peers[side];
    const rtk_build_file *program =
        rtk_builds_find(work->options->builds, peer->program, peer->build,
                        peer->facts[RTK_FACT_BUILD_ID], &work->error);
    if (program == NULL ||
        !rtk_build_launch_init(&replayed->program, program, work->options->words, &work->error) ||
        !rtk_opened_log_open(&replayed->log, peer->path, &work->error)) {
        return false;
    }
    rtk_hunt_options *hunt = &replayed->options.hunt;
    *hunt = work->options->hunt;
    hunt->log = replayed->log.log_path;
    hunt->log_name = peer->path;
    hunt->program = &replayed->program.launch;
    hunt->compare.has_to = !work->incident->is_crash;
    hunt->compare.to = work->incident->frame;
    replayed->options.cpu = work->cpu;
    return true;
}

static void describe_crash(diagnosing *work, const rtk_crash *crash, const char *command)
{
    char signal[SIGNAL_SIZE];
    rtk_buffer text = {0};
    rtk_signal_describe(crash->run.exit.signal, signal, sizeof signal);
    say(work, signal);
    rtk_put_format(&text, "%.*s", (int)strcspn(signal, ","), signal);
    set_text(work, RTK_DIAGNOSIS_CAUSE, &text);
    if (crash->stack.depth > 0) {
        set_place(work, rtk_stack_site(&crash->stack), &crash->excerpt, "crash");
        rtk_put_json(&text, rtk_stack_json(crash->stack), 0);
        set_text(work, RTK_DIAGNOSIS_JSON, &text);
    }
    rtk_put_string(&text, "retick replay");
    put_log_word(&text, work->incident->peers[RTK_RIGHT]->path);
    rtk_put_format(&text, " -- %s", command);
    set_text(work, RTK_DIAGNOSIS_COMMAND, &text);
}

/* As the program is, and then under the conditions of the player's machine. */
static bool diagnose_crash(diagnosing *work)
{
    const replayed_peer *peer = &work->peers[RTK_RIGHT];
    const rtk_hunt_options *hunt = &peer->options.hunt;
    const rtk_control control = {.timeout_seconds = hunt->timeout_seconds,
                                 .idle_seconds = hunt->idle_seconds};
    const rtk_named_log log = {hunt->log, hunt->log_name};
    rtk_staged_run staged = {0};
    rtk_buffer command = {0};
    rtk_crash crash;
    bool ok =
        rtk_crash_replay(&crash, log, hunt->program, &control, hunt->source_root, &work->error);
    if (ok && crash.run.outcome == RTK_RUN_DONE) {
        rtk_conditions conditions = {0};
        rtk_pins *pins = &work->peers[RTK_RIGHT].match.pins;
        rtk_conditions_of_machine(&conditions, work->incident->peers[RTK_RIGHT]->facts);
        rtk_pins_init(pins, hunt->program);
        rtk_put_pinned_command(&command, pins, &conditions);
        rtk_crash_free(&crash);
        ok = rtk_staged_run_init(&staged, pins, &conditions, NULL, work->cpu, &work->error) &&
             rtk_crash_replay(&crash, log, &staged.launch, &control, hunt->source_root,
                              &work->error);
    } else {
        rtk_put_launch_command(&command, hunt->program);
    }
    if (ok && crash.run.outcome == RTK_RUN_CRASHED) {
        describe_crash(work, &crash, rtk_buffer_string(&command));
    } else if (ok && rtk_run_failed(&crash.run)) {
        work->error = crash.run.error;
        ok = false;
    } else if (ok) {
        say(work,
            "it does not repeat: the game was killed, or crashed for a reason outside its log");
    }
    rtk_crash_free(&crash);
    rtk_staged_run_free(&staged);
    rtk_buffer_free(&command);
    return ok;
}

static bool deepen(diagnosing *work, const rtk_conditioned_side sides[RTK_SIDES])
{
    const rtk_finding *finding = &work->bisection.finding;
    if (!rtk_bisect_conditions(&work->peers[RTK_RIGHT].options.hunt, sides, &work->bisection,
                               &work->error)) {
        return false;
    }
    if (finding->result != RTK_DIVERGED) {
        return true;
    }
    rtk_buffer text = {0};
    const rtk_root *root = &finding->chain.root;
    if (root->kind != RTK_ROOT_NONE) {
        rtk_put_root_sentence(&text, root);
        set_text(work, RTK_DIAGNOSIS_SENTENCE, &text);
    }
    if (rtk_finding_call(finding) != NULL) {
        const char *identity = work->diagnosis->texts[RTK_DIAGNOSIS_IDENTITY];
        const bool has_root = root->kind != RTK_ROOT_NONE;
        /* Without a root, the line is only where the cause surfaces. */
        set_place(work, rtk_finding_call(finding),
                  has_root ? &root->excerpt : &finding->first.site.excerpt,
                  has_root ? rtk_root_kind_name(root->kind) : identity);
    }
    rtk_put_json(&text, rtk_finding_json(finding), 0);
    set_text(work, RTK_DIAGNOSIS_JSON, &text);
    rtk_put_string(&text, "retick bisect");
    put_log_word(&text, work->incident->peers[RTK_RIGHT]->path);
    rtk_put_shell_word(&text, " --left ", finding->sides[RTK_LEFT].name);
    rtk_put_shell_word(&text, " --right ", finding->sides[RTK_RIGHT].name);
    set_text(work, RTK_DIAGNOSIS_COMMAND, &text);
    return true;
}

/* False if the sides are alike. */
static bool name_causes(diagnosing *work, const rtk_conditioned_side sides[RTK_SIDES])
{
    static const uint32_t facts[RTK_VARY_COUNT] = {[RTK_VARY_TIME_ZONE] = 1 << RTK_FACT_TIME_ZONE,
                                                   [RTK_VARY_CPU_COUNT] = 1 << RTK_FACT_CPU_COUNT,
                                                   [RTK_VARY_CPU_FEATURES] =
                                                       1 << RTK_FACT_CPU_FEATURES,
                                                   [RTK_VARY_LOCALE] = 1 << RTK_FACT_LOCALE};
    rtk_buffer causes = {0};
    for (rtk_variation each = RTK_VARY_NOTHING; each < RTK_VARY_COUNT; each++) {
        if (rtk_conditions_differ_in(sides[0].conditions, sides[1].conditions, each)) {
            rtk_put_format(&causes, "%s%s", causes.size > 0 ? " and " : "",
                           rtk_cause_name(rtk_experiment_defs[each].cause));
            work->diagnosis->facts |= facts[each];
        }
    }
    const rtk_peer *const *peers = work->incident->peers;
    if (causes.size == 0 && peers[RTK_LEFT] != NULL &&
        strcmp(work->peers[RTK_LEFT].program.words[0], work->peers[RTK_RIGHT].program.words[0]) !=
            0) {
        rtk_put_string(&causes, "build");
        work->diagnosis->facts |= 1 << RTK_FACT_BUILD_ID;
    }
    set_text(work, RTK_DIAGNOSIS_CAUSE, &causes);
    const char *cause = work->diagnosis->texts[RTK_DIAGNOSIS_CAUSE];
    if (cause != NULL) {
        say(work, rtk_finding_format(&work->diagnosis->store, "the peers differ in %s", cause));
    }
    return cause != NULL;
}

static bool diagnose_desync(diagnosing *work, bool is_deep)
{
    replayed_peer *left = &work->peers[RTK_LEFT];
    replayed_peer *right = &work->peers[RTK_RIGHT];
    const bool is_lone = work->incident->peers[RTK_LEFT] == NULL;
    if (!is_lone) {
        rtk_conditions_of_machine(&left->options.base, work->incident->peers[RTK_LEFT]->facts);
        if (!open_peer(work, RTK_LEFT) ||
            !rtk_reproduce(&left->options, &left->match, &work->error)) {
            return false;
        }
        right->options.base = left->match.conditions;
    }
    if (!rtk_reproduce(&right->options, &right->match, &work->error)) {
        return false;
    }
    rtk_conditioned_side sides[RTK_SIDES] = {
        {is_lone ? &right->match.pins : &left->match.pins, &right->options.base},
        {&right->match.pins, &right->match.conditions}};
    if (right->match.is_unstable || left->match.is_unstable) {
        sides[RTK_LEFT] = sides[RTK_RIGHT];
        say(work, "two replays differ with nothing varied");
        work->diagnosis->texts[RTK_DIAGNOSIS_CAUSE] = rtk_cause_name(RTK_CAUSE_UNSTABLE);
    } else if (!right->match.is_found || !(is_lone || left->match.is_found)) {
        say(work, "no condition that was tried reproduces a peer's log");
        return true;
    } else if (!name_causes(work, sides)) {
        say(work, is_lone ? "this log replays; the peer that differed sent none"
                          : "both logs replay, so the peers were given different inputs");
        return true;
    }
    work->diagnosis->can_deepen = !is_deep;
    return !is_deep || deepen(work, sides);
}

void rtk_diagnose(const rtk_diagnosis_options *options, const rtk_incident *incident, bool is_deep,
                  uint32_t cpu, rtk_diagnosis *diagnosis)
{
    diagnosing *work = rtk_allocate(NULL, sizeof *work);
    memset(diagnosis, 0, sizeof *diagnosis);
    if (work == NULL) {
        diagnosis->texts[RTK_DIAGNOSIS_IDENTITY] = "out of memory";
        diagnosis->texts[RTK_DIAGNOSIS_SENTENCE] = "out of memory";
        diagnosis->is_trouble = true;
        return;
    }
    work->options = options;
    work->incident = incident;
    work->diagnosis = diagnosis;
    work->cpu = cpu;
    if (!open_peer(work, RTK_RIGHT) ||
        !(incident->is_crash ? diagnose_crash(work) : diagnose_desync(work, is_deep))) {
        diagnosis->texts[RTK_DIAGNOSIS_SENTENCE] =
            rtk_finding_format(&diagnosis->store, "not replayed: %s", work->error.message);
        diagnosis->texts[RTK_DIAGNOSIS_IDENTITY] = diagnosis->texts[RTK_DIAGNOSIS_SENTENCE];
        diagnosis->is_trouble = true;
    }
    rtk_bisection_free(&work->bisection);
    for (size_t side = 0; side < RTK_SIDES; side++) {
        rtk_reproduction_free(&work->peers[side].match);
        rtk_opened_log_close(&work->peers[side].log);
    }
    rtk_release(NULL, work);
}
