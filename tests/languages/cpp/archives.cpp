// Classes that were written for cereal and for Boost, and have no description.
#include <retick.hpp>

#include <boost/serialization/base_object.hpp>
#include <boost/serialization/nvp.hpp>
#include <boost/serialization/split_member.hpp>
#include <boost/serialization/vector.hpp>
#include <boost/serialization/version.hpp>
#include <cereal/cereal.hpp>
#include <cereal/types/base_class.hpp>
#include <cereal/types/map.hpp>

namespace game
{

struct thing {
    int id = 1;
    template <class Archive> void serialize(Archive &archive)
    {
        archive(CEREAL_NVP(id));
    }
};

class crate : public thing
{
  public:
    std::map<std::string, int> goods{{"rope", 1}};

  private:
    int weight = 2;
    friend class cereal::access;
    template <class Archive> void serialize(Archive &archive, const uint32_t version)
    {
        archive(cereal::base_class<thing>(this), CEREAL_NVP(goods));
        if (version == 3) {
            archive(cereal::make_nvp("mass", weight));
        }
    }
};

struct point {
    int x = 3;
};
template <class Archive> void save(Archive &archive, const point &saved)
{
    archive(cereal::make_nvp("x", saved.x));
}
template <class Archive> void load(Archive &archive, point &loaded)
{
    archive(cereal::make_nvp("x", loaded.x));
}

struct vehicle {
    int wheels = 4;
    template <class Archive> void serialize(Archive &archive, unsigned)
    {
        archive &BOOST_SERIALIZATION_NVP(wheels);
    }
};

class cart : public vehicle
{
  public:
    std::vector<int> stops{5};

  private:
    friend class boost::serialization::access;
    template <class Archive> void serialize(Archive &archive, unsigned version)
    {
        archive &boost::serialization::base_object<vehicle>(*this);
        if (version == 2) {
            archive &BOOST_SERIALIZATION_NVP(stops);
        }
    }
};

struct purse {
    int coins = 6;
    template <class Archive> void save(Archive &archive, unsigned) const
    {
        archive << coins;
    }
    template <class Archive> void load(Archive &archive, unsigned)
    {
        archive >> coins;
    }
    BOOST_SERIALIZATION_SPLIT_MEMBER()
};

struct world {
    crate box;
    point at;
    cart wagon;
    purse money;
    RETICK_DESCRIBE(world, box, at, wagon, money)
};

} // namespace game

CEREAL_CLASS_VERSION(game::crate, 3)
BOOST_CLASS_VERSION(game::cart, 2)

int main()
{
    game::world world;
    int frame = 0;
    retick::recorder recorder{retick::options("archives").track("world", world, frame)};
    for (; frame < 6 && recorder.begin(frame); frame++) {
        world.box.goods["rope"]++;
        world.at.x++;
        world.wagon.stops.push_back(frame);
        world.money.coins++;
        recorder.end();
    }
    return 0;
}
