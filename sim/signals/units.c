/* What a unit does in one beat. */
#include "sim/signals/units.h"

#include "sim/core/random.h"
#include "sim/signals/structures.h"

enum {
    CHUNK_UNITS = 64,
    LOOK_AHEAD = 2,
    HANDLING_BEATS = 2, /* to pick up or to put down */
    LADEN_BEATS = 1     /* between steps, so that a load halves the speed */
};

void signals_unit_begin(signals_unit *unit, signals_task task, uint32_t item)
{
    static const uint8_t patience[SIGNALS_TASKS] = {
        [SIGNALS_WANDER] = 3, [SIGNALS_FETCH] = 80, [SIGNALS_DELIVER] = 160};
    unit->task = (uint8_t)task;
    unit->item = (uint16_t)item;
    unit->patience = patience[task];
    unit->course = SIGNALS_CLIMBING;
    unit->target = hex_at(0, 0);
}

static void step(const signals_world *world, signals_unit *unit, uint32_t direction)
{
    const hex next = hex_neighbour(unit->tile, direction);
    if (signals_map_open(&world->field.map, next)) {
        unit->tile = next;
    }
    unit->rest = unit->task == SIGNALS_DELIVER ? LADEN_BEATS : 0;
}

static bool is_wanted(const signals_world *world, uint32_t item, hex tile)
{
    return signals_field_reaches(&world->field, signals_pull_type(item), tile);
}

/* Either signal of an item suggests hauling it, if it is both offered and wanted. */
static void choose_goal(const signals_world *world, signals_unit *unit, uint64_t bits)
{
    const uint32_t type = signals_field_draw(&world->field, unit->tile, bits);
    const uint32_t item = signals_type_item(type);
    if (type != SIGNALS_NO_TYPE &&
        signals_field_reaches(&world->field, signals_push_type(item), unit->tile) &&
        is_wanted(world, item, unit->tile)) {
        signals_unit_begin(unit, SIGNALS_FETCH, item);
    } else {
        signals_unit_begin(unit, SIGNALS_WANDER, 0);
    }
}

/* Whether the structure on a tile has the item that the unit fetches, or room for its load. */
static bool serves(const signals_world *world, const signals_unit *unit, hex tile)
{
    const signals_structure *structure = signals_structure_on(world, tile);
    if (structure == NULL) {
        return false;
    }
    if (unit->task == SIGNALS_FETCH) {
        return signals_structure_pushes(structure) &&
               signals_structure_product(structure) == unit->item;
    }
    return signals_structure_pulls(structure) && structure->item == unit->item;
}

static uint32_t type_followed(const signals_unit *unit)
{
    return unit->task == SIGNALS_FETCH ? signals_push_type(unit->item)
                                       : signals_pull_type(unit->item);
}

/* Returns HEX_HERE if there is nothing to follow. Sums of signals, faded signals and modifiers all
 * make peaks where nothing is to be had. One emitter's paths have none, so on such a peak the unit
 * picks the strongest and keeps to it. */
static uint32_t steer(const signals_world *world, signals_unit *unit)
{
    const signals_field *field = &world->field;
    if (unit->course == SIGNALS_HOMING && serves(world, unit, unit->target)) {
        const uint32_t direction = signals_field_toward(field, unit->target, unit->tile);
        if (direction != HEX_HERE) {
            return direction;
        }
    }
    unit->course = SIGNALS_CLIMBING;
    const uint32_t type = type_followed(unit);
    const uint32_t direction = signals_field_climb(field, type, unit->tile);
    if (direction != HEX_HERE || !signals_field_strongest(field, type, unit->tile, &unit->target)) {
        return direction;
    }
    unit->course = SIGNALS_HOMING;
    return signals_field_toward(field, unit->target, unit->tile);
}

static void pursue(const signals_world *world, signals_unit *unit, uint32_t stray_direction)
{
    const bool laden = unit->task == SIGNALS_DELIVER;
    if (serves(world, unit, unit->tile)) {
        if (laden || is_wanted(world, unit->item, unit->tile)) {
            unit->course = SIGNALS_ARRIVED;
        } else {
            signals_unit_begin(unit, SIGNALS_WANDER, 0);
        }
        return;
    }
    const uint32_t direction = steer(world, unit);
    if (direction == HEX_HERE && !laden) {
        signals_unit_begin(unit, SIGNALS_WANDER, 0);
        return;
    }
    step(world, unit, direction == HEX_HERE ? stray_direction : direction);
    unit->patience--;
}

static void move(const signals_world *world, signals_unit *unit)
{
    if (unit->rest > 0) {
        unit->rest--;
        return;
    }
    const uint64_t bits = sim_hash(world->seed, unit->id, world->field.now);
    const uint32_t stray_direction = sim_below(bits, HEX_DIRECTIONS);
    if (unit->task != SIGNALS_WANDER) {
        pursue(world, unit, stray_direction);
    } else if (unit->patience > 0) {
        step(world, unit, stray_direction);
        unit->patience--;
    } else {
        choose_goal(world, unit, bits);
    }
}

static signals_share due_now(const signals_world *world)
{
    return signals_share_now(world, world->unit_count, SIGNALS_BEAT_TICKS);
}

/* Asks for what a unit will read in two stages, since a structure's place must arrive first. */
static void expect_far(const signals_world *world, const signals_unit *unit)
{
    if (unit->rest == 0 && unit->task != SIGNALS_WANDER) {
        SIGNALS_PREFETCH(&world->structure_on[signals_map_index(&world->field.map, unit->tile)]);
        signals_field_expect(&world->field, type_followed(unit), unit->tile);
    }
}

static void expect_near(const signals_world *world, const signals_unit *unit)
{
    if (unit->rest == 0 && unit->task != SIGNALS_WANDER) {
        SIGNALS_PREFETCH(signals_structure_on(world, unit->tile));
    }
}

static void move_chunk(void *context, size_t begin, size_t end, uint32_t worker)
{
    (void)worker;
    const signals_world *world = context;
    signals_unit *due = &world->units[due_now(world).first];
    for (size_t i = begin; i < end; i++) {
        if (i + 2 * LOOK_AHEAD < end) {
            expect_far(world, &due[i + 2 * LOOK_AHEAD]);
        }
        if (i + LOOK_AHEAD < end) {
            expect_near(world, &due[i + LOOK_AHEAD]);
        }
        move(world, &due[i]);
    }
}

void signals_units_move(signals_world *world, sim_pool *pool)
{
    const signals_share share = due_now(world);
    sim_pool_run(pool, share.end - share.first, CHUNK_UNITS, move_chunk, world);
}

static void exchange(signals_world *world, signals_unit *unit)
{
    signals_structure *structure = signals_structure_on(world, unit->tile);
    if (unit->task == SIGNALS_FETCH) {
        structure->output--;
        world->totals.picked_up++;
        signals_unit_begin(unit, SIGNALS_DELIVER, unit->item);
    } else {
        structure->input++;
        world->totals.delivered++;
        signals_unit_begin(unit, SIGNALS_WANDER, 0);
    }
    unit->rest = HANDLING_BEATS;
    signals_structure_announce(world, structure);
}

void signals_units_haul(signals_world *world)
{
    const signals_share share = due_now(world);
    for (uint32_t row = share.first; row < share.end; row++) {
        signals_unit *unit = &world->units[row];
        if (unit->course == SIGNALS_ARRIVED) {
            /* A lower id may have taken the last item, or the last room. */
            unit->course = SIGNALS_CLIMBING;
            if (serves(world, unit, unit->tile)) {
                exchange(world, unit);
            }
        } else if (unit->task != SIGNALS_WANDER && unit->patience == 0) {
            world->totals.lost += unit->task == SIGNALS_DELIVER;
            signals_unit_begin(unit, SIGNALS_WANDER, 0);
        }
    }
}
