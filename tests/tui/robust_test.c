/* Odd terminals, odd text, damaged logs and a user who presses anything. */
#include "tests/tui/driver.h"

#include "support/os/files.h"

#include <math.h>
#include <wchar.h>

TestSuite(robust, .init = driver_start, .fini = driver_stop);

static void rename_fish(pond *game)
{
    if (game->frame == 3) {
        strcpy(game->fish[0].name, "c\033[2J\n\xff\xcc\x81鯉");
        game->fish[1].heat = INFINITY;
        game->fish[2].heat = NAN;
    }
}

static void open_odd_names(void)
{
    const pond_plan plan = {.table = "魚\033]0;x\a", .field = "熱%n", .desc.program = "p\033c"};
    pond_plan other = plan;
    other.after = rename_fish;
    open_ponds(plan, other);
}

/* Each line is as wide as the screen, in characters that a terminal only prints. */
static void expect_printable(void)
{
    const tui_canvas *canvas = &app->canvas;
    for (int y = 0; y < canvas->height; y++) {
        for (int x = 0; x < canvas->width;) {
            const tui_cell *cell = &canvas->cells[y * canvas->width + x];
            const int width = wcwidth((wchar_t)cell->character);
            x += width;
            if (width <= 0 || x > canvas->width || (width == 2 && cell[1].character != 0) ||
                (!canvas->has_unicode && cell->character > '~')) {
                cr_assert_fail("U+%x in row %d of\n%s", cell->character, y, screen());
            }
        }
    }
}

Test(robust, spells_out_control_codes_and_keeps_wide_characters_in_line)
{
    open_odd_names();
    resize(120, 24);
    expect_text("魚\\x1b]0;x\\x07[1].熱%n");
    expect_text("\"c\\x1b[2J");
    expect_text("\\xff\\u0301鯉\"");
    for (const char *view = "123456"; *view != '\0'; view++) {
        press((const char[]){*view, '\0'});
        expect_printable();
    }
    press("1/熱{Enter}");
    expect_text("[2].熱%n f32");
}

Test(robust, uses_only_ascii_outside_a_unicode_locale)
{
    open_odd_names();
    app->canvas.has_unicode = false;
    for (const char *view = "23456?1"; *view != '\0'; view++) {
        press((const char[]){*view, '\0'});
        expect_printable();
    }
    expect_text("\\u9b5a");
}

Test(robust, draws_every_view_at_every_small_size)
{
    static const int widths[] = {1, 2, 3, 7, 11, 12, 13, 20, 33, 51};
    open_odd_names();
    for (const char *view = "123456?"; *view != '\0'; view++) {
        press((const char[]){*view, '\0'});
        for (size_t i = 0; i < RETICK_COUNT(widths); i++) {
            for (int height = 1; height <= 19; height++) {
                resize(widths[i], height);
                expect_printable();
            }
        }
    }
    press("1");
    resize(24, 3);
    expect_text("Diverged at frame 3");
}

Test(robust, survives_any_keys_and_clicks_while_work_goes_on)
{
    static const uint32_t mice[] = {TUI_CLICK, TUI_CLICK, TUI_WHEEL_UP, TUI_WHEEL_DOWN};
    open_odd_names();
    uint64_t seed = 1;
    for (int i = 0; i < 4000; i++) {
        seed = seed * 6364136223846793005U + 1442695040888963407U;
        const uint32_t draw = (uint32_t)(seed >> 33);
        const tui_key_binding *binding = &tui_bindings[draw % tui_binding_count];
        uint32_t key = binding->keys[draw / 64 % (uint32_t)binding->ways];
        key = draw / 1024 % 8 == 0 ? mice[draw % 4] : key;
        /* Without a slash, reports are written only in the test's folder. */
        if (app->prompt.accept != NULL && (key == '/' || draw / 1024 % 2 == 0)) {
            key = TUI_KEY_ENTER;
        }
        tui_app_handle(app, (tui_event){key, (int)(seed >> 8 & 127), (int)(seed >> 16 & 31)});
        tui_app_update(app, i);
        if (i % 100 == 99) {
            tui_canvas_resize(&app->canvas, 1 + (int)(draw % 170), 1 + (int)(draw / 256 % 40));
            press("{Esc}{Esc}uuu");
        }
        tui_app_draw(app);
        expect_printable();
    }
    resize(80, 24);
    press("{Esc}{Esc}r");
    while (app->session.ignored_count > 0) {
        press("u");
    }
    expect_text("Diverged at frame 3");
}

Test(robust, logs_of_different_programs_are_trouble_and_never_identical)
{
    open_ponds((pond_plan){0}, (pond_plan){.desc.program = "lake"});
    expect_text("The runs could not be compared");
    expect_text("Trouble");
    expect_text("lake");
    cr_assert_eq(app->session.search_state, TUI_FAILED);
}

Test(robust, damage_is_named_and_the_frames_before_it_can_be_seen)
{
    pond_record("a.rtk", (pond_plan){.frames = 3000});
    pond_record("b.rtk", (pond_plan){.frames = 3000});
    FILE *file = fopen("b.rtk", "r+b");
    cr_assert(file != NULL && fseek(file, (long)rtk_file_size("b.rtk") * 2 / 3, SEEK_SET) == 0);
    fputs("not what was recorded", file);
    fclose(file);
    open_logs("a.rtk", "b.rtk");
    expect_text("Trouble b.rtk");
    press("1d:5{Enter}");
    expect_text("fish[1].x *15 *15");
    press("2G34");
    expect_no_text("identical");
}

Test(robust, takes_frame_numbers_at_the_limit)
{
    pond_record("a.rtk", (pond_plan){.first_frame = -RTK_MAX_FRAME});
    pond_record("b.rtk", (pond_plan){.first_frame = RTK_MAX_FRAME - POND_FRAMES + 1});
    open_logs("a.rtk", "b.rtk");
    press("2LL+-{PgDn}G");
    expect_text("frame 2305843009213693951: missing");
    press("l]3G+g:+9223372036854775807{Enter}1");
    expect_text("a.rtk has no frame 2305843009213693951");
    resize(1, 24);
    press("2l3");
}
