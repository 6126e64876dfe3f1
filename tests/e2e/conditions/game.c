/* A game with one weakness, or one habit that is harmless, named by its first argument. A comment
 * marks the line of each. */
#include <retick.h>

#include <dirent.h>
#include <errno.h>
#include <float.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { FRAMES = 20, SMALL_STACK = 48 << 10, ASSETS = 70000, START_OF_MATCH = 1700000000 };

typedef struct hero {
    int32_t id;
    int32_t gold;
    float glow;
} hero;

static const char *chosen = "";
static retick_recorder *recorder;
static retick_table table;
static hero player = {1, 0, 1};
static int32_t bonus;
static void *volatile asset;

static bool is(const char *name)
{
    return strcmp(chosen, name) == 0;
}

static void capture(retick_recorder *to, void *user)
{
    (void)user;
    retick_rows(to, table, &player, 1, sizeof player);
}

static void load_mods(void)
{
    DIR *folder = opendir("mods");
    const struct dirent *entry = NULL;
    while (folder != NULL && (entry = readdir(folder)) != NULL) { /* directory-order */
        bonus = entry->d_name[0] != '.' ? entry->d_name[0] : bonus;
    }
    if (folder != NULL) {
        closedir(folder);
    }
}

static void toss_coin(void)
{
    FILE *device = fopen("/dev/urandom", "rb");
    uint8_t byte = 0;
    if (device != NULL) {
        bonus = (int32_t)fread(&byte, 1, 1, device) * (byte & 1); /* random-device */
        fclose(device);
    }
}

static void order_by_address(void)
{
    for (int32_t i = 0; i < ASSETS; i++) {
        asset = malloc(32);
    }
    const uintptr_t first = (uintptr_t)(asset = malloc(16));
    bonus = first < (uintptr_t)(asset = malloc(16)); /* address-order */
}

static void wait_a_moment(void)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static pthread_cond_t never = PTHREAD_COND_INITIALIZER;
    struct timespec until;
    clock_gettime(CLOCK_REALTIME, &until);
    until.tv_nsec += until.tv_nsec < 900000000 ? 1000000 : 0;
    pthread_mutex_lock(&lock);
    bonus = pthread_cond_timedwait(&never, &lock, &until) == ETIMEDOUT;
    pthread_mutex_unlock(&lock);
}

static void read_unset(void)
{
    volatile int32_t *block = NULL;
    asset = calloc(10, sizeof *block);
    asset = realloc(asset, 12 * sizeof *block);
    block = asset;
    while (block != NULL && (bonus = block[11]) != 0 && is("hang")) { /* uninitialised-memory */
        sleep(1);
    }
}

static void prepare(void)
{
    const time_t start = START_OF_MATCH;
    volatile float faint = FLT_MIN;
    if (is("time-zone")) {
        bonus = localtime(&start)->tm_hour; /* time-zone */
    } else if (is("cpu-count")) {
        bonus = sysconf(_SC_NPROCESSORS_ONLN) > 8; /* cpu-count */
    } else if (is("fp-mode")) {
        bonus = faint / 4 > 0; /* fp-mode */
    } else if (is("directory-order")) {
        load_mods();
    } else if (is("random-device")) {
        toss_coin();
    } else if (is("address-order")) {
        order_by_address();
    } else if (is("uninitialised-memory") || is("hang")) {
        read_unset();
    } else if (is("fresh-block")) {
        asset = malloc(4096);
        memcpy(&bonus, (char *)asset + 400, sizeof bonus);
    } else if (is("timed-wait")) {
        wait_a_moment();
    } else if (is("process")) {
        bonus = getpid(); /* process */
    }
}

__attribute__((noinline)) static void draw_hud(int64_t frame)
{
    if (frame == 7) {
        player.gold += 5; /* hud write */
    }
    if (frame == 9) {
        RETICK_TRACE(recorder, "sparkle", frame); /* hud draw */
    }
    player.glow += 0;
}

static void *play(void *unused)
{
    for (int64_t frame = 0; frame < FRAMES && retick_begin(recorder, frame); frame++) {
        if (frame == 3) {
            prepare();
        }
        player.gold += frame == 12 ? bonus : 1;
        player.glow *= is("floats") ? 1.1F : 1;
        retick_end(recorder);
        if (is("hud")) {
            draw_hud(frame);
        }
    }
    return unused;
}

int main(int count, char **words)
{
    static const retick_field fields[] = {RETICK_FIELD(hero, id, RETICK_I32, RETICK_KEY),
                                          RETICK_FIELD(hero, gold, RETICK_I32, 0),
                                          RETICK_FIELD(hero, glow, RETICK_F32, 0)};
    chosen = count > 1 ? words[1] : "";
    recorder = retick_open(
        &(retick_desc){.size = sizeof(retick_desc), .program = "conditions", .capture = capture});
    table = retick_define(recorder, "heroes", RETICK_STATE, fields, RETICK_COUNT(fields));
    if (is("small-stack")) {
        pthread_attr_t attributes;
        pthread_t thread;
        pthread_attr_init(&attributes);
        pthread_attr_setstacksize(&attributes, SMALL_STACK);
        pthread_create(&thread, &attributes, play, NULL);
        pthread_join(thread, NULL);
    } else {
        play(NULL);
    }
    return retick_close(recorder);
}
