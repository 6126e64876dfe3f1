// Uses each part of retick.hpp. It leaves its last frame to the recorder's destructor.
#include <retick.hpp>

#include <cstdio>
#include <cstring>
#include <list>

namespace
{

enum plain_enum { first_value, second_value };
enum class narrow_enum : uint8_t { high = 200 };
const retick_enum_name plain_names[] = {{first_value, "first"}, {second_value, "second"}};

struct fixed12 {
    int32_t raw;
};

struct thing {
    bool flag;
    char letter;
    signed char tiny;
    unsigned short half;
    const int whole;
    long wide;
    size_t count;
    float single;
    double twice;
    plain_enum choice;
    narrow_enum narrow;
    fixed12 scaled;
    int32_t fix16;
    char name[4];
    const char *title;
    std::string text;
    int16_t pair[2];
    std::array<float, 2> floats;
    uint8_t bytes[3];
    const thing *target;
};

int target_of(const thing &row)
{
    return row.target->whole;
}

const std::string &text_of(const thing &row)
{
    return row.text;
}

struct order {
    int32_t amount;
};

} // namespace

namespace retick
{
template <> struct traits<fixed12> : number<RETICK_FIXED32, 12> {
};
} // namespace retick

static retick::table<thing> define_things(retick::recorder &recorder)
{
    return recorder.define<thing>("things", RETICK_STATE,
                                  {
                                      RETICK_MEMBER(thing, flag),
                                      RETICK_MEMBER(thing, letter),
                                      RETICK_MEMBER(thing, tiny),
                                      RETICK_MEMBER(thing, half).cosmetic(),
                                      RETICK_MEMBER(thing, whole).key(),
                                      RETICK_MEMBER(thing, wide),
                                      RETICK_MEMBER(thing, count).as(RETICK_U64).rng(),
                                      RETICK_MEMBER(thing, single),
                                      RETICK_MEMBER(thing, twice).named("double"),
                                      RETICK_MEMBER(thing, choice).names(plain_names),
                                      RETICK_MEMBER(thing, narrow),
                                      RETICK_MEMBER(thing, scaled),
                                      RETICK_MEMBER(thing, fix16).as(RETICK_FIX16),
                                      RETICK_MEMBER(thing, name),
                                      RETICK_MEMBER(thing, title),
                                      RETICK_MEMBER(thing, text),
                                      RETICK_MEMBER(thing, pair),
                                      RETICK_MEMBER(thing, floats),
                                      RETICK_MEMBER(thing, bytes).as(RETICK_BLOB),
                                      RETICK_COMPUTED(thing, "target", target_of),
                                      RETICK_COMPUTED(thing, "text_again", text_of),
                                  });
}

int main()
{
    std::list<thing> things;
    things.push_back({true,
                      '\xF0',
                      -3,
                      65535,
                      7,
                      -9,
                      11,
                      0.5F,
                      0.25,
                      second_value,
                      narrow_enum::high,
                      {6144},
                      32768,
                      "abc",
                      "duke",
                      "words",
                      {-1, 2},
                      {{1, 2}},
                      {1, 2, 3},
                      nullptr});
    things.front().target = &things.front();
    order total{0};
    retick::table<thing> thing_table;
    retick::table<order> total_table;

    retick::options options("types");
    options.on_capture = [&](retick::recorder &into) {
        into.rows(thing_table, things);
        into.row(total_table, 42, total);
    };
    options.on_save = [&](retick::recorder &into) {
        retick_save_bytes(into, &total, sizeof total);
        return true;
    };
    int64_t frame = 0;
    options.on_load = [&](int64_t loaded, const void *bytes, size_t size) {
        frame = loaded;
        return size == sizeof total && std::memcpy(&total, bytes, size) != nullptr;
    };
    options.on_desync = [](const retick_desync &found) { std::printf("desync %u\n", found.peer); };
    options.on_failure = [](int result, const char *) { std::printf("failure %d\n", result); };
    retick::recorder recorder(options);
    thing_table = define_things(recorder);
    total_table = recorder.define<order>(
        "total", RETICK_STATE, {retick::given_key<order>("owner"), RETICK_MEMBER(order, amount)});
    const auto orders =
        recorder.define<order>("orders", RETICK_INPUT, {RETICK_MEMBER(order, amount)});

    order start{recorder.replaying() ? 0 : 1000};
    recorder.input(orders, start);
    for (total = start; recorder.begin(frame) && frame < 10; frame++) {
        std::vector<order> given(recorder.replaying() ? 0 : static_cast<size_t>(frame % 3),
                                 order{5});
        recorder.input(orders, given, 2);
        for (const order &each : given) {
            total.amount += each.amount;
        }
        RETICK_TRACE(recorder, "total", total.amount);
        recorder.end();
    }
    retick_peer_checksum(recorder, 3, 9, 0);
    retick::report_options added;
    added.files.emplace_back("settings.ini");
    std::printf("report %u\n", retick::report(recorder, "report.zip", added).kind);
}
