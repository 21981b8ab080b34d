// The three profiles that are JSON. Each is a set of flat records, so one pass serves all, without a tree.
#include <rapidjson/error/en.h>
#include <rapidjson/memorystream.h>
#include <rapidjson/reader.h>

#include <algorithm>
#include <array>
#include <onnxlens/wire/concat.hpp>
#include <onnxlens/wire/parse.hpp>
#include <tuple>

#include "readers.hpp"

namespace onnxlens::schema::profiles {
namespace {

/// The members of one object that any kind of profile needs, as text.
struct JsonRecord {
  std::string name, op, kernel;
  std::string duration, start, thread;     // ONNX Runtime
  std::string count, average_ms;           // trtexec
  std::string real_time, total_real_time;  // benchmark_app
};

constexpr std::array<std::pair<std::string_view, std::string JsonRecord::*>, 12> record_keys{{
    {"name", &JsonRecord::name},
    {"dur", &JsonRecord::duration},
    {"ts", &JsonRecord::start},
    {"tid", &JsonRecord::thread},
    {"op_name", &JsonRecord::op},
    {"provider", &JsonRecord::kernel},
    {"count", &JsonRecord::count},
    {"averageMs", &JsonRecord::average_ms},
    {"node_type", &JsonRecord::op},
    {"exec_type", &JsonRecord::kernel},
    {"real_time", &JsonRecord::real_time},
    {"total_real_time", &JsonRecord::total_real_time},
}};

class RecordSums {
 public:
  Status take(const JsonRecord& record) {
    constexpr std::string_view kernel_suffix = "_kernel_time";
    const std::string_view name = record.name;
    if (!record.duration.empty() && name.ends_with(kernel_suffix))
      return add(ProfileKind::onnx_runtime, record, name.substr(0, name.size() - kernel_suffix.size()),
                 record.duration);
    if (!record.average_ms.empty()) return add(ProfileKind::tensorrt, record, name, record.average_ms);
    if (!record.real_time.empty()) return add(ProfileKind::openvino_counters, record, name, record.real_time);
    if (name == "model_run" || !record.total_real_time.empty()) ++runs_;
    if (!record.count.empty()) stated_runs_ = static_cast<std::uint64_t>(parse_time(record.count).value_or(0));
    return done;
  }

  Result<Profile> finish() && {
    if (!kind_) return not_a_profile("it is JSON, but holds no layer's time");
    if (kind_ == ProfileKind::onnx_runtime && runs_ == 0)
      return Error{ErrorKind::malformed, "has no model_run event, so the number of runs is unknown"};
    subtract_inner_events();
    Profile profile = std::move(sums_).finish(*kind_, kind_ == ProfileKind::tensorrt ? 1 : runs_);
    if (kind_ == ProfileKind::tensorrt) profile.runs = stated_runs_;
    if (kind_ == ProfileKind::openvino_counters && runs_ == 1) profile.runs = 0;
    return profile;
  }

 private:
  /// In microseconds.
  struct Event {
    double thread;
    double start;
    double end;
    std::size_t row;
  };

  Status add(ProfileKind kind, const JsonRecord& record, std::string_view name, std::string_view time_text) {
    if (kind_.value_or(kind) != kind) return not_a_profile("it mixes the records of several runtimes");
    kind_ = kind;
    const std::optional<double> time = parse_time(time_text);
    if (!time)
      return Error{ErrorKind::malformed,
                   concat("layer \"", name.substr(0, 200), "\" has \"", time_text.substr(0, 40), "\" for its time")};
    const bool is_event = kind == ProfileKind::onnx_runtime;
    const std::size_t row = sums_.add(name, record.op, record.kernel, is_event ? *time / 1000 : *time);
    if (const std::optional<double> start = parse_time(record.start); start && is_event)
      events_.push_back({parse_time(record.thread).value_or(0), *start, *start + *time, row});
    has_bodies_ |=
        wire::lists_word("If Loop Scan SequenceMap BeamSearch GreedySearch Sampling WhisperBeamSearch", record.op);
    return done;
  }

  /// The event of an If or Loop spans those of its body, whose time must not count twice.
  void subtract_inner_events() {
    if (!has_bodies_) return;
    // An event is written when it ends, so of two with the same span the later one is outside.
    std::ranges::reverse(events_);
    std::ranges::stable_sort(events_, {}, [](const Event& event) {
      return std::tuple{event.thread, event.start, -event.end};
    });
    std::vector<const Event*> open;
    for (const Event& event : events_) {
      while (!open.empty() && (open.back()->thread != event.thread || open.back()->end <= event.start)) open.pop_back();
      if (!open.empty()) sums_.subtract(open.back()->row, (std::min(event.end, open.back()->end) - event.start) / 1000);
      open.push_back(&event);
    }
  }

  std::optional<ProfileKind> kind_;
  RowSums sums_;
  std::vector<Event> events_;
  bool has_bodies_ = false;
  std::uint64_t runs_ = 0;
  std::uint64_t stated_runs_ = 0;
};

/// Hands each object to the sums when it ends. The members of `args` count as those of the event around it.
class RecordHandler : public rapidjson::BaseReaderHandler<rapidjson::UTF8<>, RecordHandler> {
 public:
  explicit RecordHandler(RecordSums& sums) : sums_(sums) {}

  [[nodiscard]] const Status& status() const { return status_; }

  bool Default() { return String("null", 4, false); }
  bool Key(const char* text, rapidjson::SizeType size, bool /*copy*/) {
    const std::string_view key{text, size};
    const auto* const known = std::ranges::find(record_keys, key, [](const auto& entry) { return entry.first; });
    member_ = known == record_keys.end() ? nullptr : known->second;
    in_args_ = key == "args";
    return true;
  }
  bool String(const char* text, rapidjson::SizeType size, bool /*copy*/) {
    if (member_ != nullptr) (records_.back().*member_).assign(text, size);
    return leave_member();
  }
  bool StartObject() {
    if (!in_args_) records_.emplace_back();
    return enter(!in_args_);
  }
  bool EndObject(rapidjson::SizeType /*members*/) {
    if (is_record_.back()) {
      status_ = sums_.take(records_.back());
      records_.pop_back();
    }
    return EndArray(0) && status_.ok();
  }
  bool StartArray() { return enter(false); }
  bool EndArray(rapidjson::SizeType /*items*/) {
    is_record_.pop_back();
    return true;
  }

 private:
  bool leave_member() {
    member_ = nullptr;
    in_args_ = false;
    return true;
  }

  bool enter(bool is_record) {
    constexpr std::size_t deepest = 100;
    is_record_.push_back(is_record);
    if (is_record_.size() > deepest) status_ = not_a_profile("its JSON is nested more than 100 levels deep");
    return leave_member() && status_.ok();
  }

  RecordSums& sums_;
  Status status_ = done;
  std::vector<JsonRecord> records_;
  std::vector<bool> is_record_;
  std::string JsonRecord::*member_ = nullptr;
  bool in_args_ = false;
};

/// Whether its quotation marks and backslashes are escaped already.
bool is_escaped(std::string_view name) {
  for (std::size_t at = name.find_first_of("\"\\"); at != std::string_view::npos;
       at = name.find_first_of("\"\\", at + 2)) {
    if (name.substr(at, 2) != R"(\")" && name.substr(at, 2) != R"(\\)") return false;
  }
  return true;
}

/// ONNX Runtime and trtexec write a layer's name as it is, which breaks their JSON. Each has a record on a
/// line and its own spelling around the name, which no program that saves the file again keeps.
std::string with_names_escaped(std::string_view text) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 2> surroundings{
      {{R"("ph" : "X","name" :")", R"(","args" : {)"}, {R"(, { "name" : ")", R"(", "timeMs" : )"}}};
  std::string mended;
  while (!text.empty()) {
    std::string_view line = text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1);
    text.remove_prefix(line.size());
    for (const auto& [before, after] : surroundings) {
      const std::size_t start = std::min(line.find(before), line.size()) + before.size();
      const std::size_t end = line.find(after, start);
      if (end == std::string_view::npos || is_escaped(line.substr(start, end - start))) continue;
      mended += line.substr(0, start);
      for (const char c : line.substr(start, end - start)) append(mended, c == '"' || c == '\\' ? "\\" : "", c);
      line.remove_prefix(end);
    }
    mended += line;
  }
  return mended;
}

Result<Profile> parse_json(std::string_view text) {
  constexpr unsigned flags = rapidjson::kParseNumbersAsStringsFlag | rapidjson::kParseTrailingCommasFlag |
                             rapidjson::kParseCommentsFlag | rapidjson::kParseNanAndInfFlag;
  RecordSums sums;
  RecordHandler handler{sums};
  rapidjson::MemoryStream stream{text.data(), text.size()};
  const rapidjson::ParseResult parsed = rapidjson::Reader{}.Parse<flags>(stream, handler);
  if (!handler.status()) return handler.status().error();
  if (parsed.IsError()) {
    const bool at_end = parsed.Offset() >= text.size();
    return Error{.kind = at_end ? ErrorKind::truncated : ErrorKind::malformed,
                 .cause = at_end ? "JSON cut short" : "broken JSON",
                 .offset = parsed.Offset(),
                 .detail = concat("line ", 1 + std::ranges::count(text.substr(0, parsed.Offset()), '\n'), ": ",
                                  rapidjson::GetParseError_En(parsed.Code()))};
  }
  return std::move(sums).finish();
}

}  // namespace

Result<Profile> read_json(std::string_view text) {
  Result<Profile> profile = parse_json(text);
  if (profile && text.find('\\') == std::string_view::npos) return profile;
  const std::string mended = with_names_escaped(text);
  return mended.size() == text.size() ? std::move(profile) : parse_json(mended);
}

}  // namespace onnxlens::schema::profiles
