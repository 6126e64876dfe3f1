/* Gathers batches. Two become one that leaves the same amount of signal, of the same mean age. */
#include "sim/signals/batches.h"

#include <string.h>

enum { MEAN_BITS = 4 };

/* The ages in a batch. */
typedef struct span {
    uint32_t young;
    uint32_t old;
} span;

static span span_of(signals_batch batch, int32_t now)
{
    return (span){signals_age_of(batch.until, now), signals_age_of(batch.from, now)};
}

/* How much of the signal given off at `rate` has not yet decayed. */
static uint64_t amount_of(const signals_kernel *kernel, span ages, uint32_t rate)
{
    return (uint64_t)(kernel->amount[ages.old] - kernel->amount[ages.young]) * rate;
}

static uint64_t moment_of(const signals_kernel *kernel, span ages, uint32_t rate)
{
    return (kernel->moment[ages.old] - kernel->moment[ages.young]) * rate << MEAN_BITS;
}

static uint64_t mean_age(const signals_kernel *kernel, span ages)
{
    return moment_of(kernel, ages, 1) / amount_of(kernel, ages, 1);
}

/* Trims one end of a span until its mean age is `mean`, by halving steps. */
static span centre_on(const signals_kernel *kernel, span ages, uint64_t mean)
{
    const bool too_old = mean_age(kernel, ages) > mean;
    for (uint32_t step = SIGNALS_MAX_AGE; step > 0; step /= 2) {
        if (step >= ages.old - ages.young) {
            continue;
        }
        const span trimmed =
            too_old ? (span){ages.young, ages.old - step} : (span){ages.young + step, ages.old};
        if ((mean_age(kernel, trimmed) > mean) == too_old) {
            ages = trimmed;
        }
    }
    return ages;
}

/* Both have some signal left. */
static signals_batch gather(const signals_kernel *kernel, signals_batch newer, signals_batch older,
                            int32_t now)
{
    const span first = span_of(newer, now);
    const span second = span_of(older, now);
    const uint64_t amount =
        amount_of(kernel, first, newer.rate) + amount_of(kernel, second, older.rate);
    const uint64_t moment =
        moment_of(kernel, first, newer.rate) + moment_of(kernel, second, older.rate);
    const span both = centre_on(kernel, (span){first.young, second.old}, moment / amount);
    const uint64_t room = amount_of(kernel, both, 1);
    const uint64_t rate = (amount + room - 1) / room;
    return (signals_batch){now - (int32_t)both.old, now - (int32_t)both.young,
                           rate < SIGNALS_FULL_RATE ? (uint32_t)rate : SIGNALS_FULL_RATE};
}

/* A measure of the error in gathering two batches. It grows with their signal and with the time
 * between them, and falls with their age, since old pulses are all much alike. */
static uint64_t blur(const signals_kernel *kernel, signals_batch newer, signals_batch older,
                     int32_t now)
{
    const span first = span_of(newer, now);
    const span second = span_of(older, now);
    const uint64_t first_amount = amount_of(kernel, first, newer.rate) >> SIGNALS_RATE_BITS;
    const uint64_t second_amount = amount_of(kernel, second, older.rate) >> SIGNALS_RATE_BITS;
    const uint64_t weight = first_amount * second_amount / (first_amount + second_amount + 1);
    const uint64_t younger_age = mean_age(kernel, first);
    const uint64_t older_age = mean_age(kernel, second);
    const uint64_t apart = older_age - younger_age;
    return weight * apart / older_age * apart / younger_age;
}

/* Closes up the batches that have some signal left, and returns how many there are. */
static uint32_t drop_spent(signals_batch *batches, const signals_kernel *kernel, int32_t now)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < SIGNALS_BATCHES; i++) {
        const signals_batch batch = batches[i];
        batches[i] = (signals_batch){0};
        if (amount_of(kernel, span_of(batch, now), batch.rate) != 0) {
            batches[count++] = batch;
        }
    }
    return count;
}

/* The older of the two neighbours that blur least. */
static uint32_t cheapest_pair(const signals_batch *batches, const signals_kernel *kernel,
                              int32_t now)
{
    uint32_t cheapest = 1;
    uint64_t least = UINT64_MAX;
    for (uint32_t i = 1; i < SIGNALS_BATCHES; i++) {
        const uint64_t cost = blur(kernel, batches[i - 1], batches[i], now);
        if (cost <= least) {
            cheapest = i;
            least = cost;
        }
    }
    return cheapest;
}

void signals_batches_restart(signals_batch batches[SIGNALS_BATCHES], const signals_kernel *kernel,
                             int32_t now)
{
    if (batches[0].until == now) {
        batches[0].until = SIGNALS_STILL_ON;
        return;
    }
    uint32_t moved = drop_spent(batches, kernel, now);
    if (moved == SIGNALS_BATCHES) {
        const uint32_t older = cheapest_pair(batches, kernel, now);
        batches[older] = gather(kernel, batches[older - 1], batches[older], now);
        moved = older - 1;
    }
    memmove(&batches[1], &batches[0], moved * sizeof *batches);
    batches[0] = (signals_batch){now, SIGNALS_STILL_ON, SIGNALS_FULL_RATE};
}

bool signals_batches_sound(const signals_batch batches[SIGNALS_BATCHES], int32_t now)
{
    const bool on = batches[0].until == SIGNALS_STILL_ON;
    if (batches[0].rate != SIGNALS_FULL_RATE || (on ? batches[0].from : batches[0].until) > now) {
        return false;
    }
    for (uint32_t i = 0; i < SIGNALS_BATCHES; i++) {
        const signals_batch batch = batches[i];
        if (batch.rate == 0) {
            if (batch.from != 0 || batch.until != 0) {
                return false;
            }
        } else if (batch.from > batch.until || batch.rate > SIGNALS_FULL_RATE ||
                   (i > 0 && (batches[i - 1].rate == 0 || batch.until > batches[i - 1].from))) {
            return false;
        }
    }
    return true;
}
