#pragma once

#include <cstddef>
#include <cstdint>
#include <iterator>
#include <limits>
#include <type_traits>
#include <vector>

namespace onnxlens {

// Each id counts through the whole model, bodies and functions included. The nodes of the main
// graph come first, so their ids are their indices in the file.
enum class GraphId : std::uint32_t {};
enum class FunctionId : std::uint32_t {};
enum class NodeId : std::uint32_t {};
enum class OperatorId : std::uint32_t {};
enum class AttributeId : std::uint32_t {};
enum class TensorId : std::uint32_t {};       ///< Elements stored in the file.
enum class DeclarationId : std::uint32_t {};  ///< What the file says of an input, output or inner value.
enum class ValueId : std::uint32_t {};        ///< What flows along an edge.

inline constexpr GraphId main_graph{0};

template <class T>
concept Id = std::is_enum_v<T> && std::is_same_v<std::underlying_type_t<T>, std::uint32_t>;

/// The absent id, such as the producer of a graph's input.
template <Id T>
inline constexpr T no{std::numeric_limits<std::uint32_t>::max()};

template <Id T>
constexpr bool exists(T id) {
  return id != no<T>;
}

template <Id T>
constexpr std::uint32_t to_index(T id) {
  return static_cast<std::uint32_t>(id);
}

template <Id T>
constexpr T to_id(std::size_t index) {
  return static_cast<T>(index);
}

/// Consecutive ids.
template <Id T>
class IdRange {
 public:
  class Iterator {
   public:
    using value_type = T;
    using difference_type = std::ptrdiff_t;

    Iterator() = default;
    explicit Iterator(std::uint32_t at) : at_(at) {}
    T operator*() const { return T{at_}; }
    Iterator& operator++() { return *this = Iterator{at_ + 1}; }
    Iterator operator++(int) { return Iterator{at_++}; }
    bool operator==(const Iterator&) const = default;

   private:
    std::uint32_t at_ = 0;
  };

  IdRange() = default;
  IdRange(std::size_t first, std::size_t end)
      : first_(static_cast<std::uint32_t>(first)), end_(static_cast<std::uint32_t>(end)) {}

  [[nodiscard]] Iterator begin() const { return Iterator{first_}; }
  [[nodiscard]] Iterator end() const { return Iterator{end_}; }
  [[nodiscard]] std::size_t size() const { return end_ - first_; }
  [[nodiscard]] bool empty() const { return first_ == end_; }
  T operator[](std::size_t at) const { return to_id<T>(first_ + at); }
  [[nodiscard]] bool contains(T id) const { return first_ <= to_index(id) && to_index(id) < end_; }
  [[nodiscard]] std::uint32_t position(T id) const { return to_index(id) - first_; }

 private:
  std::uint32_t first_ = 0;
  std::uint32_t end_ = 0;
};

/// A flat table with one entry for each id.
template <Id Key, class T>
class IdVector : public std::vector<T> {
  using Base = std::vector<T>;

 public:
  using Base::Base;

  decltype(auto) operator[](Key id) { return Base::operator[](to_index(id)); }
  decltype(auto) operator[](Key id) const { return Base::operator[](to_index(id)); }
  [[nodiscard]] IdRange<Key> ids() const { return {0, this->size()}; }
  [[nodiscard]] Key next_id() const { return to_id<Key>(this->size()); }
  Key add(T entry) {
    this->push_back(std::move(entry));
    return to_id<Key>(this->size() - 1);
  }
};

}  // namespace onnxlens
