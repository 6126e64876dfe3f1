#include "replay/triage/builds.h"

#include "replay/symbols/build_id.h"

static bool add_file(rtk_builds *builds, const char *path, rtk_error *error)
{
    rtk_build_identity identity;
    rtk_build_identity_read(&identity, path);
    const rtk_build_file file = {
        path, rtk_arena_copy(&builds->paths.arena, identity.id, strlen(identity.id)),
        identity.is_program};
    const bool is_kept = file.is_program || identity.id[0] != '\0';
    return (file.id != NULL && (!is_kept || RTK_LIST_ADD(&builds->files, file)) &&
            (!identity.has_debug_info || rtk_debug_files_add(file.id, path))) ||
           RTK_FAIL_MEMORY(error);
}

bool rtk_builds_read(rtk_builds *builds, const char *folder, rtk_error *error)
{
    rtk_paths passed_over = {0};
    *builds = (rtk_builds){.folder = folder};
    bool ok = (rtk_path_kind_of(folder) == RTK_PATH_FOLDER ||
               RTK_FAIL(error, RETICK_ERROR_IO, "%s: --builds takes a folder", folder)) &&
              rtk_paths_collect(&builds->paths, &passed_over, folder, error);
    for (size_t i = 0; ok && i < builds->paths.count; i++) {
        ok = add_file(builds, builds->paths.items[i], error);
    }
    rtk_paths_free(&passed_over);
    return ok;
}

void rtk_builds_free(rtk_builds *builds)
{
    rtk_debug_files_forget();
    rtk_release(NULL, builds->files.items);
    rtk_paths_free(&builds->paths);
}

static size_t folder_size(const char *path)
{
    return (size_t)(rtk_base_name(path) - path);
}

/* Builds often share a small program, and differ in the library that holds the game. */
static bool has_library(const rtk_builds *builds, const rtk_build_file *program, const char *id)
{
    for (size_t i = 0; i < builds->files.count; i++) {
        const rtk_build_file *file = &builds->files.items[i];
        if (strcmp(file->id, id) == 0 &&
            strncmp(file->path, program->path, folder_size(program->path)) == 0) {
            return true;
        }
    }
    return false;
}

static const rtk_build_file *find_by_id(const rtk_builds *builds, const char *ids)
{
    const size_t size = strcspn(ids, " ");
    const rtk_build_file *found = NULL;
    size_t count = 0;
    for (size_t i = 0; size > 0 && i < builds->files.count; i++) {
        const rtk_build_file *file = &builds->files.items[i];
        if (file->is_program && strncmp(file->id, ids, size) == 0 && file->id[size] == '\0') {
            if (ids[size] == '\0' || has_library(builds, file, ids + size + 1)) {
                return file;
            }
            found = file;
            count++;
        }
    }
    return count == 1 ? found : NULL;
}

/* As one of its folders, as its name, or at the end of that after a dash. */
static bool bears_name(const char *path, const char *build)
{
    const size_t size = strlen(build);
    for (const char *at = path; size > 0 && (at = strstr(at, build)) != NULL; at++) {
        if (at > path && strchr("/\\-_", at[-1]) != NULL &&
            (strchr("/\\", at[size]) != NULL || strcmp(at + size, ".exe") == 0)) {
            return true;
        }
    }
    return false;
}

const rtk_build_file *rtk_builds_find(const rtk_builds *builds, const char *program,
                                      const char *build, const char *build_id, rtk_error *error)
{
    const rtk_build_file *found = find_by_id(builds, build_id);
    if (found != NULL) {
        return found;
    }
    const rtk_build_file *namesake = NULL;
    size_t count = 0;
    size_t namesakes = 0;
    for (size_t i = 0; i < builds->files.count; i++) {
        const rtk_build_file *file = &builds->files.items[i];
        if (file->is_program && bears_name(file->path + strlen(builds->folder) - 1, build)) {
            const bool is_namesake = rtk_is_same_program(rtk_base_name(file->path), program);
            found = file;
            count++;
            namesake = is_namesake ? file : namesake;
            namesakes += is_namesake;
        }
    }
    if (count == 1 || namesakes == 1) {
        return count == 1 ? found : namesake;
    }
    rtk_error_set(error, RETICK_ERROR_IO, "%s has %s program of build \"%s\"%s%s", builds->folder,
                  count == 0 ? "no" : "more than one", build,
                  *build_id != '\0' ? ", and none with the id " : "", build_id);
    return NULL;
}

bool rtk_build_launch_init(rtk_build_launch *launch, const rtk_build_file *program,
                           const char *const *words, rtk_error *error)
{
    bool has_place = false;
    size_t count = 1;
    launch->words[0] = program->path;
    for (; words != NULL && *words != NULL; words++) {
        if (count > RTK_MAX_BUILD_WORDS) {
            return RTK_FAIL(error, RETICK_ERROR_LIMIT, "with --builds, at most %d words follow --",
                            RTK_MAX_BUILD_WORDS);
        }
        const bool is_place = strcmp(*words, "{}") == 0;
        launch->words[count++] = is_place ? program->path : *words;
        has_place |= is_place;
    }
    launch->words[count] = NULL;
    launch->launch = (rtk_launch){.arguments = launch->words + has_place};
    return true;
}
