/* The offset that the recorder finds by itself is the one that the C library gives. */
#include "record/platform/facts.h"

#include <criterion/criterion.h>
#include <stdlib.h>
#include <time.h>

Test(facts, a_zone_has_the_offset_that_localtime_gives)
{
    static const char *const zones[] = {"UTC0",
                                        "",
                                        "JST-9",
                                        "<+0545>-5:45",
                                        "NST3:30NDT,M3.2.0,M11.1.0",
                                        "CET-1CEST,M3.5.0,M10.5.0/3",
                                        "AEST-10AEDT,M10.1.0,M4.1.0/3",
                                        "<-02>2<-01>,M3.5.0/-1,M10.5.0/0",
                                        "Europe/Dublin",
                                        ":America/Santiago",
                                        "Australia/Lord_Howe",
                                        "Asia/Tokyo",
                                        "No/Such_Place"};
    enum { STEP = 100003 }; /* seconds: a little over a day, so each hour gets its turn */
    for (size_t i = 0; i < RETICK_COUNT(zones); i++) {
        setenv("TZ", zones[i], 1);
        tzset();
        /* From 2033 to 2041, past the last change that a zone's file lists. */
        for (int64_t now = 2000000000; now < 2250000000; now += STEP) {
            struct tm local;
            int32_t found = 0;
            localtime_r(&(time_t){now}, &local);
            cr_assert(rtk_zone_offset(zones[i], now, &found), "%s", zones[i]);
            cr_assert_eq(found, local.tm_gmtoff, "%s at %lld", zones[i], (long long)now);
        }
    }
}

Test(facts, a_file_that_is_no_zone_gives_no_offset)
{
    int32_t found = 0;
    cr_expect_not(rtk_zone_offset("/etc/passwd", 0, &found));
}

Test(facts, no_fact_holds_a_path_or_a_zones_name)
{
    rtk_fact_texts facts = {0};
    setenv("LC_ALL", "/home/jo/locale", 1);
    setenv("TZ", "Town-5:30", 1);
    rtk_facts_read_build(&facts, 0);
    rtk_facts_read_machine(&facts);
    cr_expect_str_eq(facts.text[RTK_FACT_TIME_ZONE], "+05:30");
    cr_expect_str_empty(facts.text[RTK_FACT_LOCALE]);
    for (size_t i = 0; i < RTK_FACTS; i++) {
        cr_expect_null(strchr(facts.text[i], '/'), "%s", facts.text[i]);
    }
}
