/* Reads the INI files of --describe and --config: `name = value` lines, of any length and indent.
 * A ';' or '#' at the start of a word starts a comment, except in quotes. */
#ifndef RTK_INI_FILE_H
#define RTK_INI_FILE_H

#include "record/base/bytes.h"
#include "record/base/error.h"

enum { RTK_MAX_INI_BYTES = 4 << 20 };

/* Its texts last until the handler returns. */
typedef struct rtk_ini_setting {
    const char *section; /* "" before the first */
    const char *name;    /* in lower case, as the section is */
    const char *value;   /* may be "" */
    int line;
} rtk_ini_setting;

/* False ends the reading, and the error is then prefixed with the file and the line. */
typedef bool rtk_ini_handler(void *user, const rtk_ini_setting *setting, rtk_error *error);

/* A value without the quotes around the whole of it, if it has them. */
rtk_span rtk_ini_unquoted(const char *value);

bool rtk_ini_read(const char *path, rtk_ini_handler *handler, void *user, rtk_error *error);

/* The same for text in memory, which messages call `name`. */
bool rtk_ini_parse(rtk_span text, const char *name, rtk_ini_handler *handler, void *user,
                   rtk_error *error);

#endif
