#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <initializer_list>
#include <iterator>
#include <memory>
#include <span>
#include <type_traits>
#include <utility>

namespace onnxlens {

/// A vector that allocates only beyond `Inline` elements, so that a node costs no allocation.
template <class T, std::size_t Inline>
class SmallVector {
  static_assert(std::is_trivially_copyable_v<T> && Inline > 0);

 public:
  using value_type = T;
  using iterator = T*;
  using const_iterator = const T*;

  // Leaves the inline storage unwritten, where `= default` would zero it under `{}`.
  SmallVector() noexcept {}  // NOLINT(modernize-use-equals-default)
  SmallVector(std::initializer_list<T> items) { append({items.begin(), items.size()}); }
  explicit SmallVector(std::span<const T> items) { append(items); }
  SmallVector(std::size_t count, T item) { resize(count, item); }
  SmallVector(const SmallVector& other) { append(other); }
  SmallVector(SmallVector&& other) noexcept { take(other); }
  ~SmallVector() { release(); }

  SmallVector& operator=(const SmallVector& other) {
    if (this != &other) {
      clear();
      append(other);
    }
    return *this;
  }
  SmallVector& operator=(SmallVector&& other) noexcept {
    if (this != &other) {
      release();
      take(other);
    }
    return *this;
  }

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] bool empty() const { return size_ == 0; }
  T* data() { return data_; }
  [[nodiscard]] const T* data() const { return data_; }
  T* begin() { return data_; }
  T* end() { return data_ + size_; }
  [[nodiscard]] const T* begin() const { return data_; }
  [[nodiscard]] const T* end() const { return data_ + size_; }
  T& operator[](std::size_t at) { return data_[at]; }
  const T& operator[](std::size_t at) const { return data_[at]; }
  T& front() { return data_[0]; }
  T& back() { return data_[size_ - 1]; }
  [[nodiscard]] const T& front() const { return data_[0]; }
  [[nodiscard]] const T& back() const { return data_[size_ - 1]; }

  void clear() { size_ = 0; }
  void pop_back() { --size_; }
  void push_back(T item) {
    reserve(size_ + 1);
    std::construct_at(data_ + size_++, item);
  }
  /// `items` must not lie in this vector.
  void append(std::span<const T> items) {
    reserve(size_ + items.size());
    std::uninitialized_copy(items.begin(), items.end(), end());
    size_ += items.size();
  }
  void resize(std::size_t count, T item = T{}) {
    reserve(count);
    if (count > size_) std::uninitialized_fill(end(), data_ + count, item);
    size_ = count;
  }
  T* insert(const T* position, T item) {
    const std::ptrdiff_t at = position - data_;
    push_back(item);
    std::rotate(data_ + at, end() - 1, end());
    return data_ + at;
  }
  T* erase(const T* first, const T* last) {
    T* const hole = data_ + (first - data_);
    std::copy(last, std::as_const(*this).end(), hole);
    size_ -= static_cast<std::size_t>(last - first);
    return hole;
  }
  T* erase(const T* position) { return erase(position, position + 1); }
  void reserve(std::size_t count) {
    if (count > capacity_) [[unlikely]]
      grow(std::max(count, 2 * capacity_));
  }

  friend bool operator==(const SmallVector& a, const SmallVector& b) { return std::ranges::equal(a, b); }

 private:
  T* local() { return reinterpret_cast<T*>(storage_.data()); }

  void release() {
    if (capacity_ > Inline) std::allocator<T>{}.deallocate(data_, capacity_);
  }

  [[gnu::noinline]] void grow(std::size_t capacity) {
    T* const larger = std::allocator<T>{}.allocate(capacity);
    std::uninitialized_copy(begin(), end(), larger);
    release();
    data_ = larger;
    capacity_ = capacity;
  }

  void take(SmallVector& other) {
    size_ = std::exchange(other.size_, 0);
    capacity_ = std::exchange(other.capacity_, Inline);
    data_ = capacity_ > Inline ? std::exchange(other.data_, other.local()) : local();
    if (capacity_ == Inline) std::uninitialized_copy_n(other.data_, size_, data_);
  }

  alignas(T) std::array<std::byte, Inline * sizeof(T)> storage_;
  T* data_ = local();
  std::size_t size_ = 0;
  std::size_t capacity_ = Inline;
};

}  // namespace onnxlens
