#include <memory>
#include <onnxlens/schema/onnx.hpp>
#include <utility>

#include "../identify.hpp"
#include "../opening.hpp"
#include "decoder.hpp"
#include "indexer.hpp"

namespace onnxlens::schema::onnx {
namespace {

/// What a file is says more than where it stopped being protobuf.
Error explained(const Error& error, const wire::Bytes& bytes) {
  const std::string_view verdict = identify_wrong_file(bytes.text().substr(0, wire::stream_head));
  return verdict.empty() ? error : Error{ErrorKind::wrong_format, std::string{verdict}};
}

/// `kept` says which payloads `bytes` holds.
Result<Model> index_bytes(wire::Bytes bytes, const wire::StreamOptions& kept, const OpenOptions& options,
                          std::string path) {
  Index index;
  Locations locations;
  if (const Status built = build_index(bytes, options, index, locations); !built)
    return explained(built.error(), bytes);
  auto decoder = std::make_unique<const Decoder>(bytes, kept, std::move(locations));
  return Model{std::move(bytes), std::move(index), std::move(decoder), std::move(path), options};
}

}  // namespace

Result<Model> read(wire::Bytes bytes, const OpenOptions& options, std::string path) {
  return index_bytes(std::move(bytes), {.keep_payloads = true}, options, std::move(path));
}

Result<Model> read_stream(const wire::ByteSource& source, const OpenOptions& options) {
  const wire::StreamLimits limits{options.limits.max_nesting, std::uint64_t{options.limits.max_piped} << 20};
  const Result<wire::Streamed> streamed = wire::read_stream(source, proto::model::message, options.stream, limits);
  if (!streamed) return streamed.error();
  if (!streamed->status) return explained(streamed->status.error(), streamed->bytes);
  return index_bytes(streamed->bytes, options.stream, options, {});
}

Result<Model> open(const std::string& path, const OpenOptions& options) {
  return open_with({read, read_stream}, path, options);
}

}  // namespace onnxlens::schema::onnx
