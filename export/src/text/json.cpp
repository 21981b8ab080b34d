#include <rapidjson/stringbuffer.h>
#include <rapidjson/writer.h>

#include <cmath>
#include <onnxlens/export/json.hpp>
#include <onnxlens/export/text.hpp>

#include "ascii.hpp"

namespace onnxlens::exporter {

struct JsonWriter::State {
  explicit State(Output& to) : output(to), writer(buffer) {}

  /// Begins a value that the caller fills in: the writer itself copies one byte at a time.
  char* room_for(std::size_t size, rapidjson::Type type) {
    writer.RawValue("", 0, type);
    return buffer.Push(size);
  }

  /// Writes digits that are JSON already. They keep a point, so that a reader sees a float.
  template <class Float>
  void number(Float value) {
    if (!std::isfinite(value)) {
      writer.String(std::isnan(value) ? "nan" : value > 0 ? "inf" : "-inf");
      return;
    }
    std::string digits = concat(value);
    if (digits.find_first_of(".e") == std::string::npos) digits += ".0";
    writer.RawValue(digits.data(), digits.size(), rapidjson::kNumberType);
  }

  Output& output;
  rapidjson::StringBuffer buffer;
  rapidjson::Writer<rapidjson::StringBuffer> writer;
};

JsonWriter::JsonWriter(Output& output) : state_(std::make_unique<State>(output)) {}

JsonWriter::~JsonWriter() = default;

void JsonWriter::drain() {
  const bool complete = state_->writer.IsComplete();
  if (!complete && state_->buffer.GetSize() < (1 << 15)) return;
  state_->output.write(std::string_view{state_->buffer.GetString(), state_->buffer.GetSize()}, complete ? "\n" : "");
  state_->buffer.Clear();
}

void JsonWriter::begin_object() { state_->writer.StartObject(); }
void JsonWriter::begin_array() { state_->writer.StartArray(); }

void JsonWriter::end_object() {
  state_->writer.EndObject();
  drain();
}

void JsonWriter::end_array() {
  state_->writer.EndArray();
  drain();
}

JsonWriter& JsonWriter::key(std::string_view name) {
  value(name);
  return *this;
}

void JsonWriter::value(std::string_view text) {
  if (is_plain_ascii<'"', '\\'>(text)) {
    char* const quoted = state_->room_for(text.size() + 2, rapidjson::kStringType);
    quoted[0] = quoted[text.size() + 1] = '"';
    text.copy(quoted + 1, text.size());
    return;
  }
  const std::string valid = valid_utf8(text);
  state_->writer.String(valid.data(), static_cast<rapidjson::SizeType>(valid.size()));
}

void JsonWriter::encoded(std::string_view json) {
  json.copy(state_->room_for(json.size(), rapidjson::kObjectType), json.size());
  drain();
}

void JsonWriter::null() { state_->writer.Null(); }
void JsonWriter::boolean(bool truth) { state_->writer.Bool(truth); }
void JsonWriter::integer(std::int64_t number) { state_->writer.Int64(number); }
void JsonWriter::natural(std::uint64_t number) { state_->writer.Uint64(number); }
void JsonWriter::value(double number) { state_->number(number); }
void JsonWriter::value(float number) { state_->number(number); }

void JsonWriter::node(const schema::Model& model, NodeId id) {
  if (model.graph().nodes.contains(id)) return value(to_index(id));
  array([&] {
    if (const FunctionId owner = model.graph(model.graph_of(id)).function; exists(owner))
      value(model.function(owner).name_in_path());
    const std::vector<schema::PathStep> path = model.path_to(id);
    for (const schema::PathStep& step : path) {
      value(step.index);
      if (&step != &path.back()) value(step.attribute);
    }
  });
}

}  // namespace onnxlens::exporter
