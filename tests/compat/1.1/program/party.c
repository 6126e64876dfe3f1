#include "party.h"

#include "retick.h" /* the copy in this folder */

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum { FRAMES = 12, TROUBLE_FRAME = 7, STEPS = 3 };

typedef struct hero {
    int32_t health;
} hero;

typedef struct party {
    party_options options;
    retick_recorder *recorder;
    int64_t frame;
    int64_t gold;
    int32_t path[STEPS];
    hero leader;
} party;

static void put_name(retick_tree *tree, const char *name, uint32_t flags)
{
    retick_put_name(tree, name, strlen(name), flags);
}

static void put_containers(retick_tree *tree, const party *self)
{
    put_name(tree, "path", 0);
    retick_put_open(tree, RETICK_LIST);
    for (size_t i = 0; i < STEPS; i++) {
        retick_put_value(tree, RETICK_I32, &self->path[i], sizeof self->path[i]);
    }
    retick_put_close(tree);

    put_name(tree, "bag", 0);
    retick_put_open(tree, RETICK_MAP);
    retick_put_value(tree, RETICK_STRING, "rope", strlen("rope"));
    retick_put_bits(tree, RETICK_U64, UINT64_MAX - (uint64_t)self->frame);
    retick_put_bits(tree, RETICK_I32, 5);
    retick_put_value(tree, RETICK_BLOB, "\0\1", 2);
    retick_put_close(tree);

    put_name(tree, "keys", 0);
    retick_put_open(tree, RETICK_SET);
    retick_put_bits(tree, RETICK_I64, (uint64_t)(self->frame % 3));
    retick_put_bits(tree, RETICK_I64, 1);
    retick_put_close(tree);

    const double aim = (double)self->gold / 8;
    put_name(tree, "aim", 0);
    retick_put_open(tree, RETICK_CHOICE);
    put_name(tree, "angle", 0);
    retick_put_value(tree, RETICK_F64, &aim, sizeof aim);
    retick_put_close(tree);
}

static void put_party(retick_tree *tree, const party *self)
{
    static const size_t described[] = {0, sizeof(hero)};
    static const char hero_type = 0;
    retick_tree_language(tree, "C");
    retick_put_open(tree, RETICK_STRUCT);
    put_name(tree, "gold", 0);
    retick_put_value(tree, RETICK_I64, &self->gold, sizeof self->gold);
    put_name(tree, "mood", 0);
    retick_put_enum(tree, 2, "glad", strlen("glad"));
    put_name(tree, "glow", RETICK_COSMETIC);
    retick_put_bits(tree, RETICK_BOOL, 1);
    put_name(tree, "pet", 0);
    retick_put_bits(tree, RETICK_NULL, 0);
    put_containers(tree, self);
    put_name(tree, "leader", 0);
    retick_put_link(tree, &self->leader, &hero_type);
    put_name(tree, "scout", 0);
    retick_put_link(tree, &self->leader, &hero_type);
    retick_put_close(tree);
    const void *object = NULL;
    const void *type = NULL;
    while (retick_put_next(tree, &object, &type)) {
        retick_put_open(tree, RETICK_STRUCT);
        retick_put_layout(tree, "hero", object, sizeof(hero), described, 1);
        put_name(tree, "health", 0);
        retick_put_value(tree, RETICK_I32, &((const hero *)object)->health, sizeof(int32_t));
        retick_put_close(tree);
    }
}

/* By its word where that is offered, until it meets an object twice on purpose. */
static void put_score(retick_tree *tree, const party *self)
{
    uint64_t *word =
        retick_tree_wants(tree) & RETICK_TREE_WORDS ? retick_tree_scratch(tree, 1) : NULL;
    if (word != NULL) {
        *word = retick_bits_word(RETICK_I64, (uint64_t)self->gold);
        const int is_first = retick_is_first_link(tree, self);
        if (retick_words_distinct(tree, word, 1) && is_first &&
            (self->frame < TROUBLE_FRAME || retick_is_first_link(tree, self))) {
            retick_put_words(tree, word, 1);
            return;
        }
        retick_tree_restart(tree);
    }
    retick_put_bits(tree, RETICK_I64, (uint64_t)self->gold);
}

static void capture(retick_recorder *recorder, void *user)
{
    const party *self = user;
    retick_tree *tree = retick_state_begin(recorder, "party");
    put_party(tree, self);
    if (self->options.fails_its_tree && self->frame == TROUBLE_FRAME) {
        retick_tree_fail(tree, "the party is lost");
    }
    retick_tree_end(tree);
    tree = retick_state_begin(recorder, "score");
    put_score(tree, self);
    retick_tree_end(tree);
}

static int save(retick_recorder *recorder, void *user)
{
    const party *self = user;
    retick_tree *tree = retick_save_begin(recorder);
    retick_put_bits(tree, RETICK_I64, (uint64_t)self->gold);
    return !retick_tree_end(tree);
}

static void follow_gold(party *self)
{
    for (int32_t i = 0; i < STEPS; i++) {
        self->path[i] = (int32_t)(self->gold % 100) - i;
    }
    self->leader.health = (int32_t)(self->gold % 7);
}

/* Item 1 lists the tree's values, so item 2 is the first. */
static int load(int64_t frame, const void *bytes, size_t size, void *user)
{
    party *self = user;
    retick_item gold;
    retick_tree *tree = retick_load_begin(self->recorder, bytes, size);
    if (retick_get(tree, 2, RETICK_I64, &gold)) {
        self->gold = (int64_t)gold.bits;
        self->frame = frame;
    }
    return !retick_tree_end(tree);
}

static int64_t exchange_order(retick_recorder *recorder, int64_t polled)
{
    retick_item push = {.bits = (uint64_t)polled};
    retick_tree *tree = retick_input_begin(recorder, "orders");
    if (retick_tree_wants(tree) & RETICK_TREE_READS) {
        retick_get(tree, retick_get_member(tree, 2, "push", strlen("push")), RETICK_I64, &push);
    } else {
        retick_put_open(tree, RETICK_STRUCT);
        put_name(tree, "push", 0);
        retick_put_bits(tree, RETICK_I64, push.bits);
        retick_put_close(tree);
    }
    retick_tree_end(tree);
    return (int64_t)push.bits;
}

static int write_report(retick_recorder *recorder, const char *path)
{
    const retick_report_desc desc = {
        .size = sizeof desc, .output = path, .flags = RETICK_REPORT_LATEST};
    retick_report_result result;
    return retick_report(recorder, &desc, &result) == RETICK_OK &&
           result.kind == RETICK_REPORT_MATCH;
}

int party_play(party_options options)
{
    party self = {.options = options};
    const retick_desc desc = {.size = sizeof desc,
                              .program = "frozen-party",
                              .flags = RETICK_OVERWRITE,
                              .snapshot_every = 5,
                              .user = &self,
                              .capture = capture,
                              .save = save,
                              .load = load};
    retick_recorder *recorder = self.recorder = retick_open(&desc);
    retick_language(recorder, "C");
    printf("words %016" PRIx64 " %016" PRIx64 "\n", retick_text_word("rope", strlen("rope")),
           retick_key_word(retick_bits_word(RETICK_I32, 5)));
    for (; self.frame < FRAMES && retick_begin(recorder, self.frame); self.frame++) {
        self.gold +=
            exchange_order(recorder, retick_replaying(recorder) ? 0 : 11 * self.frame - 20);
        follow_gold(&self);
        self.path[1] += options.has_bug && self.frame == TROUBLE_FRAME;
        if (options.fails && self.frame == TROUBLE_FRAME) {
            retick_fail(recorder, "the game gives up");
        }
        retick_end(recorder);
    }
    const int is_reported = options.report == NULL || write_report(recorder, options.report);
    const int result = retick_close(recorder);
    return is_reported ? result : 100;
}
