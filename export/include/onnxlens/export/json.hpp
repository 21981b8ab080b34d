#pragma once

#include <concepts>
#include <cstdint>
#include <memory>
#include <onnxlens/export/output.hpp>
#include <onnxlens/schema/model.hpp>
#include <optional>
#include <string_view>

namespace onnxlens::exporter {

/// Streams one JSON document as one line. Bytes that are not UTF-8 become `\xNN`; NaN and the
/// infinities become the strings "nan", "inf" and "-inf".
///
///     json.object([&] { json.field("nodes", 122); });
class JsonWriter {
 public:
  explicit JsonWriter(Output& output);
  JsonWriter(const JsonWriter&) = delete;
  JsonWriter& operator=(const JsonWriter&) = delete;
  ~JsonWriter();

  template <class Members>
  void object(Members write_members) {
    begin_object();
    write_members();
    end_object();
  }
  template <class Items>
  void array(Items write_items) {
    begin_array();
    write_items();
    end_array();
  }
  /// An array of `value`s.
  template <class Range>
  void values(const Range& items) {
    array([&] {
      for (const auto& item : items) value(item);
    });
  }

  JsonWriter& key(std::string_view name);
  template <class T>
  void field(std::string_view name, const T& content) {
    key(name).value(content);
  }

  void null();
  /// A value that another writer has written.
  void encoded(std::string_view json);
  void value(std::string_view text);
  void value(double number);
  /// With the fewest digits that give back the same float.
  void value(float number);
  template <std::integral T>
  void value(T number) {
    if constexpr (std::same_as<T, bool>) {
      boolean(number);
    } else if constexpr (std::signed_integral<T>) {
      integer(number);
    } else {
      natural(number);
    }
  }
  template <class T>
  void value(const std::optional<T>& content) {
    content ? value(*content) : null();
  }
  /// A node of the main graph is its index. One in a body is a path such as `[2, "then_branch", 7]`,
  /// and one in a function a path that starts with the function's name: `["my.domain.Block", 3]`.
  void node(const schema::Model& model, NodeId id);

 private:
  struct State;

  void begin_object();
  void end_object();
  void begin_array();
  void end_array();
  void boolean(bool truth);
  void integer(std::int64_t number);
  void natural(std::uint64_t number);
  void drain();

  std::unique_ptr<State> state_;
};

}  // namespace onnxlens::exporter
