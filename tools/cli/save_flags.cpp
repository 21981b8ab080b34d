#include "save_flags.hpp"

#include <onnxlens/export/text.hpp>

namespace onnxlens::cli {

void SaveFlags::declare(Flags& flags) {
  flags.section("Writing");
  flags.add("-o,--output", "OUT", output_, "The model to write, which may be the one that is read");
  flags.add("--external", external_, "Move the weights out, to OUT.data");
  flags.add("--inline", inside_, "Move external weights into the model's file");
  models_.declare(flags);
}

bool SaveFlags::writes_standard_output() const { return output_ == "-" || wire::is_same_file(output_, "/dev/stdout"); }

Result<edit::SaveOptions> SaveFlags::options() const {
  using edit::WeightPlace;
  if (output_.empty()) return Error{ErrorKind::usage, "name the model to write with -o"};
  if (output_ == "-" && wire::File::standard_output().is_terminal())
    return Error{ErrorKind::usage, "a model is not text; name a file with -o"};
  if (int{external_} + int{inside_} + int{strip_weights} > 1)
    return Error{ErrorKind::usage, "the weights can go to only one place: --external, --inline or --strip"};
  return edit::SaveOptions{strip_weights ? WeightPlace::stripped
                           : external_   ? WeightPlace::external
                           : inside_     ? WeightPlace::inside
                                         : WeightPlace::keep};
}

Exit SaveFlags::run(const std::string& path, const Change& change, const std::function<void(Console&)>& report) const {
  const Result<edit::SaveOptions> placement = options();
  if (!placement) return Console{}.fail(placement.error());
  const std::string_view output = output_ == "-" ? "standard output" : std::string_view{output_};
  return models_.with(path, [&](const schema::Model& model, const std::string&, Console& console) -> Result<Exit> {
    Result<edit::Plan> plan = edit::Plan::of(model);
    if (!plan) return plan.error();
    if (const Status changed = change(*plan); !changed) {
      const Exit code = console.fail(changed.error(), path);
      return changed.error().kind == ErrorKind::failed ? Exit::no : code;
    }
    const Result<edit::Saved> saved = save(*plan, output_, *placement);
    if (!saved) return console.fail(saved.error(), output);
    if (report) report(console);
    for (const std::vector<std::string>* const notes : {&plan->notes(), &saved->notes}) {
      for (const std::string& note : *notes) console.note(note, output);
    }
    if (!saved->data_files.empty())
      console.note(
          concat(exporter::short_bytes(saved->data_bytes), " of weights are in ", join(saved->data_files, ", ")),
          output);
    return Exit::done;
  });
}

}  // namespace onnxlens::cli
