// From one -g argument to the graphs that it stands for.
#pragma once

#include <string>
#include <vector>

#include "core/graph/graph.hpp"

namespace stabcheck {

struct GraphChoices {
  std::string root;    // --root: a node's name, "all", or empty for the graph's own
  std::string ids;     // --ids: "all", a list such as "2,0,1", or empty for the graph's own
  std::string folder;  // where a relative path starts; empty for the working directory
};

// `argument` is a family's member ("ring:5"), a range ("ring:3..7", "grid:2x2..4"), "connected:N" or
// "trees:N" (also with a range), a file, or "-" for standard input. It may end in "@root=NAME" and
// "@ids=2,0,1", which win over `choices`.
//
// "all" stands for every placement that a protocol which sees `landmarks` can tell apart. It is the
// default for connected:N and trees:N.
//
// Each graph's name() is an argument that selects that graph alone, with its root and ids. (Graphs from
// standard input other than graph6 are the exception.) The result is never empty. Throws InputError, or
// CutShort if the graphs would not fit.
std::vector<Graph> select_graphs(const std::string& argument, Landmarks landmarks = {},
                                 const GraphChoices& choices = {}, Budget* budget = nullptr);

}  // namespace stabcheck
