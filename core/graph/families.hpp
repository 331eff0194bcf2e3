// Graphs by name.
#pragma once

#include <string>

#include "core/graph/graph.hpp"

namespace stabcheck {

// One graph: "ring:5", "grid:2x3", "edges:0-1,1-2". Throws InputError, or CutShort if it would not fit.
Graph make_graph(const std::string& specification, Budget* budget = nullptr);

// Whether `name` is a family that make_graph knows, such as "ring" or "edges".
bool is_graph_family(const std::string& name);

// The graph on the nodes 0 to size - 1, named "edges:0-1,1-2".
GraphDescription describe_edges(int size, std::vector<Edge> edges);

}  // namespace stabcheck
