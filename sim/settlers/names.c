/* Names are a stem and an ending, in one of six invented tongues. */
#include "sim/settlers/names.h"

#include "sim/settlers/noise.h"

#include <stdlib.h>
#include <string.h>

/* What a place is named after. */
typedef enum world_feature {
    FEATURE_FARM,
    FEATURE_RIVER,
    FEATURE_COAST,
    FEATURE_HILL,
    FEATURE_COUNT
} world_feature;

/* Each list is words that end in a space. */
typedef struct tongue_sounds {
    const char *stems;
    const char *links; /* lengthen a place's name when the short ones are taken */
    const char *places[FEATURE_COUNT];
    const char *given_stems;
    const char *given_endings[SEX_COUNT];
    const char *family_endings;
    const char *folk_endings;
} tongue_sounds;

static const tongue_sounds tongues[WORLD_TONGUES] = {
    {"Ash Bram Cold Dun Elm Fern Gos Hart Ick Kings Lang Mel Nor Oak Pen Red Stan Thorn Up Wal "
     "Whit Wood Yar Brad Chal Dal Far Hazel Mar Ship Sut Wick Bur Cran Hol Mil ",
     "ing en er al in el ",
     {"ton ham ley stead worth field cote bury ", "ford bourne well brook mere ey ",
      "mouth haven wich sea hythe ness ", "don combe low edge hurst "},
     "Al Ed Wil Os God Leof Ael Here Cyn Wulf Ead Ber ",
     {"ith wen gifu hild a flaed run ", "ric win mund ward red stan bert "},
     "er ing man ley wood cott well ",
     "ings ware "},
    {"Aber Llan Caer Pen Tre Bryn Cwm Nant Pont Maes Glan Rhos Dol Tal Cefn Bod Garth Cil Ty "
     "Moel Coed Pant ",
     "y a ry we no li ",
     {"gwyn dewi fair madog owen goch wen teg ", "afon dwr rhyd llyn tawe elwy ",
      "mor traeth aeron porth enlli ", "fryn graig foel mynydd garn "},
     "Gwen Mor Car Rhi Ang Tal Ior Cad El Mer Bled Id ",
     {"wen edd ys ian ith onwy ", "wal fan og ion yn ri "},
     "ys an ydd og ell ",
     "wys ion "},
    {"Bally Kil Glen Dun Inver Ard Drum Clon Knock Rath Lis Tully Carrig Strath Auch Bal Kin "
     "Derry Cul Mul ",
     "na a ma li ro ne ",
     {"more beg keel garry bride cullen reagh dara ", "avon ishka linn lough ath ree ",
      "mara tra port innis cuan ", "ben cairn tor slieve crag "},
     "Con Fer Don Aod Bri Mur Cath Fin Eo Nia Ruad Sor ",
     {"id na een la ag cha ", "all gus an ach nan ric "},
     "agh an elly ane och ",
     "acht raige "},
    {"Grim Thor Ulf Skel Kirk Ask Orm Ravn Sig Hauk Stein Bjarn Kettle Sval Frey Ing Arn Brek "
     "Eld Gunn Hall Lang Ny Rond ",
     "s ar a ur is en ",
     {"by thorpe toft thwaite garth setter ", "beck foss vatn dale wath ",
      "vik ness holm voe fjord ", "fell rigg berg howe scar "},
     "Thor Sig As Ing Gunn Ragn Arn Hall Ey Stein Ulf Vig ",
     {"rid a hild dis run borg ", "ar ulf vald kel mund geir "},
     "sen stad vall strand gard ",
     "folk ingar "},
    {"Beau Mont Belle Cler Font Val Roche Cha Mar Aube Bois Cour Dam Fleur Gran Haute Lor Mire "
     "Neu Sau Ver Riche ",
     "le a de se mi ro ",
     {"ville court champ lieu mesnil gny ", "rive pont gue vaux eaux ",
      "port mer havre greve anse ", "mont fort roc puy col "},
     "Am Ber Gil Ren Od Is Mar Guil Aud Thib Em Rol ",
     {"ette ine elle ise ande ie ", "ard aut on ier and ot "},
     "ier eau ard et ois ",
     "ois ains "},
    {"Zar Kesh Tam Ish Mar Sul Qar Bel Har Nim Ash Dar Esh Jal Kor Lak Mez Ras Shir Tir Ur Yaz ",
     "a i u ar im en ",
     {"abad kand esh ara un ikh ", "rud ab nahr ain su ", "bandar mina sahil liman ",
      "koh tepe dag tal "},
     "Far Sam Kas Nad Zah Ram Dar Yas Mir Tal Bah Sor ",
     {"a ira een aya ane ", "im an id ush ar "},
     "ani i zad oglu avi ",
     "ites ani "},
};

static bool is_vowel(char letter)
{
    return strchr("aeiou", letter) != NULL;
}

/* Appends one word of the list, and spends some of the dice on it. A letter is not doubled at the
 * joint, and a consonant parts two vowels. */
static void append_word(char name[WORLD_NAME_SIZE], const char *list, uint32_t *dice)
{
    uint32_t words = 0;
    for (const char *at = list; *at != '\0'; at++) {
        words += *at == ' ';
    }
    *dice = noise_hash(*dice, words, 0);
    for (uint32_t skip = noise_below(*dice, words); skip > 0; skip--) {
        list = strchr(list, ' ') + 1;
    }
    size_t length = strlen(name);
    if (length > 0 && length + 1 < WORLD_NAME_SIZE && is_vowel(name[length - 1]) &&
        is_vowel(list[0])) {
        name[length++] = "lnr"[*dice % 3];
    } else if (length > 0 && name[length - 1] == list[0]) {
        list++;
    }
    for (; *list != ' ' && length + 1 < WORLD_NAME_SIZE; list++) {
        name[length++] = *list;
    }
    name[length] = '\0';
}

static void compose(const char *stems, const char *endings, uint32_t dice,
                    char name[WORLD_NAME_SIZE])
{
    name[0] = '\0';
    append_word(name, stems, &dice);
    append_word(name, endings, &dice);
}

void world_given_name(uint32_t tongue, uint32_t sex, uint32_t seed, char name[WORLD_NAME_SIZE])
{
    const tongue_sounds *sounds = &tongues[tongue % WORLD_TONGUES];
    compose(sounds->given_stems, sounds->given_endings[sex % SEX_COUNT], seed, name);
}

void world_surname(uint32_t tongue, uint32_t seed, char name[WORLD_NAME_SIZE])
{
    const tongue_sounds *sounds = &tongues[tongue % WORLD_TONGUES];
    compose(sounds->stems, sounds->family_endings, seed, name);
}

uint32_t world_tongue_of(const char *name)
{
    uint32_t best = 0;
    size_t longest = 0;
    for (uint32_t tongue = 0; tongue < WORLD_TONGUES; tongue++) {
        for (const char *stem = tongues[tongue].stems; *stem != '\0';) {
            const size_t length = strcspn(stem, " ");
            if (length > longest && strncmp(name, stem, length) == 0) {
                best = tongue;
                longest = length;
            }
            stem += length + 1;
        }
    }
    return best;
}

static world_feature feature_at(const world_land *land, uint32_t x, uint32_t y)
{
    enum { HILL_CM = 20000 };
    const uint32_t cell = y * land->width + x;
    if (land_is_coast(land, cell)) {
        return FEATURE_COAST;
    }
    for (uint32_t direction = 0; direction < LAND_DIRECTIONS; direction++) {
        if (land_contains(land, (int64_t)x + land_step_x[direction],
                          (int64_t)y + land_step_y[direction]) &&
            land_is_river(land, land_neighbour(land, cell, direction))) {
            return FEATURE_RIVER;
        }
    }
    return land->altitude[cell] > HILL_CM ? FEATURE_HILL : FEATURE_FARM;
}

void world_settlement_name(const world *w, uint32_t settlement, uint32_t attempt,
                           char name[WORLD_NAME_SIZE])
{
    enum { ATTEMPTS_A_LINK = 6, MOST_LINKS = 8 };
    const world_settlement *place = &w->settlements[settlement];
    const tongue_sounds *sounds = &tongues[w->cultures[place->culture].tongue % WORLD_TONGUES];
    const world_feature feature =
        attempt % 2 == 0 ? feature_at(&w->land, place->x, place->y) : FEATURE_FARM;
    uint32_t dice = noise_hash((uint32_t)w->seed, place->id, attempt);
    name[0] = '\0';
    append_word(name, sounds->stems, &dice);
    for (uint32_t link = 0; link < attempt / ATTEMPTS_A_LINK && link < MOST_LINKS; link++) {
        append_word(name, sounds->links, &dice);
    }
    append_word(name, sounds->places[feature], &dice);
}

/* The names that are taken: an open hash table of offsets into the world's text. */
typedef struct name_set {
    uint32_t *slots;
    uint32_t size;
} name_set;

/* The slot that holds the name, or the empty one that would. */
static uint32_t *slot_of(const world *w, const name_set *taken, const char *name)
{
    uint32_t slot = noise_below(noise_seed(0, name), taken->size);
    while (taken->slots[slot] != 0 && strcmp(world_text(w, taken->slots[slot]), name) != 0) {
        slot = (slot + 1) % taken->size;
    }
    return &taken->slots[slot];
}

static bool name_settlement(world *w, const name_set *taken, uint32_t settlement)
{
    char name[WORLD_NAME_SIZE];
    uint32_t attempt = 0;
    uint32_t *slot = NULL;
    do {
        world_settlement_name(w, settlement, attempt++, name);
        slot = slot_of(w, taken, name);
    } while (*slot != 0);
    const bool added = world_add_text(w, name, slot);
    w->settlements[settlement].name = *slot;
    return added;
}

static bool name_culture(world *w, const name_set *taken, world_culture *culture)
{
    const tongue_sounds *sounds = &tongues[culture->tongue % WORLD_TONGUES];
    char name[WORLD_NAME_SIZE];
    uint32_t attempt = 0;
    uint32_t *slot = NULL;
    do {
        compose(sounds->given_stems, sounds->folk_endings,
                noise_hash((uint32_t)w->seed, culture->id, attempt++), name);
        slot = slot_of(w, taken, name);
    } while (*slot != 0);
    const bool added = world_add_text(w, name, slot);
    culture->name = *slot;
    return added;
}

bool world_name_places(world *w)
{
    name_set taken = {.size = 2 * (w->settlement_count + w->culture_count) + 1};
    taken.slots = calloc(taken.size, sizeof *taken.slots);
    bool done = taken.slots != NULL;
    for (uint32_t index = 0; done && index < w->culture_count; index++) {
        done = name_culture(w, &taken, &w->cultures[index]);
    }
    /* The greater places choose first, and so get the short names. */
    for (uint32_t rank = RANK_COUNT; rank-- > 0;) {
        for (uint32_t index = 0; done && index < w->settlement_count; index++) {
            done = w->settlements[index].rank != rank || name_settlement(w, &taken, index);
        }
    }
    free(taken.slots);
    return done;
}

void world_person_name(const world *w, uint32_t person, char name[WORLD_NAME_SIZE])
{
    const world_person *who = &w->people[person];
    const char *rest = world_text(w, who->name);
    char surname[WORLD_NAME_SIZE];
    size_t length = 0;
    if (rest[0] == '\0') {
        world_given_name(w->cultures[who->culture].tongue, who->sex,
                         noise_hash((uint32_t)w->seed, who->id, 0), name);
        if (who->household == WORLD_NONE) {
            return;
        }
        const world_household *home = &w->households[who->household];
        world_surname(w->cultures[home->culture].tongue, home->surname, surname);
        rest = surname;
        length = strlen(name);
        name[length++] = ' ';
    }
    for (; *rest != '\0' && length + 1 < WORLD_NAME_SIZE; rest++) {
        name[length++] = *rest;
    }
    name[length] = '\0';
}
