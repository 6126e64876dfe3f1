// Runs a class's own `serialize`, or `save` and `load`, as written for cereal or Boost. Neither
// library is included: what is needed of them is declared here, and used only if the game has
// included it.
#ifndef RETICK_ARCHIVE_HPP
#define RETICK_ARCHIVE_HPP

#include <retick/describe.hpp>

namespace cereal
{
class access;
struct retick_scope;
namespace detail
{
template <class T, class BindingTag> struct Version;
}
} // namespace cereal

namespace boost::serialization
{
class access;
struct retick_scope;
template <class T> struct version;
} // namespace boost::serialization

namespace retick::detail
{

template <class T>
using cereal_pair_probe = decltype(std::declval<T &>().name + 0, std::declval<T &>().value);
template <class T> using cereal_base_probe = decltype(std::declval<T &>().base_ptr);
template <class T> using boost_pair_probe = decltype(std::declval<T &>().const_value());

template <class T> struct is_own_type;

// What a `serialize` is given. `Visit` takes each member as `member(name, value)`, and each base
// class as `base(object)`. The unused parameters make free functions in those namespaces visible.
template <class Self, class Visit, bool Saving, class = cereal::retick_scope,
          class = boost::serialization::retick_scope>
struct archive {
    using is_saving = std::bool_constant<Saving>;
    using is_loading = std::bool_constant<!Saving>;

    Visit &visit;

    template <class... Types> archive &operator()(Types &&...values)
    {
        (take(values), ...);
        return *this;
    }
    template <class T> archive &operator&(T &&value)
    {
        return (*this)(value);
    }
    template <class T> archive &operator<<(T &&value)
    {
        return (*this)(value);
    }
    template <class T> archive &operator>>(T &&value)
    {
        return (*this)(value);
    }

  private:
    template <class T> void take(T &value)
    {
        if constexpr (has<boost_pair_probe, T>) {
            take_named(value.name(), value.value());
        } else if constexpr (has<cereal_base_probe, T>) {
            visit.base(*value.base_ptr);
        } else if constexpr (has<cereal_pair_probe, T> && !is_own_type<bare<T>>::value) {
            take_named(value.name, value.value);
        } else {
            take_named(nullptr, value);
        }
    }
    template <class T> void take_named(const char *name, T &value)
    {
        if constexpr (has<cereal_base_probe, T>) {
            visit.base(*value.base_ptr);
        } else {
            if constexpr (std::is_base_of_v<bare<T>, Self> && !std::is_same_v<bare<T>, Self>) {
                if (&value == static_cast<const Self *>(visit.object)) {
                    return visit.base(value);
                }
            }
            visit.member(name, value);
        }
    }
};

// A member without a name goes by its position: "_0", "_1" and so on.
struct member_namer {
    size_t position = 0;
    char digits[24] = {};

    std::string_view operator()(const char *name)
    {
        size_t start = sizeof digits;
        size_t rest = position++;
        do {
            digits[--start] = static_cast<char>('0' + rest % 10);
        } while ((rest /= 10) > 0);
        digits[--start] = '_';
        return name != nullptr ? name : std::string_view(digits + start, sizeof digits - start);
    }
};

// Delays the use of a class until a template's arguments are known, by when it may be complete.
template <class Type, class> struct later {
    using type = Type;
};
template <class T> using cereal_access = typename later<cereal::access, T>::type;
template <class T> using boost_access = typename later<boost::serialization::access, T>::type;

// A pack, so that the template's default argument is not missed before cereal has given it.
template <class... T> auto cereal_version(int) -> decltype(+cereal::detail::Version<T...>::version)
{
    return cereal::detail::Version<T...>::version;
}
template <class... T> unsigned cereal_version(long)
{
    return 0;
}

template <class T> using boost_version_probe = decltype(boost::serialization::version<T>::value);
template <class T> using boost_probe = decltype(sizeof(boost_access<T>));

template <class T> unsigned version_of()
{
    unsigned version = cereal_version<T>(0);
    if constexpr (has<boost_version_probe, T>) {
        version |= static_cast<unsigned>(boost::serialization::version<T>::value);
    }
    return version;
}

// Each way to call a class's function, as a struct with one method, and whether it takes a version.
#define RETICK_ARCHIVE_WAY_(name, call)                                                            \
    struct name {                                                                                  \
        template <class Archive, class T, class... Version>                                        \
        static auto run(Archive &ar, T &object, Version... version) -> decltype(call, void())      \
        {                                                                                          \
            call;                                                                                  \
        }                                                                                          \
    };
RETICK_ARCHIVE_WAY_(member_serialize, object.serialize(ar, version...))
RETICK_ARCHIVE_WAY_(member_save, std::as_const(object).save(ar, version...))
RETICK_ARCHIVE_WAY_(member_load, object.load(ar, version...))
RETICK_ARCHIVE_WAY_(private_serialize, cereal_access<T>::member_serialize(ar, object, version...))
RETICK_ARCHIVE_WAY_(private_save, cereal_access<T>::member_save(ar, object, version...))
RETICK_ARCHIVE_WAY_(private_load, cereal_access<T>::member_load(ar, object, version...))
#undef RETICK_ARCHIVE_WAY_

// Boost has a free `serialize` for every type, which calls the member. A free function is the
// game's own only if it is a better match than these, which are as general as that.
namespace free_functions
{
struct too_general {
};
template <class Archive, class T> too_general serialize(Archive &, T &, unsigned);

#define RETICK_ARCHIVE_WAY_(name, call)                                                            \
    struct name {                                                                                  \
        template <class Archive, class T, class... Version>                                        \
        static auto run(Archive &ar, T &object, Version... version)                                \
            -> std::enable_if_t<std::is_void_v<decltype(call)>>                                    \
        {                                                                                          \
            call;                                                                                  \
        }                                                                                          \
    };
RETICK_ARCHIVE_WAY_(free_serialize, serialize(ar, object, version...))
RETICK_ARCHIVE_WAY_(free_save, save(ar, std::as_const(object), version...))
RETICK_ARCHIVE_WAY_(free_load, load(ar, object, version...))
#undef RETICK_ARCHIVE_WAY_
} // namespace free_functions

template <class Way, class Archive, class T, class... Version>
using way_probe = decltype(Way::run(std::declval<Archive &>(), std::declval<T &>(), Version()...));

struct no_visit {
    const void *object;
    template <class T> void member(const char *, T &)
    {
    }
    template <class T> void base(T &)
    {
    }
};

template <class Way, class T, class Archive = archive<T, no_visit, true>>
constexpr bool can_run =
    has<way_probe, Way, Archive, T> || has<way_probe, Way, Archive, T, unsigned>;

template <class T>
constexpr bool has_member_archive = can_run<member_serialize, T> || can_run<member_save, T> ||
                                    can_run<private_serialize, T> || can_run<private_save, T>;

template <class T>
constexpr bool has_visible_archive =
    has_member_archive<T> || can_run<free_functions::free_serialize, T> ||
    can_run<free_functions::free_save, T>;

template <class T>
struct is_own_type : std::bool_constant<is_described<T> || has_visible_archive<T>> {
};

// There is no asking whether Boost's friend can call a private `serialize`, so it is the last
// resort.
template <class T>
constexpr bool has_archive = has_visible_archive<T> || (std::is_class_v<T> && has<boost_probe, T>);

template <class Way, class... Others, class Archive, class T>
void run_first_way(Archive &ar, T &object)
{
    if constexpr (has<way_probe, Way, Archive, T>) {
        Way::run(ar, object);
    } else if constexpr (has<way_probe, Way, Archive, T, unsigned>) {
        Way::run(ar, object, version_of<T>());
    } else if constexpr (sizeof...(Others) > 0) {
        run_first_way<Others...>(ar, object);
    } else {
        static_assert(has<boost_probe, T>, "retick: this class can be saved, but has no `load`");
        boost_access<T>::serialize(ar, object, version_of<T>()); // or else: add RETICK_DESCRIBE
    }
}

template <bool Saving, class T, class Visit> void run_archive(T &object, Visit &visit)
{
    using namespace free_functions;
    archive<T, Visit, Saving> ar{visit};
    const void *const outer = std::exchange(visit.object, &object);
    if constexpr (Saving) {
        run_first_way<member_serialize, private_serialize, member_save, private_save,
                      free_serialize, free_save>(ar, object);
    } else {
        run_first_way<member_serialize, private_serialize, member_load, private_load,
                      free_serialize, free_load>(ar, object);
    }
    visit.object = outer;
}

} // namespace retick::detail

#endif
