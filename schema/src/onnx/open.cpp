#include <memory>
#include <onnxlens/schema/onnx.hpp>
#include <onnxlens/wire/file.hpp>
#include <utility>

#include "../identify.hpp"
#include "decoder.hpp"
#include "indexer.hpp"

namespace onnxlens::schema::onnx {

Result<Model> read(wire::Bytes bytes, const OpenOptions& options, std::string path) {
  Index index;
  Locations locations;
  if (const Status built = build_index(bytes, options, index, locations); !built) {
    const std::string_view verdict = identify_wrong_file(bytes.text());
    return verdict.empty() ? built.error() : Error{ErrorKind::wrong_format, std::string{verdict}};
  }
  auto decoder = std::make_unique<const Decoder>(bytes, std::move(locations));
  return Model{std::move(bytes), std::move(index), std::move(decoder), std::move(path), options};
}

Result<Model> open(const std::string& path, const OpenOptions& options) {
  const Result<wire::File> file = path == "-" ? wire::File::standard_input() : wire::File::open(path);
  if (!file) return file.error();
  Result<wire::Bytes> bytes = options.map && file->is_regular() ? file->map() : file->read_all();
  if (!bytes) return bytes.error();
  return read(*std::move(bytes), options, path != "-" && file->is_regular() ? path : std::string{});
}

}  // namespace onnxlens::schema::onnx
