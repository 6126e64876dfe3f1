// Hands any value to the library piece by piece, which orders it, checks it and stores it.
#ifndef RETICK_WRITE_HPP
#define RETICK_WRITE_HPP

#include <retick/words.hpp>

#include <sstream>

namespace retick::detail
{

// `live` says that a value lies in the game's own memory, where a write to it can be watched.
class writer
{
  public:
    writer(retick_tree *tree, bool is_state)
        : tree_(tree), wants_(retick_tree_wants(tree)), is_state_(is_state)
    {
    }

    template <class T> void run(const T &value)
    {
        write(value, true);
        const void *object = nullptr;
        const void *type = nullptr;
        while (retick_put_next(tree_, &object, &type) != 0) {
            (*static_cast<const object_writer *>(type))(*this, object);
        }
    }

  private:
    using object_writer = void (*)(writer &, const void *);

    template <class T> static void write_linked(writer &self, const void *object)
    {
        self.write(*static_cast<const T *>(object), true);
    }

    // Its address also stands for the type; a linker may merge two functions, but not two
    // variables.
    template <class T> static inline object_writer writer_of = write_linked<T>;

    template <class Fill> void open(uint32_t shape, Fill &&fill)
    {
        if (retick_put_open(tree_, shape) != 0) {
            fill();
            retick_put_close(tree_);
        }
    }

    void name(std::string_view text, uint32_t flags = 0)
    {
        retick_put_name(tree_, text.data(), text.size(), flags);
    }

    template <class Fill> void choose(std::string_view alternative, Fill &&fill)
    {
        open(RETICK_CHOICE, [&] {
            name(alternative);
            fill();
        });
    }

    void put_text(uint32_t type, std::string_view text)
    {
        retick_put_value(tree_, type, text.data(), text.size());
    }

    template <class T> void write(const T &value, [[maybe_unused]] bool live)
    {
        constexpr kind sort = kind_of<T>;
        if constexpr (sort == kind::number) {
            if (live) {
                retick_put_value(tree_, type_of<T>(), std::addressof(value), sizeof value);
            } else {
                retick_put_bits(tree_, type_of<T>(), bits_of(value));
            }
        } else if constexpr (sort == kind::text) {
            put_text(RETICK_STRING, text_view(value));
        } else if constexpr (sort == kind::bytes) {
            put_text(RETICK_BLOB, bytes_view(value));
        } else if constexpr (sort == kind::null) {
            retick_put_bits(tree_, RETICK_NULL, 0);
        } else if constexpr (sort == kind::wrapper) {
            write(unwrap(value), live && std::is_reference_v<decltype(unwrap(value))>);
        } else if constexpr (sort == kind::maybe || sort == kind::reference ||
                             sort == kind::shared) {
            if (is_null(value)) {
                retick_put_bits(tree_, RETICK_NULL, 0);
            } else {
                write_target(value, live);
            }
        } else if constexpr (sort == kind::object) {
            write_object(const_cast<T &>(value), live);
        } else if constexpr (sort == kind::unknown) {
            refuse_type<T>();
        } else {
            write_composite(value, live);
        }
    }

    template <class T> void write_target(const T &holder, [[maybe_unused]] bool live)
    {
        const auto &target = *target_of(holder);
        if constexpr (kind_of<T> == kind::reference) {
            with_key(target, [&](const auto &key) { write(key, false); });
        } else if constexpr (std::is_same_v<T, const char *>) {
            put_text(RETICK_STRING, holder);
        } else if constexpr (kind_of<T> == kind::shared) {
            retick_put_link(tree_, std::addressof(target), &writer_of<bare<decltype(target)>>);
        } else if (is_null(target)) {
            choose(some_name, [&] { write(nullptr, false); });
        } else {
            write(target, live || !is_a<T, std::optional>);
        }
    }

    template <class T> void write_composite(const T &value, [[maybe_unused]] bool live)
    {
        constexpr kind sort = kind_of<T>;
        if constexpr (sort == kind::list || sort == kind::set) {
            write_elements(sort == kind::set ? RETICK_SET : RETICK_LIST, value, live);
        } else if constexpr (sort == kind::map) {
            open(RETICK_MAP, [&] { write_entries(value, live); });
        } else if constexpr (sort == kind::tuple) {
            open(RETICK_LIST, [&] {
                std::apply([&](const auto &...each) { (write(each, live), ...); }, value);
            });
        } else if constexpr (sort == kind::pair) {
            open(RETICK_STRUCT, [&] {
                name("first");
                write(value.first, live);
                name("second");
                write(value.second, live);
            });
        } else if constexpr (sort == kind::bitset) {
            open(RETICK_LIST, [&] {
                for (size_t i = 0; i < value.size(); i++) {
                    write(value.test(i), false);
                }
            });
        } else if constexpr (sort == kind::engine) {
            write_engine(value);
        } else if (value.valueless_by_exception()) {
            choose("valueless", [&] { write(nullptr, false); });
        } else {
            char digits[4];
            choose(alternatives<T>::name(value.index(), digits),
                   [&] { std::visit([&](const auto &held) { write(held, live); }, value); });
        }
    }

    template <class T> void write_elements(uint32_t shape, const T &range, bool live)
    {
        using element = decltype(*std::begin(range));
        open(shape, [&] {
            for (const element_of<T> &each : range) {
                write(each, live && std::is_reference_v<element>);
            }
        });
    }

    // Where keys may repeat, each has a list of its values; or a set, if they are in no order.
    template <class T> void write_entries(const T &map, bool live)
    {
        for (auto at = map.begin(); at != map.end();) {
            write((*at).first, false);
            if constexpr (has<unique_probe, T>) {
                write((*at).second, live);
                ++at;
            } else {
                const auto first = at;
                const auto end = map.equal_range(at->first).second;
                do {
                    ++at;
                } while (!is_nan(first->first) && at != end && at != map.end());
                open(has<order_probe, T> ? RETICK_LIST : RETICK_SET, [&] {
                    std::for_each(first, at, [&](const auto &entry) { write(entry.second, live); });
                });
            }
        }
    }

    template <class T> void write_engine(const T &engine)
    {
        if (is_state_) {
            return write(next_draws(engine), false);
        }
        std::ostringstream text;
        text.imbue(std::locale::classic());
        text << engine;
        write(text.str(), false);
    }

    template <class T> void write_object(T &object, bool live)
    {
        const bool known = with_real_class(object, [&](auto &real, std::string_view real_name) {
            const auto fill = [&] { open(RETICK_STRUCT, [&] { write_members(real, live); }); };
            if (real_name.empty()) {
                fill();
            } else {
                choose(real_name, fill);
            }
        });
        if (!known) {
            retick_tree_fail(tree_, unlisted_class);
        }
    }

    struct archive_visit {
        writer &self;
        const void *object;
        member_namer namer;

        // A `save` may hand over copies, so nothing is taken to be live.
        template <class T> void member(const char *given, const T &value)
        {
            self.name(namer(given));
            self.write(value, false);
        }
        template <class T> void base(const T &part)
        {
            if constexpr (is_described<T>) {
                self.write_members(const_cast<T &>(part), false);
            } else {
                run_archive<true>(const_cast<T &>(part), *this);
            }
        }
    };

    template <class T> void write_members(T &object, [[maybe_unused]] bool live)
    {
        if constexpr (is_described<T>) {
            write_described(object, live, member_indices<T>{});
        } else if constexpr (has_archive<T>) {
            archive_visit visit{*this, nullptr, {}};
            run_archive<true>(object, visit);
        } else {
            refuse_type<T>();
        }
    }

    template <class T, size_t... Place>
    void write_described(T &object, bool live, std::index_sequence<Place...>)
    {
        [[maybe_unused]] constexpr const auto &table = names_of<T>::table;
        [[maybe_unused]] auto members = members_of(object);
        (write_member<member_type<T, table.by_name[Place]>>(
             table.names[table.by_name[Place]], std::get<table.by_name[Place]>(members), live),
         ...);
        if ((wants_ & RETICK_TREE_LAYOUT) != 0 && live) {
            const std::array<size_t, 2> described[] = {
                extent_of<member_type<T, Place>>(std::get<Place>(members), object)...,
                {sizeof object, 1}};
            char type[256] = {};
            size_t size =
                name_of<T>().substr(0, name_of<T>().find('<')).copy(type, sizeof type - 1);
            for (size_t i = 0; i != member_count<T>; i++) {
                if (described[i][1] == 0 && size < sizeof type - 1) {
                    type[size++] = ',';
                    size += table.names[i].copy(type + size, sizeof type - 1 - size);
                }
            }
            retick_put_layout(tree_, type, std::addressof(object), sizeof object,
                              described[0].data(), std::size(described));
        }
    }

    template <class Member, class Held>
    void write_member(std::string_view text, const Held &member, bool live)
    {
        if ((flags_of<Member> & RETICK_COSMETIC) == 0 || (wants_ & RETICK_TREE_COSMETIC) != 0) {
            name(text, flags_of<Member>);
            write(value_of(member), live && is_live<Member>);
        }
    }

    // A member's offset and size; the size is 0 if it lies elsewhere, as a getter's value does.
    template <class Member, class Held, class T>
    static std::array<size_t, 2> extent_of(const Held &member, const T &object)
    {
        const auto &value = [&]() -> const auto &
        {
            using value_type = bare<decltype(value_of(member))>;
            if constexpr (is_a<value_type, owning>) {
                return value_of(member).pointer;
            } else if constexpr (is_a<value_type, as_bytes>) {
                return value_of(member).container;
            } else {
                return value_of(member);
            }
        }
        ();
        const size_t offset = reinterpret_cast<uintptr_t>(std::addressof(value)) -
                              reinterpret_cast<uintptr_t>(std::addressof(object));
        return {offset, is_live<Member> && offset < sizeof object ? sizeof value : 0};
    }

    retick_tree *tree_;
    uint32_t wants_;
    bool is_state_;
};

template <class T> void write_state(retick_tree *tree, const T &value)
{
    if ((retick_tree_wants(tree) & RETICK_TREE_WORDS) != 0) {
        if (word_writer(tree).run(value)) {
            return;
        }
        retick_tree_restart(tree);
    }
    writer(tree, true).run(value);
}

} // namespace retick::detail

#endif
