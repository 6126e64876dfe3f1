/* Gives each cell to the nearest site, and links the sites whose parishes meet, on land or at sea.
 * A link is kept only if it saves a long way round. */
#include "sim/settlers/proving.h"

#include <stdlib.h>
#include <string.h>

#include "sim/core/fixed.h"
#include "sim/settlers/noise.h"
#include "sim/settlers/site_search.h"

enum { MOST_MEETINGS = 16, LAND_DETOUR_PERCENT = 140, SEA_DETOUR_PERCENT = 330 };

/* Two parishes that meet. It is kept with the lower-numbered site. */
typedef struct meeting {
    uint32_t metres;
    uint32_t site;
    uint32_t other;
    uint32_t sea;
} meeting;

typedef struct meetings {
    meeting *rows; /* MOST_MEETINGS a site */
    uint8_t *counts;
} meetings;

static void note_meeting(const proving *state, meetings *met, uint32_t cell, uint32_t beside)
{
    const world_land *land = &state->world.land;
    const uint32_t a = state->parish[cell];
    const uint32_t b = state->parish[beside];
    const meeting found = {land_metres_between(land, state->sites[a].cell, cell) +
                               land_metres_between(land, state->sites[b].cell, cell),
                           a < b ? a : b, a < b ? b : a, land->biome[beside] == BIOME_SEA};
    meeting *rows = met->rows + (size_t)found.site * MOST_MEETINGS;
    uint8_t *count = &met->counts[found.site];
    meeting *replaced = rows;
    for (meeting *row = rows; row < rows + *count; row++) {
        if (row->other == found.other && row->sea == found.sea) {
            row->metres = found.metres < row->metres ? found.metres : row->metres;
            return;
        }
        replaced = row->metres > replaced->metres ? row : replaced;
    }
    if (*count < MOST_MEETINGS) {
        rows[(*count)++] = found;
    } else if (found.metres < replaced->metres) {
        *replaced = found;
    }
}

/* Spreads the parishes from their sites, over the land or over the sea. Ships may sail between
 * two corners, but nobody walks there. */
static void spread(proving *state, meetings *met, uint32_t *queue, bool sea)
{
    const world_land *land = &state->world.land;
    size_t count = 0;
    for (uint32_t site = 0; site < state->site_count; site++) {
        state->parish[state->sites[site].cell] = site;
        queue[count++] = state->sites[site].cell;
    }
    for (size_t next = 0; next < count; next++) {
        const uint32_t cell = queue[next];
        const int64_t x = cell % land->width;
        const int64_t y = cell / land->width;
        for (uint32_t direction = 0; direction < LAND_DIRECTIONS; direction += sea ? 1 : 2) {
            const uint32_t beside = land_neighbour(land, cell, direction);
            if (!land_contains(land, x + land_step_x[direction], y + land_step_y[direction]) ||
                (land->biome[beside] == BIOME_SEA) != sea) {
                continue;
            }
            if (state->parish[beside] == WORLD_NONE) {
                state->parish[beside] = state->parish[cell];
                queue[count++] = beside;
            } else if (state->parish[beside] != state->parish[cell]) {
                note_meeting(state, met, cell, beside);
            }
        }
    }
}

static int compare_meetings(const void *left, const void *right)
{
    const meeting *a = left;
    const meeting *b = right;
    const uint64_t keys[4] = {
        (uint64_t)a->sea << 32 | a->metres, (uint64_t)b->sea << 32 | b->metres,
        (uint64_t)a->site << 32 | a->other, (uint64_t)b->site << 32 | b->other};
    return keys[0] != keys[1] ? compare_packed_keys(&keys[0], &keys[1])
                              : compare_packed_keys(&keys[2], &keys[3]);
}

static void add_link(proving *state, const meeting *met)
{
    const uint32_t end = 2 * state->link_count;
    state->links[state->link_count++] = (proving_link){met->metres, WORLD_NONE, (uint8_t)met->sea};
    state->ends[end] = (proving_end){met->other, state->sites[met->site].first_end};
    state->ends[end + 1] = (proving_end){met->site, state->sites[met->other].first_end};
    state->sites[met->site].first_end = end;
    state->sites[met->other].first_end = end + 1;
}

static bool are_linked(const proving *state, uint32_t site, uint32_t other)
{
    for (uint32_t end = state->sites[site].first_end; end != WORLD_NONE;
         end = state->ends[end].next) {
        if (state->ends[end].far_site == other) {
            return true;
        }
    }
    return false;
}

static bool keep_short_cuts(proving *state, meetings *met)
{
    size_t count = 0;
    for (uint32_t site = 0; site < state->site_count; site++) {
        memmove(met->rows + count, met->rows + (size_t)site * MOST_MEETINGS,
                met->counts[site] * sizeof *met->rows);
        count += met->counts[site];
    }
    qsort(met->rows, count, sizeof *met->rows, compare_meetings);
    state->links = calloc(count + 1, sizeof *state->links);
    state->ends = calloc(2 * count + 1, sizeof *state->ends);
    if (state->links == NULL || state->ends == NULL) {
        return false;
    }
    for (const meeting *row = met->rows; row < met->rows + count; row++) {
        const int64_t detour =
            (int64_t)row->metres * (row->sea ? SEA_DETOUR_PERCENT : LAND_DETOUR_PERCENT) / 100;
        site_search_from(state, row->site, OVER_LINKS, (uint32_t)sim_clamp(detour, 0, INT32_MAX));
        if (state->search.cost[row->other] == WORLD_NONE &&
            !are_linked(state, row->site, row->other)) {
            add_link(state, row);
        }
    }
    return true;
}

/* Settlers come to the largest group of linked sites, which the search is left on. The others, such
 * as islands with no harbour, stay wild. */
static void choose_first_site(proving *state, uint8_t *seen)
{
    uint32_t largest = 0;
    memset(seen, 0, state->site_count);
    for (uint32_t site = 0; site < state->site_count; site++) {
        if (seen[site]) {
            continue;
        }
        site_search_from(state, site, OVER_LINKS, WORLD_NONE - 1);
        for (uint32_t index = 0; index < state->search.reached_count; index++) {
            seen[state->search.reached[index]] = 1;
        }
        if (state->search.reached_count > largest) {
            largest = state->search.reached_count;
            state->first_site = site;
        }
    }
    site_search_from(state, state->first_site, OVER_LINKS, WORLD_NONE - 1);
}

/* A cell is remote if it is far from its site or steep, give or take the lie of the land. Cells of
 * water, and of parishes that nobody can reach, are taken out of their parish. */
static void measure_remoteness_rows(void *context, size_t begin, size_t end, uint32_t worker)
{
    enum { OCTAVES = 2, SLOPE_A_STEP = 5 };
    proving *state = context;
    const world_land *land = &state->world.land;
    const uint32_t seed = noise_seed(state->settings.seed, "parishes");
    const uint32_t wild_seed = noise_seed(state->settings.seed, "wilds");
    const int64_t patch_mm = (int64_t)state->spacing_metres * 330;
    (void)worker;
    for (uint32_t cell = (uint32_t)begin * land->width; cell < end * land->width; cell++) {
        const uint32_t site = state->parish[cell];
        if (biome_is_water(land->biome[cell]) || site == WORLD_NONE ||
            state->search.cost[site] == WORLD_NONE) {
            state->parish[cell] = WORLD_NONE;
            continue;
        }
        const int64_t distance = (int64_t)land_metres_between(land, cell, state->sites[site].cell) *
                                 REMOTENESS_ONE / state->spacing_metres;
        const int64_t x =
            (int64_t)(cell % land->width) * land->cell_width_mm * NOISE_ONE / patch_mm;
        const int64_t y =
            (int64_t)(cell / land->width) * land->cell_height_mm * NOISE_ONE / patch_mm;
        const int64_t wildness =
            proving_wildness(state, wild_seed, cell % land->width, cell / land->width);
        const int64_t hardship = noise_fractal(seed, x, y, OCTAVES) * 36 / NOISE_ONE +
                                 wildness * (wildness > 0 ? 190 : 60) / NOISE_ONE +
                                 (int64_t)land_slope(land, cell) / SLOPE_A_STEP;
        state->remoteness[cell] =
            (uint8_t)sim_clamp(distance + distance * hardship / 64, distance > 0, UINT8_MAX);
    }
}

bool links_join_sites(proving *state)
{
    const world_land *land = &state->world.land;
    meetings met = {calloc((size_t)state->site_count * MOST_MEETINGS, sizeof *met.rows),
                    calloc(state->site_count, sizeof *met.counts)};
    uint32_t *queue = malloc(land_cells(land) * sizeof *queue);
    bool done =
        met.rows && met.counts && queue && site_search_init(&state->search, state->site_count);
    if (done) {
        memset(state->parish, 0xff, land_cells(land) * sizeof *state->parish);
        spread(state, &met, queue, false);
        spread(state, &met, queue, true);
        done = keep_short_cuts(state, &met) && site_search_pack_links(state);
    }
    if (done) {
        choose_first_site(state, met.counts);
        sim_pool_run(state->pool, land->height, PROVING_ROWS_A_JOB, measure_remoteness_rows, state);
    }
    free(met.rows);
    free(met.counts);
    free(queue);
    return done && !state->search.heap.failed;
}
