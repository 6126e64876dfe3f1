// State that needs a description. FAULT names what goes wrong in frame 2.
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <unordered_map>
#include <vector>

typedef int64_t distance;

struct scout {
    int id;
    int hp;
    scout *friend_of;
};

struct route {
    int count;
    int steps[];
};

struct order {
    int kind;
    union {
        int64_t depth;
        scout *leader;
    } as;
    scout *follower;
};

struct {
    void *mind;
    route *trail;
    order last;
    order next;
    std::vector<std::unique_ptr<scout>> scouts;
    std::vector<scout> pool;
    std::unordered_map<int, int> loot;
    distance reach;
} camp;

static const char *fault = "";
static int frame;

static bool goes_wrong(const char *name)
{
    return frame == 2 && std::strcmp(fault, name) == 0;
}

__attribute__((noinline)) void tick()
{
    static_cast<scout *>(camp.mind)->hp += goes_wrong("mind");
    camp.trail->steps[3] += goes_wrong("trail");
    camp.last.as.depth += goes_wrong("order");
    camp.pool[2].hp += goes_wrong("pool");
    camp.reach += goes_wrong("reach") ? INT64_C(1) << 30 : 0;
    if (goes_wrong("follow")) {
        camp.scouts[1]->friend_of = camp.scouts[2].get();
    }
    if (goes_wrong("leave")) {
        camp.scouts.erase(camp.scouts.begin());
    }
    if (goes_wrong("loot")) {
        camp.loot[70] = 3; // the fourteenth, at which libstdc++ rehashes
    }
}

int main()
{
    const char *wanted = std::getenv("FAULT");
    fault = wanted != nullptr ? wanted : "";
    camp.mind = new scout{};
    camp.trail = static_cast<route *>(std::calloc(1, sizeof(route) + 4 * sizeof(int)));
    camp.next.kind = 1;
    camp.next.as.leader = camp.next.follower = new scout{1, 1, nullptr};
    for (int id = 10; id < 14; id++) {
        camp.scouts.emplace_back(new scout{id, 5, nullptr});
    }
    camp.scouts[1]->friend_of = camp.scouts[3].get();
    camp.pool.resize(3);
    for (int i = 0; i < 13; i++) {
        camp.loot[i] = i;
    }
    camp.reach = -(INT64_C(1) << 56) - (INT64_C(1) << 31);
    for (; frame < 5; frame++) {
        tick();
    }
    return 0;
}
