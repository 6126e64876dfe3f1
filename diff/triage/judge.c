/* Judges one match. Each peer is compared with the fullest log, the reference, and then with each
 * other peer that it overlaps, unless the reference has shown the two equal. At the first frame in
 * which any differ, the peers that were there vote. */
#include "diff/triage/triage.h"

#include "diff/finding/gaps.h"

#include <inttypes.h>

/* Past this many different states of one frame, further peers each stand alone. */
enum { MOST_CAMPS = 8, NO_CAMP = -1 };

/* How a peer compares with the reference. */
typedef struct relation {
    bool was_there;
    bool diverged;
    bool is_whole; /* nothing that was asked for was left out */
    int64_t equal_through;
    int64_t earliest; /* the first frame in which it may differ */
    int64_t frame;    /* and the first in which it was seen to */
    int64_t camp;     /* the index of the first peer with the same state at the vote */
} relation;

/* What came of all the pairs that a peer was in. */
typedef struct peer_record {
    bool is_proven;    /* equal to some other peer */
    const char *doubt; /* why a pair of it proved nothing, or null */
} peer_record;

typedef struct ballot {
    rtk_triage *triage;
    rtk_played_match *match;
    const rtk_triage_options *options;
    relation *relations; /* for each peer, as are the records */
    peer_record *records;
    size_t reference;
    size_t witness;  /* one of the two that differ first */
    const char *gap; /* what no other pair can make up for, or null */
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
    comparing.overlap = true;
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

static void take_divergence(ballot *vote, size_t left, size_t right, const rtk_finding *finding)
{
    rtk_played_match *match = vote->match;
    if (match->frame == RTK_NO_FRAME || finding->first.frame < match->frame) {
        match->frame = finding->first.frame;
        match->field = first_field(&vote->triage->store, &finding->first);
        match->symptom = finding->symptom;
        match->example[RTK_LEFT] = match->peers[left].path;
        match->example[RTK_RIGHT] = match->peers[right].path;
        vote->witness = left;
    }
}

/* Two peers may share too few checksums, and each still be proven against a third. */
static void take_doubt(ballot *vote, size_t left, size_t right, const rtk_error *reason,
                       bool of_this_pair_only)
{
    const char *text = rtk_finding_copy(&vote->triage->store, reason->message);
    vote->records[left].doubt = text;
    vote->records[right].doubt = text;
    vote->gap = vote->gap != NULL || of_this_pair_only ? vote->gap : text;
}

static void take_finding(ballot *vote, size_t left, size_t right, const rtk_finding *finding)
{
    rtk_played_match *match = vote->match;
    const rtk_verdict verdict = rtk_verdict_of(finding);
    match->peers[left].was_compared = true;
    match->peers[right].was_compared = true;
    if (finding->frames_compared > match->frames_compared) {
        match->frames_compared = finding->frames_compared;
    }
    vote->is_unproven |= finding->frames_unproven > 0;
    if (verdict == RTK_VERDICT_DIFFERENT) {
        take_divergence(vote, left, right, finding);
    } else if (verdict == RTK_VERDICT_SAME) {
        vote->records[left].is_proven = true;
        vote->records[right].is_proven = true;
    } else {
        rtk_error reason;
        rtk_say_gaps(&reason, finding);
        take_doubt(vote, left, right, &reason,
                   finding->gaps.count == 1 && finding->gaps.items[0].kind == RTK_GAP_FRAMES);
    }
}

static relation relation_of(const rtk_finding *finding)
{
    const bool diverged = finding->result == RTK_DIVERGED;
    bool is_whole = finding->gaps.count == 0;
    for (size_t i = 0; i < finding->omission_count; i++) {
        is_whole &= finding->omissions[i].reason == RTK_OMITTED_IGNORED;
    }
    return (relation){
        .was_there = true,
        .diverged = diverged,
        .is_whole = is_whole,
        .equal_through = diverged ? finding->first.last_equal_frame : finding->last_compared,
        .earliest = diverged ? finding->first.earliest_frame : finding->first_compared,
        .frame = finding->first.frame};
}

static int64_t later(int64_t one, int64_t other)
{
    return one > other ? one : other;
}

static int64_t earlier(int64_t one, int64_t other)
{
    return one < other ? one : other;
}

/* Two that do not overlap before `through` are passed over. Fails only for lack of memory. */
static bool compare_pair(ballot *vote, size_t left, size_t right, int64_t through, rtk_error *error)
{
    const rtk_peer *one = &vote->match->peers[left];
    const rtk_peer *other = &vote->match->peers[right];
    const int64_t last = earlier(one->last_frame, other->last_frame);
    const int64_t first = later(one->first_frame, other->first_frame);
    if (last == RTK_NO_FRAME || first > last || (through != RTK_NO_FRAME && first > through)) {
        return true;
    }
    rtk_finding finding;
    const bool compared = compare_peers(vote, left, right, through, &finding, error);
    if (compared) {
        take_finding(vote, left, right, &finding);
    } else {
        take_doubt(vote, left, right, error, error->code == RETICK_ERROR_MISUSE);
    }
    if (compared && left == vote->reference) {
        vote->relations[right] = relation_of(&finding);
    }
    rtk_finding_free(&finding);
    return compared || error->code != RETICK_ERROR_MEMORY;
}

static bool compare_with_reference(ballot *vote, rtk_error *error)
{
    bool ok = true;
    for (size_t peer = 0; ok && peer < vote->match->peer_count; peer++) {
        vote->relations[peer] = (relation){0};
        ok = peer == vote->reference ||
             compare_pair(vote, vote->reference, peer, RTK_NO_FRAME, error);
    }
    return ok;
}

/* Whether the reference has every frame that two peers share before the first known desync, and
 * both agree with it there. Most pairs do, which keeps the work linear in the number of peers. */
static bool is_implied(const ballot *vote, size_t left, size_t right)
{
    const rtk_played_match *match = vote->match;
    const rtk_peer *reference = &match->peers[vote->reference];
    const rtk_peer *one = &match->peers[left];
    const rtk_peer *other = &match->peers[right];
    int64_t last = earlier(one->last_final_frame, other->last_final_frame);
    last = match->frame != RTK_NO_FRAME ? earlier(last, match->frame - 1) : last;
    /* Each frame that both have a checksum of, the reference must have one of too. */
    const bool has_their_frames = reference->is_unbroken && (one->every % reference->every == 0 ||
                                                             other->every % reference->every == 0);
    return vote->relations[left].is_whole && vote->relations[right].is_whole && has_their_frames &&
           reference->first_frame <= later(one->first_frame, other->first_frame) &&
           reference->last_final_frame >= last;
}

static bool compare_other_pairs(ballot *vote, rtk_error *error)
{
    const size_t count = vote->match->peer_count;
    bool ok = true;
    for (size_t left = 0; ok && left < count; left++) {
        for (size_t right = left + 1; ok && left != vote->reference && right < count; right++) {
            ok = right == vote->reference || is_implied(vote, left, right) ||
                 compare_pair(vote, left, right, vote->match->frame, error);
        }
    }
    return ok;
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
        const bool was_there = own->was_there;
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

/* Why a match in which no desync was seen may still have had one; or null. */
static const char *find_doubt(const ballot *vote)
{
    const rtk_played_match *match = vote->match;
    for (size_t i = 0; i < match->peer_count; i++) {
        const rtk_peer *peer = &match->peers[i];
        if (peer->flaw != NULL) {
            return rtk_finding_format(&vote->triage->store, "the log of %s is of no use: %s",
                                      peer->name, peer->flaw);
        }
    }
    for (size_t i = 0; vote->gap == NULL && i < match->peer_count; i++) {
        if (!vote->records[i].is_proven && vote->records[i].doubt != NULL) {
            return vote->records[i].doubt;
        }
    }
    return vote->gap;
}

/* Why a match that is equal as far as its logs go is not known to have stayed so; or null. */
static const char *find_crash(const ballot *vote)
{
    for (size_t i = 0; i < vote->match->peer_count; i++) {
        const rtk_peer *peer = &vote->match->peers[i];
        if (peer->crashed) {
            return rtk_finding_format(&vote->triage->store,
                                      "%s crashed or was killed at frame %" PRId64
                                      ", with no desync seen before that",
                                      peer->name, peer->last_frame);
        }
    }
    return NULL;
}

static void set_outcome(const ballot *vote)
{
    rtk_played_match *match = vote->match;
    bool was_compared = false;
    for (size_t i = 0; i < match->peer_count; i++) {
        const rtk_peer *peer = &match->peers[i];
        was_compared |= peer->was_compared;
        if (match->frame == RTK_NO_FRAME && peer->noted_frame != RTK_NO_FRAME) {
            match->frame = peer->noted_frame;
            match->field = "(seen in play, against a peer whose log is missing)";
            match->example[RTK_LEFT] = peer->path;
        }
    }
    const char *doubt = find_doubt(vote);
    match->verdict = doubt != NULL ? RTK_VERDICT_INCONCLUSIVE : RTK_VERDICT_SAME;
    if (match->frame != RTK_NO_FRAME) {
        match->verdict = RTK_VERDICT_DIFFERENT;
    }
    if (was_compared && match->frame != RTK_NO_FRAME) {
        match->outcome = RTK_MATCH_DESYNCED;
        return;
    }
    if (doubt != NULL || was_compared) {
        match->reason = doubt != NULL ? doubt : find_crash(vote);
    } else {
        match->reason =
            match->peer_count == 1 ? "it has one log only" : "its logs have no frame in common";
    }
    match->outcome = match->reason != NULL ? RTK_MATCH_UNCOMPARED : RTK_MATCH_IN_SYNC;
    vote->triage->unproven_matches += vote->is_unproven;
}

static bool covers_more(const rtk_peer *one, const rtk_peer *other)
{
    if ((one->flaw == NULL) != (other->flaw == NULL)) {
        return one->flaw == NULL;
    }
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
    vote.records = rtk_allocate(NULL, match->peer_count * sizeof *vote.records);
    bool ok = ((vote.relations != NULL && vote.records != NULL) || RTK_FAIL_MEMORY(error)) &&
              compare_with_reference(&vote, error) && compare_other_pairs(&vote, error);
    /* The vote needs a reference that was there. */
    if (ok && match->frame != RTK_NO_FRAME && vote.witness != vote.reference) {
        vote.reference = vote.witness;
        ok = compare_with_reference(&vote, error);
    }
    if (ok && match->frame != RTK_NO_FRAME) {
        ok = form_camps(&vote, error) && mark_odd_peers(&vote, error);
    }
    if (ok) {
        set_outcome(&vote);
    }
    rtk_release(NULL, vote.relations);
    rtk_release(NULL, vote.records);
    return ok;
}
