/* Judges one match. Each peer is compared with the fullest log; at the first frame in which any
 * differs, the peers that were there vote. */
#include "diff/triage/triage.h"

/* Past this many different states of one frame, further peers each stand alone. */
enum { MOST_CAMPS = 8, NO_CAMP = -1 };

/* How a peer compares with another. */
typedef struct relation {
    bool diverged;
    int64_t equal_through;
    int64_t earliest; /* the first frame in which it may differ */
    int64_t frame;    /* and the first in which it was seen to */
    int64_t camp;     /* the index of the first peer with the same state at the vote */
} relation;

typedef struct ballot {
    rtk_triage *triage;
    rtk_played_match *match;
    const rtk_triage_options *options;
    relation *relations; /* to the reference, for each peer */
    size_t reference;
    bool is_unproven;
} ballot;

static const char *first_field_of(rtk_finding *store, const rtk_differences *differences)
{
    if (differences->change_count > 0) {
        return rtk_finding_format(store, "%s.%s", differences->changes[0].table,
                                  differences->changes[0].field);
    }
    if (differences->lone_row_count > 0) {
        return rtk_finding_format(store, "%s (rows)", differences->lone_rows[0].table);
    }
    if (differences->reordered_count > 0) {
        return rtk_finding_format(store, "%s (order)", differences->reordered[0]);
    }
    return NULL;
}

static const char *first_field(rtk_finding *store, const rtk_divergence *first)
{
    const char *field = first_field_of(store, &first->setup);
    field = field != NULL ? field : first_field_of(store, &first->inputs);
    field = field != NULL ? field : first_field_of(store, &first->state);
    if (field == NULL) {
        return first->traces_differ ? "(traces)" : "(checksum only)";
    }
    return field;
}

/* Free the finding whatever the result. */
static bool compare_peers(const ballot *vote, size_t left, size_t right, int64_t through,
                          rtk_finding *finding, rtk_error *error)
{
    const char *const paths[RTK_SIDES] = {vote->match->peers[left].path,
                                          vote->match->peers[right].path};
    rtk_compare_options comparing = vote->options->comparing;
    comparing.skip_spread = true;
    comparing.has_to = through != RTK_NO_FRAME;
    comparing.to = through;
    rtk_opened_log opened[RTK_SIDES];
    rtk_finding_init(finding);
    if (!rtk_opened_logs_open(opened, paths, RTK_SIDES, &vote->options->opening, error)) {
        return false;
    }
    const bool ok = rtk_opened_logs_compare(opened, &comparing, finding, error);
    rtk_opened_log_close(&opened[RTK_LEFT]);
    rtk_opened_log_close(&opened[RTK_RIGHT]);
    return ok;
}

static void take_finding(ballot *vote, size_t peer, const rtk_finding *finding)
{
    rtk_played_match *match = vote->match;
    const bool diverged = finding->result == RTK_DIVERGED;
    vote->relations[peer] = (relation){
        .diverged = diverged,
        .equal_through = diverged ? finding->first.last_equal_frame : finding->last_compared,
        .earliest = diverged ? finding->first.earliest_frame : finding->first_compared,
        .frame = finding->first.frame};
    vote->is_unproven |= finding->frames_unproven > 0;
    match->peers[peer].was_compared = true;
    match->peers[vote->reference].was_compared = true;
    if (finding->frames_compared > match->frames_compared) {
        match->frames_compared = finding->frames_compared;
    }
    if (diverged && (match->frame == RTK_NO_FRAME || finding->first.frame < match->frame)) {
        match->frame = finding->first.frame;
        match->field = first_field(&vote->triage->store, &finding->first);
        match->symptom = finding->symptom;
        match->example[RTK_LEFT] = match->peers[vote->reference].path;
        match->example[RTK_RIGHT] = match->peers[peer].path;
    }
}

static bool compare_with_reference(ballot *vote, rtk_error *error)
{
    rtk_played_match *match = vote->match;
    for (size_t peer = 0; peer < match->peer_count; peer++) {
        if (peer == vote->reference) {
            continue;
        }
        rtk_finding finding;
        const bool compared =
            compare_peers(vote, vote->reference, peer, RTK_NO_FRAME, &finding, error);
        if (compared) {
            take_finding(vote, peer, &finding);
        } else {
            match->reason = rtk_finding_copy(&vote->triage->store, error->message);
            match->peers[peer].trouble = match->reason;
        }
        rtk_finding_free(&finding);
        if (!compared && error->code == RETICK_ERROR_MEMORY) {
            return false;
        }
    }
    return true;
}

/* Puts a peer that differs from the reference with the first such peer that it agrees with. */
static bool find_camp(ballot *vote, size_t peer, rtk_error *error)
{
    relation *own = &vote->relations[peer];
    own->camp = (int64_t)peer;
    for (size_t other = 0, tried = 0; other < peer && tried < MOST_CAMPS; other++) {
        const relation *leader = &vote->relations[other];
        if (other == vote->reference || leader->camp != (int64_t)other) {
            continue;
        }
        rtk_finding finding;
        const int64_t through = own->frame > leader->frame ? own->frame : leader->frame;
        const bool compared = compare_peers(vote, other, peer, through, &finding, error);
        const bool agrees = compared && finding.result == RTK_IDENTICAL &&
                            finding.last_compared >= vote->match->frame;
        rtk_finding_free(&finding);
        /* This machine's trouble says nothing about the peers, so it must not sway the vote. */
        if (!compared && (error->code == RETICK_ERROR_MEMORY || error->code == RETICK_ERROR_IO)) {
            return false;
        }
        if (agrees) {
            own->camp = (int64_t)other;
            return true;
        }
        tried++;
    }
    return true;
}

static bool form_camps(ballot *vote, rtk_error *error)
{
    const rtk_played_match *match = vote->match;
    for (size_t peer = 0; peer < match->peer_count; peer++) {
        relation *own = &vote->relations[peer];
        const bool was_there = match->peers[peer].was_compared;
        own->camp = NO_CAMP;
        if (peer == vote->reference || (was_there && own->equal_through >= match->frame)) {
            own->camp = (int64_t)vote->reference;
        } else if (was_there && own->diverged && own->earliest <= match->frame &&
                   !find_camp(vote, peer, error)) {
            return false;
        }
    }
    return true;
}

/* The peers outside the largest camp are odd, unless another camp is as large. */
static bool mark_odd_peers(ballot *vote, rtk_error *error)
{
    rtk_played_match *match = vote->match;
    size_t *sizes = rtk_allocate(NULL, match->peer_count * sizeof *sizes);
    if (sizes == NULL) {
        return RTK_FAIL_MEMORY(error);
    }
    size_t largest = 0;
    int64_t winner = NO_CAMP;
    for (size_t peer = 0; peer < match->peer_count; peer++) {
        const int64_t camp = vote->relations[peer].camp;
        if (camp != NO_CAMP && ++sizes[camp] >= largest) {
            winner = sizes[camp] > largest ? camp : NO_CAMP;
            largest = sizes[camp];
        }
    }
    for (size_t peer = 0; winner != NO_CAMP && peer < match->peer_count; peer++) {
        const int64_t camp = vote->relations[peer].camp;
        match->peers[peer].is_odd = camp != NO_CAMP && camp != winner;
    }
    rtk_release(NULL, sizes);
    return true;
}

static void set_outcome(rtk_played_match *match, size_t reference)
{
    const bool was_compared = match->peers[reference].was_compared;
    for (size_t peer = 0; match->frame == RTK_NO_FRAME && peer < match->peer_count; peer++) {
        if (match->peers[peer].noted_frame != RTK_NO_FRAME) {
            match->frame = match->peers[peer].noted_frame;
            match->field = "(seen in play, against a peer whose log is missing)";
            match->example[RTK_LEFT] = match->peers[peer].path;
        }
    }
    if (!was_compared) {
        match->outcome = RTK_MATCH_UNCOMPARED;
        match->reason = match->peer_count == 1 ? "it has one log only" : match->reason;
        return;
    }
    match->reason = NULL;
    match->outcome = match->frame != RTK_NO_FRAME ? RTK_MATCH_DESYNCED : RTK_MATCH_IN_SYNC;
}

static bool covers_more(const rtk_peer *one, const rtk_peer *other)
{
    const int64_t span = one->last_frame - one->first_frame;
    const int64_t other_span = other->last_frame - other->first_frame;
    return span != other_span ? span > other_span : one->checksums > other->checksums;
}

bool rtk_triage_judge(rtk_triage *triage, rtk_played_match *match,
                      const rtk_triage_options *options, rtk_error *error)
{
    ballot vote = {.triage = triage, .match = match, .options = options};
    for (size_t peer = 1; peer < match->peer_count; peer++) {
        if (covers_more(&match->peers[peer], &match->peers[vote.reference])) {
            vote.reference = peer;
        }
    }
    vote.relations = rtk_allocate(NULL, match->peer_count * sizeof *vote.relations);
    bool ok =
        vote.relations != NULL ? compare_with_reference(&vote, error) : RTK_FAIL_MEMORY(error);
    if (ok && match->frame != RTK_NO_FRAME) {
        ok = form_camps(&vote, error) && mark_odd_peers(&vote, error);
    }
    set_outcome(match, vote.reference);
    triage->unproven_matches += vote.is_unproven && match->outcome == RTK_MATCH_IN_SYNC;
    rtk_release(NULL, vote.relations);
    return ok;
}
