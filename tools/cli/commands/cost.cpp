#include <onnxlens/export/cost_report.hpp>

#include "../model_flags.hpp"
#include "../profile_flag.hpp"
#include "../shape_flags.hpp"

namespace onnxlens::cli {
namespace {

class CostCommand final : public Command {
 public:
  void declare(Flags& flags) override {
    flags.add("MODEL", "", path_, "The model");
    flags.choice("--by", {"op", "block", "node"}, by_, "What a row is (op)");
    flags.add("--depth", "N", depth_, "The levels of blocks (3)");
    profile_.declare(flags);
    shapes_.declare(flags);
    flags.add("--json", json_, "Print JSON");
    models_.declare(flags);
  }

  Exit run() override {
    if (const Exit loaded = profile_.load(); loaded != Exit::done) return loaded;
    models_.skip_payloads();
    return models_.with(path_, [&](const schema::Model& model, const std::string&, Console& console) -> Result<Exit> {
      const Result<analysis::ShapeOptions> options = shapes_.options();
      if (!options) return options.error();
      const Result<analysis::CostGrouping> grouping = exporter::cost_grouping_named(by_);
      if (!grouping) return grouping.error();
      const Result<analysis::CostReport> report =
          analysis::report_cost(model, *options, *grouping, depth_, profile_.profile());
      if (!report) return report.error();
      (json_ ? exporter::write_cost_json : exporter::write_cost_text)(console.out(), model, *report);
      return Exit::done;
    });
  }

 private:
  std::string path_;
  std::string by_ = "op";
  std::uint32_t depth_ = 3;
  bool json_ = false;
  ProfileFlag profile_;
  ShapeFlags shapes_;
  ModelFlags models_;
};

}  // namespace

extern const CommandEntry cost_command{"cost", "Count parameters, multiply-accumulates and memory",
                                       "onnxlens cost model.onnx --dim batch=1 --by block", make_command<CostCommand>};

}  // namespace onnxlens::cli
