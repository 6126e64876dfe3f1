// What a game writes to describe its types: the macros, and the marks that go inside them.
// docs/bindings.md has examples. retick.hpp includes this in C++17 and later.
//
// A description is a function that ties the members into a tuple, and the macro's own text, from
// which their names are read at compile time.
#ifndef RETICK_DESCRIBE_HPP
#define RETICK_DESCRIBE_HPP

#include <retick.h>

#include <array>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>

// Inside a class, so that private members work: RETICK_DESCRIBE(unit, retick::key(id), path, hp())
#define RETICK_DESCRIBE(...)                                                                       \
    friend struct ::retick::access;                                                                \
    static constexpr const char *retick_text()                                                     \
    {                                                                                              \
        return #__VA_ARGS__;                                                                       \
    }                                                                                              \
    auto retick_members()                                                                          \
    {                                                                                              \
        return ::retick::detail::tie(RETICK_EXPAND_(RETICK_REST_(__VA_ARGS__, nullptr)));          \
    }

// For a type that cannot be edited, in its own namespace or the global one. The object is `self`:
//     RETICK_DESCRIBE_TYPE(glm::vec3, self.x, self.y, self.z)
#define RETICK_DESCRIBE_TYPE(type, ...)                                                            \
    [[maybe_unused]] constexpr const char *retick_text(::retick::detail::tag<type>)                \
    {                                                                                              \
        return #type "," #__VA_ARGS__;                                                             \
    }                                                                                              \
    [[maybe_unused]] inline auto retick_members(::retick::detail::tag<type>, type &self)           \
    {                                                                                              \
        return ::retick::detail::tie(__VA_ARGS__, nullptr);                                        \
    }

// The classes that a `base` may really be, in its namespace or the global one.
#define RETICK_SUBCLASSES(base, ...)                                                               \
    [[maybe_unused]] constexpr auto retick_subclasses(::retick::detail::tag<base>)                 \
    {                                                                                              \
        return ::retick::detail::classes<base, __VA_ARGS__>{#base "," #__VA_ARGS__};               \
    }

// A bit-field, or a member of a packed struct, since nothing can refer to one.
#define RETICK_BITS(member)                                                                        \
    ::retick::with_setter(::retick::detail::copy(member), [&](auto bits) { (member) = bits; })

#define RETICK_EXPAND_(text) text
#define RETICK_REST_(first, ...) __VA_ARGS__

struct retick_global_scope;

namespace retick
{

namespace detail
{

// Makes a call look in T's namespace and in the global one.
template <class T, class = retick_global_scope> struct tag {
};

template <class... Classes> struct classes {
    std::string_view text;
};

// Each of these holds a reference to a member, or the value that a getter returned.
template <class T, uint32_t Flags> struct flagged {
    T value;
};
template <class T, class Setter> struct settable {
    T value;
    Setter set;
};
template <class T> struct owning {
    T pointer;
};
template <class T> struct as_bytes {
    T container;
};
template <class Base> struct base_part {
    Base *base;
};

template <class T> T copy(T value)
{
    return value;
}

// The last is a null, so that a type may have no members.
template <class... Members> std::tuple<Members...> tie(Members &&...members)
{
    return std::tuple<Members...>(std::forward<Members>(members)...);
}

} // namespace detail

// Names an element of a list, and stands for the object wherever a pointer leads to it.
template <class T> detail::flagged<T, RETICK_KEY> key(T &&member)
{
    return {std::forward<T>(member)};
}

// Shown and saved, but never hashed and never a difference.
template <class T> detail::flagged<T, RETICK_COSMETIC> cosmetic(T &&member)
{
    return {std::forward<T>(member)};
}

// `name` must be a string literal.
template <class T> detail::flagged<T, 0> named(const char * /*name*/, T &&member)
{
    return {std::forward<T>(member)};
}

// A getter's value, and how `load` and `input` put one back.
template <class T, class Setter> detail::settable<T, Setter> with_setter(T &&value, Setter set)
{
    return {std::forward<T>(value), std::move(set)};
}

// A plain pointer that is followed, as a unique_ptr is.
template <class T> detail::owning<T> owned(T &&pointer)
{
    return {std::forward<T>(pointer)};
}

// A vector or an array of bytes as one value, which is far quicker for a large one.
template <class T> detail::as_bytes<T> bytes(T &&container)
{
    return {std::forward<T>(container)};
}

// The members of a base class: retick::base<entity>(this), or (&self).
template <class Base> detail::base_part<Base> base(Base *self)
{
    return {self};
}

// The friend of every described class.
struct access {
    template <class T> static auto members(T &self) -> decltype(self.retick_members())
    {
        return self.retick_members();
    }
    template <class T> static constexpr const char *text()
    {
        static_assert(std::is_same_v<decltype(owner_of(&T::retick_members)), T *>,
                      "retick: this class has only the description of its base class; give it a "
                      "RETICK_DESCRIBE of its own, with retick::base<B>(this) in it");
        return T::retick_text();
    }
    template <class T> static auto create() -> decltype(new T())
    {
        return new T();
    }

  private:
    template <class Result, class Owner> static Owner *owner_of(Result (Owner::*)());
};

namespace detail
{

template <class, template <class...> class, class...> struct detector : std::false_type {
};
template <template <class...> class Probe, class... Types>
struct detector<std::void_t<Probe<Types...>>, Probe, Types...> : std::true_type {
};
template <template <class...> class Probe, class... Types>
constexpr bool has = detector<void, Probe, Types...>::value;

template <class T> using bare = std::remove_cv_t<std::remove_reference_t<T>>;
template <class> constexpr bool never = false;

template <class T, template <class...> class Template> constexpr bool is_a = false;
template <class... Types, template <class...> class Template>
constexpr bool is_a<Template<Types...>, Template> = true;

template <class T> using inner_description = decltype(access::members(std::declval<T &>()));
template <class T> using outer_description = decltype(retick_text(tag<T>{}));
template <class T> using subclasses = decltype(retick_subclasses(tag<T>{}));
template <class T>
constexpr bool is_described = has<outer_description, T> || has<inner_description, T>;

// ---- Names, from a macro's text ----

constexpr bool is_letter(char letter)
{
    return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') ||
           (letter >= '0' && letter <= '9') || letter == '_' ||
           static_cast<unsigned char>(letter) > 127;
}

constexpr bool skip_prefix(std::string_view &text, std::string_view prefix)
{
    const bool found = text.substr(0, prefix.size()) == prefix;
    text.remove_prefix(found ? prefix.size() : 0);
    return found;
}

// Takes the first of arguments that commas separate. A `<` straight after a name opens a template.
constexpr std::string_view take_argument(std::string_view &text)
{
    size_t end = 0;
    int depth = 0;
    int angles = 0;
    for (bool quoted = false; end < text.size(); end++) {
        const char letter = text[end];
        quoted = quoted != (letter == '"');
        if (quoted) {
            continue;
        }
        if (depth == 0 && ((letter == ',' && angles == 0) || letter == ')')) {
            break;
        }
        depth += (letter == '(' || letter == '{') - (letter == ')' || letter == '}');
        angles += depth == 0 && letter == '<' && is_letter(text[end - 1]) && text[end + 1] != '<';
        angles -= depth == 0 && letter == '>' && angles > 0;
    }
    std::string_view argument = text.substr(0, end);
    text.remove_prefix(end < text.size() ? end + 1 : end);
    while (skip_prefix(argument, " ")) {
    }
    return argument.substr(0, argument.find_last_not_of(' ') + 1);
}

// `retick::key(id)`, `self.id`, `&id` and `id()` all give "id".
constexpr std::string_view member_name(std::string_view text)
{
    for (std::string_view before; before != text;) {
        before = text;
        for (const char *prefix : {"::", "retick::", "self.", "this->", "&", "*", "+"}) {
            skip_prefix(text, prefix);
        }
        if (skip_prefix(text, "named(")) {
            text = take_argument(text);
            return text.substr(1, text.size() - 2);
        }
        for (const char *mark :
             {"key(", "cosmetic(", "with_setter(", "owned(", "bytes(", "RETICK_BITS("}) {
            if (text.substr(text.find('(') + 1, 1) != ")" && skip_prefix(text, mark)) {
                text = take_argument(text);
            }
        }
    }
    const bool is_call = text.size() > 2 && text.substr(text.size() - 2) == "()";
    return text.substr(0, text.size() - (is_call ? 2 : 0));
}

// `game::unit` gives "unit".
constexpr std::string_view class_name(std::string_view text)
{
    const size_t colon = text.substr(0, text.find('<')).rfind(':');
    return colon == std::string_view::npos ? text : text.substr(colon + 1);
}

template <class T> constexpr std::string_view text_of()
{
    if constexpr (has<outer_description, T>) {
        return retick_text(tag<T>{});
    } else {
        return access::text<T>();
    }
}

template <class T> constexpr std::string_view name_of()
{
    std::string_view text = text_of<T>();
    return class_name(take_argument(text));
}

// ---- Members, with those of base classes in their place ----

template <class T> auto own_members(T &object)
{
    static_assert(is_described<T>, "retick: a base class needs a description of its own");
    if constexpr (has<outer_description, T>) {
        return retick_members(tag<T>{}, object);
    } else {
        return access::members(object);
    }
}

template <class T> using own_tuple = decltype(own_members(std::declval<T &>()));
template <class T>
using own_indices = std::make_index_sequence<std::tuple_size_v<own_tuple<T>> - 1>;

template <class Tuple> constexpr bool has_base = false;
template <class... Members>
constexpr bool has_base<std::tuple<Members...>> = (is_a<Members, base_part> || ...);

template <class T> auto members_of(T &object);

template <class Member> auto spread(Member &&member)
{
    if constexpr (is_a<Member, base_part>) {
        using base_type = std::remove_pointer_t<decltype(member.base)>;
        return spread_all(own_members(*member.base), tag<base_type>{}, own_indices<base_type>{});
    } else {
        return tie<Member>(std::forward<Member>(member));
    }
}

template <class Tuple, class T, size_t... Index>
auto spread_all([[maybe_unused]] Tuple &&own, tag<T>, std::index_sequence<Index...>)
{
    // NOLINTNEXTLINE(bugprone-use-after-move): each element is taken once
    return std::tuple_cat(spread(std::get<Index>(std::forward<Tuple>(own)))...);
}

// The tuple ends in a null.
template <class T> auto members_of(T &object)
{
    if constexpr (has_base<own_tuple<T>>) {
        return std::tuple_cat(spread_all(own_members(object), tag<T>{}, own_indices<T>{}),
                              std::tuple<std::nullptr_t>());
    } else {
        return own_members(object);
    }
}

template <class T> using member_tuple = decltype(members_of(std::declval<T &>()));
template <class T> constexpr size_t member_count = std::tuple_size_v<member_tuple<T>> - 1;
template <class T> using member_indices = std::make_index_sequence<member_count<T>>;
template <class T, size_t Index> using member_type = std::tuple_element_t<Index, member_tuple<T>>;

template <class T, size_t... Index>
constexpr void add_names(std::string_view *&names, std::index_sequence<Index...>);

template <class Member> constexpr void add_name(std::string_view *&names, std::string_view text)
{
    if constexpr (is_a<Member, base_part>) {
        using base_type = std::remove_pointer_t<decltype(Member::base)>;
        add_names<base_type>(names, own_indices<base_type>{});
    } else {
        *names++ = member_name(text);
    }
}

template <class T, size_t... Index>
constexpr void add_names([[maybe_unused]] std::string_view *&names, std::index_sequence<Index...>)
{
    std::string_view text = text_of<T>();
    take_argument(text);
    (add_name<std::tuple_element_t<Index, own_tuple<T>>>(names, take_argument(text)), ...);
}

template <size_t Count> struct name_table {
    std::string_view names[Count + 1];
    size_t by_name[Count + 1]; // indices, in the order of the names
    bool distinct;
};

template <class T> constexpr auto make_name_table()
{
    name_table<member_count<T>> table{{}, {}, true};
    std::string_view *next = table.names;
    add_names<T>(next, own_indices<T>{});
    for (size_t i = 0; i != member_count<T>; i++) {
        size_t place = i;
        for (; place > 0 && table.names[i] <= table.names[table.by_name[place - 1]]; place--) {
            table.distinct =
                table.distinct && table.names[i] != table.names[table.by_name[place - 1]];
            table.by_name[place] = table.by_name[place - 1];
        }
        table.by_name[place] = i;
    }
    return table;
}

template <class T> struct names_of {
    static constexpr auto table = make_name_table<T>();
    static_assert(table.distinct,
                  "retick: two members have one name; rename one with retick::named");
};

// ---- Marks ----

template <class Member> constexpr uint32_t flags_of = 0;
template <class T, uint32_t Flags>
constexpr uint32_t flags_of<flagged<T, Flags>> = Flags | flags_of<T>;
template <class T, class Setter> constexpr uint32_t flags_of<settable<T, Setter>> = flags_of<T>;

template <class Member> constexpr bool is_flagged = false;
template <class T, uint32_t Flags> constexpr bool is_flagged<flagged<T, Flags>> = true;

// A member's value, without its marks.
template <class Member> auto &value_of(Member &member)
{
    if constexpr (is_flagged<bare<Member>> || is_a<bare<Member>, settable>) {
        return value_of(member.value);
    } else {
        return member;
    }
}

// Whether a member is a reference into the game, and not a value that was computed.
template <class Member> constexpr bool is_live = std::is_reference_v<Member>;
template <class T, uint32_t Flags> constexpr bool is_live<flagged<T, Flags>> = is_live<T>;
template <class T, class Setter> constexpr bool is_live<settable<T, Setter>> = is_live<T>;
template <class T> constexpr bool is_live<owning<T>> = true;
template <class T> constexpr bool is_live<as_bytes<T>> = is_live<T>;

template <class T, size_t... Index> constexpr size_t count_keys(std::index_sequence<Index...>)
{
    return (size_t{0} + ... + ((flags_of<member_type<T, Index>> & RETICK_KEY) != 0 ? 1 : 0));
}

template <class T> constexpr size_t key_count()
{
    if constexpr (is_described<T>) {
        return count_keys<T>(member_indices<T>{});
    } else {
        return 0;
    }
}

template <class Tuple, size_t... Index>
auto keys_among(Tuple &members, std::index_sequence<Index...>)
{
    const auto pick = [](auto &member) {
        if constexpr ((flags_of<bare<decltype(member)>> & RETICK_KEY) != 0) {
            return std::tie(value_of(member));
        } else {
            return std::tuple<>();
        }
    };
    return std::tuple_cat(pick(std::get<Index>(members))...);
}

// Calls `use` with an object's key: its key member, or a tuple of them if there are several.
template <class T, class Use> auto with_key(const T &object, Use &&use)
{
    auto members = members_of(const_cast<T &>(object));
    const auto keys = keys_among(members, member_indices<T>{});
    if constexpr (key_count<T>() == 1) {
        return use(std::get<0>(keys));
    } else {
        return use(keys);
    }
}

} // namespace detail
} // namespace retick

#endif
