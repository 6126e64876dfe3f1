/* What a game remembers of its past, so that one event can cause another. These tables are recorded
 * only if a parameter makes the rules read them. A `cause` is the number of an event, or zero. */
#ifndef SIM_TRADERS_HISTORY_STATE_H
#define SIM_TRADERS_HISTORY_STATE_H

#include "sim/traders/baked.h"

enum {
    TRADERS_USUAL_STANDING = 10000,
    TRADERS_LEAST_STANDING = 100,
    TRADERS_MOST_STANDING = 100000,
    TRADERS_MOST_ANGER = 2000,
    TRADERS_MOST_ROOM = 1 << 24
};

typedef enum traders_feeling {
    FEELING_NONE,
    FEELING_LONGING,    /* for somebody who married another */
    FEELING_LONELINESS, /* of one whose spouse is away, or has strayed */
    FEELING_GRUDGE,     /* against the lover of a spouse */
    FEELING_COUNT
} traders_feeling;

/* What a person has on their mind. It has the same row as the person. */
typedef struct traders_tie {
    uint32_t cause;
    uint32_t other;    /* the row of the person whom it is about, */
    uint32_t other_id; /* for as long as that row has this id */
    uint8_t months_left;
    uint8_t feeling; /* traders_feeling */
} traders_tie;

/* One family's side of a feud within a district. Its row is a hash of the two. */
typedef struct traders_feud {
    uint32_t market;
    uint32_t family; /* a text, as the enemy is */
    uint32_t enemy;
    uint32_t cause;
    uint32_t member; /* the adult of the family who was seen last */
    int32_t until;   /* the day on which it is forgotten */
    uint8_t wronged; /* it is this side's turn to strike */
} traders_feud;

/* Has the same row as its market. */
typedef struct traders_district {
    uint32_t id;
    uint32_t rival; /* the market that it has a grievance against, while it is angry */
    uint32_t grievance;
    int32_t anger;    /* the monthly chance of war, in 65,536ths */
    int32_t standing; /* with traders */
    uint32_t fortune; /* the event that last changed that */
    int32_t fortune_day;
    uint8_t fortunate; /* whether it raised it */
    uint32_t famine;   /* the last one */
    uint32_t centre;   /* the greater town that its trade goes to, or BAKED_NONE */
    int32_t livings;   /* people whom distant trade supports here */
    int32_t renown;    /* its livings when it was last said to rise or decline */
    uint32_t haven;    /* its settlement with the most room to spare */
    uint32_t unrest;   /* the last event that left its people short of land */
} traders_district;

typedef enum traders_tenure {
    TENURE_SETTLED,
    TENURE_WORN_OUT, /* still settled, on soil that is spent */
    TENURE_LEAVING,
    TENURE_WILD,
    TENURE_CLEARING, /* waiting for its first settler */
    TENURE_COUNT
} traders_tenure;

/* The land of the settlement in the same row. */
typedef struct traders_parish {
    uint32_t id;
    int32_t room;   /* the people that it can support */
    uint32_t cause; /* of its tenure */
    uint8_t soil;
    uint8_t tenure; /* traders_tenure */
} traders_parish;

/* The wear of the route in the same row. */
typedef struct traders_road {
    uint32_t id;
    uint32_t traffic; /* journeys a year, smoothed */
    uint32_t counted; /* the route's journeys at the last count */
    uint8_t way;      /* world_way: a path, a track or a road */
} traders_road;

/* Has the same row as its war. */
typedef struct traders_campaign {
    uint32_t id;
    uint32_t declaration;
    int32_t lead; /* the attacker's battles won, less the defender's */
} traders_campaign;

/* Has the same row as its band. */
typedef struct traders_gang {
    uint32_t id;
    uint32_t formation;
    uint32_t last_crime;
} traders_gang;

#endif
