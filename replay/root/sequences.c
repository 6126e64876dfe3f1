/* Where the next two items are not surely a pair, the best pairing of the next few is found by
 * dynamic programming, and its first half is kept. */
#include "replay/root/sequences.h"

#include "record/base/memory.h"

enum { REACH = 160, FAR_REACH = 1 << 15, FAR_RUN = 3 };

typedef uint16_t score_table[REACH + 1][REACH + 1];

static size_t smaller(size_t one, size_t other)
{
    return one < other ? one : other;
}

static bool starts_sure_run(const rtk_sequences *sequences, size_t left, size_t right)
{
    for (size_t i = 0; i < FAR_RUN; i++) {
        if (left + i >= sequences->counts[0] || right + i >= sequences->counts[1]) {
            return i > 0;
        }
        if (sequences->score(sequences->user, left + i, right + i) < sequences->sure_score) {
            return false;
        }
    }
    return true;
}

/* Passes over a long run of items that one side alone has. */
static bool skip_far(const rtk_sequences *sequences, size_t at[2])
{
    for (size_t distance = REACH / 2; distance < FAR_REACH; distance++) {
        if (starts_sure_run(sequences, at[0] + distance, at[1])) {
            at[0] += distance;
            return true;
        }
        if (starts_sure_run(sequences, at[0], at[1] + distance)) {
            at[1] += distance;
            return true;
        }
    }
    return false;
}

static void fill_table(const rtk_sequences *sequences, const size_t at[2], const size_t reach[2],
                       score_table best)
{
    for (size_t i = reach[0] + 1; i-- > 0;) {
        for (size_t k = reach[1] + 1; k-- > 0;) {
            if (i == reach[0] || k == reach[1]) {
                best[i][k] = 0;
                continue;
            }
            const uint32_t paired =
                best[i + 1][k + 1] + sequences->score(sequences->user, at[0] + i, at[1] + k);
            const uint32_t skipped =
                best[i + 1][k] > best[i][k + 1] ? best[i + 1][k] : best[i][k + 1];
            best[i][k] = (uint16_t)(paired > skipped ? paired : skipped);
        }
    }
}

static void align_next(const rtk_sequences *sequences, size_t at[2], score_table best)
{
    const size_t reach[2] = {smaller(REACH, sequences->counts[0] - at[0]),
                             smaller(REACH, sequences->counts[1] - at[1])};
    const size_t kept = reach[0] < REACH && reach[1] < REACH ? REACH : REACH / 2;
    fill_table(sequences, at, reach, best);
    if (kept < REACH && best[0][0] < FAR_RUN * sequences->sure_score && skip_far(sequences, at)) {
        return;
    }
    size_t i = 0;
    size_t k = 0;
    while (i < smaller(reach[0], kept) && k < smaller(reach[1], kept)) {
        const uint32_t score = sequences->score(sequences->user, at[0] + i, at[1] + k);
        if (score > 0 && best[i][k] == best[i + 1][k + 1] + score) {
            sequences->pair(sequences->user, at[0] + i++, at[1] + k++);
        } else if (best[i + 1][k] != best[i][k + 1]) {
            ++*(best[i + 1][k] > best[i][k + 1] ? &i : &k);
        } else {
            ++*(sequences->counts[0] - at[0] - i > sequences->counts[1] - at[1] - k ? &i : &k);
        }
    }
    at[0] += i;
    at[1] += k;
}

bool rtk_sequences_align(const rtk_sequences *sequences)
{
    score_table *best = NULL;
    size_t at[2] = {0, 0};
    while (at[0] < sequences->counts[0] && at[1] < sequences->counts[1]) {
        if (sequences->score(sequences->user, at[0], at[1]) >= sequences->sure_score) {
            sequences->pair(sequences->user, at[0]++, at[1]++);
        } else if (best != NULL || (best = rtk_allocate_raw(NULL, sizeof *best)) != NULL) {
            align_next(sequences, at, *best);
        } else {
            return false;
        }
    }
    rtk_release(NULL, best);
    return true;
}
