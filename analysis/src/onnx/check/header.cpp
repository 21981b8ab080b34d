// Checks the model's own fields: the IR version, the imports and the metadata.
#include "checks.hpp"

namespace onnxlens::analysis::checks {
namespace {

void check_ir_version(Context& context) {
  const std::int64_t version = context.model.header().ir_version.value_or(0);
  if (version == 0) {
    context.found.add(kinds::ir_version, {}, [] { return "the model states no IR version"; });
  } else if (version < 0 || version > onnx::latest_ir_version()) {
    context.found.add(kinds::ir_version, {}, [&] {
      return concat("the model has IR version ", version, ", but those of onnx ", onnx::standard_release(),
                    " are 1 to ", onnx::latest_ir_version());
    });
  }
}

void check_imports(Context& context) {
  const std::vector<schema::Opset>& opsets = context.model.header().opsets;
  if (opsets.empty() != (context.ir_version() < 3)) {
    context.found.add(kinds::opset_import, {}, [&] {
      return opsets.empty()
                 ? "the model imports no opset"
                 : concat("the model imports opsets, which IR version ", context.ir_version(), " does not have");
    });
  }
  for (const schema::Opset& opset : opsets) {
    const std::int64_t used = context.imports.find(opset.domain, no<FunctionId>)->version;
    const std::optional<std::int64_t> latest = onnx::latest_opset(opset.domain);
    if (used != opset.version) {
      context.found.add(kinds::opset_version, {}, [&] {
        return concat("the model imports ", domain_label(opset.domain), " at both ", opset.version, " and ", used);
      });
    } else if (latest && (used < 1 || used > *latest)) {
      context.found.add(kinds::opset_version, {}, [&] {
        return concat("the model imports ", domain_label(opset.domain), ' ', used, ", but the opsets of onnx ",
                      onnx::standard_release(), " are 1 to ", *latest);
      });
    }
  }
}

void check_metadata(Context& context) {
  NameSet keys;
  for (const schema::Property& entry : context.model.header().metadata) {
    if (keys.insert(entry.key).second) continue;
    context.found.add(kinds::duplicate_metadata, {},
                      [&] { return concat("the metadata has the key ", quote(entry.key), " more than once"); });
  }
}

}  // namespace

void check_header(Context& context) {
  if (const std::uint64_t missing = context.model.header().missing_bytes; missing != 0) {
    context.found.add(kinds::cut_short, {},
                      [&] { return concat("the file is cut short by at least ", counted(missing, "byte")); });
  }
  check_ir_version(context);
  check_imports(context);
  check_metadata(context);
}

}  // namespace onnxlens::analysis::checks
