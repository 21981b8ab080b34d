// Checks that each stored tensor holds as much data as its shape needs, by lengths alone.
#include <algorithm>
#include <onnxlens/schema/elements.hpp>
#include <onnxlens/wire/checked.hpp>
#include <unordered_map>

#include "checks.hpp"

namespace onnxlens::analysis::checks {
namespace {

using schema::ElementType;
using schema::Storage;
using schema::Tensor;

/// "float32 [2, 3]"
std::string stored_type_label(const Tensor& tensor) {
  const std::size_t shown = std::min<std::size_t>(tensor.dims.size(), 16);
  return concat(traits(tensor.type).dtype, " [", join(std::span{tensor.dims.data(), shown}, ", "),
                shown < tensor.dims.size() ? ", …]" : "]");
}

bool has_raw_data(const Tensor& tensor) { return tensor.storage == Storage::raw && tensor.stored_bytes != 0; }

/// A list holds the parts of a complex number apart, and a byte's worth of narrow elements together.
std::uint64_t list_entries(const Tensor& tensor, std::uint64_t elements) {
  const schema::ElementTraits& element = traits(tensor.type);
  if (element.kind == schema::ElementClass::complex) return 2 * elements;
  return element.bits != 0 && element.bits < 8 ? tensor.bytes().value_or(0) : elements;
}

/// What is wrong with the layout of a sparse tensor; empty if nothing.
std::string_view sparse_layout_fault(const Tensor& whole, const Tensor& values, const Tensor& indices,
                                     bool has_indices) {
  if (values.dims.size() != 1) return "has values that are not of rank 1";
  if (whole.dims.empty()) return "has no dimensions";
  if (std::ranges::any_of(whole.dims, [](std::int64_t size) { return size <= 0; })) return "has a dimension below 1";
  if (!whole.elements()) return "has a size that overflows";
  if (!has_indices) return values.dims[0] == 0 ? "" : "has values but no indices";
  if (indices.type != ElementType::int64) return "has indices that are not int64";
  if (indices.dims.size() != 1 && indices.dims.size() != 2) return "has indices that are not of rank 1 or 2";
  if (indices.dims[0] != values.dims[0]) return "does not have one index for each value";
  if (indices.dims.size() == 2 && indices.dims[1] != std::ssize(whole.dims))
    return "has indices of another rank than its own";
  return {};
}

/// The same for its indices, each of which has one coordinate for each of `extents`.
std::string sparse_index_fault(const wire::Bytes& indices, std::span<const std::int64_t> extents) {
  constexpr std::size_t stretch = 1 << 17;  // Coordinates to read before their memory is given back.
  std::int64_t previous = -1;
  std::int64_t flat = 0;
  for (std::size_t at = 0; at < indices.size() / 8; ++at) {
    const std::size_t axis = at % extents.size();
    const std::int64_t coordinate = schema::integer_at(ElementType::int64, indices.span(), at);
    if (coordinate < 0 || coordinate >= extents[axis])
      return concat("has index ", at / extents.size(), " outside its shape");
    flat = (axis == 0 ? 0 : flat * extents[axis]) + coordinate;
    if (axis + 1 == extents.size() && flat <= std::exchange(previous, flat))
      return concat("has index ", at / extents.size(), " out of ascending order");
    if ((at + 1) % stretch == 0) indices.done_with(indices.span().subspan(8 * (at + 1 - stretch), 8 * stretch));
  }
  return {};
}

class TensorChecker {
 public:
  explicit TensorChecker(Context& context) : context_(context), model_(context.model), found_(context.found) {}

  void run() {
    for (const TensorId id : model_.tensors()) {
      if (model_.place(id).role == schema::TensorRole::sparse_part) continue;
      const Tensor tensor = model_.tensor(id);
      subject_ = {model_.place(id).owner, tensor.name};
      part_ = {};
      tensor.storage == Storage::sparse ? check_sparse(tensor) : static_cast<void>(check_dense(id, tensor));
    }
    for (const BadFile& file : bad_files_) {
      const bool refused = file.error.kind == ErrorKind::refused;
      found_.add(file.users.finding(refused ? kinds::external_refused : kinds::external_missing,
                                    concat(file.error.cause, " (", counted(file.users.count, "tensor"), ')')));
    }
    if (unchecked_.count == 0) return;
    found_.add(unchecked_.finding(kinds::unchecked_data, concat("the data of ", counted(unchecked_.count, "tensor"),
                                                                " is not checked: ", why_unchecked_)));
  }

 private:
  /// A look for a file costs system calls, so the looking stops after this many failures.
  static constexpr std::size_t most_bad_files = 1000;

  struct BadFile {
    Error error;
    Group users;
  };

  /// Reports a fault of the present tensor, and returns false.
  template <class Word>
  bool fault(const FindingKind& kind, Word word) {
    found_.add(kind, subject_, [&] {
      const std::string name = subject_.tensor.empty() ? "a tensor" : "tensor " + quote(subject_.tensor);
      return concat(part_, name, exists(subject_.node) ? " of " + node_label(model_, subject_.node) : "", ' ', word());
    });
    return false;
  }

  /// Returns whether the tensor is sound.
  bool check_dense(TensorId id, const Tensor& tensor) {
    if (tensor.type == ElementType::undefined) return fault(kinds::tensor_type, [] { return "has no element type"; });
    if (!is_known(tensor.type)) {
      const bool is_bytes = tensor.storage == Storage::external || has_raw_data(tensor);
      fault(is_bytes ? kinds::unknown_element_type : kinds::tensor_type,
            [&] { return concat("has the unknown element type ", static_cast<std::int32_t>(tensor.type)); });
      if (!is_bytes) return false;
    }
    const std::optional<std::uint64_t> elements = tensor.elements();
    if (!elements || (traits(tensor.type).bits != 0 && !tensor.bytes())) {
      return fault(kinds::tensor_shape, [&] {
        const bool negative = std::ranges::any_of(tensor.dims, [](std::int64_t size) { return size < 0; });
        return concat("is ", stored_type_label(tensor),
                      negative ? ", with a negative dimension" : ", whose size overflows");
      });
    }
    const schema::ListLength list = model_.source().list_length(id);
    if (!check_storage(tensor, list)) return false;
    if (tensor.storage == Storage::external) return check_external(tensor);
    if (has_raw_data(tensor)) return check_bytes(tensor, tensor.stored_bytes);

    const std::uint64_t needed = list_entries(tensor, *elements);
    if (list.least <= needed && needed <= list.most) {
      if (list.least != list.most) leave_unchecked("a long list of integers from a pipe is not counted");
      return true;
    }
    return fault(kinds::tensor_size, [&] {
      const std::string_view bound = list.least == list.most ? "" : needed < list.least ? "at least " : "at most ";
      return concat("holds ", bound, counted(std::clamp(needed, list.least, list.most), "element"), ", but ",
                    stored_type_label(tensor), " needs ", needed);
    });
  }

  bool check_storage(const Tensor& tensor, const schema::ListLength& list) {
    const bool has_raw = has_raw_data(tensor);
    const bool has_list = list.most != 0 || list.has_foreign_list;
    const bool is_external = tensor.storage == Storage::external;
    std::string_view problem;
    if (is_external && (tensor.stored_bytes != 0 || has_list)) {
      problem = "is external, yet holds data too";
    } else if (has_raw && has_list) {
      problem = "holds both raw data and a list";
    } else if (list.has_foreign_list) {
      problem = "holds a list that is meant for another element type";
    } else if (tensor.type == ElementType::string && (has_raw || is_external)) {
      problem = "holds strings as raw or external data";
    } else if (is_external && tensor.external.location.empty()) {
      problem = "is external, but names no file";
    }
    return problem.empty() || fault(kinds::tensor_storage, [&] { return problem; });
  }

  bool check_bytes(const Tensor& tensor, std::uint64_t held) {
    const std::uint64_t needed = tensor.bytes().value_or(held);
    return held == needed || fault(kinds::tensor_size, [&] {
             return concat("holds ", counted(held, "byte"), ", but ", stored_type_label(tensor), " needs ", needed);
           });
  }

  bool check_external(const Tensor& tensor) {
    const schema::ExternalRange& range = tensor.external;
    if (range.malformed)
      return fault(kinds::external_range, [] { return "has an offset or length that is not a number of bytes"; });
    const bool sound = !range.length || check_bytes(tensor, *range.length);
    const std::optional<std::uint64_t> size = file_size(range.location);
    if (!size) return false;
    const std::uint64_t length = range.length.value_or(tensor.bytes().value_or(0));
    if (wire::fits(range.offset, length, *size)) return sound;
    return fault(kinds::external_range, [&] {
      return concat("lies past the end of ", clipped(range.location), ": it takes ", counted(length, "byte"),
                    " from offset ", range.offset, ", and the file has ", *size);
    });
  }

  /// Nothing, with the reason noted, if the file cannot be looked at.
  std::optional<std::uint64_t> file_size(std::string_view location) {
    if (!context_.options.external_files) return std::nullopt;
    if (const auto known = bad_places_.find(location); known != bad_places_.end()) {
      bad_files_[known->second].users.add(subject_);
      return std::nullopt;
    }
    if (bad_files_.size() == most_bad_files) {
      leave_unchecked(concat(most_bad_files, " external files have failed already"));
      return std::nullopt;
    }
    const Result<std::uint64_t> size = model_.external_files().size(location);
    if (size) return *size;
    if (size.error().kind == ErrorKind::usage) {
      leave_unchecked(size.error().cause);
    } else {
      bad_places_.emplace(location, bad_files_.size());
      bad_files_.push_back({size.error(), {}});
      bad_files_.back().users.add(subject_);
    }
    return std::nullopt;
  }

  void leave_unchecked(std::string_view why) {
    if (unchecked_.count == 0) why_unchecked_ = why;
    unchecked_.add(subject_);
  }

  void check_sparse(const Tensor& whole) {
    const Tensor values = model_.tensor(whole.values);
    const Tensor indices = model_.tensor(whole.indices);
    const bool has_indices =
        indices.type != ElementType::undefined || !indices.dims.empty() || indices.storage != Storage::none;
    part_ = "the list of values of sparse ";
    check_dense(whole.values, values);
    part_ = "the list of indices of sparse ";
    const bool readable = has_indices && check_dense(whole.indices, indices);
    part_ = "sparse ";
    std::string problem{sparse_layout_fault(whole, values, indices, has_indices)};
    if (problem.empty() && readable) problem = check_indices(whole, indices);
    if (!problem.empty()) fault(kinds::sparse_tensor, [&] { return problem; });
  }

  std::string check_indices(const Tensor& whole, const Tensor& indices) {
    // Any number of tensors may share one external range, so reading those would not take linear time.
    if (indices.storage == Storage::external) {
      leave_unchecked("the indices of a sparse tensor are external");
      return {};
    }
    const Result<wire::Bytes> data = model_.data(whole.indices);
    if (!data && data.error().kind == ErrorKind::malformed) return "has indices that do not fit their shape";
    if (!data) {
      leave_unchecked(data.error().cause);
      return {};
    }
    const schema::Sizes flat{static_cast<std::int64_t>(*whole.elements())};
    return sparse_index_fault(*data, indices.dims.size() == 1 ? flat : whole.dims);
  }

  Context& context_;
  const schema::Model& model_;
  Collector& found_;
  Subject subject_;
  std::string_view part_;  // What a message starts with inside a sparse tensor.
  std::vector<BadFile> bad_files_;
  std::unordered_map<std::string_view, std::size_t, wire::TextHash> bad_places_;
  Group unchecked_;
  std::string why_unchecked_;
};

}  // namespace

void check_tensors(Context& context) { TensorChecker{context}.run(); }

}  // namespace onnxlens::analysis::checks
