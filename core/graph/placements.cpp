#include "core/graph/placements.hpp"

#include <algorithm>
#include <numeric>
#include <set>

#include "core/graph/automorphisms.hpp"
#include "core/graph/families.hpp"

namespace stabcheck {

namespace {

// The nodes at each distance from the root, but for the farthest, which are nobody's parents.
std::vector<std::vector<int>> parent_layers(const Graph& graph) {
  std::vector<std::vector<int>> layers;
  for (int p = 0; p < graph.size(); ++p) {
    const size_t depth = graph.distance(graph.root(), p);
    layers.resize(std::max(layers.size(), depth + 1));
    layers[depth].push_back(p);
  }
  layers.pop_back();
  return layers;
}

// From each node to those whose parent it may be.
std::vector<Edge> downward_edges(const Graph& graph) {
  std::vector<Edge> downward;
  for (const auto& [p, q] : graph.edges()) {
    const auto descent = graph.distance(graph.root(), q) - graph.distance(graph.root(), p);
    if (descent != 0) downward.push_back(descent > 0 ? Edge(p, q) : Edge(q, p));
  }
  return downward;
}

// Each node's parent, if the nodes had these numbers.
std::vector<int> parents_under(const std::vector<Edge>& downward, const std::vector<int>& number) {
  std::vector<int> parents(number.size(), nil);
  for (const auto& [p, q] : downward) {
    if (parents[q] == nil || number[p] < number[parents[q]]) parents[q] = p;
  }
  return parents;
}

}  // namespace

std::vector<int> distinct_roots(const Graph& graph, Landmarks landmarks) {
  std::vector<int> roots;
  if (landmarks.tree && !graph.is_tree()) {
    // The tree depends on the numbering, so symmetric roots may still differ.
    std::set<std::vector<int>> seen;
    GraphDescription moved = graph.description();
    for (moved.root = 0; moved.root < graph.size(); ++moved.root) {
      if (seen.insert(canonical_form(Graph(moved), landmarks)).second) roots.push_back(moved.root);
    }
    return roots;
  }
  const auto orbits = node_orbits(graph, {.ids = landmarks.ids, .orientation = landmarks.orientation});
  for (int p = 0; p < graph.size(); ++p) {
    if (orbits[p] == p) roots.push_back(p);
  }
  return roots;
}

// Only the order of the numbers within a layer decides who is a parent.
std::vector<Graph> distinct_search_trees(const Graph& graph, Landmarks landmarks) {
  std::vector<Graph> graphs{graph};
  if (graph.is_tree()) return graphs;
  std::set<std::vector<int>> seen{canonical_form(graph, landmarks)};
  const auto layers = parent_layers(graph);
  const std::vector<Edge> downward = downward_edges(graph);
  std::vector<int> number(graph.size());
  std::iota(number.begin(), number.end(), 0);
  std::set<std::vector<int>> tried{parents_under(downward, number)};
  auto shuffled = layers;
  const auto advance = [](std::vector<int>& layer) {
    return std::next_permutation(layer.begin(), layer.end());
  };
  while (std::find_if(shuffled.begin(), shuffled.end(), advance) != shuffled.end()) {
    for (size_t depth = 0; depth < layers.size(); ++depth) {
      for (size_t i = 0; i < layers[depth].size(); ++i) number[layers[depth][i]] = shuffled[depth][i];
    }
    // Most numberings repeat a tree. On a ring they also set the direction.
    if (!tried.insert(parents_under(downward, number)).second && !graph.oriented()) continue;
    std::vector<Edge> edges = graph.edges();
    for (Edge& edge : edges) edge = {number[edge.first], number[edge.second]};
    GraphDescription description = describe_edges(graph.size(), std::move(edges));
    description.root = graph.root();
    Graph renumbered(std::move(description));
    if (seen.insert(canonical_form(renumbered, landmarks)).second) graphs.push_back(std::move(renumbered));
  }
  return graphs;
}

// Exactly one of a class of placements gives each node p the lowest id in p's orbit under the automorphisms
// that fix the nodes before p. Those conditions form a forest, whose linear extensions are the placements.
IdPlacements::IdPlacements(const Graph& graph, Landmarks landmarks) : below_(graph.size(), nil) {
  landmarks.ids = false;
  std::vector<int> fixed;
  for (int p = 0; p < graph.size(); ++p) {
    const std::vector<int> orbits = node_orbits(graph, landmarks, fixed);
    for (int q = p + 1; q < graph.size(); ++q) {
      if (orbits[q] == p) below_[q] = p;
    }
    count_ *= (p + 1.0) / static_cast<double>(std::count(orbits.begin(), orbits.end(), p));
    fixed.push_back(p);
  }
}

void IdPlacements::for_each(const std::function<void(const std::vector<int64_t>&)>& visit) const {
  std::vector<int64_t> ids(below_.size(), nil);
  extend(ids, 0, visit);
}

void IdPlacements::extend(std::vector<int64_t>& ids, int next,
                          const std::function<void(const std::vector<int64_t>&)>& visit) const {
  if (next == std::ssize(ids)) return visit(ids);
  for (size_t p = 0; p < ids.size(); ++p) {
    if (ids[p] != nil || (below_[p] != nil && ids[below_[p]] == nil)) continue;
    ids[p] = next;
    extend(ids, next + 1, visit);
    ids[p] = nil;
  }
}

}  // namespace stabcheck
