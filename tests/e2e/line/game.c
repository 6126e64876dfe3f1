/* The loop around the cases. STYLE in the environment says how the rows are handed over and when
 * the case runs. */
#include "tests/e2e/line/cases.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { FRAMES = 8, FIRST_UNITS = 4, ROOM = 8 };

unit *units;
size_t unit_count;
_Alignas(16) crate crates[2] = {{.id = 1, .weight = 10.5}, {.id = 2}};
retick_recorder *recorder;
volatile int32_t bad;

static const char *style = "";
static retick_table table;
static case_function act;
static sem_t go;

static bool styled(const char *name)
{
    return strcmp(style, name) == 0;
}

static void capture(retick_recorder *capturing, void *user)
{
    static unit scratch[ROOM];
    unit on_stack[ROOM];
    unit *rows = styled("stack-copies") ? on_stack : styled("scratch-copies") ? scratch : units;
    (void)user;
    if (rows != units) {
        memcpy(rows, units, unit_count * sizeof *units);
    }
    if (styled("columns")) {
        /* The heat of the first units, seen as one array of integers. */
        const void *const columns[] = {units};
        retick_columns(capturing, table, columns, 2 * sizeof *units / sizeof units->heat);
    } else if (styled("packed")) {
        retick_rows(capturing, table, crates, RETICK_COUNT(crates), sizeof *crates);
    } else if (styled("given-keys")) {
        for (size_t i = 0; i < unit_count; i++) {
            retick_row(capturing, table, i, &rows[i]);
        }
    } else {
        retick_rows(capturing, table, rows, unit_count, sizeof *rows);
    }
}

static void read_heat(const void *row, retick_value *value, void *user)
{
    (void)user;
    value->integer = ((const unit *)row)->heat;
}

static void define_table(void)
{
    static const retick_field column[] = {RETICK_FIELD_COLUMN("heat", int32_t, RETICK_I32, 0)};
    static const retick_field packed[] = {RETICK_FIELD(crate, id, RETICK_U32, RETICK_KEY),
                                          RETICK_FIELD(crate, weight, RETICK_F64, 0)};
    static const retick_field computed = RETICK_FIELD_READ("heat", RETICK_I32, 0, read_heat);
    retick_field fields[] = {
        RETICK_FIELD(unit, heat, RETICK_I32, 0),
        RETICK_FIELD(unit, id, RETICK_U32, RETICK_KEY),
        RETICK_FIELD(unit, tilt, RETICK_I64, 0),
        RETICK_FIELD(unit, name, RETICK_STRING, 0),
    };
    const uint32_t flags = RETICK_STATE | (styled("declared-copies") ? RETICK_COPIES : 0);
    fields[0] = styled("computed") ? computed : fields[0];
    fields[1] = styled("given-keys") ? (retick_field)RETICK_GIVEN_KEY("id") : fields[1];
    if (styled("columns")) {
        table = retick_define(recorder, "units", flags, column, RETICK_COUNT(column));
    } else if (styled("packed")) {
        table = retick_define(recorder, "crates", flags, packed, RETICK_COUNT(packed));
    } else {
        table = retick_define(recorder, "units", flags, fields, RETICK_COUNT(fields));
    }
}

static void populate(void)
{
    units = calloc(ROOM, sizeof *units);
    if (!units) {
        abort();
    }
    for (; unit_count < FIRST_UNITS; unit_count++) {
        units[unit_count] = (unit){.heat = 100, .id = (uint32_t)unit_count + 1};
    }
}

static void *wait_then_act(void *unused)
{
    sem_wait(&go);
    act();
    return unused;
}

static void run_frames(pthread_t pool)
{
    for (int64_t frame = 0; frame < FRAMES && retick_begin(recorder, frame); frame++) {
        retick_phase(recorder, "act");
        if (frame == BAD_FRAME && styled("pool")) {
            sem_post(&go);
            pthread_join(pool, NULL);
        } else if (frame == BAD_FRAME && !styled("set-up") && !styled("before-open")) {
            act();
        }
        retick_phase(recorder, "rest");
        if (styled("no-capture")) {
            capture(recorder, NULL);
        }
        retick_end(recorder);
    }
}

int main(int count, char **arguments)
{
    pthread_t pool = pthread_self();
    style = getenv("STYLE") ? getenv("STYLE") : "";
    act = count > 1 ? find_case(arguments[1]) : NULL;
    bad = count > 2;
    if (!act || sem_init(&go, 0, 0) != 0 ||
        (styled("pool") && pthread_create(&pool, NULL, wait_then_act, NULL) != 0)) {
        return EXIT_FAILURE;
    }
    if (styled("before-open")) {
        populate();
        act();
    }
    const retick_desc desc = {
        .size = sizeof desc, .program = "cases", .capture = styled("no-capture") ? NULL : capture};
    recorder = retick_open(&desc);
    define_table();
    if (!units) {
        populate();
    }
    if (styled("set-up")) {
        act();
    }
    run_frames(pool);
    /* Where the next block lands shows whether anything else has used the heap. */
    char *next = malloc(BUFSIZ);
    printf("heap %lld\n", (long long)((intptr_t)next - (intptr_t)units));
    free(next);
    return retick_close(recorder) != 0;
}
