#include <rapidjson/encodedstream.h>
#include <rapidjson/memorystream.h>
#include <rapidjson/stringbuffer.h>

#include <algorithm>
#include <onnxlens/wire/concat.hpp>
#include <onnxlens/wire/file.hpp>
#include <onnxlens/wire/parse.hpp>
#include <onnxlens/wire/stream.hpp>

#include "../xml.hpp"
#include "readers.hpp"

namespace onnxlens::schema {
namespace profiles {
namespace {

/// As Windows' shell and spreadsheets save "Unicode" text.
std::string from_utf16(std::string_view contents) {
  rapidjson::MemoryStream bytes{contents.data(), contents.size()};
  rapidjson::AutoUTFInputStream<unsigned, rapidjson::MemoryStream> input{bytes};
  rapidjson::StringBuffer output;
  using Transcoder = rapidjson::Transcoder<rapidjson::AutoUTF<unsigned>, rapidjson::UTF8<>>;
  while (input.Peek() != 0) {
    if (!Transcoder::Transcode(input, output)) output.Put('?');
  }
  return {output.GetString(), output.GetSize()};
}

Result<Profile> read_text(std::string_view text) {
  if (text.starts_with("\xef\xbb\xbf")) text.remove_prefix(3);
  const std::string_view content = wire::trimmed(text);
  if (content.empty()) return Error{ErrorKind::wrong_format, "is empty"};
  // The console log of benchmark_app starts with a bracket too.
  const bool is_json = content.starts_with('{') ||
                       (content.starts_with('[') && wire::trimmed(content.substr(1)).find_first_of("{]") == 0);
  return is_json ? read_json(text) : read_counters_csv(text);
}

}  // namespace

Error not_a_profile(std::string_view what_it_is) {
  return {.kind = ErrorKind::wrong_format,
          .cause = concat("is not a profile: ", what_it_is),
          .detail = "give benchmark_app's counters report or execution graph, or a profile of ONNX Runtime or trtexec"};
}

std::optional<double> parse_time(std::string_view text) {
  constexpr double longest = 1e18;  // Any number of these adds up to a finite sum.
  const std::optional<double> time = wire::parse_number<double>(text);
  return time && *time >= 0 && *time <= longest ? time : std::nullopt;
}

std::size_t RowSums::add(std::string_view name, std::string_view op, std::string_view kernel, double ms) {
  const auto [known, is_new] = positions_.try_emplace(concat(name, '\0', op), rows_.size());
  if (is_new) rows_.push_back({std::string{name}, std::string{op}, std::string{kernel}});
  rows_[known->second].ms += ms;
  return known->second;
}

Profile RowSums::finish(ProfileKind kind, std::uint64_t runs) && {
  for (ProfileRow& row : rows_) {
    row.ms = std::max(row.ms, 0.0) / static_cast<double>(std::max<std::uint64_t>(runs, 1));
    explain_name(kind, row);
  }
  return {kind, runs, std::move(rows_)};
}

}  // namespace profiles

Result<Profile> read_profile(std::string_view contents) {
  if (xml::starts_like_xml(contents)) return profiles::read_execution_graph(contents);
  const bool is_utf16 = contents.starts_with("\xff\xfe") || contents.starts_with("\xfe\xff");
  return is_utf16 ? profiles::read_text(profiles::from_utf16(contents)) : profiles::read_text(contents);
}

Result<Profile> open_profile(const std::string& path) {
  constexpr std::uint64_t most_bytes = std::uint64_t{1} << 30;
  const Result<wire::File> file = path == "-" ? wire::File::standard_input() : wire::File::open(path);
  if (!file) return file.error();
  if (file->is_terminal()) return Error{ErrorKind::usage, "is a terminal; name a profile, or pipe one in"};
  std::string contents;
  if (file->size() <= most_bytes) {
    contents.reserve(file->size() + (1 << 16));
    const Status filled =
        wire::fill_to(contents, most_bytes + 1, [&](std::span<std::byte> into) { return file->read(into); });
    if (!filled) return filled.error();
  }
  if (std::max<std::uint64_t>(file->size(), contents.size()) > most_bytes)
    return Error{ErrorKind::limit, "is larger than 1 GiB, the limit for a profile; record fewer runs"};
  return read_profile(contents);
}

}  // namespace onnxlens::schema
