#pragma once

#include <functional>
#include <onnxlens/export/page_server.hpp>
#include <string>

#include "page_flags.hpp"

namespace onnxlens::cli {

/// The page of `view --port`, which is made anew whenever the model's files change. It reports its own failures.
class LivePage {
 public:
  LivePage(std::string path, PageFlags& page, exporter::PageServer& server)
      : path_(std::move(path)), page_(page), server_(server) {}

  /// Makes the page of the files as they are now.
  Exit publish();
  /// Answers requests and follows the files. It returns only if the server fails.
  Exit serve();

 private:
  Exit in_child(std::string& text, const std::function<Exit(const wire::File&)>& job) const;
  Exit find_data_files();
  [[nodiscard]] std::string files_state() const;

  std::string path_;
  PageFlags& page_;
  exporter::PageServer& server_;
  std::string data_files_;  ///< Each path is followed by a NUL.
  std::string shown_;       ///< The `files_state` when they were last read.
  std::uint64_t pages_ = 0;
};

}  // namespace onnxlens::cli
