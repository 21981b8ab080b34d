// The wire format: our verdict against libprotobuf's, a stream against the file, and the writer against the reader.
// Then the rest of wire/: files and words.
#include <google/protobuf/descriptor.pb.h>
#include <google/protobuf/dynamic_message.h>

#include <algorithm>
#include <map>
#include <memory>
#include <onnxlens/schema/onnx_proto.hpp>
#include <onnxlens/wire/file.hpp>
#include <onnxlens/wire/words.hpp>
#include <onnxlens/wire/writer.hpp>

#include "../support/target.hpp"

namespace onnxlens::fuzz {
namespace {

namespace pb = google::protobuf;
using wire::WireType;

const wire::MessageType& model_type() { return schema::onnx::proto::model::message; }

/// libprotobuf's parser for our tables, since a system's generated ONNX classes lack the newer fields.
class Protobuf {
 public:
  Protobuf() {
    pb::SetLogHandler(nullptr);
    file_.set_name("onnx.proto");
    const std::string root = describe(model_type());
    model_ = factory_.GetPrototype(pool_.BuildFile(file_)->FindMessageTypeByName(root));
  }

  [[nodiscard]] bool accepts(std::string_view bytes) const {
    return std::unique_ptr<pb::Message> {
      model_->New()
      } -> ParseFromArray(bytes.data(), static_cast<int>(bytes.size()));
  }

 private:
  std::string describe(const wire::MessageType& type) {
    using Described = pb::FieldDescriptorProto;
    const auto [entry, is_new] = names_.try_emplace(&type, concat('M', names_.size()));
    if (!is_new) return entry->second;
    pb::DescriptorProto& message = *file_.add_message_type();
    message.set_name(entry->second);
    for (const wire::FieldType& field : type.fields) {
      Described& described = *message.add_field();
      described.set_name(std::string{field.name});
      described.set_number(static_cast<int>(wire::number_of(field.tag)));
      described.set_label(field.repeated ? Described::LABEL_REPEATED : Described::LABEL_OPTIONAL);
      switch (wire::type_of(field.tag)) {
        case WireType::varint: described.set_type(Described::TYPE_INT64); break;
        case WireType::fixed32: described.set_type(Described::TYPE_FLOAT); break;
        case WireType::fixed64: described.set_type(Described::TYPE_DOUBLE); break;
        default: described.set_type(field.message == nullptr ? Described::TYPE_BYTES : Described::TYPE_MESSAGE);
      }
      if (field.message != nullptr) described.set_type_name(describe(*field.message));
    }
    return entry->second;
  }

  pb::FileDescriptorProto file_;
  std::map<const wire::MessageType*, std::string> names_;
  pb::DescriptorPool pool_;
  pb::DynamicMessageFactory factory_;
  const pb::Message* model_;
};

/// Whether a message that we accept uses what we allow on purpose and libprotobuf does not.
bool goes_beyond_protobuf(wire::ByteSpan message, const wire::MessageType& type, std::size_t depth) {
  constexpr std::size_t longest_length = 5;
  constexpr std::size_t deepest = 100;
  for (wire::Reader reader{message}; reader.next();) {
    const wire::ByteSpan whole = reader.field();
    std::uint64_t tag = 0;
    const std::byte* const after_tag = wire::read_varint(whole.data(), std::to_address(whole.end()), tag);
    if (wire::type_of(reader.tag()) == WireType::group_start) {
      // Inside a group, which is only stepped over: nesting has a count of its own, and lengths may be long.
      const auto continues = [](std::byte byte, bool) { return byte >= std::byte{0x80}; };
      if (depth + whole.size() / 2 > deepest || !std::ranges::search_n(whole, longest_length, true, continues).empty())
        return true;
    }
    if (wire::type_of(reader.tag()) != WireType::length) continue;
    // A length has 64 bits, for files above 2 GiB.
    if (static_cast<std::size_t>(reader.bytes().data() - after_tag) > longest_length) return true;
    const wire::FieldType* const field = type.find(reader.tag());
    if (field == nullptr) continue;
    // The numbers of a large payload are checked when they are read.
    const bool holds_varints = wire::type_of(field->tag) == WireType::varint;
    if (holds_varints && !wire::for_each_varint(reader.bytes(), [](std::uint64_t) {})) {
      return field->bulk && reader.bytes().size() > wire::small_payload;
    }
    if (field->message != nullptr && goes_beyond_protobuf(reader.bytes(), *field->message, depth + 1)) return true;
  }
  return false;
}

void compare_with_protobuf(std::string_view input) {
  static const Protobuf protobuf;
  const bool ours = wire::validate(wire::as_bytes(input), model_type(), 100).ok();
  if (protobuf.accepts(input)) return require(ours, "what libprotobuf accepts, we accept");
  require(!ours || goes_beyond_protobuf(wire::as_bytes(input), model_type(), 0), "what libprotobuf refuses, we refuse");
}

std::string verdict(const Status& status) { return status ? "well formed" : status.error().message(); }

void compare_stream_with_file(std::string_view input) {
  Random random{input};
  const wire::StreamOptions options{random.percent(50), 0, random.percent(3) ? 100U : 1U << 20};
  const wire::StreamLimits limits{random.one_of({100U, 100U, 5U, 0U}), random.percent(5) ? 2000U : 1U << 30};
  const Result<wire::Streamed> streamed = wire::read_stream(pipe_of(input), model_type(), options, limits);
  require(streamed.ok(), "a stream can be kept");
  if (limits.max_bytes == 2000 && !streamed->status) return;
  const wire::Bytes& kept = streamed->bytes;
  require_same(
      verdict(wire::validate(wire::as_bytes(input), model_type(), limits.max_depth)),
      verdict(streamed->status ? wire::validate(kept.span(), model_type(), limits.max_depth) : streamed->status),
      "a stream gets the verdict of the file");
  if (options.keep_payloads) require(input.starts_with(kept.text()), "a stream keeps its bytes");
  if (streamed->status) require(kept.size() == input.size(), "a stream is read to its end");
}

void write_and_read_again(std::string_view input) {
  for (wire::Reader reader{wire::as_bytes(input)}; reader.next();) {
    wire::Writer writer;
    switch (wire::type_of(reader.tag())) {
      case WireType::varint: writer.integer(reader.tag(), reader.int64()); break;
      case WireType::fixed32: writer.float32(reader.tag(), reader.float32()); break;
      case WireType::length: writer.text(reader.tag(), reader.text()); break;
      default: continue;
    }
    wire::Reader again{wire::as_bytes(writer.encoded())};
    require(again.next() && again.tag() == reader.tag() && again.uint64() == reader.uint64() && !again.next(),
            "a field reads back as it was written");
  }
}

std::string contents_of(const std::string& path) {
  const Result<wire::File> file = wire::File::open(path);
  const Result<wire::Bytes> bytes = file ? file->read_all() : file.error();
  return bytes ? std::string{bytes->text()} : bytes.error().message();
}

/// Of the ways in which a write can end, only a commit changes the file.
void replace_a_file(std::string_view input, Random& random) {
  const std::string folder = model_folder() + "/.out/deeper";
  const std::string path = folder + "/m.onnx";
  require(wire::make_folders(folder).ok() && wire::write_file(path, "old").ok(), "a file can be written");
  require(!wire::make_folders(path + "/under") && !wire::write_file(path + "/under", "") && !wire::claim_name(path),
          "a file's name is not taken for anything else");
  const std::string state = wire::file_state(path);
  bool is_replaced = false;
  {
    Result<wire::OutputFile> output = wire::OutputFile::create(path);
    require(output.ok() && output->write(input).ok(), "a file can be replaced");
    const bool is_interrupted = random.percent(30);
    if (is_interrupted) wire::remove_temporary_outputs();
    is_replaced = random.percent(70) && output->commit().ok();
    require(!(is_interrupted && is_replaced), "an interrupted write is not committed");
  }
  require_same(contents_of(path), is_replaced ? input : "old", "a file is written whole or not at all");
  require((wire::file_state(path) != state) == is_replaced, "a file's state changes with it");
}

/// The words of a command line or of a user's list.
void suggest_words(std::string_view input) {
  std::vector<std::string> words;
  for (const std::string_view word : words_in(input.substr(0, 100), " \n\x12")) words.push_back(lower_case(word));
  if (words.size() < 2) return;
  const std::string typed = words.back();
  words.pop_back();
  const std::string_view closest = closest_word(typed, words);
  require(closest.empty() || std::ranges::find(words, closest) != words.end(), "a suggestion is one of the words");
}

}  // namespace

const MutationMix mutation_mix{.bytes = 60, .growth = 3};

void run(std::string_view input) {
  compare_with_protobuf(input);
  compare_stream_with_file(input);
  write_and_read_again(input);
  Random random{input};
  if (random.percent(2)) replace_a_file(input, random);
  if (random.percent(5)) suggest_words(input);
}

}  // namespace onnxlens::fuzz
