/* The figures of a triage: rates with their intervals, and the ranking of first fields. */
#include "diff/triage/triage.h"

#include <math.h>
#include <stdlib.h>

/* The normal quantile of a two-sided 95% interval. */
#define Z_95 1.959963984540054

/* A name's part in a match. */
typedef struct mention {
    const char *name;
    const rtk_played_match *match;
    bool is_odd;
} mention;

rtk_rate rtk_rate_of(uint64_t hits, uint64_t total)
{
    if (total == 0) {
        return (rtk_rate){.high = 1};
    }
    const double count = (double)total;
    const double share = (double)hits / count;
    const double weight = Z_95 * Z_95 / count;
    const double centre = (share + weight / 2) / (1 + weight);
    const double margin = Z_95 * sqrt((share * (1 - share) + weight / 4) / count) / (1 + weight);
    return (rtk_rate){hits, total, share, hits == 0 ? 0 : centre - margin,
                      hits == total ? 1 : centre + margin};
}

static int order_mentions(const void *left, const void *right)
{
    const mention *one = left;
    const mention *other = right;
    const int order = strcmp(one->name, other->name);
    return order != 0 ? order : (one->match > other->match) - (one->match < other->match);
}

static int order_groups(const void *left, const void *right)
{
    const rtk_group *one = left;
    const rtk_group *other = right;
    if (one->odd.low != other->odd.low) {
        return one->odd.low > other->odd.low ? -1 : 1;
    }
    if (one->matches.low != other->matches.low) {
        return one->matches.low > other->matches.low ? -1 : 1;
    }
    return strcmp(one->name, other->name);
}

/* How far a part's interval lies above that of the rest of the whole; not above zero if it does
 * not. */
static double excess(rtk_rate part, rtk_rate whole)
{
    return part.low - rtk_rate_of(whole.hits - part.hits, whole.total - part.total).high;
}

/* Being outvoted is the better evidence; matches of two peers give none of it. */
static const char *find_suspect(const rtk_groups *groups, rtk_rate matches, rtk_rate odd)
{
    const char *suspect = NULL;
    double most = 0;
    for (int by_vote = 1; by_vote >= 0 && suspect == NULL; by_vote--) {
        for (size_t i = 0; i < groups->count; i++) {
            const rtk_group *group = &groups->items[i];
            const double gap = by_vote ? excess(group->odd, odd) : excess(group->matches, matches);
            if (gap > most) {
                most = gap;
                suspect = group->name;
            }
        }
    }
    return suspect;
}

static size_t mention_peers(const rtk_triage *triage, bool by_platform, mention *mentions)
{
    size_t count = 0;
    for (size_t i = 0; i < triage->match_count; i++) {
        const rtk_played_match *match = &triage->matches[i];
        for (size_t j = 0; j < match->peer_count; j++) {
            const rtk_peer *peer = &match->peers[j];
            if (peer->was_compared && match->outcome != RTK_MATCH_UNCOMPARED) {
                mentions[count++] =
                    (mention){by_platform ? peer->platform : peer->build, match, peer->is_odd};
            }
        }
    }
    qsort(mentions, count, sizeof *mentions, order_mentions);
    return count;
}

static void count_groups(rtk_triage *triage, bool by_platform, mention *mentions)
{
    rtk_groups *groups = by_platform ? &triage->platforms : &triage->builds;
    const size_t count = mention_peers(triage, by_platform, mentions);
    uint64_t odd = 0;
    for (size_t i = 0; i < count; i++) {
        const bool is_new = i == 0 || strcmp(mentions[i].name, mentions[i - 1].name) != 0;
        groups->count += is_new;
        rtk_group *group = &groups->items[groups->count - 1];
        group->name = mentions[i].name;
        group->odd = rtk_rate_of(group->odd.hits + mentions[i].is_odd, group->odd.total + 1);
        if (is_new || mentions[i].match != mentions[i - 1].match) {
            const bool desynced = mentions[i].match->outcome == RTK_MATCH_DESYNCED;
            group->matches = rtk_rate_of(group->matches.hits + desynced, group->matches.total + 1);
        }
        odd += mentions[i].is_odd;
    }
    qsort(groups->items, groups->count, sizeof *groups->items, order_groups);
    groups->suspect = find_suspect(groups, triage->rate, rtk_rate_of(odd, count));
}

static int order_ranks(const void *left, const void *right)
{
    const rtk_field_rank *one = left;
    const rtk_field_rank *other = right;
    if (one->matches != other->matches) {
        return one->matches > other->matches ? -1 : 1;
    }
    return strcmp(one->field, other->field);
}

/* The example of each field is the match that shows it soonest. */
static void rank_fields(rtk_triage *triage, mention *mentions)
{
    size_t count = 0;
    for (size_t i = 0; i < triage->match_count; i++) {
        if (triage->matches[i].outcome == RTK_MATCH_DESYNCED) {
            mentions[count++] = (mention){triage->matches[i].field, &triage->matches[i], false};
        }
    }
    qsort(mentions, count, sizeof *mentions, order_mentions);
    for (size_t i = 0; i < count; i++) {
        triage->field_count += i == 0 || strcmp(mentions[i].name, mentions[i - 1].name) != 0;
        rtk_field_rank *rank = &triage->fields[triage->field_count - 1];
        rank->field = mentions[i].name;
        if (rank->matches++ == 0 || mentions[i].match->frame < rank->example->frame) {
            rank->example = mentions[i].match;
        }
    }
    qsort(triage->fields, triage->field_count, sizeof *triage->fields, order_ranks);
}

bool rtk_triage_count(rtk_triage *triage, rtk_error *error)
{
    rtk_finding *store = &triage->store;
    mention *mentions = rtk_finding_allocate(store, triage->peer_count, sizeof *mentions);
    triage->builds.items = rtk_finding_allocate(store, triage->peer_count, sizeof(rtk_group));
    triage->platforms.items = rtk_finding_allocate(store, triage->peer_count, sizeof(rtk_group));
    triage->fields = rtk_finding_allocate(store, triage->match_count, sizeof *triage->fields);
    if (!rtk_finding_check(store, error)) {
        return false;
    }
    uint64_t compared = 0;
    uint64_t desynced = 0;
    for (size_t i = 0; i < triage->match_count; i++) {
        compared += triage->matches[i].outcome != RTK_MATCH_UNCOMPARED;
        desynced += triage->matches[i].outcome == RTK_MATCH_DESYNCED;
    }
    triage->rate = rtk_rate_of(desynced, compared);
    count_groups(triage, false, mentions);
    count_groups(triage, true, mentions);
    rank_fields(triage, mentions);
    return true;
}
