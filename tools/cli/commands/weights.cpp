#include <algorithm>
#include <onnxlens/analysis/weight_values.hpp>
#include <onnxlens/export/text.hpp>
#include <onnxlens/export/weight_report.hpp>
#include <onnxlens/schema/npy.hpp>
#include <onnxlens/schema/own_files.hpp>

#include "../model_flags.hpp"
#include "../progress.hpp"

namespace onnxlens::cli {
namespace {

class Weights final : public Command {
 public:
  void declare(Flags& flags) override {
    flags.add("MODEL", "", path_, "The model");
    flags.add("--stats", stats_, "Read them: range, mean, deviation, zeros, NaN, and what stands out");
    flags.add("--histogram", histogram_, "The statistics with a histogram");
    flags.add("--bins", "N", bins_, "The bins of the histogram (16)", analysis::most_bins);
    flags.add("--name", "PATTERN", names_, "Print the values of these weights, or take only them; * and ? are wild");
    flags.add("--all", all_, "Print every value of a large weight");
    flags.add("-o,--output", "FILE.npy", output_, "Save the named weight for numpy");
    flags.add("--json", json_, "Print JSON");
    flags.add("--threads", "N", threads_, "Threads for the statistics (the cores, up to 8)", 256);
    models_.declare(flags);
  }

  Exit run() override {
    if (histogram_ && bins_ == 0) bins_ = 16;
    stats_ |= bins_ != 0;
    if (!stats_ && names_.empty() && output_.empty()) models_.skip_payloads();
    if (stats_ && names_.empty()) models_.read_ahead();
    return models_.with(path_, [&](const schema::Model& model, const std::string&, Console& console) -> Result<Exit> {
      const Result<std::vector<TensorId>> weights = analysis::find_weights(model, names_);
      if (!weights) return weights.error();
      const Status status = !output_.empty() ? save(model, *weights, console)
                            : stats_         ? print_statistics(model, *weights, console.out())
                                             : print(model, *weights, console.out());
      if (!status) return status.error();
      return Exit::done;
    });
  }

 private:
  Status print(const schema::Model& model, std::span<const TensorId> weights, exporter::Output& out) const {
    if (!names_.empty()) {
      return json_ ? exporter::write_values_json(out, model, weights)
                   : exporter::write_values_text(out, model, weights, all_);
    }
    (json_ ? exporter::write_weight_list_json : exporter::write_weight_list_text)(out, model, weights);
    return done;
  }

  /// Weights that cannot be read do not stop the rest; the first is the error.
  Status print_statistics(const schema::Model& model, std::span<const TensorId> weights, exporter::Output& out) const {
    const analysis::StatisticsReport report =
        analysis::weight_statistics(model, weights, bins_, {threads_, ProgressBar{}.callback()});
    (json_ ? exporter::write_statistics_json : exporter::write_statistics_text)(out, model, report);
    // Skipping external data on request is no failure.
    const auto failed = std::ranges::find_if(report.weights, [&](const analysis::WeightStatistics& weight) {
      return weight.error && !(models_.no_external() && weight.error->kind == ErrorKind::usage);
    });
    if (failed == report.weights.end()) return done;
    Error error = *failed->error;
    if (error.kind == ErrorKind::usage) error.kind = ErrorKind::io;
    return error;
  }

  Status save(const schema::Model& model, std::span<const TensorId> weights, Console& console) const {
    if (stats_) return Error{ErrorKind::usage, "-o saves values, not statistics; leave out one of them"};
    if (weights.size() != 1) {
      return Error{ErrorKind::usage,
                   concat("-o saves one weight, but there are ", weights.size(), "; pick one with --name")};
    }
    const schema::Tensor tensor = model.tensor(weights[0]);
    if (Status spared = schema::check_spares_model(model, output_); !spared) return spared;
    Status saved = exporter::save_npy(output_, model, weights[0]);
    if (saved && tensor.type != schema::ElementType::string && schema::npy::storable_type(tensor.type) != tensor.type) {
      console.note(concat("saved as ", traits(schema::npy::storable_type(tensor.type)).dtype, ", since numpy has no ",
                          traits(tensor.type).dtype),
                   output_ == "-" ? "standard output" : output_);
    }
    return saved;
  }

  std::string path_;
  bool stats_ = false;
  bool histogram_ = false;
  std::uint32_t bins_ = 0;
  std::vector<std::string> names_;
  bool all_ = false;
  std::string output_;
  bool json_ = false;
  std::uint32_t threads_ = 0;
  ModelFlags models_;
};

}  // namespace

extern const CommandEntry weights_command{"weights", "List the weights, or look inside them",
                                          "onnxlens weights model.onnx --stats", make_command<Weights>};

}  // namespace onnxlens::cli
