#include <algorithm>
#include <onnxlens/export/names.hpp>
#include <onnxlens/export/stamp.hpp>
#include <onnxlens/wire/os.hpp>
#include <onnxlens/wire/words.hpp>
#include <thread>

#include "../page_flags.hpp"
#include "../progress.hpp"

namespace onnxlens::cli {
namespace {

Exit check_stamp(const std::string& picture, std::string_view stamp, Console& console) {
  using exporter::Freshness;
  const Result<Freshness> found = exporter::freshness_of(picture, stamp);
  if (!found) return console.fail(found.error(), picture);
  if (*found == Freshness::fresh) return Exit::done;
  console.note(*found == Freshness::missing ? "is missing; draw it without --check"
               : *found == Freshness::stale ? "is stale; draw it again without --check"
                                            : "has no stamp to check, as an older onnxlens drew it or a tool has "
                                              "stripped it; draw it again without --check",
               picture);
  return Exit::no;
}

bool names_picture(const std::string& path) {
  const auto is_extension = [&](const std::string& format) { return lower_case(path).ends_with('.' + format); };
  return exporter::asks_for_page(path, "") || std::ranges::any_of(exporter::picture_format_names(), is_extension);
}

class Draw final : public Command {
 public:
  void declare(Flags& flags) override {
    flags.add("MODEL", "", paths_, "The models");
    flags.add("-o,--output", "FILE", output_,
              "Where the picture goes; its extension gives the format. For several models, a folder");
    std::vector<std::string> formats = exporter::picture_format_names();
    formats.emplace_back("html");
    flags.choice("--format", formats, format_, "Whatever the extension; without -o, to standard output");
    flags.add("--json", json_, "The same as --format json");
    flags.add("--check", check_, "Write nothing, and exit with 1 if the picture at -o is stale");
    flags_.declare(flags);
  }

  Exit run() override {
    if (const Status settled = settle_output(); !settled) return Console{}.fail(settled.error());
    if (const Exit prepared = flags_.prepare(paths_[0]); prepared != Exit::done) return prepared;
    Result<exporter::DrawOptions> options = flags_.options(output_, is_page_ ? "svg" : format_);
    if (!options) return Console{}.fail(options.error());
    options_ = *std::move(options);
    if (to_folder_) return draw_into_folder();
    return is_page_ ? draw_page(paths_[0], output_) : draw_pictures(paths_, output_);
  }

 private:
  Status settle_output() {
    const auto refuse = [](const char* cause) { return Error{ErrorKind::usage, cause}; };
    const bool several = paths_.size() > 1;
    if (json_) format_ = "json";
    if (output_.empty()) {
      if (paths_.size() == 2 && names_picture(paths_[1]))
        return Error{ErrorKind::usage, concat("did you mean `-o ", paths_[1], "`?")};
      if (format_.empty() || format_ == "png" || format_ == "pdf")
        return refuse(several ? "say where the pictures go, as in `-o out/`"
                              : "say where the picture goes, as in `-o model.svg`");
      output_ = "-";
    }
    const bool names_file = output_ == "-" || output_.find('.', output_.rfind('/') + 2) != std::string::npos;
    to_folder_ = output_.ends_with('/') || (output_ != "-" && wire::is_folder(output_)) || (several && !names_file);
    if (to_folder_ && format_.empty()) format_ = "svg";
    is_page_ = exporter::asks_for_page(output_, format_);

    if (several && !to_folder_ && (output_ != "-" || format_ != "json"))
      return refuse("several models need a folder, as in `-o out/`");
    if (to_folder_ && std::ranges::find(paths_, "-") != paths_.end())
      return refuse("standard input has no name for its picture; give -o a file");
    if (check_ && !to_folder_ && wire::is_stream(output_)) return refuse("--check needs the picture's file after -o");
    if (flags_.statistics && !is_page_) return refuse("--stats is for HTML pages");
    return done;
  }

  [[nodiscard]] Exit draw_into_folder() const {
    if (const Status made = check_ ? Status{done} : wire::make_folders(output_); !made)
      return Console{}.fail(made.error(), output_);
    const std::vector<std::string> names = exporter::picture_names(paths_);
    const auto draw = [&](std::size_t at) {
      if (names[at].empty()) return Exit::done;
      const std::string picture = concat(output_, output_.ends_with('/') ? "" : "/", names[at], '.', format_);
      flags_.picture.guard(paths_[at]);
      return is_page_ ? draw_page(paths_[at], picture) : draw_pictures({&paths_[at], 1}, picture);
    };

    ProgressBar bar{ProgressBar::Unit::models};
    const auto show_progress = bar.callback();
    Exit worst = Exit::done;
    std::size_t finished = 0;
    // Each process has a Graphviz of its own, so layouts do not queue, and the guard ends only one picture.
    wire::os::run_in_workers(
        paths_.size(), std::max(std::thread::hardware_concurrency(), 1U),
        [&](std::size_t at) { return static_cast<int>(reporting_no_memory([&] { return draw(at); }, paths_[at])); },
        [&](std::size_t at, wire::os::ExitCode code) {
          if (!code) Console{}.fail({ErrorKind::io, "the process that draws it was killed"}, paths_[at]);
          worst = std::max(worst, code ? static_cast<Exit>(*code) : Exit::file);
          if (show_progress) show_progress(++finished, paths_.size());
        });
    return worst;
  }

  [[nodiscard]] Exit draw_page(const std::string& path, const std::string& output) const {
    const auto use = [&](const std::string& page, Console& console) {
      if (check_) return check_stamp(output, exporter::stamp_in(page), console);
      const Status written = wire::write_file(output, page);
      return written ? Exit::done : console.fail(written.error(), output == "-" ? "standard output" : output);
    };
    return flags_.with_page(path, "", use, output);
  }

  /// Several models can share only standard output, as lines of JSON.
  [[nodiscard]] Exit draw_pictures(std::span<const std::string> paths, const std::string& output) const {
    const auto draw = [&](const schema::Model& model, const std::string& path, Console& console) -> Result<Exit> {
      if (paths.size() > 1) flags_.picture.guard(path);
      Result<exporter::Diagram> diagram = diagram_of(model, options_);
      if (!diagram) return diagram.error();
      if (!check_) return PictureFlags::write(model, path, *std::move(diagram), options_.picture, output, console);
      const Result<exporter::Picture> picture = exporter::Picture::make(*std::move(diagram), options_.picture);
      return picture ? Result<Exit>{check_stamp(output, stamp_of(*picture), console)} : picture.error();
    };
    return flags_.models.for_each(paths, true, draw);
  }

  std::vector<std::string> paths_;
  std::string output_;
  std::string format_;
  bool json_ = false;
  bool check_ = false;
  PageFlags flags_;

  bool to_folder_ = false;
  bool is_page_ = false;
  exporter::DrawOptions options_;
};

}  // namespace

extern const CommandEntry draw_command{"draw", "Draw a model as SVG, PNG, PDF, DOT, Mermaid, JSON or HTML",
                                       "onnxlens draw model.onnx -o model.svg", make_command<Draw>};

}  // namespace onnxlens::cli
