/* The modules note is written when the frame ends. By then a game may have unloaded a plugin, and
 * loaded another at the same address. So each library is remembered when a stack first passes
 * through it, and is listed even if it has gone. One that takes the place of a remembered library
 * is listed at an address of its own, far above any real one, and its stacks are moved there too.
 */
#include "record/probe/modules.h"

#if RTK_HAS_PROBE

enum { MAX_REMEMBERED = 127, REMEMBERED_NAME_BYTES = 32 << 10, MOVE_BITS = 56 };

static rtk_loaded_module remembered[MAX_REMEMBERED];
static uint32_t remembered_count;
static char remembered_names[REMEMBERED_NAME_BYTES];
static size_t remembered_name_bytes;

static bool same_module(const rtk_loaded_module *one, const rtk_loaded_module *other)
{
    return one->bias == other->bias && strcmp(one->name, other->name) == 0;
}

uint64_t rtk_module_remember(rtk_loaded_module module, uint64_t address)
{
    for (uint32_t i = 0; i < remembered_count; i++) {
        if (same_module(&remembered[i], &module)) {
            return address + remembered[i].move;
        }
        if (remembered[i].start < module.end && module.start < remembered[i].end) {
            module.move = (uint64_t)remembered_count << MOVE_BITS;
        }
    }
    const size_t size = strlen(module.name) + 1;
    if (remembered_count == MAX_REMEMBERED ||
        size > sizeof remembered_names - remembered_name_bytes) {
        return 0;
    }
    module.name = memcpy(remembered_names + remembered_name_bytes, module.name, size);
    remembered_name_bytes += size;
    remembered[remembered_count++] = module;
    return address + module.move;
}

bool rtk_module_is_remembered(const rtk_loaded_module *module)
{
    bool is_remembered = false;
    for (uint32_t i = 0; i < remembered_count; i++) {
        is_remembered |= same_module(&remembered[i], module);
    }
    return is_remembered;
}

uint32_t rtk_modules_remembered(const rtk_loaded_module **modules)
{
    *modules = remembered;
    return remembered_count;
}

void rtk_module_encode(const rtk_loaded_module *module, const char *path, rtk_buffer *out)
{
    rtk_put_text(out, path, RTK_MAX_MODULE_PATH);
    rtk_put_varint(out, module->bias + module->move);
    rtk_put_varint(out, module->start + module->move);
    rtk_put_varint(out, module->end + module->move);
}

#endif
