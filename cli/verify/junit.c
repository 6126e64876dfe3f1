/* A verification as JUnit XML: a suite for each platform, and in it a case for each log. */
#include "cli/verify/report.h"

#define REPORT_START                                                                               \
    "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"retick verify\""
#define ONE_ERROR " tests=\"1\" failures=\"0\" errors=\"1\" time=\"0\">\n"

/* For text and attributes alike. The text has been escaped for a terminal, so is valid UTF-8. */
static void put_entities(rtk_buffer *out, rtk_span text)
{
    static const char special[] = "<>&\"'";
    static const char *const entities[] = {"&lt;", "&gt;", "&amp;", "&quot;", "&apos;"};
    for (size_t i = 0; i < text.size; i++) {
        const uint8_t *at = text.data + i;
        const char *found = memchr(special, *at, sizeof special - 1);
        if (found != NULL) {
            rtk_put_string(out, entities[found - special]);
        } else if (text.size - i >= 3 && at[0] == 0xef && at[1] == 0xbf && at[2] >= 0xbe) {
            rtk_put_string(out, "&#xFFFD;"); /* XML has no way to write U+FFFE or U+FFFF */
            i += 2;
        } else {
            rtk_put_u8(out, *at);
        }
    }
}

static void put_attribute(rtk_buffer *out, const char *name, rtk_span value)
{
    rtk_buffer safe = {0};
    rtk_put_escaped(&safe, value, RTK_ESCAPE_TERMINAL);
    rtk_put_format(out, " %s=\"", name);
    put_entities(out, rtk_buffer_span(&safe));
    rtk_put_string(out, "\"");
    out->failed |= safe.failed;
    rtk_buffer_free(&safe);
}

static void put_fault(rtk_buffer *out, const rtk_verification *all, const rtk_verified_log *log,
                      size_t platform)
{
    const char *element = rtk_check_in_trouble(&log->checks[platform]) ? "error" : "failure";
    rtk_buffer explanation = {0};
    rtk_put_check_explanation(&explanation, all, log, platform);
    rtk_span rest = rtk_buffer_span(&explanation);
    rtk_span first_line = rtk_span_of("");
    rtk_take_line(&rest, &first_line);
    rtk_put_format(out, "      <%s type=\"%s\"", element, rtk_log_status_name(log->status));
    put_attribute(out, "message", first_line);
    rtk_put_format(out, ">%s\n", rtk_log_status_phrase(all, log));
    put_entities(out, rtk_buffer_span(&explanation));
    rtk_put_format(out, "</%s>\n", element);
    out->failed |= explanation.failed;
    rtk_buffer_free(&explanation);
}

static void put_case(rtk_buffer *out, const rtk_verification *all, const rtk_verified_log *log,
                     size_t platform)
{
    rtk_put_format(out, "    <testcase classname=\"%s\"", all->platforms[platform].name);
    put_attribute(out, "name", rtk_span_of(log->name));
    rtk_put_format(out, " time=\"%.3f\">\n", log->checks[platform].seconds);
    if (rtk_check_is_bad(all, log, platform)) {
        put_fault(out, all, log, platform);
    }
    rtk_buffer caveats = {0};
    rtk_put_log_caveats(&caveats, all, log);
    rtk_put_format(out, "      <system-out>%llu frames compared\n",
                   (unsigned long long)log->checks[platform].frames_compared);
    put_entities(out, rtk_buffer_span(&caveats));
    rtk_put_string(out, "</system-out>\n    </testcase>\n");
    rtk_buffer_free(&caveats);
}

/* The attributes that count the checks of platforms `first` to `end`. */
static void put_counts(rtk_buffer *out, const rtk_verification *all, size_t first, size_t end)
{
    size_t failures = 0;
    size_t errors = 0;
    double seconds = 0;
    for (size_t platform = first; platform < end; platform++) {
        for (size_t i = 0; i < all->log_count; i++) {
            const rtk_check *check = &all->logs[i].checks[platform];
            const bool error = rtk_check_in_trouble(check);
            errors += error;
            failures += !error && rtk_check_is_bad(all, &all->logs[i], platform);
            seconds += check->seconds;
        }
    }
    rtk_put_format(out, " tests=\"%zu\" failures=\"%zu\" errors=\"%zu\" time=\"%.3f\">\n",
                   all->log_count * (end - first), failures, errors, seconds);
}

void rtk_put_verify_junit(rtk_buffer *out, const rtk_verification *all)
{
    rtk_put_string(out, REPORT_START);
    put_counts(out, all, 0, all->platform_count);
    for (size_t platform = 0; platform < all->platform_count; platform++) {
        rtk_put_format(out, "  <testsuite name=\"%s\"", all->platforms[platform].name);
        put_counts(out, all, platform, platform + 1);
        for (size_t i = 0; i < all->log_count; i++) {
            put_case(out, all, &all->logs[i], platform);
        }
        rtk_put_string(out, "  </testsuite>\n");
    }
    rtk_put_string(out, "</testsuites>\n");
}

void rtk_put_junit_trouble(rtk_buffer *out, const char *message)
{
    rtk_put_string(out, REPORT_START ONE_ERROR "  <testsuite name=\"retick\"" ONE_ERROR);
    rtk_put_string(out, "    <testcase classname=\"retick\" name=\"verify\" time=\"0\">\n");
    rtk_put_string(out, "      <error type=\"trouble\"");
    put_attribute(out, "message", rtk_span_of(message));
    rtk_put_string(out, "/>\n    </testcase>\n  </testsuite>\n</testsuites>\n");
}
