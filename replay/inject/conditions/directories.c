/* The order of a directory's entries: by name when pinned, else reversed or shuffled by a seed. The
 * first readdir reads them all. */
#include "replay/inject/conditions/library.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

typedef struct listing {
    struct listing *next;
    DIR *folder;
    struct dirent **entries;
    size_t count;
    size_t position;
    struct dirent given;
} listing;

static listing *listings;
static atomic_flag lock = ATOMIC_FLAG_INIT;

static uint64_t rank_of(const char *name)
{
    uint64_t rank = rtk_setting(RTK_VARY_DIRECTORY_ORDER);
    for (; *name != '\0'; name++) {
        rank = rtk_mix(rank, (uint8_t)*name);
    }
    return rank;
}

static int in_order(const void *one, const void *other)
{
    const char *names[2] = {(*(struct dirent *const *)one)->d_name,
                            (*(struct dirent *const *)other)->d_name};
    const uint32_t order = rtk_setting(RTK_VARY_DIRECTORY_ORDER);
    if (order < RTK_SETTING_WORD && rank_of(names[0]) != rank_of(names[1])) {
        return rank_of(names[0]) < rank_of(names[1]) ? -1 : 1;
    }
    return strcmp(names[order == RTK_ORDER_REVERSED], names[order != RTK_ORDER_REVERSED]);
}

static bool add_entry(listing *list, const struct dirent *entry)
{
    const size_t size = offsetof(struct dirent, d_name) + strlen(entry->d_name) + 1;
    if ((list->count & (list->count + 1)) == 0) {
        void *larger = realloc((void *)list->entries, (2 * list->count + 1) * sizeof(void *));
        if (larger == NULL) {
            return false;
        }
        list->entries = (struct dirent **)larger;
    }
    struct dirent *copy = calloc(1, sizeof *copy);
    if (copy != NULL) {
        list->entries[list->count++] = memcpy(copy, entry, size);
    }
    return copy != NULL;
}

static listing *read_listing(DIR *folder)
{
    listing *list = calloc(1, sizeof *list);
    if (list == NULL) {
        return NULL;
    }
    const struct dirent *entry = NULL;
    while ((entry = RTK_NEXT_AS("readdir64", readdir)(folder)) != NULL && add_entry(list, entry)) {
    }
    if (list->count > 0) {
        qsort((void *)list->entries, list->count, sizeof(void *), in_order);
    }
    list->folder = folder;
    rtk_spin_lock(&lock);
    list->next = listings;
    listings = list;
    rtk_spin_unlock(&lock);
    return list;
}

static listing *find_listing(const DIR *folder, bool removes)
{
    rtk_spin_lock(&lock);
    listing **link = &listings;
    while (*link != NULL && (*link)->folder != folder) {
        link = &(*link)->next;
    }
    listing *found = *link;
    if (found != NULL && removes) {
        *link = found->next;
    }
    rtk_spin_unlock(&lock);
    return found;
}

static void forget_listing(const DIR *folder)
{
    listing *list = find_listing(folder, true);
    for (size_t i = 0; list != NULL && i < list->count; i++) {
        free(list->entries[i]);
    }
    free(list != NULL ? (void *)list->entries : NULL);
    free(list);
}

static listing *listing_of(DIR *folder)
{
    listing *list = find_listing(folder, false);
    rtk_note_use(RTK_USED_DIRECTORY);
    rtk_allocating_aside++;
    list = list != NULL ? list : read_listing(folder);
    rtk_allocating_aside--;
    return list;
}

static struct dirent *pinned_readdir(DIR *folder)
{
    listing *list = listing_of(folder);
    if (list == NULL || list->position >= list->count) {
        return NULL;
    }
    rtk_conditions_answer(&list->given, list->entries[list->position++], sizeof list->given);
    return &list->given;
}

static int pinned_closedir(DIR *folder)
{
    forget_listing(folder);
    return RTK_NEXT(closedir)(folder);
}

static void pinned_rewinddir(DIR *folder)
{
    forget_listing(folder);
    RTK_NEXT(rewinddir)(folder);
}

static long pinned_telldir(DIR *folder)
{
    const listing *list = listing_of(folder);
    return list != NULL ? (long)list->position : -1;
}

static void pinned_seekdir(DIR *folder, long position)
{
    listing *list = listing_of(folder);
    if (list != NULL) {
        list->position = (size_t)position;
    }
}

/* The game's own comparison comes second, so that only its ties keep our order. */
static int pinned_scandir(const char *path, struct dirent ***entries,
                          int (*keeps)(const struct dirent *),
                          int (*compare)(const void *, const void *))
{
    const int count = RTK_NEXT_AS("scandir64", scandir)(path, entries, keeps, NULL);
    rtk_note_use(RTK_USED_DIRECTORY);
    if (count > 0) {
        qsort((void *)*entries, (size_t)count, sizeof(void *), in_order);
    }
    if (count > 0 && compare != NULL) {
        qsort((void *)*entries, (size_t)count, sizeof(void *), compare);
    }
    return count;
}

RTK_REPLACE(readdir, pinned_readdir);
RTK_REPLACE(readdir64, pinned_readdir);
RTK_REPLACE(closedir, pinned_closedir);
RTK_REPLACE(rewinddir, pinned_rewinddir);
RTK_REPLACE(telldir, pinned_telldir);
RTK_REPLACE(seekdir, pinned_seekdir);
RTK_REPLACE(scandir, pinned_scandir);
RTK_REPLACE(scandir64, pinned_scandir);
