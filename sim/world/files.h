/* Files for retick-world: inputs read whole, and outputs that appear whole or not at all. */
#ifndef SIM_WORLD_FILES_H
#define SIM_WORLD_FILES_H

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#include "sim/core/error.h"

enum { FILE_PATH_SIZE = 4096 };

typedef struct file_bytes {
    const uint8_t *bytes;
    size_t size;
} file_bytes;

/* Maps a regular file into memory. */
bool file_open_bytes(file_bytes *file, const char *path, sim_error *error);
void file_close_bytes(file_bytes *file);

bool file_join(char path[FILE_PATH_SIZE], const char *folder, const char *name, sim_error *error);
bool file_exists(const char *path);

/* Whether both paths lead to one file. */
bool file_is_same(const char *path, const char *other);

/* Makes the folder and those above it, unless they exist. */
bool file_make_folder(const char *path, sim_error *error);

/* An output is written to `draft`, which file_publish then renames to `path`. */
typedef struct file_output {
    char path[FILE_PATH_SIZE];
    char draft[FILE_PATH_SIZE];
} file_output;

/* Creates the draft, empty. */
bool file_start(file_output *output, const char *path, sim_error *error);
bool file_publish(file_output *output, sim_error *error);

/* Removes the draft, if there is still one. A zeroed output has none. */
void file_discard(file_output *output);

/* Opens the draft as a stream, and closes it. The second fails if any write did. */
FILE *file_open_draft(const file_output *output, sim_error *error);
bool file_close_draft(const file_output *output, FILE *stream, sim_error *error);

#endif
