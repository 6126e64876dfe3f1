/* The state of a game of traders. Each struct here is a row of a named table, or a part of one:
 * see tables.c. A member that refers to another row holds its index, or BAKED_NONE where that is
 * allowed. A frame is a day. */
#ifndef SIM_TRADERS_STATE_H
#define SIM_TRADERS_STATE_H

#include "sim/traders/goods.h"

enum {
    TRADERS_WEEK_DAYS = 7,
    TRADERS_MONTH_DAYS = 30,
    TRADERS_YEAR_MONTHS = 12,
    TRADERS_YEAR_DAYS = TRADERS_MONTH_DAYS * TRADERS_YEAR_MONTHS,
    TRADERS_ADULT_MONTHS = 15 * TRADERS_YEAR_MONTHS,
    TRADERS_QUOTES = 12, /* markets whose prices a traveller remembers */
    TRADERS_MARKET_TALES = 8,
    TRADERS_CARRIED_TALES = 4,
    TRADERS_JOURNAL_TALES = 16,
    TRADERS_LEGS = 8, /* routes in a merchant's plan */
    TRADERS_MOST_RETELLINGS = 8,
    TRADERS_MOST_WANTED = 1 << 28
};

typedef enum traders_death {
    DEATH_AGE,
    DEATH_DISEASE,
    DEATH_HUNGER,
    DEATH_VIOLENCE,
    DEATH_COUNT
} traders_death;

typedef enum traders_news {
    NEWS_SCANDAL,
    NEWS_WEDDING,
    NEWS_MURDER,
    NEWS_ROBBERY,
    NEWS_HANGING,
    NEWS_WAR,
    NEWS_BATTLE,
    NEWS_PEACE,
    NEWS_FAMINE,
    NEWS_PLAGUE,
    NEWS_DEED,
    NEWS_JILTING,
    NEWS_DEPARTURE,
    NEWS_DIVORCE,
    NEWS_LOVE_MATCH,
    NEWS_FEUD,
    NEWS_TRUCE,
    NEWS_EXECUTION,
    NEWS_FLIGHT,
    NEWS_OUTLAWS,
    NEWS_VICTORY,
    NEWS_SACK,
    NEWS_EXHAUSTION,
    NEWS_FOUNDING,
    NEWS_DESERTION,
    NEWS_TRACK,
    NEWS_ROAD,
    NEWS_OVERGROWTH,
    NEWS_RISE,
    NEWS_DECLINE,
    NEWS_COUNT
} traders_news;

typedef enum traders_calling {
    CALLING_HOME,
    CALLING_MERCHANT,
    CALLING_ROBBER,
    CALLING_COUNT
} traders_calling;

/* What came of the player's last command, or last befell them. */
typedef enum traders_outcome {
    OUTCOME_NONE,
    OUTCOME_BOUGHT,
    OUTCOME_SOLD,
    OUTCOME_HEARD_NEWS,
    OUTCOME_NO_NEWS,
    OUTCOME_SET_OUT,
    OUTCOME_ARRIVED,
    OUTCOME_ROBBED,
    OUTCOME_ERRAND_DONE,
    OUTCOME_QUEST_DONE,
    OUTCOME_ERRAND_UNMET,
    OUTCOME_NOBODY_WAITING,
    OUTCOME_NO_DEAL,
    OUTCOME_ON_THE_ROAD,
    OUTCOME_NONSENSE,
    OUTCOME_COUNT
} traders_outcome;

/* Texts of the baked world. Both are zero for nobody, or for somebody forgotten. */
typedef struct traders_name {
    uint32_t given;
    uint32_t family;
} traders_name;

/* One telling of an event. Retelling erases its details; see news.c. */
typedef struct traders_tale {
    uint32_t event; /* counts from 1; zero in an empty slot */
    uint32_t place;
    uint32_t other_place; /* the enemy in a war; otherwise, or once forgotten, the same place */
    int32_t day;
    int32_t heard; /* the day on which its present holder learnt it */
    int32_t amount;
    traders_name actor;
    traders_name other;
    uint8_t kind; /* traders_news */
    uint8_t retellings;
} traders_tale;

/* A market's prices as they were on one day. */
typedef struct traders_quote {
    uint32_t market; /* BAKED_NONE in an empty slot */
    int32_t day;
    int32_t coin; /* that the market had to pay with */
    uint16_t price[GOOD_COUNT];
} traders_quote;

/* The rows of the dead are reused by the newborn, under new ids. */
typedef struct traders_person {
    uint32_t id;
    traders_name name;
    uint32_t home;
    uint32_t spouse;
    uint32_t next_grave; /* of the dead: the next row to reuse after this one */
    uint16_t months;     /* of age */
    uint16_t quests;     /* unfinished ones that need this person, who cannot die until then */
    uint8_t alive;
    uint8_t female;
    uint8_t trade;   /* baked_trade; for a child, the one being learnt */
    uint8_t calling; /* traders_calling */
} traders_person;

typedef struct traders_settlement {
    uint32_t id;
    int32_t people;
    int32_t workers[BAKED_TRADES]; /* the adults */
    int32_t hunger;                /* parts of its food that it has lacked of late */
    int64_t coin;
    int64_t stock[GOOD_COUNT];
    int32_t wanted[GOOD_COUNT];
    uint16_t price[GOOD_COUNT];
    traders_tale tale; /* what a village will tell its market; a market has tales of its own */
} traders_settlement;

/* A market, and what holds for its whole district. */
typedef struct traders_market {
    uint32_t id;
    int32_t people;
    int32_t harvest; /* this year's, in parts of a usual one */
    int32_t plague_days;
    int32_t immune_days; /* until the plague can break out again */
    uint32_t war;
    uint32_t suitors[2]; /* a man and a woman who were lately single */
    uint32_t volunteer;  /* an adult who was lately free to take to the road */
    uint8_t attacker;    /* its side, if it is at war */
    uint8_t starving;
    traders_tale tales[TRADERS_MARKET_TALES];
} traders_market;

typedef struct traders_route {
    uint32_t id;
    uint32_t band;
    uint32_t journeys;
} traders_route;

/* Where a merchant or the player is. */
typedef struct traders_journey {
    uint32_t at;    /* the settlement that they are in, or last left */
    uint32_t to;    /* the next one; the same as `at` unless they are on the way */
    uint32_t route; /* BAKED_NONE unless they are between two markets */
    int32_t days_left;
} traders_journey;

/* A merchant's business, which passes to an heir. */
typedef struct traders_merchant {
    uint32_t id;
    uint32_t person;
    traders_journey journey;
    int64_t coin;
    int32_t cargo;
    int32_t reserve; /* the least that a measure of the cargo is to fetch */
    int32_t lot;     /* what the plan says to buy before leaving */
    uint8_t good;
    uint8_t leg_count;
    uint32_t legs[TRADERS_LEGS]; /* the routes still to take, the next one last */
    traders_quote quotes[TRADERS_QUOTES];
    traders_tale tales[TRADERS_CARRIED_TALES];
} traders_merchant;

typedef struct traders_band {
    uint32_t id;
    uint32_t route; /* BAKED_NONE while it is broken up */
    uint32_t leader;
    uint32_t robberies; /* since it formed */
    int64_t coin;
    int64_t loot[GOOD_COUNT];
} traders_band;

typedef struct traders_war {
    uint32_t id;
    uint32_t attacker;
    uint32_t defender;
    int32_t months_left; /* zero in peace */
} traders_war;

typedef struct traders_quest {
    uint32_t id;
    uint32_t errands_left;
} traders_quest;

/* A plot character's part in a quest: goods that the player is to bring. */
typedef struct traders_errand {
    uint32_t id;
    uint32_t quest;
    uint32_t person;
    int32_t amount;
    uint8_t good;
    uint8_t done;
} traders_errand;

typedef struct traders_player {
    traders_journey journey;
    uint32_t goal;
    int64_t coin;
    int32_t pack[GOOD_COUNT];
    uint32_t quests_done;
    uint32_t tales_heard;
    uint8_t outcome; /* traders_outcome */
    traders_quote quotes[TRADERS_QUOTES];
    traders_tale journal[TRADERS_JOURNAL_TALES]; /* the last heard comes first */
} traders_player;

/* All of a good that there ever was, and all that is gone: the rest is in somebody's hands. */
typedef struct traders_ledger {
    uint8_t good;
    int64_t made;
    int64_t used;
} traders_ledger;

typedef struct traders_chronicle {
    int32_t day; /* the one being run, and between frames the next */
    uint32_t last_event;
    uint32_t last_person; /* the highest id given */
    uint32_t first_grave;
    uint32_t births;
    uint32_t weddings;
    uint32_t deaths[DEATH_COUNT];
    uint32_t reprieves[DEATH_COUNT]; /* deaths that plot characters were spared */
    uint32_t deliveries;
    uint32_t voyages;
    uint32_t robberies;
    uint32_t wars;
} traders_chronicle;

/* ---- The player's input ---------------------------------------------------------------------- */

typedef enum traders_verb {
    VERB_WAIT,
    VERB_TRAVEL, /* to `place` */
    VERB_BUY,    /* up to `amount` of `good` */
    VERB_SELL,
    VERB_LISTEN, /* to the gossip */
    VERB_TALK,   /* to the plot characters here, handing over what they asked for */
    VERB_COUNT
} traders_verb;

typedef struct traders_command {
    uint32_t verb; /* traders_verb */
    uint32_t place;
    uint32_t good;
    int32_t amount;
} traders_command;

#endif
