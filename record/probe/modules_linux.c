/* The modules note is written when the frame ends. By then a game may have unloaded a plugin, and
 * loaded another at the same address. So each library is remembered when a stack first passes
 * through it, and is listed even if it has gone. One that takes the place of a remembered library
 * is listed at an address of its own, far above any real one, and its stacks are moved there too.
 */
#include "record/probe/modules_linux.h"

#if RTK_PROBE_LINUX

#include <link.h>
#include <unistd.h>

enum { MAX_REMEMBERED = 127, REMEMBERED_NAME_BYTES = 32 << 10, MOVE_BITS = 56 };

typedef struct loaded_module {
    const char *name; /* "" for the program */
    uint64_t bias;
    uint64_t start;
    uint64_t end;
    uint64_t move; /* added to all its addresses */
} loaded_module;

typedef struct stack_visit {
    uint64_t *stack;
    uint32_t depth;
    bool is_stale;
} stack_visit;

typedef struct module_list {
    rtk_buffer *out;
    uint32_t count;
} module_list;

/* Used only in dl_iterate_phdr's callbacks, so the loader's lock guards them. */
static loaded_module remembered[MAX_REMEMBERED];
static uint32_t remembered_count;
static char remembered_names[REMEMBERED_NAME_BYTES];
static size_t remembered_name_bytes;

static loaded_module describe_module(const struct dl_phdr_info *info)
{
    loaded_module module = {.name = info->dlpi_name ? info->dlpi_name : "",
                            .bias = info->dlpi_addr,
                            .start = UINT64_MAX};
    for (size_t i = 0; i < info->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &info->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD) {
            const uint64_t first = info->dlpi_addr + segment->p_vaddr;
            const uint64_t end = first + segment->p_memsz;
            module.start = first < module.start ? first : module.start;
            module.end = end > module.end ? end : module.end;
        }
    }
    return module;
}

static bool same_module(const loaded_module *one, const loaded_module *other)
{
    return one->bias == other->bias && strcmp(one->name, other->name) == 0;
}

/* Null if there is no more room. */
static const loaded_module *remember_module(loaded_module module)
{
    for (uint32_t i = 0; i < remembered_count; i++) {
        if (same_module(&remembered[i], &module)) {
            return &remembered[i];
        }
        if (remembered[i].start < module.end && module.start < remembered[i].end) {
            module.move = (uint64_t)remembered_count << MOVE_BITS;
        }
    }
    const size_t size = strlen(module.name) + 1;
    if (remembered_count == MAX_REMEMBERED ||
        size > sizeof remembered_names - remembered_name_bytes) {
        return NULL;
    }
    module.name = memcpy(remembered_names + remembered_name_bytes, module.name, size);
    remembered_name_bytes += size;
    remembered[remembered_count] = module;
    return &remembered[remembered_count++];
}

/* The program comes first, and is never unloaded. */
static int visit_for_stack(struct dl_phdr_info *info, size_t size, void *user)
{
    const stack_visit *visit = user;
    const loaded_module module = describe_module(info);
    (void)size;
    for (uint32_t i = 0; i < visit->depth; i++) {
        uint64_t *address = &visit->stack[i];
        const bool is_inside = *address > module.start && *address <= module.end;
        if (visit->is_stale && !is_inside) {
            *address = 0;
        } else if (is_inside && module.name[0] != '\0') {
            const loaded_module *kept = remember_module(module);
            *address = kept ? *address + kept->move : 0;
        }
    }
    return visit->is_stale;
}

void rtk_modules_remember(uint64_t *stack, uint32_t depth)
{
    dl_iterate_phdr(visit_for_stack, &(stack_visit){stack, depth, false});
}

void rtk_modules_forget(uint64_t *stack, uint32_t depth)
{
    dl_iterate_phdr(visit_for_stack, &(stack_visit){stack, depth, true});
}

static int read_unloads(struct dl_phdr_info *info, size_t size, void *user)
{
    (void)size;
    *(uint64_t *)user = info->dlpi_subs;
    return 1;
}

uint64_t rtk_modules_unloads(void)
{
    uint64_t unloads = 0;
    dl_iterate_phdr(read_unloads, &unloads);
    return unloads;
}

static void put_module_path(rtk_buffer *out, const char *name)
{
    char path[RTK_MAX_MODULE_PATH + 1] = "";
    size_t length = 0;
    if (name[0] == '\0') {
        const ssize_t linked = readlink("/proc/self/exe", path, RTK_MAX_MODULE_PATH);
        length = linked > 0 ? (size_t)linked : 0;
    } else if (name[0] != '/' && strchr(name, '/') && getcwd(path, RTK_MAX_MODULE_PATH)) {
        length = strlen(path);
        path[length++] = '/';
    }
    const size_t rest = strnlen(name, RTK_MAX_MODULE_PATH - length);
    memcpy(path + length, name, rest);
    path[length + rest] = '\0';
    rtk_put_text(out, path, RTK_MAX_MODULE_PATH);
}

static void list_module(module_list *list, const loaded_module *module)
{
    put_module_path(list->out, module->name);
    rtk_put_varint(list->out, module->bias + module->move);
    rtk_put_varint(list->out, module->start + module->move);
    rtk_put_varint(list->out, module->end + module->move);
    list->count++;
}

/* An address belongs to the first module that holds it, so the remembered follow the program. */
static int visit_for_list(struct dl_phdr_info *info, size_t size, void *user)
{
    module_list *list = user;
    const loaded_module module = describe_module(info);
    const bool is_program = list->count == 0;
    bool is_remembered = false;
    (void)size;
    for (uint32_t i = 0; i < remembered_count; i++) {
        is_remembered |= same_module(&remembered[i], &module);
    }
    if (!is_remembered) {
        list_module(list, &module);
    }
    for (uint32_t i = 0; is_program && i < remembered_count; i++) {
        list_module(list, &remembered[i]);
    }
    return list->count == RTK_MAX_MODULES;
}

void rtk_machine_modules(rtk_buffer *out)
{
    dl_iterate_phdr(visit_for_list, &(module_list){out, 0});
}

#endif
