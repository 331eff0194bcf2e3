// The front end's entry points: text -> Protocol -> Instance. All throw InputError.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/language/instance.hpp"
#include "core/support/error.hpp"

namespace stabcheck {

// A parsed protocol with its imports resolved. Immutable, so threads may share it.
using ProtocolPtr = std::shared_ptr<const Protocol>;

// The text of a protocol and of all that it imports: enough to load it again anywhere.
struct Bundle {
  std::vector<SourceFile> files;  // the main file first; an import's name is its file's stem
};

// What can be told of a protocol without a graph.
struct Outline {
  std::string name;                  // the main file's stem
  std::string summary;               // its first comment
  std::optional<std::string> graph;  // the `default`s
  std::optional<std::string> daemon;
  std::optional<std::string> fairness;
  std::vector<std::string> params;
  std::vector<std::string> properties;
  std::vector<std::string> measures;
  std::vector<std::string> missing;  // `require`d and not defined: a specification, not a protocol
  Landmarks landmarks;               // those that it mentions
};

// `name` is a file, "-" for standard input, or a protocol of the built-in library.
ProtocolPtr load(const std::string& name, const std::vector<std::string>& import_folders = {});
ProtocolPtr load_text(const std::string& file_name, const std::string& text);
ProtocolPtr load_bundle(const Bundle& bundle);  // reads no file and not the library

Bundle bundle_of(const Protocol& protocol);
const Outline& outline_of(const Protocol& protocol);

// An `assume` is false. A sweep skips the instance.
class AssumptionBroken : public InputError {
 public:
  using InputError::InputError;
};

// Throws CutShort if the variables would not fit in the budget.
Instance instantiate(const ProtocolPtr& protocol, Graph graph, const Settings& settings = {},
                     Budget* budget = nullptr);

}  // namespace stabcheck
