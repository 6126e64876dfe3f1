/* Names are a stem and an ending, in one of six invented tongues. */
#include "sim/settlers/names.h"

#include "sim/settlers/noise.h"

#include <string.h>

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
    {"Aber Llan Caer Pen Tre Bryn Cwm Nant Pont Maes Glan Rhos Dol Tal Cefn Bod Garth Cil Bryn "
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
      "mara tra port innis cuan ", "ben cairn ard slieve crag "},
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

/* Appends one word of the list, and spends some of the dice on it. */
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
    if (length > 0 && name[length - 1] == list[0]) {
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

void world_culture_name(uint32_t tongue, uint32_t seed, char name[WORLD_NAME_SIZE])
{
    const tongue_sounds *sounds = &tongues[tongue % WORLD_TONGUES];
    compose(sounds->given_stems, sounds->folk_endings, seed, name);
}

void world_place_name(uint32_t tongue, world_feature feature, uint32_t seed, uint32_t attempt,
                      char name[WORLD_NAME_SIZE])
{
    enum { ATTEMPTS_A_LINK = 6, MOST_LINKS = 8 };
    const tongue_sounds *sounds = &tongues[tongue % WORLD_TONGUES];
    uint32_t dice = noise_hash(seed, attempt, 0);
    name[0] = '\0';
    append_word(name, sounds->stems, &dice);
    for (uint32_t link = 0; link < attempt / ATTEMPTS_A_LINK && link < MOST_LINKS; link++) {
        append_word(name, sounds->links, &dice);
    }
    append_word(name, sounds->places[attempt % 2 == 0 ? feature : FEATURE_FARM], &dice);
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
