#include <algorithm>
#include <array>
#include <cstring>
#include <onnxlens/schema/onnx.hpp>
#include <onnxlens/schema/open.hpp>
#include <onnxlens/wire/file.hpp>
#include <utility>

#include "../src/identify.hpp"
#include "../src/opening.hpp"
#include "openvino/reader.hpp"
#include "xml.hpp"

namespace onnxlens::schema {
namespace {

/// A web page is left to the ONNX reader, which says what went wrong with the download.
bool is_for_xml_reader(std::string_view contents) {
  return xml::starts_like_xml(contents) && !is_web_page(contents.substr(0, wire::stream_head));
}

/// A format other than ONNX, which has no mark and so gets whatever these do not claim.
struct Format {
  /// It is given at least the first `wire::stream_head` bytes, or all.
  bool (*claims)(std::string_view contents);
  Result<Model> (*read)(wire::Bytes bytes, const OpenOptions& options, std::string path);
  /// The size past which `read` refuses a file, so that a pipe need be read no further.
  std::uint64_t (*most_bytes)(const Limits& limits);
  std::string_view content;  ///< For messages.
};

constexpr std::array formats{Format{is_for_xml_reader, openvino::read, openvino::most_bytes, "XML"}};

const Format* format_of(std::string_view contents) {
  const auto* const found =
      std::ranges::find_if(formats, [&](const Format& format) { return format.claims(contents); });
  return found == formats.end() ? nullptr : found;
}

/// `text` is what has been read already.
Result<Model> read_whole_stream(const Format& format, std::string text, const wire::ByteSource& source,
                                const OpenOptions& options) {
  const std::uint64_t most_piped = std::uint64_t{options.limits.max_piped} << 20;
  const Status filled = wire::fill_to(text, std::min(most_piped, format.most_bytes(options.limits)) + 1, source);
  if (!filled) return filled.error();
  if (text.size() > most_piped)
    return Error{ErrorKind::limit, concat("holds more than ", options.limits.max_piped, " MiB of ", format.content,
                                          "; raise the limit with --max-piped")};
  return format.read(wire::Bytes::owning(std::move(text)), options, {});
}

Result<Model> read_any_stream(const wire::ByteSource& source, const OpenOptions& options) {
  std::string text;
  if (const Status filled = wire::fill_to(text, wire::stream_head, source); !filled) return filled.error();
  if (const Format* const format = format_of(text)) return read_whole_stream(*format, std::move(text), source, options);
  std::string_view head = text;
  const auto head_then_rest = [&](std::span<std::byte> into) -> Result<std::size_t> {
    if (head.empty()) return source(into);
    const std::size_t count = std::min(head.size(), into.size());
    std::memcpy(into.data(), head.data(), count);
    head.remove_prefix(count);
    return count;
  };
  return onnx::read_stream(head_then_rest, options);
}

Result<Model> open_file(const std::string& path, const OpenOptions& options) {
  return open_with({read, read_any_stream}, path, options);
}

Result<Model> open_by_weights(const std::string& path, const OpenOptions& options) {
  const std::string graph_path = path.substr(0, path.size() - 4) + ".xml";
  // The user did not name the other file, so it must not be a pipe or a device.
  if (!wire::is_name_taken(graph_path) || wire::is_stream(graph_path)) {
    Result<Model> model = open_file(path, options);
    if (model || model.error().kind == ErrorKind::io || model.error().kind == ErrorKind::limit) return model;
    Error error = model.error();
    append(error.detail, error.detail.empty() ? "" : "; ", "OpenVINO weights need ", graph_path, " beside them");
    return error;
  }
  Result<Model> model = open_file(graph_path, options);
  if (model) return model;
  if (Result<Model> itself = open_file(path, options); itself && model.error().kind == ErrorKind::wrong_format)
    return itself;
  Error error = model.error();
  error.cause = concat("its graph ", graph_path, ": ", error.cause);
  return error;
}

}  // namespace

Result<Model> read(wire::Bytes bytes, const OpenOptions& options, std::string path) {
  const Format* const format = format_of(bytes.text());
  const auto reader = format != nullptr ? format->read : onnx::read;
  return reader(std::move(bytes), options, std::move(path));
}

Result<Model> open(const std::string& path, const OpenOptions& options) {
  return path.ends_with(".bin") && wire::is_name_taken(path) ? open_by_weights(path, options)
                                                             : open_file(path, options);
}

}  // namespace onnxlens::schema
