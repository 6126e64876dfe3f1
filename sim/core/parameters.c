/* Reads parameters from a flag, and carries them in a log as rows of a name and a value. */
#include "sim/core/parameters.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { NAME_SIZE = 16, LIST_SIZE = SIM_MOST_PARAMETERS * (NAME_SIZE + 2) };

typedef struct parameter_row {
    char name[NAME_SIZE];
    uint32_t value;
} parameter_row;

static const retick_field row_fields[] = {
    RETICK_FIELD(parameter_row, name, RETICK_STRING, 0),
    RETICK_FIELD(parameter_row, value, RETICK_U32, 0),
};

static size_t count_of(const sim_parameter *list)
{
    size_t count = 0;
    while (list != NULL && list[count].name != NULL) {
        count++;
    }
    return count;
}

static bool set_value(const sim_parameter *list, const char *name, uint64_t value, uint32_t *values,
                      sim_error *error)
{
    char known[LIST_SIZE] = "";
    for (size_t i = 0; i < count_of(list); i++) {
        if (strcmp(list[i].name, name) == 0) {
            values[i] = (uint32_t)value;
            return value <= list[i].most ||
                   sim_fail(error, "the parameter %s takes 0 to %" PRIu32, name, list[i].most);
        }
        const size_t used = strlen(known);
        snprintf(known + used, sizeof known - used, "%s%s", i > 0 ? ", " : "", list[i].name);
    }
    if (known[0] == '\0') {
        return sim_fail(error, "there is no parameter '%s'; these rules have none", name);
    }
    return sim_fail(error, "there is no parameter '%s'; choose from %s", name, known);
}

/* Reads the NAME=VALUE at the start of `*text`, and moves past it. */
static bool read_change(const sim_parameter *list, const char **text, uint32_t *values,
                        sim_error *error)
{
    const size_t length = strcspn(*text, "=,");
    const char *digits = *text + length + ((*text)[length] == '=');
    const char *end = digits + strspn(digits, "0123456789");
    if (end == digits || (*end != ',' && *end != '\0')) {
        return sim_fail(error, "--set takes NAME=NUMBER, with commas between several, not '%s'",
                        *text);
    }
    char name[2 * NAME_SIZE];
    snprintf(name, sizeof name, "%.*s", (int)length, *text);
    const uint64_t value = strtoull(digits, NULL, 10);
    *text = end + (*end == ',');
    if (strcmp(name, "all") == 0) {
        memset(values, 0, count_of(list) * sizeof *values);
        return value == 0 || sim_fail(error, "--set all takes only 0");
    }
    return set_value(list, name, value, values, error);
}

bool sim_parameters_choose(const sim_parameter *list, const char *changes, uint32_t *values,
                           sim_error *error)
{
    for (size_t i = 0; i < count_of(list); i++) {
        values[i] = list[i].usual;
    }
    while (changes != NULL && *changes != '\0') {
        if (!read_change(list, &changes, values, error)) {
            return false;
        }
    }
    return true;
}

bool sim_parameters_exchange(const sim_parameter *list, retick_recorder *recorder, uint32_t *values,
                             sim_error *error)
{
    const retick_table table =
        retick_define(recorder, "parameters", RETICK_INPUT, row_fields, RETICK_COUNT(row_fields));
    parameter_row rows[SIM_MOST_PARAMETERS] = {0};
    size_t count = 0;
    for (size_t i = 0; i < count_of(list); i++) {
        if (values[i] != 0 && !retick_replaying(recorder)) {
            snprintf(rows[count].name, NAME_SIZE, "%s", list[i].name);
            rows[count++].value = values[i];
        }
        values[i] = 0;
    }
    count = retick_input(recorder, table, rows, count, SIM_MOST_PARAMETERS, sizeof *rows);
    for (size_t i = 0; i < count; i++) {
        rows[i].name[NAME_SIZE - 1] = '\0';
        if (!set_value(list, rows[i].name, rows[i].value, values, error)) {
            return false;
        }
    }
    return true;
}
