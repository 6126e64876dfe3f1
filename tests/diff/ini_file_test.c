/* The reader of --describe's and --config's files. */
#include "support/text/ini_file.h"

#include "support/text/escape.h"

#include <criterion/criterion.h>

static bool list_setting(void *user, const rtk_ini_setting *setting, rtk_error *error)
{
    rtk_put_format(user, "%d[%s]%s=%s|", setting->line, setting->section, setting->name,
                   setting->value);
    return strcmp(setting->name, "bad") != 0 || RTK_FAIL(error, RETICK_ERROR_MISUSE, "refused");
}

/* `wanted` is the settings, or the error. */
static void expect_reading(rtk_span text, const char *wanted)
{
    rtk_buffer list = {0};
    rtk_error error;
    const char *actual = rtk_ini_parse(text, "a.ini", list_setting, &list, &error)
                             ? rtk_buffer_string(&list)
                             : error.message;
    cr_expect_str_eq(actual, wanted, "%s", actual);
    rtk_buffer_free(&list);
}

Test(ini_file, marks_indents_comments_and_line_ends_change_nothing)
{
    expect_reading(rtk_span_of("\xef\xbb\xbf"
                               "a = 1\r\n  b=x::y ; why\r# c = 3\n\n[s]\n\td = p;q  \ne ="),
                   "1[]a=1|2[]b=x::y|6[s]d=p;q|7[s]e=|");
    expect_reading(rtk_span_of(""), "");
}

Test(ini_file, a_comment_starts_a_word_outside_quotes)
{
    expect_reading(rtk_span_of("a = ./game # why\nb = c#/game\nc = sh -c 'x ; y #1' ; why\n"
                               "d=\"p ; q\"\ne = it's ; Ann's\n[s] # why\nf = 'open ; why"),
                   "1[]a=./game|2[]b=c#/game|3[]c=sh -c 'x ; y #1'|4[]d=\"p ; q\"|5[]e=it's|"
                   "7[s]f='open|");
}

Test(ini_file, the_case_of_names_and_no_break_spaces_change_nothing)
{
    expect_reading(rtk_span_of("[Hunt]\n\xc2\xa0LOG\xc2\xa0=\xc2\xa0 Run.rtk\xc2\xa0\n\xc2\xa0"),
                   "2[hunt]log=Run.rtk|");
}

Test(ini_file, a_long_value_is_whole)
{
    rtk_buffer text = {0};
    rtk_buffer wanted = {0};
    rtk_put_format(&text, "; %03000d\nleft = %03000d ; why\nb = 2\n", 1, 7);
    rtk_put_format(&wanted, "2[]left=%03000d|3[]b=2|", 7);
    expect_reading(rtk_buffer_span(&text), rtk_buffer_string(&wanted));
    rtk_buffer_free(&text);
    rtk_buffer_free(&wanted);
}

Test(ini_file, the_first_fault_is_named_with_its_line)
{
    expect_reading(rtk_span_of("a = 1\nwords\nbad = 1\n"),
                   "a.ini:2: a line must be 'setting = value'");
    expect_reading(rtk_span_of("a = 1\nbad = 1\nwords\n"), "a.ini:2: refused");
    expect_reading((rtk_span){(const uint8_t *)"a\0=\0", 4},
                   "a.ini is not text in UTF-8; save it as that");
}
