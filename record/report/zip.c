/* A zip is each entry's header and bytes, then a directory that repeats the headers, and then a
 * record that says where the directory is. */
#include "record/report/zip.h"

#include "record/base/assert.h"

enum {
    ZIP_STORED = 0,
    ZIP_DEFLATED = 8,
    ZIP_VERSION = 20,
    ZIP_MADE_ON_UNIX = 3 << 8,
    ZIP_NAME_IS_UTF8 = 1 << 11,
    ZIP_FIRST_DAY = 1 << 5 | 1, /* 1 January 1980 */
    ZIP_FILE_MODE = 0100644,
    ZIP_STORED_SIZE_AT = 18, /* in an entry's header, which ends at ZIP_NAME_AT */
    ZIP_NAME_AT = 30
};

static uint32_t zip_checksum(rtk_span bytes)
{
    uint32_t table[256];
    for (uint32_t byte = 0; byte < RETICK_COUNT(table); byte++) {
        table[byte] = byte;
        for (int bit = 0; bit < 8; bit++) {
            table[byte] = table[byte] >> 1 ^ ((table[byte] & 1) != 0 ? 0xedb88320U : 0);
        }
    }
    uint32_t sum = UINT32_MAX;
    for (size_t i = 0; i < bytes.size; i++) {
        sum = sum >> 8 ^ table[(uint8_t)sum ^ bytes.data[i]];
    }
    return ~sum;
}

static void put_zip_number(rtk_buffer *out, uint64_t number, size_t size)
{
    uint8_t bytes[sizeof number];
    rtk_store64(bytes, number);
    rtk_put_bytes(out, bytes, size);
}

static void put_zip_entry(rtk_buffer *zip, const rtk_zip_entry *entry, rtk_deflate_function deflate)
{
    const size_t start = zip->size;
    rtk_put_bytes(zip, "PK\3\4", 4);
    put_zip_number(zip, ZIP_VERSION, 2);
    put_zip_number(zip, ZIP_NAME_IS_UTF8, 2);
    put_zip_number(zip, deflate != NULL ? ZIP_DEFLATED : ZIP_STORED, 2);
    put_zip_number(zip, (uint32_t)ZIP_FIRST_DAY << 16, 4);
    put_zip_number(zip, zip_checksum(entry->bytes), 4);
    put_zip_number(zip, 0, 4);
    put_zip_number(zip, entry->bytes.size, 4);
    put_zip_number(zip, strlen(entry->name), 2);
    put_zip_number(zip, 0, 2); /* no extra field */
    rtk_put_bytes(zip, entry->name, strlen(entry->name));
    const size_t contents = zip->size;
    if (deflate == NULL) {
        rtk_put_bytes(zip, entry->bytes.data, entry->bytes.size);
    } else if (!deflate(entry, zip)) {
        zip->failed = true;
    }
    if (!zip->failed) {
        rtk_store32(zip->data + start + ZIP_STORED_SIZE_AT, (uint32_t)(zip->size - contents));
    }
}

static void list_zip_entry(rtk_buffer *directory, const uint8_t *header, size_t offset,
                           const char *name)
{
    rtk_put_bytes(directory, "PK\1\2", 4);
    put_zip_number(directory, ZIP_MADE_ON_UNIX | ZIP_VERSION, 2);
    rtk_put_bytes(directory, header + 4, ZIP_NAME_AT - 4);
    put_zip_number(directory, 0, 6); /* no comment, the first disk, and not known to be text */
    put_zip_number(directory, (uint32_t)ZIP_FILE_MODE << 16, 4);
    put_zip_number(directory, offset, 4);
    rtk_put_bytes(directory, name, strlen(name));
}

bool rtk_zip_make(rtk_buffer *zip, const rtk_zip_entry *entries, size_t count,
                  rtk_deflate_function deflate, rtk_error *error)
{
    RTK_ASSERT(count <= RTK_MAX_ZIP_ENTRIES);
    rtk_buffer directory = {0};
    zip->size = 0;
    for (size_t i = 0; i < count && !zip->failed; i++) {
        const size_t offset = zip->size;
        RTK_ASSERT(offset <= UINT32_MAX && entries[i].bytes.size <= UINT32_MAX);
        put_zip_entry(zip, &entries[i], deflate);
        if (!zip->failed) {
            list_zip_entry(&directory, zip->data + offset, offset, entries[i].name);
        }
    }
    const size_t directory_offset = zip->size;
    rtk_put_bytes(zip, directory.data, directory.size);
    rtk_put_bytes(zip, "PK\5\6", 4);
    put_zip_number(zip, 0, 4); /* it is all on the first disk */
    put_zip_number(zip, count, 2);
    put_zip_number(zip, count, 2);
    put_zip_number(zip, directory.size, 4);
    put_zip_number(zip, directory_offset, 4);
    put_zip_number(zip, 0, 2); /* no comment */
    const bool ok = !zip->failed && !directory.failed;
    rtk_buffer_free(&directory);
    return ok || RTK_FAIL_MEMORY(error);
}
