// A small game on EnTT with one real desync: drawing sorts the pool of positions, and the loot goes
// to whichever of two gatherers the view meets first. A server, which draws nothing, disagrees.
//
//     make engines
//     cd build/examples
//     ../retick record -o run.rtk -- ./entt
//     ../retick bisect run.rtk --left ./entt --right 'DRAW=1 ./entt'
#include <retick.hpp>

#include <entt/entity/registry.hpp>

#include <cstdlib>

namespace
{

struct position {
    int x;
    int y;
    RETICK_DESCRIBE(position, x, y)
};

struct bag {
    std::map<std::string, int> items;
    entt::entity leader = entt::null;
    RETICK_DESCRIBE(bag, items, leader)
};

// One kind of component as a map from entities, so that the order of its pool does not count.
template <class Component> auto by_entity(const entt::registry &registry)
{
    std::map<entt::entity, std::reference_wrapper<const Component>> all;
    for (const auto &[entity, component] : registry.view<const Component>().each()) {
        all.emplace(entity, component);
    }
    return all;
}

struct world {
    entt::registry registry;
    RETICK_DESCRIBE(world, retick::named("position", by_entity<position>(registry)),
                    retick::named("bag", by_entity<bag>(registry)))
};

void walk(entt::registry &registry)
{
    for (auto [entity, at] : registry.view<position>().each()) {
        at.x += at.x > 0 ? -1 : 0;
    }
}

void take_loot(entt::registry &registry)
{
    for (auto [entity, at] : registry.view<position>().each()) {
        if (at.x == 0) {
            registry.get<bag>(entity).items["gem"]++;
            return;
        }
    }
}

void draw(entt::registry &registry)
{
    registry.sort<position>(
        [](const position &one, const position &other) { return one.y < other.y; });
}

} // namespace

int main()
{
    world game;
    for (const position &start : {position{12, 1}, position{30, 5}, position{12, 9}}) {
        const entt::entity gatherer = game.registry.create();
        game.registry.emplace<position>(gatherer, start);
        game.registry.emplace<bag>(gatherer).items["gem"] = 0;
    }
    retick::options options("gatherers");
    options.on_capture = [&](retick::recorder &into) { into.state("world", game); };
    retick::recorder recorder(options);
    for (int frame = 0; frame < 60 && recorder.begin(frame); frame++) {
        recorder.phase("walk");
        walk(game.registry);
        recorder.phase("loot");
        take_loot(game.registry);
        recorder.end();
        if (std::getenv("DRAW") != nullptr) {
            draw(game.registry);
        }
    }
    return 0;
}
