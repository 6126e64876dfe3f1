// A C++ game that has never heard of retick. Its state is in the standard containers, and its tick
// is a method. With the variable FAULT set, each of them goes wrong in frame 5.
#include <array>
#include <cstdlib>
#include <deque>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <unordered_map>
#include <variant>
#include <vector>

namespace town
{

struct named {
    std::string name = "a name that is too long to lie within its string";
};

struct building {
    virtual ~building() = default;
    virtual void work() = 0;
    int age = 0;
};

struct mill : named, building {
    void work() override
    {
        flour += 2;
    }
    int flour = 0;
};

class game
{
  public:
    game();
    void tick(int frame);

  private:
    void go_wrong();

    std::vector<std::unique_ptr<building>> buildings;
    std::shared_ptr<named> mayor = std::make_shared<named>();
    std::weak_ptr<named> voted_for;
    std::string motto = "short";
    std::vector<bool> seen = std::vector<bool>(70);
    std::array<int, 3> walls = {1, 2, 3};
    std::deque<int> queue;
    std::list<double> prices = {1.5, 2.5};
    std::map<std::string, int> stock = {{"rope", 1}, {"salt", 2}};
    std::set<int> open = {3, 5};
    std::unordered_map<int, std::vector<int>> routes;
    std::optional<int> tax = 4;
    std::variant<int, named> ruler = named{};
    std::tuple<int, float> weather = {1, 2.0F};
};

game::game()
{
    buildings.push_back(std::make_unique<mill>());
    voted_for = mayor;
    for (int i = 0; i < 300; i++) {
        queue.push_back(i);
        routes[i % 20 * 7].push_back(i);
    }
}

void game::go_wrong()
{
    static_cast<mill &>(*buildings[0]).flour++; // FLOUR
    mayor->name[0] = 'A';
    motto = "other";
    seen[69] = true;
    walls[2]++;
    queue[250]++;
    prices.back() = 3;
    stock["salt"]++;
    open.insert(9);
    routes[14][1]++;
    tax = 5;
    std::get<named>(ruler).name = "b";
    std::get<1>(weather) = 3;
}

__attribute__((noinline)) void game::tick(int frame)
{
    for (const auto &each : buildings) {
        each->work();
        each->age++;
    }
    queue.pop_front();
    if (frame == 5 && std::getenv("FAULT") != nullptr) {
        go_wrong();
    }
}

} // namespace town

int main()
{
    town::game played;
    for (int frame = 0; frame < 10; frame++) {
        played.tick(frame);
    }
}
