#include "core/graph/families.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <unordered_map>

#include "core/graph/text.hpp"
#include "core/support/error.hpp"

namespace stabcheck {

namespace {

// "grid:2x3", taken apart.
struct FamilyMember {
  std::string name;
  std::string argument;
  Budget* budget;

  [[noreturn]] void refuse(const std::string& problem) const {
    throw InputError(fmt::format("graph {}: {}", excerpt(name), problem));
  }

  int number(const std::string& text, int least) const {
    if (text.empty() || text.find_first_not_of("0123456789") != std::string::npos) {
      refuse(fmt::format("expected a whole number, found '{}'", excerpt(text)));
    }
    const int64_t value = whole_number(text).value_or(INT64_MAX);
    check_graph_size(name, static_cast<double>(value), 0);
    if (value < least) refuse(fmt::format("the size must be at least {}", least));
    return static_cast<int>(value);
  }
};

GraphDescription numbered_nodes(const FamilyMember& member, double nodes, double edges) {
  check_graph_size(member.name, nodes, edges);
  require_memory(member.budget, "the graph", graph_bytes(nodes, edges));
  GraphDescription graph{.name = member.name};
  for (int p = 0; p < nodes; ++p) graph.node_names.push_back(std::to_string(p));
  return graph;
}

GraphDescription lattice(const FamilyMember& member, int rows, int columns, bool wrap) {
  const double size = static_cast<double>(rows) * columns;
  GraphDescription graph = numbered_nodes(member, size, 2 * size);
  for (int p = 0; p < rows * columns; ++p) {
    const int row = p / columns;
    const int column = p % columns;
    // Along a side of one or two, wrapping adds no new edge.
    if (column + 1 < columns || (wrap && columns > 2)) {
      graph.edges.emplace_back(p, row * columns + (column + 1) % columns);
    }
    if (row + 1 < rows || (wrap && rows > 2))
      graph.edges.emplace_back(p, (row + 1) % rows * columns + column);
  }
  return graph;
}

GraphDescription plane_lattice(const FamilyMember& member, bool wrap) {
  const auto sides = split_trimmed(member.argument, 'x');
  if (sides.size() != 2) member.refuse("expected rows and columns, such as 2x3");
  return lattice(member, member.number(sides[0], 1), member.number(sides[1], 1), wrap);
}

GraphDescription path_family(const FamilyMember& member) {
  return lattice(member, 1, member.number(member.argument, 2), false);
}

GraphDescription ring_family(const FamilyMember& member) {
  if (member.argument == "2") member.refuse("a ring has at least 3 nodes; two joined nodes are path:2");
  return lattice(member, 1, member.number(member.argument, 3), true);
}

GraphDescription star_family(const FamilyMember& member) {
  const int size = member.number(member.argument, 2);
  GraphDescription graph = numbered_nodes(member, size, size);
  for (int p = 1; p < size; ++p) graph.edges.emplace_back(0, p);
  return graph;
}

GraphDescription complete_family(const FamilyMember& member) {
  const int size = member.number(member.argument, 2);
  GraphDescription graph = numbered_nodes(member, size, size / 2.0 * (size - 1));
  for (int p = 0; p < size; ++p) {
    for (int q = p + 1; q < size; ++q) graph.edges.emplace_back(p, q);
  }
  return graph;
}

GraphDescription hypercube_family(const FamilyMember& member) {
  const int dimension = member.number(member.argument, 1);
  const double size = std::exp2(dimension);
  GraphDescription graph = numbered_nodes(member, size, size * dimension / 2);
  for (int p = 0; p < size; ++p) {
    for (int bit = 1; bit < size; bit *= 2) {
      if ((p & bit) == 0) graph.edges.emplace_back(p, p | bit);
    }
  }
  return graph;
}

// Nodes that are called 0 to n - 1 keep those numbers, in whatever order they appear.
void number_by_name(GraphDescription& graph) {
  std::vector<int> number;
  for (const std::string& name : graph.node_names) {
    const int64_t value = whole_number(name).value_or(-1);
    if (value < 0 || value >= std::ssize(graph.node_names) || std::to_string(value) != name) return;
    number.push_back(static_cast<int>(value));
  }
  for (Edge& edge : graph.edges) edge = {number[edge.first], number[edge.second]};
  for (const int p : number) graph.node_names[p] = std::to_string(p);
}

GraphDescription edges_family(const FamilyMember& member) {
  GraphDescription graph{.name = member.name};
  std::unordered_map<std::string, int> numbers;
  const auto node = [&](const std::string& name) {
    const auto [at, fresh] = numbers.emplace(name, numbers.size());
    if (fresh) graph.node_names.push_back(name);
    return at->second;
  };
  for (const std::string& edge : split_trimmed(member.argument, ',')) {
    const auto ends = split_trimmed(edge, '-');
    if (ends.size() != 2 || ends[0].empty() || ends[1].empty()) {
      member.refuse(fmt::format("expected an edge such as 0-1, found '{}'", excerpt(edge)));
    }
    graph.edges.push_back({node(ends[0]), node(ends[1])});  // braces keep the order of evaluation
  }
  number_by_name(graph);
  return graph;
}

struct Family {
  std::string_view name;
  GraphDescription (*describe)(const FamilyMember&);
};

const Family* find_family(std::string_view name) {
  static constexpr std::array<Family, 8> families{{
      {"path", path_family},
      {"ring", ring_family},
      {"star", star_family},
      {"complete", complete_family},
      {"grid", [](const FamilyMember& member) { return plane_lattice(member, false); }},
      {"torus", [](const FamilyMember& member) { return plane_lattice(member, true); }},
      {"hypercube", hypercube_family},
      {"edges", edges_family},
  }};
  const auto* found =
      std::find_if(families.begin(), families.end(), [&](const Family& f) { return f.name == name; });
  return found == families.end() ? nullptr : found;
}

}  // namespace

bool is_graph_family(const std::string& name) { return find_family(name) != nullptr; }

Graph make_graph(const std::string& specification, Budget* budget) {
  const size_t colon = specification.find(':');
  const Family* family = find_family(specification.substr(0, colon));
  if (family == nullptr || colon == std::string::npos) {
    throw InputError(
        fmt::format("unknown graph '{}': expected path:N, ring:N, star:N, complete:N, grid:RxC, torus:RxC, "
                    "hypercube:D, edges:0-1,1-2, connected:N, trees:N or a file",
                    excerpt(specification)));
  }
  return Graph(family->describe({specification, specification.substr(colon + 1), budget}));
}

GraphDescription describe_edges(int size, std::vector<Edge> edges) {
  GraphDescription graph = numbered_nodes({"edges"}, size, 0);
  for (auto& [p, q] : edges) {
    if (p > q) std::swap(p, q);
  }
  std::sort(edges.begin(), edges.end());
  char separator = ':';
  for (const auto& [p, q] : edges) graph.name += fmt::format("{}{}-{}", std::exchange(separator, ','), p, q);
  graph.edges = std::move(edges);
  return graph;
}

}  // namespace stabcheck
