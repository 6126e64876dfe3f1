/* A failure that needs "arm, then fire" comes back with every unit and target. Knowing which values
 * do not matter lets later matches be counted to it without being minimised, and tells two crashes
 * apart, which have no line to be told by. */
#include "replay/soak/trigger.h"

#include "record/base/hash.h"

enum { MAX_VALUES_TRIED = 32, TRIES_OF_VALUE = 2 };

typedef struct loosening {
    const rtk_soak_match *match;
    rtk_named_log log;
    const rtk_trial_setup *sides;
    const rtk_fault *fault;
} loosening;

static uint64_t value_key(const rtk_input_value *value)
{
    return rtk_mix(value->place, rtk_hash_bytes(value->bytes.data, value->bytes.size));
}

/* Changes the value wherever the match has it, since two inputs may need only to agree. */
static bool substitute(rtk_soak_match *changed, const rtk_soak_match *match, uint64_t key,
                       rtk_span other)
{
    *changed = (rtk_soak_match){.schema = match->schema, .frame_count = match->frame_count};
    bool ok = true;
    for (size_t i = 0; ok && i < match->inputs.count; i++) {
        rtk_match_input input = match->inputs.items[i];
        rtk_input_values values;
        rtk_input_values_list(&values, match->schema, &input);
        uint32_t at = 0;
        while (at < values.count && value_key(&values.items[at]) != key) {
            at++;
        }
        ok = (at == values.count ||
              rtk_input_replace(&input, values.items[at].bytes, other, &changed->arena)) &&
             RTK_LIST_ADD(&changed->inputs, input);
    }
    return ok;
}

static bool still_fails(const loosening *work, uint64_t key, rtk_span other)
{
    rtk_soak_match changed;
    rtk_scratch scratch = {0};
    rtk_error ignored;
    rtk_trial trial;
    rtk_fault fault = *work->fault;
    const rtk_named_log log = {rtk_scratch_path(&scratch, "rtk", &ignored), work->log.name};
    const bool fails =
        substitute(&changed, work->match, key, other) && log.path != NULL &&
        rtk_soak_match_write(&changed, changed.frame_count, work->log, log.path, &ignored) &&
        rtk_trial_run(work->sides, log, &fault, &scratch, &trial, &ignored) && trial.shows_fault;
    rtk_soak_match_free(&changed);
    rtk_scratch_close(&scratch);
    return fails;
}

/* The values tried lie far apart among those seen. */
static bool is_loose(const loosening *work, const rtk_input_value *value,
                     const rtk_seen_place *seen)
{
    const size_t count = seen != NULL ? seen->values.count : 0;
    for (size_t i = 0; i < TRIES_OF_VALUE && i + 1 < count; i++) {
        size_t index = i * count / TRIES_OF_VALUE;
        if (rtk_span_equal(seen->values.items[index].bytes, value->bytes)) {
            index = (index + 1) % count;
        }
        if (still_fails(work, value_key(value), seen->values.items[index].bytes)) {
            return true;
        }
    }
    return false;
}

bool rtk_trigger_loosen(rtk_trigger *trigger, const rtk_game_inputs *game, rtk_named_log log,
                        const rtk_trial_setup *sides, const rtk_fault *fault)
{
    const rtk_soak_match *match = &trigger->match;
    const loosening work = {match, log, sides, fault};
    rtk_number_map tried = {0};
    for (size_t i = rtk_soak_match_setup_count(match); i < match->inputs.count; i++) {
        rtk_input_values values;
        rtk_input_values_list(&values, match->schema, &match->inputs.items[i]);
        for (uint32_t k = 0; k < values.count && tried.count < MAX_VALUES_TRIED; k++) {
            const rtk_input_value *value = &values.items[k];
            if (value->is_single && !rtk_control_cancelled(&sides->control) &&
                rtk_number_map_add(&tried, value_key(value)) &&
                is_loose(&work, value, rtk_seen_at(&game->seen, value->place))) {
                rtk_number_map_add(&trigger->loose, value_key(value));
            }
        }
    }
    const bool ok = !tried.failed && !trigger->loose.failed;
    rtk_number_map_free(&tried);
    return ok;
}

static bool fits(const rtk_trigger *trigger, const rtk_input_values *wanted,
                 const rtk_match_input *input)
{
    rtk_input_values values;
    rtk_input_values_list(&values, trigger->match.schema, input);
    bool is_alike = values.count == wanted->count;
    for (uint32_t i = 0; is_alike && i < values.count; i++) {
        const rtk_input_value *value = &wanted->items[i];
        is_alike = values.items[i].place == value->place &&
                   (!value->is_single || rtk_span_equal(values.items[i].bytes, value->bytes) ||
                    rtk_number_map_get(&trigger->loose, value_key(value)) != 0);
    }
    return is_alike;
}

bool rtk_trigger_is_in(const rtk_trigger *trigger, const rtk_soak_match *match)
{
    const rtk_soak_match *needed = &trigger->match;
    size_t at = rtk_soak_match_setup_count(match);
    bool is_in = needed->schema == match->schema;
    for (size_t i = rtk_soak_match_setup_count(needed); is_in && i < needed->inputs.count; i++) {
        rtk_input_values wanted;
        rtk_input_values_list(&wanted, needed->schema, &needed->inputs.items[i]);
        while (at < match->inputs.count && !fits(trigger, &wanted, &match->inputs.items[at])) {
            at++;
        }
        is_in = at++ < match->inputs.count;
    }
    return is_in;
}

void rtk_trigger_free(rtk_trigger *trigger)
{
    rtk_soak_match_free(&trigger->match);
    rtk_number_map_free(&trigger->loose);
}
