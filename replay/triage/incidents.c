/* What the logs alone say of each incident, and what the machines of a problem have in common. */
#include "replay/triage/problems.h"

#include "record/base/hash.h"

#include <ctype.h>

/* A machine's traits are its facts, and then these. */
enum { TRAIT_BUILD = RTK_FACTS, TRAIT_PLATFORM, TRAITS };

/* What more machines than this have anyway says nothing of a problem. */
static const double most_usual_share = 0.75;

uint32_t rtk_incident_facts(const rtk_incident *incident)
{
    static const rtk_fact explaining[] = {RTK_FACT_BUILD_ID, RTK_FACT_CPU_FEATURES,
                                          RTK_FACT_CPU_COUNT, RTK_FACT_TIME_ZONE, RTK_FACT_LOCALE};
    uint32_t facts = 0;
    for (size_t i = 0; incident->peers[RTK_LEFT] != NULL && i < RETICK_COUNT(explaining); i++) {
        const rtk_fact fact = explaining[i];
        if (strcmp(incident->peers[RTK_LEFT]->facts[fact],
                   incident->peers[RTK_RIGHT]->facts[fact]) != 0) {
            facts |= 1U << fact;
        }
    }
    return facts;
}

static bool add_incident(rtk_problems *problems, rtk_incident incident, rtk_shard shard)
{
    const rtk_peer *peer = incident.peers[RTK_RIGHT];
    const char *what = incident.is_crash ? peer->last_orders : incident.match->field;
    const char *program =
        rtk_finding_format(&problems->store, "%d %s %s %s %s", incident.is_crash, what,
                           peer->program, peer->build, peer->facts[RTK_FACT_BUILD_ID]);
    incident.look =
        rtk_finding_format(&problems->store, "%s %d %x", program, incident.peers[RTK_LEFT] != NULL,
                           (unsigned)rtk_incident_facts(&incident));
    /* Looks that may turn out to be one problem stay in one shard. */
    return rtk_hash_bytes(program, strlen(program)) % shard.count != shard.index - 1 ||
           RTK_LIST_ADD(&problems->incidents, incident);
}

static rtk_incident desync_of(const rtk_played_match *match)
{
    const rtk_peer *shown[RTK_SIDES] = {NULL, NULL};
    for (const rtk_peer *peer = match->peers; peer < match->peers + match->peer_count; peer++) {
        for (size_t side = 0; side < RTK_SIDES; side++) {
            shown[side] = peer->path == match->example[side] ? peer : shown[side];
        }
    }
    const bool swaps = shown[RTK_RIGHT] == NULL || (shown[RTK_LEFT] && shown[RTK_LEFT]->is_odd);
    return (rtk_incident){
        .match = match, .peers = {shown[swaps], shown[!swaps]}, .frame = match->frame};
}

bool rtk_incidents_collect(rtk_problems *problems, const rtk_triage *triage, rtk_shard shard)
{
    bool ok = true;
    for (const rtk_played_match *match = triage->matches;
         ok && match < triage->matches + triage->match_count; match++) {
        const rtk_incident desync = desync_of(match);
        if (match->frame != RTK_NO_FRAME && desync.peers[RTK_RIGHT] != NULL &&
            !match->peers->is_text) {
            ok = add_incident(problems, desync, shard);
        }
        for (const rtk_peer *peer = match->peers; ok && peer < match->peers + match->peer_count;
             peer++) {
            const rtk_incident crash = {.match = match,
                                        .peers[RTK_RIGHT] = peer,
                                        .is_crash = true,
                                        .frame = peer->last_frame};
            ok = !peer->crashed || peer->is_text || add_incident(problems, crash, shard);
        }
    }
    return ok && !problems->store.out_of_memory;
}

static const char *trait_of(const rtk_peer *peer, size_t trait)
{
    if (trait < RTK_FACTS) {
        return peer->facts[trait];
    }
    return trait == TRAIT_BUILD ? peer->build : peer->platform;
}

static const char *trait_label(rtk_finding *store, size_t trait)
{
    if (trait >= RTK_FACTS) {
        return trait == TRAIT_BUILD ? "build" : "platform";
    }
    const char *label = rtk_fact_label((rtk_fact)trait);
    return isupper((uint8_t)label[1])
               ? label
               : rtk_finding_format(store, "%c%s", tolower((uint8_t)*label), label + 1);
}

/* Where no peer was outvoted, either may be the one at fault. */
static bool suspect_has(const rtk_incident *incident, size_t trait, const char *value)
{
    const rtk_peer *left = incident->peers[RTK_LEFT];
    const rtk_peer *right = incident->peers[RTK_RIGHT];
    return strcmp(trait_of(right, trait), value) == 0 ||
           (left != NULL && !right->is_odd && strcmp(trait_of(left, trait), value) == 0);
}

/* The share of all machines that have a value; or 1, unless all the problem's incidents have it. */
static double share_of(const rtk_problem *problem, const rtk_triage *triage, size_t trait,
                       const char *value)
{
    for (size_t i = 0; i < problem->incident_count; i++) {
        if (*value == '\0' || !suspect_has(&problem->incidents[i], trait, value)) {
            return 1;
        }
    }
    size_t count = 0;
    for (size_t i = 0; i < triage->peer_count; i++) {
        count += strcmp(trait_of(&triage->peers[i], trait), value) == 0;
    }
    return (double)count / (double)triage->peer_count;
}

static void describe_trait(rtk_problem *problem, const rtk_triage *triage, size_t trait,
                           rtk_finding *store)
{
    const rtk_incident *first = problem->incidents;
    bool always_differs = true;
    for (const rtk_incident *each = first; each < first + problem->incident_count; each++) {
        always_differs &=
            each->peers[RTK_LEFT] != NULL && strcmp(trait_of(each->peers[RTK_LEFT], trait),
                                                    trait_of(each->peers[RTK_RIGHT], trait)) != 0;
    }
    const char *value = NULL;
    double rarest = most_usual_share;
    for (size_t side = 0; side < RTK_SIDES && problem->match_count > 1; side++) {
        const char *own = first->peers[side] != NULL ? trait_of(first->peers[side], trait) : "";
        const double share = share_of(problem, triage, trait, own);
        if (share < rarest) {
            rarest = share;
            value = own;
        }
    }
    const char *label = trait_label(store, trait);
    if (always_differs) {
        problem->in_common.items[problem->in_common.count++] =
            rtk_finding_format(store, "the peers differ in %s%s%s", label,
                               value != NULL ? ", and one has " : "", value != NULL ? value : "");
    } else if (value != NULL) {
        problem->in_common.items[problem->in_common.count++] =
            rtk_finding_format(store, "%s %s", label, value);
    }
}

void rtk_problem_describe(rtk_problem *problem, const rtk_triage *triage, rtk_finding *store)
{
    bool *is_counted = rtk_allocate(NULL, triage->match_count + 1);
    problem->in_common.items = rtk_finding_allocate(store, TRAITS, sizeof(const char *));
    store->out_of_memory |= is_counted == NULL;
    for (size_t i = 0; !store->out_of_memory && i < problem->incident_count; i++) {
        const rtk_incident *incident = &problem->incidents[i];
        problem->match_count += !is_counted[incident->match - triage->matches];
        problem->replayed_count += incident->was_replayed;
        is_counted[incident->match - triage->matches] = true;
    }
    for (size_t trait = RTK_FACT_CPU_VENDOR; !store->out_of_memory && trait < TRAITS; trait++) {
        describe_trait(problem, triage, trait, store);
    }
    rtk_release(NULL, is_counted);
}
