/* Writes into the current folder small logs that claim to be huge. Every checksum in them is right.
 * honest.rtk is the log that each of the others departs from in one way. */
#include "record/base/hash.h"
#include "record/log/chunk.h"
#include "record/log/records.h"
#include "support/text/escape.h"

#include <stdio.h>
#include <stdlib.h>
#include <zstd.h>

/* Zero means honest. */
typedef struct lie {
    const char *file;
    uint64_t fields;
    uint64_t enum_names;
    uint64_t name_size;
    uint64_t tables;
    uint64_t input_rows;
    uint64_t digest_rows;
    uint64_t traces;
    uint64_t dump_rows;
    uint64_t rollback;
    int64_t frame_step;
    uint32_t raw_size; /* claimed for the chunk of frames */
    uint32_t bomb;     /* the name of a chunk that unpacks to the most that a chunk may hold */
    uint32_t bombs;    /* more than one */
} lie;

#define PAST_ANY_LIMIT ((uint64_t)1 << 40)

static const lie lies[] = {
    {.file = "honest.rtk"},
    {.file = "refused-fields.rtk", .fields = PAST_ANY_LIMIT},
    {.file = "refused-missing-fields.rtk", .fields = RTK_MAX_FIELDS},
    {.file = "refused-enum-names.rtk", .enum_names = PAST_ANY_LIMIT},
    {.file = "refused-name.rtk", .name_size = RTK_MAX_NAME + 1},
    {.file = "refused-tables.rtk", .tables = RTK_MAX_TABLES + 1},
    {.file = "refused-rollback.rtk", .rollback = PAST_ANY_LIMIT},
    {.file = "refused-input-rows.rtk", .input_rows = PAST_ANY_LIMIT},
    {.file = "refused-missing-inputs.rtk", .input_rows = RTK_MAX_ROWS},
    {.file = "refused-digest-rows.rtk", .digest_rows = PAST_ANY_LIMIT},
    {.file = "refused-chunk.rtk", .raw_size = UINT32_MAX},
    {.file = "refused-missing-bytes.rtk", .raw_size = RTK_MAX_CHUNK_BYTES},
    {.file = "refused-header-bomb.rtk", .bomb = RTK_CHUNK_HEADER},
    {.file = "refused-table-bomb.rtk", .bomb = RTK_CHUNK_TABLE},
    {.file = "refused-frame-bomb.rtk", .bomb = RTK_CHUNK_FRAMES},
    {.file = "dump-rows.rtk", .dump_rows = PAST_ANY_LIMIT},
    {.file = "dump-bomb.rtk", .bomb = RTK_CHUNK_DUMPS},
    {.file = "valid-digest-rows.rtk", .digest_rows = RTK_MAX_ROWS, .traces = PAST_ANY_LIMIT},
    {.file = "valid-zero-rows.rtk", .dump_rows = RTK_MAX_ROWS},
    {.file = "valid-far-frames.rtk", .frame_step = RTK_MAX_FRAME, .rollback = RTK_MAX_ROLLBACK},
    {.file = "valid-setup-bomb.rtk", .bomb = RTK_CHUNK_SETUP},
    {.file = "valid-note-bombs.rtk", .bomb = RTK_CHUNK_NOTE, .bombs = 10},
};

enum { FRAMES = 2, STATE_FIELDS = 2, DUMP_SPARSE = 4 };

typedef struct forgery {
    const lie *told;
    rtk_buffer file;
    rtk_buffer payload;
    uint32_t chunks;
} forgery;

static uint64_t claim(uint64_t claimed, uint64_t honest)
{
    return claimed != 0 ? claimed : honest;
}

static void put_numbers(rtk_buffer *out, const uint64_t *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        rtk_put_varint(out, numbers[i]);
    }
}

#define PUT(out, ...)                                                                              \
    put_numbers(out, (const uint64_t[]){__VA_ARGS__}, RETICK_COUNT(((uint64_t[]){__VA_ARGS__})))

/* Zeros, as many as a chunk may hold. */
static rtk_span bomb(void)
{
    static uint8_t packed[1 << 14];
    static size_t size;
    if (size == 0) {
        void *zeros = calloc(RTK_MAX_CHUNK_BYTES, 1);
        size = ZSTD_compress(packed, sizeof packed, zeros, RTK_MAX_CHUNK_BYTES, 1);
        free(zeros);
    }
    return (rtk_span){packed, size};
}

static void end_chunk(forgery *self, rtk_chunk chunk)
{
    const bool is_bomb = chunk.name == self->told->bomb;
    const rtk_span stored = is_bomb ? bomb() : rtk_buffer_span(&self->payload);
    const uint32_t raw_size = chunk.name == RTK_CHUNK_FRAMES ? self->told->raw_size : 0;
    chunk.number = self->chunks++;
    chunk.stored_size = (uint32_t)stored.size;
    chunk.raw_size = is_bomb ? RTK_MAX_CHUNK_BYTES : (uint32_t)claim(raw_size, stored.size);
    chunk.flags |= chunk.raw_size > chunk.stored_size ? RTK_CHUNK_COMPRESSED : 0U;
    chunk.payload_hash = rtk_hash_bytes(stored.data, stored.size);
    uint8_t header[RTK_CHUNK_HEADER_SIZE];
    rtk_chunk_store(&chunk, header);
    rtk_put_bytes(&self->file, header, sizeof header);
    rtk_put_bytes(&self->file, stored.data, stored.size);
    self->payload.size = 0;
}

static void put_header(forgery *self)
{
    static const char texts[] = "forged\0\0match\0\0\0\0\0";
    rtk_put_bytes(&self->payload, texts, sizeof texts);
    PUT(&self->payload, RETICK_LEVEL_DUMPS, 1, claim(self->told->rollback, 1), 0);
    end_chunk(self, (rtk_chunk){.name = RTK_CHUNK_HEADER});
}

/* The first table is state, and the others are inputs. */
static void put_tables(forgery *self)
{
    const lie *told = self->told;
    rtk_buffer *out = &self->payload;
    for (uint64_t table = 0; table < claim(told->tables, 2); table++) {
        PUT(out, table);
        rtk_put_format(out, "%0*d%c", (int)told->name_size, (int)table, '\0');
        PUT(out, table == 0 ? RETICK_STATE : RETICK_INPUT, claim(told->fields, STATE_FIELDS));
        rtk_put_text(out, "id", RTK_MAX_NAME);
        PUT(out, RETICK_U32, table == 0 ? RETICK_KEY : 0, 0, 0);
        rtk_put_text(out, "mood", RTK_MAX_NAME);
        PUT(out, RETICK_ENUM, 0, 0, told->enum_names);
        end_chunk(self, (rtk_chunk){.name = RTK_CHUNK_TABLE});
    }
    PUT(out, 0);
    end_chunk(self, (rtk_chunk){.name = RTK_CHUNK_SETUP});
}

static void put_frames(forgery *self)
{
    const lie *told = self->told;
    rtk_buffer inputs = {0};
    rtk_buffer body = {0};
    PUT(&inputs, 1, 0, claim(told->input_rows, 1), 0, 0);
    PUT(&body, RTK_FRAME_CAPTURED | RTK_FRAME_DIGEST);
    rtk_put_span(&body, rtk_buffer_span(&inputs));
    PUT(&body, 2, claim(told->digest_rows, 1), 0, told->traces);
    /* A checksum, a sketch and fingerprints that differ from those of each other file. */
    for (size_t i = 0; i < 4 * sizeof(uint64_t) + STATE_FIELDS + 1; i++) {
        rtk_put_u8(&body, (uint8_t)(told - lies));
    }
    const uint64_t step = claim((uint64_t)told->frame_step, 1);
    for (uint64_t frame = 0; frame < FRAMES; frame++) {
        PUT(&self->payload, frame * step, frame);
        rtk_put_span(&self->payload, rtk_buffer_span(&body));
    }
    end_chunk(self,
              (rtk_chunk){.name = RTK_CHUNK_FRAMES, .last = (int64_t)step, .mark = RTK_MAX_FRAME});
    rtk_buffer_free(&inputs);
    rtk_buffer_free(&body);
}

/* A sparse dump that lists no row stands for any number of rows of zeros. */
static void put_dumps(forgery *self)
{
    rtk_buffer dump = {0};
    PUT(&dump, 0, 1, claim(self->told->dump_rows, 1), DUMP_SPARSE, 0);
    for (uint64_t frame = 0; frame < FRAMES; frame++) {
        uint8_t size[sizeof(uint32_t)];
        rtk_store32(size, (uint32_t)dump.size);
        PUT(&self->payload, frame);
        rtk_put_bytes(&self->payload, size, sizeof size);
        rtk_put_bytes(&self->payload, dump.data, dump.size);
    }
    end_chunk(self, (rtk_chunk){.name = RTK_CHUNK_DUMPS, .flags = RTK_CHUNK_KEYFRAME, .last = 1});
    rtk_buffer_free(&dump);
}

static bool forge(const lie *told)
{
    forgery self = {.told = told};
    uint8_t signature[RTK_SIGNATURE_SIZE];
    rtk_signature_store(signature);
    rtk_put_bytes(&self.file, signature, sizeof signature);
    put_header(&self);
    put_tables(&self);
    put_dumps(&self);
    put_frames(&self);
    for (uint32_t i = 0; i < told->bombs; i++) {
        end_chunk(&self, (rtk_chunk){.name = told->bomb, .flags = RTK_CHUNK_OPTIONAL});
    }
    FILE *file = fopen(told->file, "wb");
    const bool written = file != NULL && fwrite(self.file.data, self.file.size, 1, file) == 1;
    rtk_buffer_free(&self.file);
    rtk_buffer_free(&self.payload);
    return file != NULL && fclose(file) == 0 && written;
}

int main(void)
{
    for (size_t i = 0; i < RETICK_COUNT(lies); i++) {
        if (!forge(&lies[i])) {
            perror(lies[i].file);
            return 1;
        }
    }
    return 0;
}
