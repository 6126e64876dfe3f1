/* The loaded modules on Linux. All is done in dl_iterate_phdr's callbacks, under the loader's lock.
 */
#include "record/probe/modules.h"

#if RTK_PROBE_LINUX

#include <link.h>
#include <unistd.h>

typedef struct stack_visit {
    uint64_t *stack;
    uint32_t depth;
    bool is_stale;
} stack_visit;

typedef struct module_list {
    rtk_buffer *out;
    uint32_t count;
} module_list;

static rtk_loaded_module describe_module(const struct dl_phdr_info *info)
{
    rtk_loaded_module module = {.name = info->dlpi_name ? info->dlpi_name : "",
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

/* The program comes first, and is never unloaded. */
static int visit_for_stack(struct dl_phdr_info *info, size_t size, void *user)
{
    const stack_visit *visit = user;
    const rtk_loaded_module module = describe_module(info);
    (void)size;
    for (uint32_t i = 0; i < visit->depth; i++) {
        uint64_t *address = &visit->stack[i];
        const bool is_inside = *address > module.start && *address <= module.end;
        if (visit->is_stale && !is_inside) {
            *address = 0;
        } else if (is_inside && module.name[0] != '\0') {
            *address = rtk_module_remember(module, *address);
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

static void list_module(module_list *list, const rtk_loaded_module *module)
{
    const char *name = module->name;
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
    rtk_module_encode(module, path, list->out);
    list->count++;
}

/* An address belongs to the first module that holds it, so the remembered follow the program. */
static int visit_for_list(struct dl_phdr_info *info, size_t size, void *user)
{
    module_list *list = user;
    const rtk_loaded_module module = describe_module(info);
    const rtk_loaded_module *kept = NULL;
    const uint32_t kept_count = list->count == 0 ? rtk_modules_remembered(&kept) : 0;
    (void)size;
    if (!rtk_module_is_remembered(&module)) {
        list_module(list, &module);
    }
    for (uint32_t i = 0; i < kept_count; i++) {
        list_module(list, &kept[i]);
    }
    return list->count == RTK_MAX_MODULES;
}

void rtk_machine_modules(rtk_buffer *out)
{
    dl_iterate_phdr(visit_for_list, &(module_list){out, 0});
}

#endif
