// Sorts C++ types into the few kinds that are written and read, and refuses the rest.
#ifndef RETICK_KINDS_HPP
#define RETICK_KINDS_HPP

#include <retick/archive.hpp>

#include <algorithm>
#include <cstring>
#include <functional>
#include <iterator>
#include <memory>
#include <optional>
#include <string>
#include <typeinfo>
#include <variant>

#if defined(__cpp_rtti) || defined(_CPPRTTI)
#define RETICK_HAS_RTTI_ 1
#else
#define RETICK_HAS_RTTI_ 0
#endif

namespace retick::detail
{

enum class kind {
    unknown,
    null,
    number,
    text,
    bytes,
    wrapper,   // an atomic, a duration, a queue or a stack: one value inside
    engine,    // a random number engine
    maybe,     // an optional, or a pointer that owns alone
    shared,    // a pointer to an object that others may point to
    reference, // a pointer that is recorded as a key
    variant,
    pair,
    tuple,
    map,
    set,
    list,
    bitset,
    object // described, or with a `serialize`
};

template <class T> using range_probe = decltype(std::end(std::declval<const T &>()));
template <class T> using key_probe = typename T::key_type;
template <class T> using map_probe = typename T::mapped_type;
template <class T> using order_probe = typename T::key_compare;
template <class T> using unknown_probe = typename traits<T>::is_unknown;
template <class T>
using adaptor_probe = decltype(std::declval<T &>().pop(), typename T::container_type());
template <class T> using atomic_probe = decltype(T::is_always_lock_free);
template <class T> using duration_probe = decltype(T::period::den, std::declval<T &>().count());
template <class T> using engine_probe = decltype(std::declval<T &>().discard(1), T::max());
template <class T> using bitset_probe = decltype(std::declval<T &>().to_ullong());
template <class T> using flip_probe = decltype(std::declval<T &>().flip());
template <class T>
using unique_probe =
    decltype(std::declval<T &>().insert(std::declval<typename T::value_type>()).second);

template <class T>
constexpr bool
    is_text = std::is_same_v<T, std::string_view> ||
              (is_a<T, std::basic_string> && std::is_convertible_v<const T &, std::string_view>) ||
              (std::rank_v<T> == 1 && std::is_same_v<bare<std::remove_extent_t<T>>, char>);

// The proxy that a vector<bool> hands out stands for a bool.
template <class Range>
using element_of = std::conditional_t<has<flip_probe, Range>, bool,
                                      bare<decltype(*std::begin(std::declval<const Range &>()))>>;

template <class T> using dereference_probe = decltype(&*std::declval<const T &>());

template <class T> constexpr kind kind_of_pointer()
{
    if constexpr (is_a<T, std::weak_ptr>) {
        return key_count<bare<typename T::element_type>>() > 0 ? kind::reference : kind::shared;
    } else if constexpr (is_a<T, std::reference_wrapper>) {
        return key_count<bare<typename T::type>>() > 0 ? kind::reference : kind::wrapper;
    } else if constexpr (std::is_same_v<T, const char *>) {
        return kind::maybe;
    } else {
        static_assert(key_count<bare<std::remove_pointer_t<T>>>() > 0,
                      "retick: a pointer would record an address. Give the type that it points to "
                      "a retick::key member, to record that; or write retick::owned(pointer), to "
                      "record the object");
        return kind::reference;
    }
}

template <class T> constexpr kind kind_of_class()
{
    if constexpr (is_a<T, std::variant>) {
        return kind::variant;
    } else if constexpr (is_a<T, std::pair>) {
        return kind::pair;
    } else if constexpr (is_a<T, std::tuple>) {
        return kind::tuple;
    } else if constexpr (has<atomic_probe, T> || has<duration_probe, T> || has<adaptor_probe, T>) {
        return kind::wrapper;
    } else if constexpr (has<engine_probe, T>) {
        return kind::engine;
    } else if constexpr (has<bitset_probe, T>) {
        return kind::bitset;
    } else if constexpr (has<range_probe, T> && !has_member_archive<T>) {
        if constexpr (has<map_probe, T>) {
            return kind::map;
        } else {
            return has<key_probe, T> ? kind::set : kind::list;
        }
    } else if constexpr (!has<unknown_probe, T>) {
        return kind::number;
    } else {
        return has_archive<T> || has<subclasses, T> ? kind::object : kind::unknown;
    }
}

template <class T> constexpr kind find_kind()
{
    if constexpr (std::is_arithmetic_v<T> || std::is_enum_v<T>) {
        static_assert(sizeof(T) <= 8 && !std::is_same_v<T, long double>,
                      "retick: a number of over 64 bits differs between platforms; describe its "
                      "parts, or convert it");
        return kind::number;
    } else if constexpr (is_text<T>) {
        return kind::text;
    } else if constexpr (std::is_null_pointer_v<T> || std::is_same_v<T, std::monostate>) {
        return kind::null;
    } else if constexpr (std::is_pointer_v<T> || is_a<T, std::weak_ptr> ||
                         is_a<T, std::reference_wrapper>) {
        return kind_of_pointer<T>();
    } else if constexpr (is_a<T, std::optional> || is_a<T, std::unique_ptr> || is_a<T, owning>) {
        return kind::maybe;
    } else if constexpr (is_a<T, std::shared_ptr>) {
        return kind::shared;
    } else if constexpr (is_a<T, as_bytes>) {
        return kind::bytes;
    } else if constexpr (is_described<T>) {
        return kind::object;
    } else {
        return kind_of_class<T>();
    }
}

template <class T> constexpr kind kind_of = find_kind<bare<T>>();
template <class T>
constexpr bool is_single = kind_of<T> == kind::number || kind_of<T> == kind::text;

template <class T> void refuse_type()
{
    static_assert(never<T>, "retick: this type has no description. Put RETICK_DESCRIBE(type, "
                            "members...) in it, or RETICK_DESCRIBE_TYPE after it. A union, a "
                            "function or a std::any needs a getter that returns what it holds");
}

// ---- Single values ----

// The arithmetic type that holds a number. A plain enum's sign, like a char's, is the compiler's
// choice, so it is chosen here.
template <class T> auto find_number_type()
{
    if constexpr (std::is_enum_v<T>) {
        if constexpr (std::is_convertible_v<T, int> && sizeof(T) == 4) {
            return int32_t{};
        } else {
            return find_number_type<std::underlying_type_t<T>>();
        }
    } else if constexpr (std::is_same_v<T, char> || std::is_same_v<T, wchar_t>) {
        return std::make_unsigned_t<T>{};
    } else if constexpr (std::is_arithmetic_v<T>) {
        return T{};
    } else {
        static_assert(sizeof(T) == 4 || sizeof(T) == 8,
                      "retick: a type with retick::traits must be one integer of 32 or 64 bits");
        return std::conditional_t<sizeof(T) == 4, int32_t, int64_t>{};
    }
}

template <class T> using number_type = decltype(find_number_type<T>());

template <class T> constexpr uint32_t type_of()
{
    using plain_number = number_type<T>;
    if constexpr (std::is_floating_point_v<plain_number>) {
        return sizeof(T) == 4 ? RETICK_F32 : RETICK_F64;
    } else if constexpr (std::is_same_v<plain_number, bool>) {
        return RETICK_BOOL;
    } else {
        constexpr uint32_t by_size[] = {0, RETICK_I8, RETICK_I16, 0,         RETICK_I32,
                                        0, 0,         0,          RETICK_I64};
        return by_size[sizeof(T)] + (std::is_signed_v<plain_number> ? 0 : 1);
    }
}

template <class To, class From> To bits_as(const From &from)
{
    static_assert(sizeof(To) == sizeof(From));
    To to;
    std::memcpy(static_cast<void *>(&to), static_cast<const void *>(&from), sizeof to);
    return to;
}

template <class T> uint64_t bits_of(const T &value)
{
    if constexpr (std::is_floating_point_v<T>) {
        return bits_as<std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>>(value);
    } else {
        return static_cast<uint64_t>(bits_as<number_type<T>>(value));
    }
}

template <class T> std::string_view text_view(const T &text)
{
    if constexpr (std::is_array_v<T>) {
        return {text, static_cast<size_t>(std::find(text, std::end(text), '\0') - text)};
    } else {
        return text;
    }
}

template <class T> std::string_view bytes_view(const as_bytes<T> &bytes)
{
    static_assert(sizeof(*std::data(bytes.container)) == 1,
                  "retick::bytes is for elements of one byte, which have no byte order");
    return {reinterpret_cast<const char *>(std::data(bytes.container)), std::size(bytes.container)};
}

// ---- What is inside a value ----

template <class T> auto &container_of(T &adaptor)
{
    struct opened : bare<T> {
        static auto member()
        {
            return &opened::c;
        }
    };
    return adaptor.*opened::member();
}

template <class T> decltype(auto) unwrap(const T &wrapper)
{
    if constexpr (is_a<T, std::reference_wrapper>) {
        return wrapper.get();
    } else if constexpr (has<atomic_probe, T>) {
        return wrapper.load();
    } else if constexpr (has<duration_probe, T>) {
        return wrapper.count();
    } else {
        return container_of(wrapper);
    }
}

// What any kind of pointer or an optional holds, or null.
template <class T> auto *target_of(const T &holder)
{
    if constexpr (is_a<T, std::optional>) {
        return holder ? std::addressof(*holder) : nullptr;
    } else if constexpr (is_a<T, owning>) {
        return holder.pointer;
    } else if constexpr (is_a<T, std::weak_ptr>) {
        return holder.lock().get();
    } else if constexpr (is_a<T, std::reference_wrapper>) {
        return std::addressof(holder.get());
    } else if constexpr (std::is_pointer_v<T>) {
        return holder;
    } else {
        static_assert(has<dereference_probe, T>, "retick: a pointer to an array or to void has no "
                                                 "length; describe a view of it that has one");
        return holder.get();
    }
}

template <class T> bool is_null([[maybe_unused]] const T &value)
{
    if constexpr (kind_of<T> == kind::maybe || kind_of<T> == kind::shared ||
                  kind_of<T> == kind::reference) {
        return target_of(value) == nullptr;
    } else if constexpr (is_a<T, std::reference_wrapper>) {
        return is_null(value.get());
    } else {
        return kind_of<T> == kind::null;
    }
}

// Holds a null that is itself held, so that the two can be told apart.
constexpr std::string_view some_name = "(some)";

// An engine's state is laid out as its library likes, but what it draws next is standard.
template <class T> auto next_draws(T engine)
{
    std::array<uint64_t, 4> draws{};
    for (uint64_t &draw : draws) {
        draw = engine();
    }
    return draws;
}

template <class T> constexpr std::string_view name_or_none()
{
    if constexpr (is_described<T>) {
        return name_of<T>();
    } else {
        return {};
    }
}

// A variant's alternatives go by their classes' names, and by their indices where that cannot be.
template <class Variant> struct alternatives;
template <class... Types> struct alternatives<std::variant<Types...>> {
    static constexpr std::string_view names[] = {name_or_none<bare<Types>>()...};

    static std::string_view name(size_t index, char (&digits)[4])
    {
        if (!names[index].empty() && std::count(names, std::end(names), names[index]) == 1) {
            return names[index];
        }
        size_t start = sizeof digits;
        do {
            digits[--start] = static_cast<char>('0' + index % 10);
        } while ((index /= 10) > 0);
        return {digits + start, sizeof digits - start};
    }
};

// ---- Classes that may really be subclasses ----

template <class Sub, class Base>
using classof_probe = decltype(Sub::classof(std::declval<const Base *>()));

template <class Sub, class Base> bool is_really([[maybe_unused]] const Base &object)
{
    if constexpr (std::is_abstract_v<Sub>) {
        return false;
    } else if constexpr (RETICK_HAS_RTTI_ && std::is_polymorphic_v<Base>) {
#if RETICK_HAS_RTTI_
        return typeid(object) == typeid(Sub);
#endif
    } else if constexpr (has<classof_probe, Sub, Base>) {
        return Sub::classof(&object);
    } else {
        static_assert(std::is_same_v<Sub, Base>,
                      "retick: without RTTI or a virtual function, each "
                      "subclass needs `static bool classof(const base *)`");
        return true;
    }
}

template <class Sub, class Base>
using static_probe = decltype(static_cast<Sub *>(std::declval<Base *>()));

template <class Sub, class Base> Sub *downcast(Base *object)
{
    if constexpr (has<static_probe, Sub, Base>) {
        return static_cast<Sub *>(object);
    } else {
        return dynamic_cast<Sub *>(object);
    }
}

// Calls `use(pointer of the class's type, its name)` for each class that is not abstract, until one
// returns true. Later ones come first, so that a subclass's classof is asked before its base's.
template <class Use> bool any_class(classes<>, Use &&)
{
    return false;
}

template <class First, class... Rest, class Use>
bool any_class(classes<First, Rest...> all, Use &&use)
{
    [[maybe_unused]] const std::string_view name = class_name(take_argument(all.text));
    if constexpr (std::is_abstract_v<First>) {
        return any_class(classes<Rest...>{all.text}, use);
    } else {
        return any_class(classes<Rest...>{all.text}, use) ||
               use(static_cast<First *>(nullptr), name);
    }
}

// Calls `use(object as its real class, that class's name)`; the name is empty if T has no
// subclasses. False if the real class is not known.
template <class T, class Use> bool with_real_class(T &object, Use &&use)
{
    if constexpr (has<subclasses, T>) {
        return any_class(retick_subclasses(tag<T>{}), [&](auto *type, std::string_view name) {
            using sub = std::remove_pointer_t<decltype(type)>;
            return is_really<sub>(object) && (use(*downcast<sub>(&object), name), true);
        });
    } else {
        static_assert(!std::is_abstract_v<T>, "retick: this class is abstract; list what it may "
                                              "really be with RETICK_SUBCLASSES(base, ...)");
        if constexpr (std::is_polymorphic_v<T> && !std::is_final_v<T>) {
            static_assert(RETICK_HAS_RTTI_ || never<T>,
                          "retick: without RTTI, a polymorphic class must be final, or have "
                          "RETICK_SUBCLASSES");
            if (!is_really<T>(object)) {
                return false;
            }
        }
        use(object, std::string_view());
        return true;
    }
}

constexpr const char *unlisted_class =
    "it is of a subclass that is not listed; add that to RETICK_SUBCLASSES(base, ...)";

} // namespace retick::detail

#endif
