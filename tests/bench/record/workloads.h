/* Synthetic games whose state has the shapes that matter to a recorder. */
#ifndef BENCH_WORKLOADS_H
#define BENCH_WORKLOADS_H

#include <retick.h>

typedef enum workload_kind {
    WORKLOAD_DENSE,  /* Q16.16 boids in 36-byte rows, all changing, each with its own generator */
    WORKLOAD_FLOATS, /* the same in float32 */
    WORKLOAD_SPARSE  /* units of 26 fields in 128-byte rows; 5% change, some are born, some die */
} workload_kind;

typedef struct workload {
    workload_kind kind;
    const retick_field *fields;
    size_t field_count;
    void *rows;
    size_t count;
    size_t stride;
    size_t usual_count;
    uint32_t random;
    uint32_t next_id;

    /* For workload_record. */
    retick_recorder *recorder;
    retick_table table;
} workload;

void workload_init(workload *work, workload_kind kind, size_t count);
void workload_step(workload *work);

/* Opens `work->recorder`, completing `desc`, and defines the table. */
void workload_record(workload *work, retick_desc desc);

/* Closes the recorder too. */
void workload_free(workload *work);

/* XXH3 inlined and built for the widest vectors that libretick uses (xxh3_avx2.c). */
uint64_t baseline_xxh3(const void *bytes, size_t size);
uint64_t baseline_xxh3_avx512(const void *bytes, size_t size);

#endif
