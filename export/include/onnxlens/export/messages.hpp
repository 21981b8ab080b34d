#pragma once

#include <onnxlens/analysis/diff.hpp>
#include <onnxlens/schema/model.hpp>
#include <string>
#include <string_view>

// Errors and notes in the words that the command and the Python module share.
namespace onnxlens::exporter {

/// A message as one short line that is safe in a terminal.
std::string message_line(std::string_view message);

/// An error from opening a model, with the option that would help, if one does.
Error with_advice(Error error, const schema::OpenOptions& options);

/// An error from opening `path`, with what may have been meant. It may name other models in that folder.
Error with_guess_at_path(Error error, const std::string& path);

/// For a model that was cut short and opened all the same.
std::string what_arrived(const schema::Model& model);

/// For a diff that has an `unread_reason`.
std::string what_was_unread(const analysis::Diff& diff);

}  // namespace onnxlens::exporter
