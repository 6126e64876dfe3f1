#include "tests/bench/nested/entities.h"

#include <retick.hpp>

#include <cstdlib>
#include <random>
#include <unordered_map>

namespace
{

size_t allocations;

struct step {
    int32_t x;
    int32_t y;
    RETICK_DESCRIBE(step, x, y)
};

template <class Bag> struct unit {
    uint32_t id;
    int32_t hp;
    float x;
    float y;
    std::string name;
    std::vector<step> path;
    Bag bag;
    RETICK_DESCRIBE(unit, retick::key(id), hp, x, y, name, path, bag)
};

using sorted_unit = unit<std::map<std::string, int32_t>>;
using hashed_unit = unit<std::unordered_map<std::string, int32_t>>;

// Paths of 0 to 8 steps, and bags of up to 5 things.
template <class Unit> Unit make_unit(uint32_t id, std::minstd_rand &random)
{
    static const char *const things[] = {"rope",  "torch",          "bread",
                                         "arrow", "healing potion", "key"};
    Unit made{id, 100, float(random() % 999), float(random() % 999), "unit " + std::to_string(id),
              {}, {}};
    for (size_t i = random() % 9; i > 0; i--) {
        made.path.push_back({int32_t(random() % 999), int32_t(random() % 999)});
    }
    for (size_t i = 1 + random() % 5; i > 0; i--) {
        made.bag[things[random() % std::size(things)]]++;
    }
    return made;
}

struct appender {
    std::vector<char> &bytes;
    void operator()(const void *from, size_t size)
    {
        bytes.insert(bytes.end(), static_cast<const char *>(from),
                     static_cast<const char *>(from) + size);
    }
};

struct copier {
    char *at;
    void operator()(const void *from, size_t size)
    {
        std::memcpy(at, from, size);
        at += size;
    }
};

template <class Put> void put_sized(Put &put, const void *from, size_t count, size_t each)
{
    const auto length = static_cast<uint32_t>(count);
    put(&length, sizeof length);
    if (count > 0) {
        put(from, count * each);
    }
}

template <class Put, class Unit> void serialise(Put &put, const Unit &one)
{
    put(&one.id, sizeof one.id);
    put(&one.hp, sizeof one.hp);
    put(&one.x, sizeof one.x);
    put(&one.y, sizeof one.y);
    put_sized(put, one.name.data(), one.name.size(), 1);
    put_sized(put, one.path.data(), one.path.size(), sizeof(step));
    const auto count = static_cast<uint32_t>(one.bag.size());
    put(&count, sizeof count);
    const auto put_entry = [&put](const auto &entry) {
        put_sized(put, entry.first.data(), entry.first.size(), 1);
        put(&entry.second, sizeof entry.second);
    };
    if constexpr (std::is_same_v<Unit, sorted_unit>) {
        std::for_each(one.bag.begin(), one.bag.end(), put_entry);
    } else {
        static std::vector<const std::pair<const std::string, int32_t> *> sorted;
        sorted.clear();
        for (const auto &entry : one.bag) {
            sorted.push_back(&entry);
        }
        std::sort(sorted.begin(), sorted.end(),
                  [](auto *a, auto *b) { return a->first < b->first; });
        for (const auto *entry : sorted) {
            put_entry(*entry);
        }
    }
}

} // namespace

void *operator new(size_t size)
{
    allocations++;
    void *const block = std::malloc(size);
    return block != nullptr ? block : throw std::bad_alloc();
}

void operator delete(void *block) noexcept
{
    std::free(block);
}

void operator delete(void *block, size_t) noexcept
{
    std::free(block);
}

// Only one of the three lists is filled.
struct entities {
    std::vector<sorted_unit> sorted;
    std::vector<hashed_unit> hashed;
    std::vector<std::shared_ptr<sorted_unit>> shared;
    std::vector<char> appended;
    std::vector<char> copied;
    std::optional<retick::recorder> recorder;
    RETICK_DESCRIBE(entities, sorted, hashed, shared)

    template <class Use> void each(Use &&use)
    {
        std::for_each(sorted.begin(), sorted.end(), use);
        std::for_each(hashed.begin(), hashed.end(), use);
        for (const auto &one : shared) {
            use(*one);
        }
    }
};

entities *entities_open(entities_kind kind, size_t count, const retick_desc *desc)
{
    auto *const world = new entities;
    std::minstd_rand random;
    for (uint32_t id = 1; id <= count; id++) {
        if (kind == ENTITIES_MAP) {
            world->sorted.push_back(make_unit<sorted_unit>(id, random));
        } else if (kind == ENTITIES_HASH_MAP) {
            world->hashed.push_back(make_unit<hashed_unit>(id, random));
        } else {
            world->shared.push_back(
                std::make_shared<sorted_unit>(make_unit<sorted_unit>(id, random)));
        }
    }
    if (kind == ENTITIES_LINKED) {
        world->shared.push_back(world->shared.front());
    }
    world->copied.resize(count * 512);
    retick::options options("nested");
    options.level = desc->level;
    options.flags = desc->flags;
    options.allocator = desc->allocator;
    options.io = desc->io;
    world->recorder.emplace(options);
    return world;
}

void entities_close(entities *world)
{
    delete world;
}

// Every unit moves, and one in a hundred gains or loses the last step of its path.
void entities_step(entities *world, int64_t frame)
{
    world->each([frame](auto &one) {
        one.x += 0.25F;
        if ((one.id + frame) % 100 == 0 && one.path.size() < one.path.capacity()) {
            one.path.push_back({int32_t(frame), one.hp});
        } else if ((one.id + frame) % 100 == 0 && !one.path.empty()) {
            one.path.pop_back();
        }
    });
}

int entities_record(entities *world, int64_t frame)
{
    world->recorder->begin(frame);
    world->recorder->state("world", *world);
    world->recorder->end();
    return retick_status(*world->recorder, nullptr) == RETICK_OK;
}

const void *entities_serialise(entities *world, int appends, size_t *size)
{
    if (appends != 0) {
        appender put{world->appended};
        world->appended.clear();
        world->each([&put](const auto &one) { serialise(put, one); });
        *size = world->appended.size();
        return world->appended.data();
    }
    copier put{world->copied.data()};
    world->each([&put](const auto &one) { serialise(put, one); });
    *size = static_cast<size_t>(put.at - world->copied.data());
    return world->copied.data();
}

size_t entities_allocations(void)
{
    return allocations;
}
