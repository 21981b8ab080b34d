#pragma once

#include <cstdint>
#include <onnxlens/analysis/shapes.hpp>
#include <onnxlens/schema/profile.hpp>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

#include "binding.hpp"

namespace onnxlens::python {

// Each raises TypeError if the value does not fit.
template <class Number>
requires std::is_arithmetic_v<Number>
void convert(nb::handle value, Number& target) {
  const char* const wanted = std::is_same_v<Number, bool>       ? "True or False"
                             : std::is_floating_point_v<Number> ? "a number"
                             : std::is_signed_v<Number>         ? "a whole number"
                                                                : "a whole number from 0 to 4294967295";
  const bool would_round = std::is_integral_v<Number> && nb::isinstance<nb::float_>(value);
  if (would_round || !nb::try_cast(value, target))
    nb::raise_type_error("%s is not %s", nb::repr(value).c_str(), wanted);
}
/// Also takes a path, and a whole number, which is how a node is named by its index.
void convert(nb::handle value, std::string& target);

/// A path is refused if it holds a NUL, at which the system would cut it. `-` is a file like any other.
std::string path_of(const std::string& text);

template <class T>
void convert(nb::handle value, std::optional<T>& target) {
  convert(value, target.emplace());
}

/// A single item counts as a list of one.
template <class T>
void convert(nb::handle value, std::vector<T>& target) {
  if (nb::isinstance<nb::str>(value) || nb::isinstance<nb::bytes>(value) || !nb::isinstance<nb::iterable>(value))
    return convert(value, target.emplace_back());
  for (const nb::handle item : value) convert(item, target.emplace_back());
}

template <class T>
T converted(nb::handle value) {
  T target{};
  convert(value, target);
  return target;
}

/// For numpy's or ONNX's name of a type.
schema::ElementType element_type_of(nb::handle name);

/// The keyword arguments of a call. One that is absent or None leaves its target as it is.
class Keywords {
 public:
  explicit Keywords(const nb::kwargs& given);

  template <class T>
  void read(const char* name, T& target) {
    with(name, [&](nb::handle value) { convert(value, target); });
  }

  /// Reads a mapping, or a list of pairs, into a list of structs that have two members.
  template <class Pair>
  void read_pairs(const char* name, std::vector<Pair>& target) {
    for_each_entry(name, [&](nb::handle key, nb::handle value) {
      auto& [first, second] = target.emplace_back();
      convert(key, first);
      convert(value, second);
    });
  }

  template <class Use>
  void for_each_entry(const char* name, Use use) {
    with(name, [&](nb::handle mapping) {
      const nb::object entries = nb::hasattr(mapping, "items") ? mapping.attr("items")() : nb::borrow(mapping);
      const auto refuse = [&] { nb::raise_type_error("%s is not a dict", nb::repr(mapping).c_str()); };
      if (!nb::isinstance<nb::iterable>(entries)) refuse();
      for (const nb::handle entry : entries) {
        if (!nb::isinstance<nb::tuple>(entry) || nb::len(entry) != 2) refuse();
        use(nb::object{entry[0]}, nb::object{entry[1]});
      }
    });
  }

  /// `dims` and `shapes`.
  analysis::ShapeOptions bindings();
  /// `profile`, which names a file.
  std::optional<schema::Profile> profile();

  /// Raises TypeError if a keyword was not read.
  void finish() const;

 private:
  template <class Use>
  void with(const char* name, Use use) {
    known_.push_back(name);
    const nb::object value = left_.attr("pop")(name, nb::none());
    try {
      if (!value.is_none()) use(value);
    } catch (const nb::builtin_exception& misfit) {
      nb::raise_type_error("%s: %s", name, misfit.what());
    }
  }

  nb::dict left_;
  std::vector<const char*> known_;
};

}  // namespace onnxlens::python
