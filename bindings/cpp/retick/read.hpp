// Fills the game's objects from a replayed input or a snapshot.
//
// Objects are filled where they lie, so that members that nobody described keep their values. A
// pointer that was recorded as a key is set last, when every object has its final address. Elements
// of sets and keys of maps are built aside and then moved in, so those containers wait until the
// objects that they may point to are there.
#ifndef RETICK_READ_HPP
#define RETICK_READ_HPP

#include <retick/write.hpp>

#include <deque>
#include <map>
#include <set>
#include <vector>

namespace retick::detail
{

template <class T> using create_probe = decltype(access::create<T>());
template <class T> using resize_probe = decltype(std::declval<T &>().resize(1));
template <class T, class Key>
using find_probe = decltype(T::retick_find(std::declval<const Key &>()));

template <class T> struct owned_key {
    using type = T;
};
template <class... Parts> struct owned_key<std::tuple<Parts...>> {
    using type = std::tuple<bare<Parts>...>;
};

class reader
{
  public:
    explicit reader(retick_tree *tree) : tree_(tree)
    {
    }

    // All the tree's values as the elements of a list, or else its one value.
    template <class T> void run(T &value, bool as_list)
    {
        read(value, as_list ? all_values : only_value());
        for (size_t queue = 0; queue < std::size(waiting_);) {
            queue = drain(waiting_[queue]) ? 0 : queue + 1;
        }
        for (const auto &[index, object] : shared_) {
            if (object.pointer.use_count() == 1) {
                fail(index, "only weak pointers lead to it, so it cannot be restored");
            }
        }
    }

  private:
    static constexpr uint32_t all_values = 1;
    enum { shared_queue, container_queue, pointer_container_queue, reference_queue };
    using job_queue = std::deque<std::function<void()>>;

    struct shared_object {
        std::shared_ptr<void> pointer;
        const void *type;
    };

    template <class T> static inline char type_mark;

    static bool drain(job_queue &jobs)
    {
        const bool had_jobs = !jobs.empty();
        while (!jobs.empty()) {
            const std::function<void()> job = std::move(jobs.front());
            jobs.pop_front();
            job();
        }
        return had_jobs;
    }

    bool works() const
    {
        return retick_tree_wants(tree_) != 0;
    }

    retick_item get(uint32_t index, uint32_t type = RETICK_ANY)
    {
        retick_item item;
        retick_get(tree_, index, type, &item);
        return item;
    }

    void fail(uint32_t index, const char *message)
    {
        get(index);
        retick_tree_fail(tree_, message);
    }

    // An input that was cut from the log is missing, and reads as zero or empty.
    uint32_t only_value()
    {
        const uint32_t count = get(all_values).count;
        if (count > 1) {
            fail(all_values, "the log has a list of values, and the program takes one");
        }
        return count == 1 ? all_values + 1 : 0;
    }

    template <class T> static std::unique_ptr<T> create()
    {
        static_assert(has<create_probe, T>, "retick: to be loaded, this type needs a default "
                                            "constructor, which may be private if it is described");
        return std::unique_ptr<T>(access::create<T>());
    }

    template <class T> void read(T &value, uint32_t index)
    {
        constexpr kind sort = kind_of<T>;
        static_assert(!std::is_const_v<T> && !std::is_same_v<T, std::string_view> &&
                          !std::is_same_v<T, const char *>,
                      "retick: a constant or a view cannot be loaded; use retick::with_setter");
        if (!works()) {
            return;
        }
        if constexpr (sort == kind::number) {
            read_number(value, index);
        } else if constexpr (sort == kind::text || sort == kind::bytes || sort == kind::engine) {
            const retick_item item = get(index, RETICK_STRING);
            if (works() && !assign_text(value, {item.bytes, item.size})) {
                fail(index, "the log's text does not fit here");
            }
        } else if constexpr (sort == kind::null) {
            get(index, RETICK_NULL);
        } else if constexpr (sort == kind::wrapper) {
            read_wrapper(value, index);
        } else if constexpr (sort == kind::maybe) {
            read_maybe(value, index);
        } else if constexpr (sort == kind::shared) {
            read_shared(value, index);
        } else if constexpr (sort == kind::reference) {
            read_reference(value, index);
        } else if constexpr (sort == kind::object) {
            read_object(value, index);
        } else if constexpr (sort == kind::unknown) {
            refuse_type<T>();
        } else {
            read_composite(value, index);
        }
    }

    template <class T> void read_number(T &value, uint32_t index)
    {
        const uint64_t bits = get(index, type_of<T>()).bits;
        if (!works()) {
            return;
        }
        if constexpr (std::is_floating_point_v<T>) {
            value = bits_as<T>(
                static_cast<std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>>(bits));
        } else {
            const auto number = static_cast<number_type<T>>(bits);
            std::memcpy(static_cast<void *>(std::addressof(value)), &number, sizeof number);
        }
    }

    template <class T> static bool assign_text(T &value, std::string_view text)
    {
        if constexpr (kind_of<T> == kind::engine) {
            std::istringstream stream{std::string(text) + " "};
            stream.imbue(std::locale::classic());
            return text.empty() ? (value = T(), true) : static_cast<bool>(stream >> value);
        } else if constexpr (kind_of<T> == kind::bytes) {
            if constexpr (has<resize_probe, bare<decltype(value.container)>>) {
                value.container.resize(text.size());
            }
            return fill_bytes(std::data(value.container), std::size(value.container), text);
        } else if constexpr (std::is_array_v<T>) {
            return fill_bytes(value, sizeof value, text);
        } else {
            value.assign(text.data(), text.size());
            return true;
        }
    }

    static bool fill_bytes(void *to, size_t size, std::string_view text)
    {
        if (text.size() <= size && size > 0) {
            std::memset(to, 0, size);
            text.copy(static_cast<char *>(to), text.size());
        }
        return text.size() <= size;
    }

    template <class T> void read_wrapper(T &wrapper, uint32_t index)
    {
        if constexpr (is_a<T, std::reference_wrapper>) {
            read(wrapper.get(), index);
        } else if constexpr (has<adaptor_probe, T>) {
            read(container_of(wrapper), index);
        } else {
            auto inside = unwrap(wrapper);
            read_aside(inside, index);
            wrapper = std::conditional_t<has<atomic_probe, T>, decltype(inside), T>(inside);
        }
    }

    // For a value that will be moved, so that nothing may keep its address.
    template <class T> void read_aside(T &value, uint32_t index)
    {
        const bool was_aside = std::exchange(aside_, true);
        read(value, index);
        aside_ = false;
        drain(waiting_[shared_queue]);
        aside_ = was_aside;
    }

    // Calls `use` with a null pointer to the class that the item says a T is.
    template <class T, class Use> void with_logged_class(uint32_t index, Use &&use)
    {
        if constexpr (has<subclasses, T>) {
            const retick_item held = get(get(index, RETICK_CHOICE).count == 1 ? index + 1 : 0);
            if (!any_class(retick_subclasses(tag<T>{}), [&](auto *type, std::string_view name) {
                    return name == std::string_view(held.name, held.name_size) && (use(type), true);
                })) {
                fail(index, "the log has a class that RETICK_SUBCLASSES does not list");
            }
        } else {
            use(static_cast<T *>(nullptr));
        }
    }

    template <class Real, class T> static bool can_reuse(const T *object)
    {
        if constexpr (has<subclasses, T>) {
            return object != nullptr && is_really<Real>(*object);
        } else {
            return object != nullptr;
        }
    }

    template <class T> void read_maybe(T &holder, uint32_t index)
    {
        using target = bare<decltype(*target_of(holder))>;
        const retick_item item = get(index);
        if (item.type == RETICK_NULL) {
            return reset(holder, static_cast<target *>(nullptr));
        }
        if (item.type == RETICK_CHOICE && kind_of<target> != kind::variant) {
            const retick_item held = get(index + 1);
            index += std::string_view(held.name, held.name_size) == some_name ? 1U : 0U;
        }
        if constexpr (is_a<T, std::optional>) {
            read(holder ? *holder : holder.emplace(), index);
        } else {
            with_logged_class<target>(index, [&](auto *type) {
                using real = std::remove_pointer_t<decltype(type)>;
                if (!can_reuse<real>(target_of(holder))) {
                    reset(holder, create<real>().release());
                }
                const bool was_aside = std::exchange(aside_, false);
                read(const_cast<target &>(*target_of(holder)), index);
                aside_ = was_aside;
            });
        }
    }

    template <class T, class Target> static void reset(T &holder, [[maybe_unused]] Target *object)
    {
        if constexpr (is_a<T, std::optional>) {
            holder.reset();
        } else {
            static_assert(!is_a<T, owning>,
                          "retick: only the game knows how to make and free what "
                          "a retick::owned pointer holds; use retick::with_setter, "
                          "or a unique_ptr");
            holder.reset(object);
        }
    }

    template <class T> void read_shared(T &holder, uint32_t index)
    {
        using target = bare<typename T::element_type>;
        const retick_item item = get(index);
        if (item.type == RETICK_NULL && item.shared == 0) {
            return holder.reset();
        }
        index = item.type == RETICK_LINK ? static_cast<uint32_t>(item.bits) : index;
        if (shared_.count(index) == 0) {
            std::shared_ptr<target> object = std::const_pointer_cast<target>(
                std::weak_ptr<typename T::element_type>(holder).lock());
            with_logged_class<target>(index, [&](auto *type) {
                using real = std::remove_pointer_t<decltype(type)>;
                if (!can_reuse<real>(object.get()) || !reused_.insert(object.get()).second) {
                    object = std::shared_ptr<real>(create<real>());
                }
                shared_[index] = {object, &type_mark<target>};
                waiting_[shared_queue].push_back(
                    [this, to = object.get(), index] { read(*to, index); });
            });
        }
        if (works() && shared_[index].type != &type_mark<target>) {
            fail(index, "pointers of two types share it");
        } else if (works()) {
            holder = std::static_pointer_cast<target>(shared_[index].pointer);
        }
    }

    template <class T> void read_reference(T &pointer, uint32_t index)
    {
        if (get(index).type != RETICK_NULL) {
            if (aside_) {
                return resolve(pointer, index);
            }
            waiting_[reference_queue].push_back(
                [this, &pointer, index] { resolve(pointer, index); });
        } else if constexpr (is_a<T, std::reference_wrapper>) {
            fail(index, "the log has null, and the program a reference");
        } else {
            pointer = T();
        }
    }

    template <class T> void resolve(T &pointer, uint32_t index)
    {
        using target = bare<decltype(*target_of(pointer))>;
        const auto type_of_key = [](const auto &key) { return &key; };
        using key_type = bare<decltype(*with_key(std::declval<target &>(), type_of_key))>;
        typename owned_key<key_type>::type key{};
        read_aside(key, index);
        bool nan = false;
        const auto found = entities_.find({&type_mark<target>, hash_key(key, nan)});
        target *object = found != entities_.end() ? static_cast<target *>(found->second) : nullptr;
        if constexpr (has<find_probe, target, decltype(key)>) {
            object = object != nullptr ? object : const_cast<target *>(target::retick_find(key));
        }
        if (object == nullptr || !point_at(pointer, object)) {
            fail(index, "no object, or more than one, was loaded with this key; give its class a "
                        "`static T *retick_find(key)`");
        }
    }

    template <class T, class Target> bool point_at(T &pointer, Target *object)
    {
        if constexpr (is_a<T, std::weak_ptr>) {
            if (owners_.empty()) {
                for (const auto &[index, shared] : shared_) {
                    owners_[shared.pointer.get()] = &shared;
                }
            }
            const auto owner = owners_.find(object);
            if (owner != owners_.end()) {
                pointer = std::shared_ptr<Target>(owner->second->pointer, object);
            }
            return owner != owners_.end();
        } else if constexpr (is_a<T, std::reference_wrapper>) {
            pointer = T(*object);
        } else {
            pointer = object;
        }
        return true;
    }

    // Notes where an object with a key lies, as each class that a pointer to it may have.
    template <class T, size_t... Index> void enroll(T &object, std::index_sequence<Index...>)
    {
        if constexpr (key_count<T>() > 0) {
            bool nan = false;
            const uint64_t hash =
                with_key(object, [&](const auto &key) { return hash_key(key, nan); });
            const auto [place, is_new] = entities_.insert({{&type_mark<T>, hash}, &object});
            place->second = is_new || place->second == &object ? place->second : nullptr;
            auto own = own_members(object);
            (enroll_base(std::get<Index>(own)), ...);
        }
    }

    template <class Member> void enroll_base([[maybe_unused]] Member &member)
    {
        if constexpr (is_a<Member, base_part>) {
            enroll(*member.base, own_indices<bare<decltype(*member.base)>>{});
        }
    }

    template <class T> void read_composite(T &value, uint32_t index)
    {
        constexpr kind sort = kind_of<T>;
        if constexpr (sort == kind::list || sort == kind::bitset) {
            read_list(value, index);
        } else if constexpr (sort == kind::map || sort == kind::set) {
            constexpr kind key = kind_of<typename T::key_type>;
            if (aside_ || key == kind::number || key == kind::text) {
                return read_keyed(value, index);
            }
            waiting_[key == kind::reference ? pointer_container_queue : container_queue].push_back(
                [this, &value, index] { read_keyed(value, index); });
        } else if constexpr (sort == kind::tuple) {
            [[maybe_unused]] uint32_t at = first_of(index, std::tuple_size_v<T>);
            std::apply([&](auto &...each) { ((read(each, at), at = get(at).next), ...); }, value);
        } else if constexpr (sort == kind::pair) {
            get(index, RETICK_STRUCT);
            read(value.first, member(index, "first"));
            read(value.second, member(index, "second"));
        } else {
            read_variant(value, index, std::make_index_sequence<std::variant_size_v<T>>{});
        }
    }

    // The first element of a list that must have this length.
    uint32_t first_of(uint32_t index, size_t length)
    {
        if (get(index, RETICK_LIST).count != length && index != 0) {
            fail(index, "the log's list has another length than the program's, which is fixed");
        }
        return index != 0 && length > 0 ? index + 1 : 0;
    }

    template <class T> void read_list(T &list, uint32_t index)
    {
        if constexpr (has<resize_probe, T>) {
            const uint32_t count = get(index, RETICK_LIST).count;
            if (works()) {
                list.resize(count);
            }
        }
        if constexpr (has<flip_probe, T>) {
            uint32_t at = first_of(index, list.size());
            for (size_t i = 0; i < list.size() && works(); i++, at = get(at).next) {
                list[i] = get(at, RETICK_BOOL).bits != 0;
            }
        } else {
            uint32_t at = first_of(
                index, static_cast<size_t>(std::distance(std::begin(list), std::end(list))));
            for (auto &element : list) {
                read(element, at);
                at = get(at).next;
            }
        }
    }

    template <class T> void read_keyed(T &container, uint32_t index)
    {
        using key_type = typename T::key_type;
        constexpr bool is_map = kind_of<T> == kind::map;
        std::vector<std::pair<std::unique_ptr<key_type>, uint32_t>> keys;
        const uint32_t count = get(index, is_map ? RETICK_MAP : RETICK_SET).count;
        for (uint32_t at = index + 1; keys.size() < count && works();) {
            keys.emplace_back(create<key_type>(), get(at).next);
            read_aside(*keys.back().first, at);
            if (is_nan(*keys.back().first)) {
                fail(at, "a key is NaN");
            }
            at = is_map ? get(keys.back().second).next : keys.back().second;
        }
        if (!works()) {
            return;
        }
        if constexpr (!is_map) {
            container.clear();
            for (auto &[key, value] : keys) {
                container.insert(std::move(*key));
            }
        } else if constexpr (has<unique_probe, T>) {
            read_values(container, keys);
        } else {
            container.clear();
            for (auto &[key, list] : keys) {
                for (uint32_t left = get(list, RETICK_LIST).count, at = list + 1; left > 0;
                     left--) {
                    read(container.emplace(*key, std::move(*create<typename T::mapped_type>()))
                             ->second,
                         at);
                    at = get(at).next;
                }
            }
        }
    }

    // No value is read until the map has all its keys, since some maps move their values.
    template <class T, class Keys> void read_values(T &map, const Keys &keys)
    {
        for (const auto &[key, value] : keys) {
            if (map.find(*key) == map.end()) {
                map.emplace(*key, std::move(*create<typename T::mapped_type>()));
            }
        }
        std::set<const void *> kept;
        for (const auto &[key, value] : keys) {
            kept.insert(std::addressof(map.find(*key)->second));
        }
        std::vector<typename T::key_type> gone;
        for (const auto &entry : map) {
            if (kept.count(std::addressof(entry.second)) == 0) {
                gone.push_back(entry.first);
            }
        }
        for (const auto &key : gone) {
            map.erase(key);
        }
        for (const auto &[key, value] : keys) {
            read(map.find(*key)->second, value);
        }
    }

    template <class T, size_t... Index>
    void read_variant(T &variant, uint32_t index, std::index_sequence<Index...>)
    {
        const uint32_t inside = get(index, RETICK_CHOICE).count == 1 ? index + 1 : 0;
        const retick_item held = get(inside);
        const auto try_alternative = [&](auto which) {
            char digits[4];
            if (!works() || (inside != 0 && alternatives<T>::name(which, digits) !=
                                                std::string_view(held.name, held.name_size))) {
                return false;
            }
            read(variant.index() == which ? std::get<which>(variant)
                                          : variant.template emplace<which>(),
                 inside);
            return true;
        };
        if (!(try_alternative(std::integral_constant<size_t, Index>{}) || ...)) {
            fail(index, "the log has an alternative that the program's variant has not");
        }
    }

    template <class T> void read_object(T &object, uint32_t index)
    {
        with_logged_class<T>(index, [&](auto *type) {
            using real = std::remove_pointer_t<decltype(type)>;
            const uint32_t inside = has<subclasses, T> ? index + 1 : index;
            if (!can_reuse<real>(&object)) {
                return fail(index, "the log has another class than the object's, which is fixed");
            }
            get(inside, RETICK_STRUCT);
            read_members(*downcast<real>(&object), inside);
        });
    }

    uint32_t member(uint32_t index, std::string_view name)
    {
        return retick_get_member(tree_, index, name.data(), name.size());
    }

    // A `load` may use what it has read at once, or read into a local.
    struct archive_visit {
        reader &self;
        uint32_t index;
        const void *object;
        member_namer namer;

        template <class T> void member(const char *given, T &value)
        {
            self.read_aside(value, self.member(index, namer(given)));
        }
        template <class T> void base(const T &part)
        {
            if constexpr (is_described<T>) {
                self.read_members(const_cast<T &>(part), index);
            } else {
                run_archive<false>(const_cast<T &>(part), *this);
            }
        }
    };

    template <class T> void read_members(T &object, uint32_t index)
    {
        if constexpr (is_described<T>) {
            read_described(object, index, member_indices<T>{});
            if (!aside_) {
                enroll(object, own_indices<T>{});
            }
        } else {
            archive_visit visit{*this, index, nullptr, {}};
            run_archive<false>(object, visit);
        }
    }

    template <class T, size_t... Index>
    void read_described(T &object, [[maybe_unused]] uint32_t index, std::index_sequence<Index...>)
    {
        [[maybe_unused]] auto members = members_of(object);
        (read_member<member_type<T, Index>, flags_of<member_type<T, Index>>>(
             std::get<Index>(members), member(index, names_of<T>::table.names[Index])),
         ...);
    }

    template <class Member, uint32_t Flags, class Held>
    void read_member([[maybe_unused]] Held &held, [[maybe_unused]] uint32_t index)
    {
        if constexpr (is_flagged<Member>) {
            read_member<decltype(held.value), Flags>(held.value, index);
        } else if constexpr (is_a<Member, settable>) {
            bare<decltype(value_of(held))> value = value_of(held);
            read_aside(value, index);
            if (works()) {
                held.set(std::move(value));
            }
        } else if constexpr (is_live<Member> && !std::is_const_v<Held>) {
            read(held, index);
        } else {
            static_assert((Flags & RETICK_COSMETIC) != 0,
                          "retick: a constant, or what a getter returns, cannot be loaded; write "
                          "retick::with_setter(getter(), [&](auto value) { setter(value); })");
            skip(index);
        }
    }

    void skip(uint32_t index)
    {
        for (const uint32_t end = get(index).next; index < end; index++) {
            get(index);
        }
    }

    retick_tree *tree_;
    bool aside_ = false;
    job_queue waiting_[4];
    std::map<uint32_t, shared_object> shared_;
    std::map<const void *, const shared_object *> owners_;
    std::set<const void *> reused_;
    std::map<std::pair<const void *, uint64_t>, void *> entities_;
};

// Each element of a list is an input of its own, and an empty optional is none.
template <class T> void exchange_input(retick_tree *tree, T &value)
{
    constexpr bool is_list =
        kind_of<T> == kind::list && has<resize_probe, T> && !has<flip_probe, T>;
    if ((retick_tree_wants(tree) & RETICK_TREE_READS) != 0) {
        reader(tree).run(value, is_list);
    } else if constexpr (is_list) {
        for (const auto &element : value) {
            writer(tree, false).run(element);
        }
    } else if (!is_null(value)) {
        writer(tree, false).run(value);
    }
}

} // namespace retick::detail

#endif
