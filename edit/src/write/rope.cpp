#include "rope.hpp"

#include <algorithm>
#include <onnxlens/schema/onnx_encoding.hpp>
#include <onnxlens/wire/copy_hints.hpp>
#include <onnxlens/wire/page_window.hpp>
#include <unordered_set>
#include <utility>

namespace onnxlens::edit {
namespace {

/// Gathers small writes, and cuts large ones into steps.
class PacedOutput {
 public:
  PacedOutput(const wire::File& file, std::uint64_t size) : file_(file) {
    if (size >= sync_step && size <= most_reserved) wire::will_write(file, size);
  }

  [[nodiscard]] bool ok() const { return status_.ok(); }

  void write(std::string_view text) {
    buffer_ += text;
    if (buffer_.size() >= gathered) flush();
  }

  void write(const wire::Bytes& bytes) {
    if (bytes.size() == 0) return;
    if (bytes.size() < gathered / 8) {
      window_.move_to(bytes, bytes.span());
      return write(bytes.text());
    }
    flush();
    // The advice visits each memory area of the mapping, and there may be thousands.
    if (scanned_.insert(bytes.mapping().data()).second) bytes.slice(bytes.mapping()).will_scan();
    for (std::size_t at = 0; at < bytes.size() && ok(); at += step) {
      const wire::ByteSpan part = bytes.span().subspan(at, std::min(step, bytes.size() - at));
      window_.move_to(bytes, part);
      wire::will_copy(part);
      send(wire::as_text(part));
    }
  }

  Status finish() {
    flush();
    return status_;
  }

 private:
  static constexpr std::size_t gathered = 256 << 10;
  static constexpr std::size_t step = wire::PageWindow::reach;
  static constexpr std::size_t sync_step = 8 << 20;
  /// The page cache takes memory in blocks as large as a write, and larger ones are slow to come by.
  static constexpr std::size_t write_size = 256 << 10;
  /// Sizes come from the model, and reserving fills a disk in an instant.
  static constexpr std::uint64_t most_reserved = std::uint64_t{2} << 30;

  void flush() {
    send(buffer_);
    buffer_.clear();
  }

  /// The disk works while the rest is copied, which leaves little for the final sync.
  void send(std::string_view text) {
    while (ok() && !text.empty()) {
      const std::string_view part = text.substr(0, write_size - written_ % write_size);
      status_ = file_.write(part);
      text.remove_prefix(part.size());
      written_ += part.size();
      if (written_ % sync_step == 0) file_.start_sync();
    }
  }

  const wire::File& file_;
  std::string buffer_;
  wire::PageWindow window_;
  std::unordered_set<const std::byte*> scanned_;  // The starts of mappings.
  std::uint64_t written_ = 0;
  Status status_ = done;
};

/// Finds the targets by their addresses, so it needs no knowledge of the messages around them.
class Splicer {
 public:
  using Write = std::function<void(std::size_t, Rope&)>;

  Splicer(const schema::Model& model, std::span<const SpliceTarget> targets, const Write& write, Rope& rope)
      : file_(model.file()), write_(write), rope_(rope) {
    const schema::onnx::Encoding encoding = *schema::onnx::Encoding::of(model);
    for (const SpliceTarget& target : targets) {
      bool first = true;
      for (const wire::ByteSpan part : encoding.tensor(target.tensor)) {
        if (!part.empty()) parts_.push_back({part.data(), target.number, std::exchange(first, false)});
      }
    }
    std::ranges::sort(parts_, {}, &Part::start);
  }

  void add_field(const wire::Reader& field) {
    if (!holds_target(field.field())) return rope_.add(file_, field.field());
    const Rope::OpenField open = rope_.open_field();
    if (const Part& part = parts_[next_]; part.start == field.bytes().data()) {
      if (part.first) write_(part.number, rope_);
      ++next_;
    } else {
      add_message(field.bytes());
    }
    rope_.close_field(open, field.tag());
  }

 private:
  /// Of a tensor that the file gives in several parts, the first gets everything.
  struct Part {
    const std::byte* start;
    std::size_t number;
    bool first;
  };

  [[nodiscard]] bool holds_target(wire::ByteSpan bytes) const {
    return next_ < parts_.size() && parts_[next_].start < bytes.data() + bytes.size();
  }

  void add_message(wire::ByteSpan message) {
    const std::byte* kept = message.data();
    for (wire::Reader reader{message}; holds_target(message) && reader.next();) {
      window_.move_to(file_, reader.field().first(1));
      if (!holds_target(reader.field())) continue;
      rope_.add(file_, {kept, reader.field().data()});
      add_field(reader);
      kept = reader.field().data() + reader.field().size();
    }
    rope_.add(file_, {kept, message.data() + message.size()});
  }

  const wire::Bytes& file_;
  const Write& write_;
  Rope& rope_;
  std::vector<Part> parts_;
  std::size_t next_ = 0;
  wire::PageWindow window_;
};

}  // namespace

void Rope::add(std::string_view text) {
  pieces_.back().text += text;
  size_ += text.size();
}

void Rope::add(const wire::Bytes& file, wire::ByteSpan part) {
  if (part.size() <= 2 * sizeof(Piece)) return add(wire::as_text(part));
  pieces_.push_back({.view = file.slice(part)});
  size_ += part.size();
}

void Rope::add(PayloadPtr payload) {
  size_ += payload->bytes();
  pieces_.push_back({.payload = std::move(payload)});
}

Rope::OpenField Rope::open_field() {
  pieces_.emplace_back();
  return {pieces_.size() - 2, size_};
}

void Rope::close_field(OpenField field, wire::Tag tag) {
  const std::string header = wire::Writer{}.header(tag, size_ - field.size_before).take();
  pieces_[field.piece].text += header;
  size_ += header.size();
}

Status Rope::write_to(const wire::File& file) const {
  PacedOutput output{file, size_};
  for (const Piece& piece : pieces_) {
    output.write(piece.view);
    if (piece.payload) {
      const Result<wire::Bytes> elements = piece.payload->load();
      if (!elements) return elements.error();
      // The length is written already, so any other amount would corrupt the file.
      if (elements->size() != piece.payload->bytes()) return Error{ErrorKind::failed, "a weight changed its size"};
      output.write(*elements);
    }
    output.write(piece.text);
    if (!output.ok()) break;
  }
  return output.finish();
}

std::string Rope::text() const {
  std::string all;
  all.reserve(size_);
  wire::PageWindow window;
  for (const Piece& piece : pieces_) {
    window.move_to(piece.view, piece.view.span());
    append(all, piece.view.text(), piece.text);
  }
  return all;
}

Rope splice(const schema::Model& model, std::span<const Replacement> header, std::span<const SpliceTarget> targets,
            const std::function<void(std::size_t, Rope&)>& write) {
  Rope rope;
  Splicer splicer{model, targets, write, rope};
  patch(
      model.file().span(), header, [&](const wire::Reader& field) { splicer.add_field(field); },
      [&](std::string_view fields) { rope.add(fields); });
  return rope;
}

}  // namespace onnxlens::edit
