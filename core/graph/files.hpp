// Graph files: DOT, GraphML, graph6 and edge lists.
#pragma once

#include <string>
#include <vector>

#include "core/graph/graph.hpp"

namespace stabcheck {

inline constexpr size_t max_graph_file_bytes = size_t{64} << 20;

// The graphs in a file's text, one or more. The content tells the format. `path` is for names and messages:
// a graph is named "path", or "path@3" if it is the third of several. graph6 from "-" is named "edges:...".
// Throws InputError. Thread-safe.
std::vector<Graph> parse_graph_file(std::string text, const std::string& path);

// Likewise. "-" is standard input, which is read once and remembered. Throws CutShort if it would not fit.
std::vector<Graph> read_graph_file(const std::string& path, Budget* budget = nullptr);

}  // namespace stabcheck
