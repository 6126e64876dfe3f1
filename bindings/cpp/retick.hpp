// libretick for C++11: field types are inferred, rows are checked against their table, and the
// recorder closes itself. From C++17 it also records nested state: see retick/describe.hpp.
// retick.h has the contract of each call; docs/bindings.md has examples. Nothing here throws, but
// for what the standard containers do.
#ifndef RETICK_HPP
#define RETICK_HPP

#include <retick.h>

#include <array>
#include <cstddef>
#include <cstdio>
#include <exception>
#include <functional>
#include <initializer_list>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

// A member, named as it is written: `hp`, `pos.x`, `guns[1].heat`.
#define RETICK_MEMBER(row, member)                                                                 \
    ::retick::member_at<row, decltype(std::declval<row>().member),                                 \
                        (#member)[sizeof(#member) - 2]>(#member, offsetof(row, member))

// A value that `function(const row &)` returns, which is how a pointer becomes an id.
#define RETICK_COMPUTED(row, name, function)                                                       \
    ::retick::computed<row, decltype(function(std::declval<const row &>())), function>(name)

namespace retick
{

// How a C++ type is logged. Specialise it for a type of your own that wraps one number:
//     template <> struct retick::traits<fixed> : retick::number<RETICK_FIXED32, 12> {};
template <class T, class = void> struct traits {
    using is_unknown = void;

    static void describe(retick_field &)
    {
        static_assert(sizeof(T) == 0, "retick cannot infer this type: describe its members, use "
                                      "RETICK_COMPUTED, or specialise retick::traits");
    }
};

template <retick_type Type, uint32_t FractionBits = 0> struct number {
    static void describe(retick_field &field)
    {
        field.type = Type;
        field.detail = FractionBits;
    }
};

namespace detail
{

template <class T>
using plain = typename std::remove_cv<typename std::remove_reference<T>::type>::type;
template <bool Condition> using when = typename std::enable_if<Condition>::type;

// `long` and plain `char` differ between platforms, so they get the type that fits them everywhere.
template <class T> constexpr retick_type integer_type()
{
    return std::is_same<T, bool>::value            ? RETICK_BOOL
           : std::is_same<T, char>::value          ? RETICK_U8
           : std::is_same<T, wchar_t>::value       ? RETICK_U32
           : std::is_same<T, long>::value          ? RETICK_I64
           : std::is_same<T, unsigned long>::value ? RETICK_U64
           : sizeof(T) == 1 ? (std::is_signed<T>::value ? RETICK_I8 : RETICK_U8)
           : sizeof(T) == 2 ? (std::is_signed<T>::value ? RETICK_I16 : RETICK_U16)
           : sizeof(T) == 4 ? (std::is_signed<T>::value ? RETICK_I32 : RETICK_U32)
                            : (std::is_signed<T>::value ? RETICK_I64 : RETICK_U64);
}

template <class T, when<std::is_integral<T>::value || std::is_enum<T>::value> * = nullptr>
void store(T from, retick_value &value)
{
    value.integer = static_cast<int64_t>(from);
}

inline void store(char from, retick_value &value)
{
    value.integer = static_cast<unsigned char>(from);
}

inline void store(double from, retick_value &value)
{
    value.real = from;
}

inline void store(const std::string &from, retick_value &value)
{
    value.bytes = from.data();
    value.size = from.size();
}

inline void store(const char *from, retick_value &value)
{
    value.bytes = from;
    value.size = from != nullptr ? std::char_traits<char>::length(from) : 0;
}

template <class T, size_t Count> struct elements {
    static void describe(retick_field &field)
    {
        traits<plain<T>>::describe(field);
        field.size = sizeof(T);
        field.count = Count;
    }
    static_assert(!std::is_array<T>::value ||
                      std::is_same<plain<typename std::remove_extent<T>::type>, char>::value,
                  "describe each row of an array of arrays by itself: grid[0], grid[1]");
};

// An exception stops the recorder with its message, and goes no further. False if there was one.
template <class Work> bool guarded(retick_recorder *recorder, Work &&work) noexcept
{
#if defined(__cpp_exceptions) || defined(_CPPUNWIND)
    char message[512] = "an exception was thrown";
    try {
        work();
        return true;
    } catch (const std::exception &thrown) {
        std::snprintf(message, sizeof message, "an exception was thrown: %s", thrown.what());
        retick_fail(recorder, message);
    } catch (...) {
        retick_fail(recorder, message);
    }
    return false;
#else
    (void)recorder;
    work();
    return true;
#endif
}

} // namespace detail

template <class T>
struct traits<T, detail::when<std::is_integral<T>::value>> : number<detail::integer_type<T>()> {
};

// Compilers disagree on whether a plain enum is signed, so one of 32 bits is always RETICK_ENUM.
template <class T>
struct traits<T, detail::when<std::is_enum<T>::value>>
    : number<sizeof(T) == 4 ? RETICK_ENUM
                            : detail::integer_type<typename std::underlying_type<T>::type>()> {
};

template <> struct traits<float> : number<RETICK_F32> {
};
template <> struct traits<double> : number<RETICK_F64> {
};
template <> struct traits<const char *> : number<RETICK_CSTRING> {
};
template <size_t Size> struct traits<char[Size]> : number<RETICK_STRING> {
};
template <class T, size_t Count> struct traits<T[Count]> : detail::elements<T, Count> {
};
template <class T, size_t Count> struct traits<std::array<T, Count>> : detail::elements<T, Count> {
};

// State tables only.
template <> struct traits<std::string> {
    static void describe(retick_field &field)
    {
        field.type = RETICK_STRING;
        field.read = [](const void *member, retick_value *value, void *) {
            detail::store(*static_cast<const std::string *>(member), *value);
        };
    }
};

// One field of a Row. Each method returns a changed copy, so that they chain.
template <class Row> struct field {
    retick_field raw;

    field key() const
    {
        return flagged(RETICK_KEY);
    }
    field cosmetic() const
    {
        return flagged(RETICK_COSMETIC);
    }
    field rng() const
    {
        return flagged(RETICK_RNG);
    }
    field named(const char *name) const
    {
        field changed = *this;
        changed.raw.name = name;
        return changed;
    }
    // Overrides what was inferred: RETICK_U64 for a size_t, RETICK_FIX16 for an int32_t.
    field as(retick_type type, uint32_t fraction_bits = 0) const
    {
        field changed = *this;
        changed.raw.type = type;
        changed.raw.detail = fraction_bits;
        if (type == RETICK_BLOB && raw.count > 0) {
            changed.raw.size *= raw.count;
            changed.raw.count = 0;
        }
        return changed;
    }
    // Shows an enum by these names.
    template <size_t Count> field names(const retick_enum_name (&list)[Count]) const
    {
        field changed = as(RETICK_ENUM, Count);
        changed.raw.names = list;
        return changed;
    }

  private:
    field flagged(uint32_t flag) const
    {
        field changed = *this;
        changed.raw.flags |= flag;
        return changed;
    }
};

// An array's element has the type of a reference too, so the name's last letter tells them apart.
template <class Row, class Member, char LastLetter>
field<Row> member_at(const char *name, size_t offset)
{
    static_assert(!std::is_reference<Member>::value || LastLetter == ']',
                  "retick: a reference member would record an address; use RETICK_COMPUTED");
    retick_field raw{};
    raw.name = name;
    raw.offset = static_cast<uint32_t>(offset);
    raw.size = sizeof(Member);
    traits<detail::plain<Member>>::describe(raw);
    return {raw};
}

template <class Row, class Result, Result (*Function)(const Row &)>
field<Row> computed(const char *name)
{
    static_assert(!std::is_same<typename std::remove_cv<Result>::type, std::string>::value,
                  "return a string by reference, since it is read after the call");
    retick_field raw{};
    raw.name = name;
    traits<detail::plain<Result>>::describe(raw);
    raw.type = raw.type == RETICK_CSTRING ? static_cast<uint32_t>(RETICK_STRING) : raw.type;
    raw.read = [](const void *row, retick_value *value, void *) {
        detail::store(Function(*static_cast<const Row *>(row)), *value);
    };
    return {raw};
}

// The key of a table whose rows do not hold one; see recorder::row.
template <class Row> field<Row> given_key(const char *name)
{
    retick_field raw{};
    raw.name = name;
    raw.type = RETICK_U64;
    raw.flags = static_cast<uint32_t>(RETICK_KEY) | static_cast<uint32_t>(RETICK_GIVEN);
    return {raw};
}

template <class Row> struct table {
    retick_table handle;

    explicit table(retick_table defined = 0) : handle(defined)
    {
    }
};

} // namespace retick

// A copy of this file alone still serves for tables.
#if __cplusplus >= 201703L || (defined(_MSVC_LANG) && _MSVC_LANG >= 201703L)
#if __has_include(<retick/read.hpp>)
#define RETICK_NESTED_
#include <retick/read.hpp>
#endif
#endif

namespace retick
{

class recorder;

// What retick_report is asked for. An empty `path` is where the recorder writes.
struct report_options {
    std::string path;
    std::vector<std::string> files;
    uint64_t max_bytes = 0;
    uint32_t flags = 0; // retick_report_flags
};

// Writes the zip that a player attaches. Pass the recorder if one is open. It failed if the
// result's `message` is not empty.
inline retick_report_result report(retick_recorder *open, const std::string &output,
                                   const report_options &chosen = report_options())
{
    std::vector<const char *> files;
    files.reserve(chosen.files.size());
    for (const std::string &file : chosen.files) {
        files.push_back(file.c_str());
    }
    retick_report_desc desc = retick_report_desc();
    desc.size = sizeof desc;
    desc.output = output.c_str();
    desc.path = chosen.path.empty() ? nullptr : chosen.path.c_str();
    desc.files = files.data();
    desc.file_count = files.size();
    desc.max_bytes = chosen.max_bytes;
    desc.flags = chosen.flags;
    retick_report_result result;
    retick_report(open, &desc, &result);
    return result;
}

// The descriptor, zeroed and sized. Its callbacks are these, which may be lambdas; the C ones and
// `user` are hidden. An exception in one of the first three stops the recorder, and the game runs
// on.
struct options : retick_desc {
    std::function<void(recorder &)> on_capture;
    std::function<bool(recorder &)> on_save; // both return true on success
    std::function<bool(int64_t frame, const void *bytes, size_t size)> on_load;
    std::function<void(const retick_desync &)> on_desync;
    std::function<void(int result, const char *message)> on_failure;

    explicit options(const char *program_name = nullptr) : retick_desc()
    {
        size = sizeof(retick_desc);
        program = program_name;
    }

#ifdef RETICK_NESTED_
    // Sets on_capture, on_save and on_load for a game whose state is all in one described value.
    // `frame` is the counter that it passes to recorder::begin.
    template <class T, class Frame> options &track(const char *name, T &value, Frame &frame);
#endif

  private:
    friend class recorder;
    std::function<bool(recorder &, int64_t frame, const void *bytes, size_t size)> load_into_;

    using retick_desc::capture;
    using retick_desc::desync;
    using retick_desc::load;
    using retick_desc::log;
    using retick_desc::save;
    using retick_desc::user;
};

// Owns a retick_recorder, and converts to one for RETICK_TRACE and the rest of the C interface.
// It cannot move, since the library holds its address; keep it in a unique_ptr if it must.
class recorder
{
  public:
    explicit recorder(options chosen) : options_(std::move(chosen))
    {
        handle_ = open();
    }
    recorder(const recorder &) = delete;
    recorder &operator=(const recorder &) = delete;
    ~recorder()
    {
        close();
    }

    // Returns 0 or the first retick_result. Later calls on the recorder do nothing.
    int close()
    {
        retick_recorder *const closing = handle_;
        handle_ = nullptr;
        return closing != nullptr ? retick_close(closing) : 0;
    }
    operator retick_recorder *() const
    {
        return handle_;
    }

    // `flags` are retick_table_flags.
    template <class Row>
    table<Row> define(const char *name, uint32_t flags, std::initializer_list<field<Row>> fields)
    {
        std::vector<retick_field> raw;
        for (const field<Row> &each : fields) {
            raw.push_back(each.raw);
        }
        return table<Row>(retick_define(handle_, name, flags, raw.data(), raw.size()));
    }

    template <class Row> void rows(table<Row> into, const Row *first, size_t count)
    {
        retick_rows(handle_, into.handle, first, count, sizeof(Row));
    }
    template <class Row, class Allocator>
    void rows(table<Row> into, const std::vector<Row, Allocator> &all)
    {
        rows(into, all.data(), all.size());
    }
    // Any other range of rows: an array, a list, a deque.
    template <class Row, class Range> void rows(table<Row> into, const Range &all)
    {
        for (const Row &each : all) {
            row(into, each);
        }
    }
    template <class Row> void row(table<Row> into, const Row &one)
    {
        rows(into, &one, 1);
    }
    template <class Row> void row(table<Row> into, uint64_t key, const Row &one)
    {
        retick_row(handle_, into.handle, key, &one);
    }

    template <class Row> size_t input(table<Row> from, Row *first, size_t count, size_t capacity)
    {
        return retick_input(handle_, from.handle, first, count, capacity, sizeof(Row));
    }
    // Logs the list, or in a replay replaces it with at most `capacity` logged rows.
    template <class Row, class Allocator>
    void input(table<Row> from, std::vector<Row, Allocator> &list, size_t capacity)
    {
        // Grown when recording too, so that a replay's heap is laid out alike.
        const size_t count = list.size();
        list.resize(count > capacity ? count : capacity);
        list.resize(input(from, list.data(), count, list.size()));
    }
    // One row, such as the set-up.
    template <class Row> void input(table<Row> from, Row &one)
    {
        input(from, &one, 1, 1);
    }

#ifdef RETICK_NESTED_
    // Any described value, or container of them: from on_capture, or without one before end().
    template <class T> void state(const char *name, const T &value)
    {
        use(retick_state_begin(handle_, name),
            [&](retick_tree *tree) { detail::write_state(tree, value); });
    }
    // Logs the value, or in a replay replaces it. Each element of a list is one input.
    template <class T> void input(const char *name, T &value)
    {
        use(retick_input_begin(handle_, name),
            [&](retick_tree *tree) { detail::exchange_input(tree, value); });
    }
    // For on_save and on_load, with the same values in the same order. Both return true on success.
    template <class... Types> bool save(const Types &...values)
    {
        return use(retick_save_begin(handle_), [&](retick_tree *tree) {
            detail::writer(tree, false).run(std::tie(values...));
        });
    }
    template <class... Types> bool load(const void *bytes, size_t size, Types &...values)
    {
        auto all = std::tie(values...);
        return use(retick_load_begin(handle_, bytes, size),
                   [&](retick_tree *tree) { detail::reader(tree).run(all, false); });
    }
#endif

    bool begin(int64_t frame)
    {
        return retick_begin(handle_, frame) != 0;
    }
    void phase(const char *name)
    {
        retick_phase(handle_, name);
    }
    void end()
    {
        retick_end(handle_);
    }
    bool replaying() const
    {
        return retick_replaying(handle_) != 0;
    }

  private:
    static recorder &of(void *user)
    {
        return *static_cast<recorder *>(user);
    }

    template <class Work> bool use(retick_tree *tree, Work &&work)
    {
        if (tree != nullptr) {
            detail::guarded(handle_, [&] { work(tree); });
        }
        return retick_tree_end(tree) != 0;
    }

    retick_recorder *open()
    {
        retick_desc desc = options_;
        if (options_.on_capture) {
            desc.capture = [](retick_recorder *, void *self) noexcept {
                detail::guarded(of(self), [self] { of(self).options_.on_capture(of(self)); });
            };
        }
        if (options_.on_save) {
            desc.save = [](retick_recorder *, void *self) noexcept {
                bool saved = false;
                detail::guarded(of(self), [&] { saved = of(self).options_.on_save(of(self)); });
                return saved ? 0 : 1;
            };
        }
        if (options_.on_load || options_.load_into_) {
            desc.load = [](int64_t frame, const void *bytes, size_t size, void *self) noexcept {
                const options &chosen = of(self).options_;
                bool loaded = false;
                detail::guarded(of(self), [&] {
                    loaded = chosen.on_load ? chosen.on_load(frame, bytes, size)
                                            : chosen.load_into_(of(self), frame, bytes, size);
                });
                return loaded ? 0 : 1;
            };
        }
        if (options_.on_desync) {
            desc.desync = [](const retick_desync *found, void *self) noexcept {
                of(self).options_.on_desync(*found);
            };
        }
        if (options_.on_failure) {
            desc.log = [](int result, const char *message, void *self) noexcept {
                of(self).options_.on_failure(result, message);
            };
        }
        desc.user = this;
        return retick_open(&desc);
    }

    options options_;
    retick_recorder *handle_ = nullptr;
};

#ifdef RETICK_NESTED_
template <class T, class Frame> options &options::track(const char *name, T &value, Frame &frame)
{
    on_capture = [name, &value](recorder &into) { into.state(name, value); };
    on_save = [&value](recorder &into) { return into.save(value); };
    load_into_ = [&value, &frame](recorder &from, int64_t at, const void *bytes, size_t length) {
        frame = static_cast<Frame>(at);
        return from.load(bytes, length, value);
    };
    return *this;
}
#endif

} // namespace retick

#endif
