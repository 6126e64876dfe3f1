/* The cooldown was added to the wizard after the save format was written. */
#include "corpora/desyncs/harness.h"

typedef struct wizard {
    int32_t mana;
    int32_t cooldown;
} wizard;

enum { SPELL_COST = 12, COOLDOWN = 6 };

static wizard wizards[1];

static void tick(int64_t frame)
{
    wizard *caster = &wizards[0];
    (void)frame;
    if (caster->cooldown > 0) {
        caster->cooldown--;
    } else if (++caster->mana == SPELL_COST) {
        caster->mana = 0;
        caster->cooldown = COOLDOWN;
    }
}

static void save(void)
{
    retick_save_bytes(recorder, &wizards[0].mana, sizeof wizards[0].mana); /* ORIGIN */
}

static bool load(const void *bytes, size_t size)
{
    int32_t mana = 0;
    if (size != sizeof mana) {
        return false;
    }
    memcpy(&mana, bytes, size);
    wizards[0] = (wizard){.mana = mana}; /* BUG */ /* ORIGIN */
    return true;
}

static const retick_field fields[] = {
    RETICK_FIELD(wizard, mana, RETICK_I32, 0),
    RETICK_FIELD(wizard, cooldown, RETICK_I32, 0),
};

const game the_game = {GAME_TABLE("wizards", fields), GAME_ROWS(wizards), .tick = tick,
                       .save = save, .load = load};
