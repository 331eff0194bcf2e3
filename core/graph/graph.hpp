// The network: a simple, undirected, connected graph of two or more nodes, with a root and identifiers.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "core/support/budget.hpp"

namespace stabcheck {

inline constexpr int nil = -1;

using Edge = std::pair<int, int>;

inline constexpr int64_t max_graph_nodes = 1'000'000;
inline constexpr int64_t max_graph_edges = 4'000'000;

// Throws InputError if a graph of this size is past the limits. Call it before building one.
void check_graph_size(const std::string& name, double nodes, double edges);

// The memory for a graph and for the copy that its instance keeps.
inline double graph_bytes(double nodes, double edges) { return 400 * nodes + 64 * edges; }

// Counts the graphs that one argument or file gives, to bound their memory.
class GraphQuota {
 public:
  static constexpr int max_graphs = 200'000;
  static constexpr int max_nodes_and_edges = 8'000'000;

  explicit GraphQuota(std::string name) : name_(std::move(name)) {}

  // Both throw InputError if so many more would be past the limits.
  void check(double graphs, double nodes_and_edges) const;
  void take(size_t nodes, size_t edges);

 private:
  std::string name_;
  double graphs_ = 0;
  double nodes_and_edges_ = 0;
};

// All that defines a graph. A trace stores exactly this.
struct GraphDescription {
  std::string name;                     // as reports show it: "ring:4"
  std::vector<std::string> node_names;  // one for each node
  std::vector<Edge> edges;
  int root = 0;
  std::vector<int64_t> ids;  // empty: each node's number
};

class Graph {
 public:
  // Throws InputError, naming the nodes, unless the graph is simple and connected.
  explicit Graph(GraphDescription description);

  const GraphDescription& description() const { return description_; }
  const std::string& name() const { return description_.name; }
  const std::string& node_name(int p) const { return description_.node_names[p]; }
  int size() const { return static_cast<int>(neighbors_.size()); }
  const std::vector<Edge>& edges() const { return description_.edges; }  // each once, lower node first
  int root() const { return description_.root; }
  int64_t id(int p) const { return description_.ids.empty() ? p : description_.ids[p]; }

  const std::vector<int>& neighbors(int p) const { return neighbors_[p]; }  // ascending
  int degree(int p) const { return static_cast<int>(neighbors_[p].size()); }
  bool adjacent(int p, int q) const;
  int max_degree() const { return max_degree_; }
  // These two are worked out on demand and remembered. Any thread may call them.
  int diameter() const;
  int distance(int p, int q) const;

  bool is_ring() const;
  bool is_tree() const { return static_cast<int>(edges().size()) == size() - 1; }

  // Only a ring or a path is oriented. Past the ends of a path lies nil.
  // Right leads from node 0 of a ring to its lower-numbered neighbour, and away from a path's
  // lower-numbered end.
  bool oriented() const { return !left_.empty(); }
  int left(int p) const { return left_[p]; }
  int right(int p) const { return right_[p]; }

  // The breadth-first tree from the root; the lowest-numbered candidate is the parent.
  int parent(int p) const { return parent_[p]; }
  const std::vector<int>& children(int p) const { return children_[p]; }

 private:
  struct Distances;

  void connect();
  void orient();
  void grow_tree();
  std::vector<int> distances_from(int source) const;
  int find_diameter() const;

  GraphDescription description_;
  std::vector<std::vector<int>> neighbors_;
  std::vector<int> left_;
  std::vector<int> right_;
  std::vector<int> parent_;
  std::vector<std::vector<int>> children_;
  int max_degree_ = 0;
  std::shared_ptr<Distances> distances_;  // copies share it
};

// What a protocol can see of a graph besides its edges.
struct Landmarks {
  bool root = false;
  bool ids = false;
  bool orientation = false;  // left, right
  bool tree = false;         // parent, children
};

}  // namespace stabcheck
