/* Drives the UI with keys, and reads its screen as text. Each test has a folder of its own. */
#ifndef TEST_DRIVER_H
#define TEST_DRIVER_H

#include "tests/tui/pond.h"
#include "tui/app.h"

#include <criterion/criterion.h>

extern tui_app *app;

/* For TestSuite. */
void driver_start(void);
void driver_stop(void);

/* A file of the project, by its path from the root. Valid until the next call. */
const char *in_project(const char *path);
/* Up to 64 KiB of a file. Valid until the next call. */
const char *contents(const char *path);

/* Each starts on 80 by 24. The first two wait until all work is done; `right` may be null. */
void open_logs(const char *left, const char *right);
void open_ponds(pond_plan left, pond_plan right);
/* Bisects tests/replay/faulty with these switches, on a log of 2,000 frames. */
void start_bisecting(const char *left, const char *right);

/* Keys as they are typed, and by name in braces, as "{Enter}". Only `press` waits for the work. */
void press(const char *keys);
void type_keys(const char *keys);
void mouse(uint32_t key, int x, int y);
/* On the first character of a text that is on the screen. */
void click_on(const char *text);
void resize(int width, int height);
void pass_time(double seconds);
/* Takes in the work's progress until the text shows. */
void await_text(const char *text);

/* Valid until the next call. */
const char *screen(void);
const char *screen_line(int row);
/* The characters of a line that are picked out as differing. */
const char *picked_out(const char *text_on_line);

/* A run of spaces in `text` stands for any run of spaces. */
bool shows(const char *text);

#define expect_text(text) cr_assert(shows(text), "no '%s' in\n%s", text, screen())
#define expect_no_text(text) cr_assert_not(shows(text), "'%s' is in\n%s", text, screen())
#define expect_line(row, text)                                                                     \
    cr_assert(strcmp(screen_line(row), text) == 0, "row %d is not '%s' in\n%s", row, text, screen())
#define expect_screen(text) cr_assert(strcmp(screen(), text) == 0, "the screen is\n%s", screen())

#endif
