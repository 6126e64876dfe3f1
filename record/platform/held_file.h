/* A file that the recorder keeps open inside a game, which may close its descriptors, change its
 * folder or fork. Our bytes never reach a file of the game's, and the game's never reach ours.
 * Errors give the cause alone; the caller adds the path. */
#ifndef RTK_HELD_FILE_H
#define RTK_HELD_FILE_H

#include "record/platform/platform.h"

enum { RTK_PIPE_WAIT_MILLISECONDS = 10 };

typedef enum rtk_held_mode {
    RTK_HELD_READ,  /* a regular file */
    RTK_HELD_NEW,   /* to append to; fails if it exists */
    RTK_HELD_LOCKED /* to append to; made if it is missing, and locked against other recorders */
} rtk_held_mode;

/* Zeroed, it is closed. */
typedef struct rtk_held_file {
    bool is_open;
    bool is_regular;
    bool awaits_reader; /* a named pipe that nothing has opened yet */
    rtk_held_mode mode;
    int64_t handle;
    uint64_t device;
    uint64_t inode;
    uint32_t process; /* that opened it */
    void *lock;
    char path[RTK_PATH_SIZE]; /* absolute, with links followed */
} rtk_held_file;

/* Never waits for a pipe. */
bool rtk_held_open(rtk_held_file *file, const char *path, rtk_held_mode mode, rtk_error *error);

/* Makes `handle` safe to pass to rtk_os_file_read or rtk_os_file_size. */
bool rtk_held_check(rtk_held_file *file, rtk_error *error);

/* Appends some of the bytes, and sets `written`: to zero if a pipe has taken none in
 * RTK_PIPE_WAIT_MILLISECONDS. Raises no signal. With a null `error` it is safe in a signal handler.
 */
bool rtk_held_write(rtk_held_file *file, const void *bytes, size_t size, size_t *written,
                    rtk_error *error);

bool rtk_held_empty(rtk_held_file *file, rtk_error *error);

/* Goes back to `offset`, after the system ended a thread that was writing. False where that cannot
 * be done, or never happens. */
bool rtk_held_rewind(rtk_held_file *file, uint64_t offset);

/* Moves `file` to the path of `old`, which it closes. The old contents go to `kept_path`, unless
 * that is null. */
bool rtk_held_replace(rtk_held_file *file, rtk_held_file *old, const char *kept_path,
                      rtk_error *error);

/* Accepts a closed file, and a null `error`. In a forked child it leaves the parent's lock. */
bool rtk_held_close(rtk_held_file *file, rtk_error *error);

/* Replaces `to`. */
bool rtk_os_file_rename(const char *from, const char *to);
void rtk_os_file_remove(const char *path);

#endif
