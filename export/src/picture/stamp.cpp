#include <algorithm>
#include <onnxlens/export/stamp.hpp>
#include <onnxlens/export/text.hpp>

#include "../diagram/hash.hpp"
#include "formats.hpp"

namespace onnxlens::exporter {
namespace {

constexpr std::string_view stamp_prefix = "onnxlens-diagram-";
constexpr std::size_t stamp_digits = 16;

}  // namespace

std::string picture::stamp_for(std::uint64_t hash) { return concat(stamp_prefix, hexadecimal(hash)); }

std::string stamp_of(const Picture& picture) {
  const PictureOptions& options = picture.options();
  if (picture.diagram().hash == 0) return {};
  return picture::stamp_for(drawing::hash_of(picture.diagram().hash, options.format, options.layout.direction,
                                             options.layout.color_by, options.layout.legend, options.theme,
                                             options.scale));
}

std::string_view stamp_in(std::string_view file) {
  const std::string_view stamp =
      file.substr(std::min(file.find(stamp_prefix), file.size()), stamp_prefix.size() + stamp_digits);
  return stamp.size() == stamp_prefix.size() + stamp_digits ? stamp : std::string_view{};
}

Result<Freshness> freshness_of(const std::string& path, std::string_view stamp) {
  if (!wire::is_name_taken(path)) return Freshness::missing;
  const Result<wire::File> file = wire::File::open(path);
  const Result<wire::Bytes> bytes = file ? file->read_all() : file.error();
  if (!bytes) return bytes.error();
  // A name in the model may look like a stamp, and stand before the real one.
  if (!stamp.empty() && bytes->text().find(stamp) != std::string_view::npos) return Freshness::fresh;
  return stamp_in(bytes->text()).empty() ? Freshness::unstamped : Freshness::stale;
}

}  // namespace onnxlens::exporter
