// The quick way to a checksum: a value's words, as docs/format.md defines them, straight from the
// game's objects. It gives up on whatever needs the whole value in hand (an object that is reached
// twice, keys that are not single values, a `serialize`) and on every fault, and write.hpp then
// does the job.
#ifndef RETICK_WORDS_HPP
#define RETICK_WORDS_HPP

#include <retick/kinds.hpp>

#if defined(__GNUC__) && defined(__OPTIMIZE__)
#define RETICK_INLINE_ __attribute__((always_inline)) inline
#define RETICK_RARELY_(condition) __builtin_expect(condition, 0)
#else
#define RETICK_INLINE_ inline
#define RETICK_RARELY_(condition) (condition)
#endif

namespace retick::detail
{

inline uint64_t word_of_text(std::string_view text)
{
    return retick_text_word(text.data(), text.size());
}

// The library converts what the processor might not: subnormals, NaNs and large integers.
template <class T> RETICK_INLINE_ uint64_t word_of(const T &value)
{
    if constexpr (kind_of<T> == kind::text) {
        return word_of_text(text_view(value));
    } else {
        constexpr uint32_t type = type_of<T>();
        const uint64_t bits = bits_of(value);
        if constexpr (type == RETICK_BOOL) {
            return RETICK_WORD_NULL + 1 + (bits != 0 ? 1 : 0);
        } else if constexpr (type == RETICK_F64) {
            return bits;
        } else if constexpr (type == RETICK_F32) {
            const uint32_t magnitude = static_cast<uint32_t>(bits) << 1;
            const bool unusual = magnitude - 1 < 0xffffffU || magnitude > 0xff000000U;
            return RETICK_RARELY_(unusual) ? retick_bits_word(type, bits)
                                           : bits_as<uint64_t>(static_cast<double>(value));
        } else {
            const uint64_t offset = type == RETICK_I64 ? UINT64_C(1) << 52 : 0;
            return sizeof(T) == 8 && (bits + offset) >> 53 != 0
                       ? retick_bits_word(type, bits)
                       : bits_as<uint64_t>(static_cast<double>(static_cast<int64_t>(bits)));
        }
    }
}

template <class T> bool is_nan([[maybe_unused]] const T &value)
{
    if constexpr (std::is_floating_point_v<T>) {
        return word_of(value) << 1 > UINT64_C(0x7ff) << 53;
    } else {
        return false;
    }
}

// A hash of a key, of one value or several. Sets `nan` if one is NaN.
template <class T> uint64_t hash_key(const T &key, bool &nan)
{
    [[maybe_unused]] const auto fold = [&nan](const auto &...parts) {
        uint64_t hash = 0;
        ((hash = retick_key_word(hash + hash_key(value_of(parts), nan))), ...);
        return hash;
    };
    if constexpr (is_single<T>) {
        nan |= is_nan(key);
        return word_of(key);
    } else if constexpr (kind_of<T> == kind::null) {
        return 0;
    } else if constexpr (kind_of<T> == kind::pair || kind_of<T> == kind::tuple) {
        return std::apply(fold, key);
    } else {
        static_assert(is_described<T>, "retick: a key must be a number, an enum or a string, or a "
                                       "pair, a tuple or a described struct of those");
        return std::apply(fold, members_of(const_cast<T &>(key)));
    }
}

// The model's order of keys of one type.
template <class T> bool key_before(const T &one, const T &other)
{
    if constexpr (kind_of<T> == kind::text) {
        return text_view(one) < text_view(other);
    } else if constexpr (std::is_floating_point_v<T>) {
        const auto rank = [](uint64_t word) {
            return word >> 63 != 0 ? ~word : word | UINT64_C(1) << 63;
        };
        return rank(word_of(one)) < rank(word_of(other));
    } else {
        return bits_as<number_type<T>>(one) < bits_as<number_type<T>>(other);
    }
}

template <class Container, class Element> const auto &key_in(const Element &element)
{
    if constexpr (kind_of<Container> == kind::map) {
        return element.first;
    } else {
        return element;
    }
}

// Whether a map's or a set's keys are single values that do not repeat.
template <class Container> constexpr bool has_plain_keys()
{
    using element = decltype(*std::begin(std::declval<const Container &>()));
    return is_single<typename Container::key_type> && has<unique_probe, Container> &&
           std::is_lvalue_reference_v<element>;
}

template <class Container> constexpr bool is_in_key_order()
{
    using key = typename Container::key_type;
    if constexpr (has<order_probe, Container> && !std::is_same_v<key, char> &&
                  (std::is_integral_v<key> || kind_of<key> == kind::text)) {
        using order = typename Container::key_compare;
        return std::is_same_v<order, std::less<key>> || std::is_same_v<order, std::less<>>;
    } else {
        return false;
    }
}

class word_writer
{
  public:
    explicit word_writer(retick_tree *tree) : tree_(tree)
    {
    }

    // False if it gave up.
    template <class T> bool run(const T &value)
    {
        const uint64_t *const end = write(words_, value, 0);
        if (!gave_up_) {
            retick_put_words(tree_, words_, static_cast<size_t>(end - words_));
        }
        return !gave_up_;
    }

  private:
    // Each method takes the place of the next word and returns it, so that it stays in a register.
    RETICK_INLINE_ uint64_t *put(uint64_t *at, uint64_t word)
    {
        *at++ = word;
        if (RETICK_RARELY_(at == std::end(words_))) {
            retick_put_words(tree_, words_, std::size(words_));
            return words_;
        }
        return at;
    }

    uint64_t *give_up(uint64_t *at)
    {
        gave_up_ = true;
        return at;
    }

    template <class T> RETICK_INLINE_ uint64_t *write(uint64_t *at, const T &value, int depth)
    {
        constexpr kind sort = kind_of<T>;
        if constexpr (is_single<T>) {
            return put(at, word_of(value));
        } else if constexpr (sort == kind::bytes) {
            return put(at, word_of_text(bytes_view(value)));
        } else if constexpr (sort == kind::null) {
            return put(at, RETICK_WORD_NULL);
        } else if constexpr (sort == kind::wrapper) {
            return write(at, unwrap(value), depth);
        } else if constexpr (sort == kind::maybe || sort == kind::reference ||
                             sort == kind::shared) {
            return is_null(value) ? put(at, RETICK_WORD_NULL) : write_target(at, value, depth);
        } else if constexpr (sort == kind::object && is_described<T> && !std::is_polymorphic_v<T> &&
                             !has<subclasses, T>) {
            return write_struct(at, const_cast<T &>(value), depth + 1, member_indices<T>{});
        } else {
            return write_composite(at, value, depth + 1);
        }
    }

    // Types recur through this and write_composite, so they watch the depth, with room to spare for
    // the structs that lie between two of them.
    bool is_too_deep(int depth) const
    {
        return depth > RETICK_MAX_DEPTH / 2 || gave_up_;
    }

    template <class T> uint64_t *write_target(uint64_t *at, const T &holder, int depth)
    {
        if constexpr (kind_of<T> == kind::reference) {
            return with_key(*target_of(holder),
                            [&](const auto &key) { return write(at, key, depth); });
        } else if constexpr (std::is_same_v<T, const char *>) {
            return put(at, word_of_text(holder));
        } else {
            const auto &target = *target_of(holder);
            if (kind_of<T> == kind::shared &&
                retick_is_first_link(tree_, std::addressof(target)) == 0) {
                return give_up(at);
            }
            return is_null(target) || is_too_deep(depth) ? give_up(at)
                                                         : write(at, target, depth + 1);
        }
    }

    template <class T> uint64_t *write_composite(uint64_t *at, const T &value, int depth)
    {
        constexpr kind sort = kind_of<T>;
        if (RETICK_RARELY_(is_too_deep(depth))) {
            return give_up(at);
        }
        if constexpr (sort == kind::list) {
            return write_list(at, value, depth);
        } else if constexpr (sort == kind::map || sort == kind::set) {
            return write_keyed(at, value, depth);
        } else if constexpr (sort == kind::tuple) {
            std::apply([&](const auto &...each) { ((at = write(at, each, depth)), ...); }, value);
            return put(at, RETICK_WORD_EMPTY + std::tuple_size_v<T> * RETICK_WORD_ELEMENT);
        } else if constexpr (sort == kind::pair) {
            static const uint64_t names[] = {word_of_text("first"), word_of_text("second")};
            uint64_t word = RETICK_WORD_EMPTY + names[0] + names[1];
            at = write_member(at, value.first, depth, word, names[0]);
            at = write_member(at, value.second, depth, word, names[1]);
            return put(at, word);
        } else if constexpr (sort == kind::engine) {
            return write_list(at, next_draws(value), depth);
        } else if constexpr (sort == kind::variant) {
            return write_variant(at, value, depth);
        } else if constexpr (sort == kind::object) {
            return write_object(at, const_cast<T &>(value), depth);
        } else {
            return give_up(at);
        }
    }

    template <class T> uint64_t *write_variant(uint64_t *at, const T &variant, int depth)
    {
        if (variant.valueless_by_exception()) {
            return give_up(at);
        }
        char digits[4];
        std::visit([&](const auto &held) { at = write(at, held, depth); }, variant);
        return put(at, RETICK_WORD_EMPTY +
                           word_of_text(alternatives<T>::name(variant.index(), digits)));
    }

    template <class T> uint64_t *write_object(uint64_t *at, T &object, int depth)
    {
        const bool known = with_real_class(object, [&](auto &real, std::string_view name) {
            using real_type = bare<decltype(real)>;
            if constexpr (is_described<real_type>) {
                at = write_struct(at, real, depth + 1, member_indices<real_type>{});
                at = name.empty() ? at : put(at, RETICK_WORD_EMPTY + word_of_text(name));
            } else {
                gave_up_ = true;
            }
        });
        return known ? at : give_up(at);
    }

    // The words of a class's names, and last its own word when no member is null.
    template <class T, size_t... Index> static auto name_words(std::index_sequence<Index...>)
    {
        std::array<uint64_t, sizeof...(Index) + 1> words{
            ((flags_of<member_type<T, Index>> & RETICK_COSMETIC) != 0
                 ? 0
                 : word_of_text(names_of<T>::table.names[Index]))...};
        words.back() = (RETICK_WORD_EMPTY + ... + words[Index]);
        return words;
    }

    template <class T, size_t... Place>
    RETICK_INLINE_ uint64_t *write_struct(uint64_t *at, T &object, [[maybe_unused]] int depth,
                                          std::index_sequence<Place...> places)
    {
        static const auto names = name_words<T>(places);
        [[maybe_unused]] constexpr const size_t *order = names_of<T>::table.by_name;
        [[maybe_unused]] auto members = members_of(object);
        uint64_t word = names.back();
        ((at = write_member(at, std::get<order[Place]>(members), depth, word, names[order[Place]])),
         ...);
        return put(at, word);
    }

    template <class Member>
    RETICK_INLINE_ uint64_t *write_member(uint64_t *at, const Member &member, int depth,
                                          uint64_t &word, const uint64_t &name)
    {
        if constexpr ((flags_of<Member> & RETICK_COSMETIC) != 0) {
            return at;
        } else {
            if (is_null(value_of(member))) {
                word -= name;
                return at;
            }
            return write(at, value_of(member), depth);
        }
    }

    // Calls `use` with the key of a list's element, if it has one.
    template <class T, class Use> static void with_element_key(const T &element, Use &&use)
    {
        if constexpr ((kind_of<T> == kind::maybe || kind_of<T> == kind::shared) &&
                      !std::is_pointer_v<T>) {
            if (!is_null(element)) {
                with_element_key(*target_of(element), use);
            }
        } else if constexpr (kind_of<T> == kind::variant) {
            if (!element.valueless_by_exception()) {
                std::visit([&](const auto &held) { with_element_key(held, use); }, element);
            }
        } else if constexpr (key_count<T>() > 0) {
            with_key(element, use);
        }
    }

    // Keys that rise cannot repeat, so most lists need no second look.
    template <class T> uint64_t *write_list(uint64_t *at, const T &list, int depth)
    {
        uint64_t word = RETICK_WORD_EMPTY;
        uint64_t least = 0;
        bool suspect = false;
        for (const element_of<T> &element : list) {
            at = write(at, element, depth);
            word += RETICK_WORD_ELEMENT;
            with_element_key(element, [&](const auto &key) {
                const uint64_t hash = hash_key(key, gave_up_);
                suspect |= hash < least || hash == UINT64_MAX;
                least = hash + 1;
            });
        }
        return suspect && !has_distinct_keys(list) ? give_up(at) : put(at, word);
    }

    template <class T> bool has_distinct_keys(const T &list)
    {
        const auto most = static_cast<size_t>(std::distance(std::begin(list), std::end(list)));
        uint64_t *const scratch = retick_tree_scratch(tree_, scratch_used_ + most);
        if (scratch == nullptr) {
            return false;
        }
        size_t end = scratch_used_;
        for (const element_of<T> &element : list) {
            with_element_key(element,
                             [&](const auto &key) { scratch[end++] = hash_key(key, gave_up_); });
        }
        return retick_words_distinct(tree_, scratch + scratch_used_, end - scratch_used_) != 0;
    }

    struct key_sum {
        uint64_t sum = 0;
        uint64_t count = 0;
        bool counts_from_one = true;
    };

    template <class T, class Element>
    RETICK_INLINE_ uint64_t *write_entry(uint64_t *at, const Element &element, int depth,
                                         key_sum &keys)
    {
        const uint64_t word = word_of(key_in<T>(element));
        if constexpr (kind_of<typename T::key_type> == kind::text) {
            keys.sum += word;
            keys.counts_from_one = false;
        } else {
            keys.sum += retick_key_word(word);
            keys.counts_from_one &= word == word_of(++keys.count);
            gave_up_ |= is_nan(key_in<T>(element));
        }
        if constexpr (kind_of<T> == kind::map) {
            return write(at, element.second, depth);
        } else {
            return write(at, true, depth);
        }
    }

    template <class T> uint64_t *write_keyed(uint64_t *at, const T &container, int depth)
    {
        key_sum keys;
        if constexpr (!has_plain_keys<T>()) {
            gave_up_ |= !container.empty();
        } else if constexpr (is_in_key_order<T>()) {
            for (const auto &element : container) {
                at = write_entry<T>(at, element, depth, keys);
            }
        } else {
            at = write_sorted(at, container, depth, keys);
        }
        return put(at, RETICK_WORD_EMPTY +
                           (keys.counts_from_one ? keys.count * RETICK_WORD_ELEMENT : keys.sum));
    }

    // Sorts the elements' addresses in the library's memory, so that the game's heap is left alone.
    template <class T>
    uint64_t *write_sorted(uint64_t *at, const T &container, int depth, key_sum &keys)
    {
        using element_type = bare<decltype(*std::begin(container))>;
        const auto element_at = [](uint64_t address) -> const element_type & {
            return *reinterpret_cast<const element_type *>(static_cast<uintptr_t>(address));
        };
        const size_t start = scratch_used_;
        const size_t end = start + container.size();
        uint64_t *scratch = retick_tree_scratch(tree_, end);
        if (scratch == nullptr) {
            return give_up(at);
        }
        for (const element_type &element : container) {
            scratch[scratch_used_++] = reinterpret_cast<uintptr_t>(std::addressof(element));
        }
        std::sort(scratch + start, scratch + end, [&](uint64_t one, uint64_t other) {
            return key_before(key_in<T>(element_at(one)), key_in<T>(element_at(other)));
        });
        for (size_t i = start; i < end && scratch != nullptr; i++) {
            at = write_entry<T>(at, element_at(scratch[i]), depth, keys);
            if constexpr (kind_of<T> == kind::map) {
                if constexpr (!is_single<typename T::mapped_type>) {
                    scratch = retick_tree_scratch(tree_, end);
                }
            }
        }
        scratch_used_ = start;
        return at;
    }

    retick_tree *tree_;
    size_t scratch_used_ = 0;
    bool gave_up_ = false;
    uint64_t words_[1024];
};

} // namespace retick::detail

#endif
