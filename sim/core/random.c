/* Seeding, tracing and saving of random streams. */
#include "sim/core/random.h"

#include <stdio.h>

static const retick_field stream_fields[] = {
    RETICK_FIELD(sim_random, name, RETICK_STRING, RETICK_KEY),
    RETICK_FIELD(sim_random, state, RETICK_U64, RETICK_RNG),
    RETICK_FIELD(sim_random, draws, RETICK_U64, RETICK_RNG),
};

uint64_t sim_seed_for(uint64_t seed, const char *name)
{
    uint64_t hash = sim_mix(seed + SIM_GOLDEN_RATIO);
    for (const unsigned char *at = (const unsigned char *)name; *at != '\0'; at++) {
        hash = sim_mix(hash + SIM_GOLDEN_RATIO * *at);
    }
    return hash;
}

void sim_random_init(sim_random *stream, uint64_t seed, const char *name)
{
    *stream = (sim_random){.state = sim_seed_for(seed, name)};
    snprintf(stream->name, sizeof stream->name, "%s", name);
}

int32_t sim_random_traced(retick_recorder *recorder, sim_random *stream, int32_t low, int32_t high,
                          const char *file, int32_t line)
{
    const int32_t value = sim_random_between(stream, low, high);
    retick_trace(recorder, stream->name, value, file, line);
    return value;
}

retick_table sim_random_define(retick_recorder *recorder)
{
    return retick_define(recorder, "random", RETICK_STATE, stream_fields,
                         RETICK_COUNT(stream_fields));
}

void sim_random_save(const sim_random *streams, size_t count, sim_writer *writer)
{
    for (size_t i = 0; i < count; i++) {
        sim_write_u64(writer, streams[i].state);
        sim_write_u64(writer, streams[i].draws);
    }
}

void sim_random_load(sim_random *streams, size_t count, sim_reader *reader)
{
    for (size_t i = 0; i < count; i++) {
        streams[i].state = sim_read_u64(reader);
        streams[i].draws = sim_read_u64(reader);
    }
}
