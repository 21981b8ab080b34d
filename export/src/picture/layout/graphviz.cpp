#include "graphviz.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <mutex>
#include <onnxlens/export/layout.hpp>

#include "../library.hpp"

// These define macros such as MIN and MAX, so they come last.
#include <gvc.h>
#include <gvplugin.h>

namespace onnxlens::exporter {
namespace picture {
namespace {

std::atomic<void (*)(bool)> graphviz_watcher = nullptr;

/// Only the dot plugin is loaded: a full context would load pango and forty libraries with it.
class Graphviz : public Library {
 public:
  Graphviz() : Library(ONNXLENS_LIBRARY_PATH) {}

  Result<std::vector<double>> place(const std::string& text) {
    if (context_ == nullptr) context_ = gvContextPlugins(plugins_.data(), 0);
    // Keeps its messages off standard error. An error may be reported although the layout returns 0.
    const agerrlevel_t level = agseterr(AGMAX);
    agreseterrors();
    Agraph_t* const graph = agmemread(text.c_str());
    std::vector<double> places;
    if (graph != nullptr && gvLayout(context_, graph, "dot") == 0) {
      for (Agnode_t* node = agfstnode(graph); node != nullptr; node = agnxtnode(graph, node))
        places.push_back(ND_coord(node).x);
      gvFreeLayout(context_, graph);
    }
    if (graph != nullptr) agclose(graph);
    const bool failed = agreseterrors() >= AGERR || places.empty();
    agseterr(level);
    if (failed || !std::ranges::all_of(places, [](double x) { return std::isfinite(x); })) {
      return Error{ErrorKind::failed, "Graphviz could not lay out the diagram"};
    }
    return places;
  }

 private:
  ONNXLENS_IMPORT(agclose);
  ONNXLENS_IMPORT(agfstnode);
  ONNXLENS_IMPORT(agmemread);
  ONNXLENS_IMPORT(agnxtnode);
  ONNXLENS_IMPORT(agreseterrors);
  ONNXLENS_IMPORT(agseterr);
  ONNXLENS_IMPORT(gvContextPlugins);
  ONNXLENS_IMPORT(gvFreeLayout);
  ONNXLENS_IMPORT(gvLayout);

  // The context keeps a pointer to this list, and takes from it the symbols that are named so.
  static constexpr const char* plugin_name = "gvplugin_dot_layout_LTX_library";
  std::array<lt_symlist_t, 2> plugins_{{{plugin_name, find<gvplugin_library_t>(plugin_name)}, {nullptr, nullptr}}};
  GVC_t* context_ = nullptr;
};

}  // namespace

Result<std::vector<double>> run_dot(const std::string& graph) {
  static std::mutex turn;
  const std::lock_guard lock{turn};
  static Graphviz graphviz;
  if (const Status loaded = graphviz.status("Graphviz"); !loaded) return loaded.error();
  const auto watcher = graphviz_watcher.load();
  if (watcher != nullptr) watcher(true);
  Result<std::vector<double>> places = graphviz.place(graph);
  if (watcher != nullptr) watcher(false);
  return places;
}

}  // namespace picture

void watch_graphviz(void (*watcher)(bool running)) { picture::graphviz_watcher = watcher; }

}  // namespace onnxlens::exporter
