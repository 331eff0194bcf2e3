#include "core/graph/selection.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "core/graph/enumerate.hpp"
#include "core/graph/families.hpp"
#include "core/graph/files.hpp"
#include "core/graph/placements.hpp"
#include "core/graph/text.hpp"
#include "core/support/error.hpp"

namespace stabcheck {

namespace {

constexpr int max_root_sweep_size = 1000;

// Removes `marker` and what follows from the end of `text`, and returns what followed.
std::optional<std::string> take_suffix(std::string& text, std::string_view marker) {
  const size_t at = text.rfind(marker);
  if (at == std::string::npos) return std::nullopt;
  std::string value = text.substr(at + marker.size());
  text.resize(at);
  return value;
}

class GraphSelector {
 public:
  GraphSelector(const std::string& argument, Landmarks landmarks, GraphChoices choices, Budget* budget)
      : argument_(argument),
        source_(argument),
        landmarks_(landmarks),
        choices_(std::move(choices)),
        budget_(budget) {
    if (source_.rfind("@root=") > source_.rfind("@ids=")) take_root();  // they come in either order
    choices_.ids = take_suffix(source_, "@ids=").value_or(choices_.ids);
    take_root();
  }

  std::vector<Graph> select() && {
    const std::string family = source_.substr(0, source_.find(':'));
    const bool has_size = family != source_;
    exhaustive_ = has_size && (family == "connected" || family == "trees");
    if (exhaustive_) {
      add_enumerated(family);
    } else if (has_size && family == "edges") {
      place_root(make_graph(source_));
    } else if (has_size && is_graph_family(family)) {
      for (const std::string& member : expand_ranges(source_)) place_root(make_graph(member, budget_));
    } else {
      add_file();
    }
    return std::move(graphs_);
  }

 private:
  [[noreturn]] void refuse(const std::string& problem) const {
    throw InputError(fmt::format("graph {}: {}", excerpt(argument_), problem));
  }

  void take_root() {
    if (auto root = take_suffix(source_, "@root=")) choices_.root = std::move(*root);
  }

  // "grid:2..3x4" gives "grid:2x4" and "grid:3x4".
  std::vector<std::string> expand_ranges(const std::string& text, int ranges_left = 2) const {
    const size_t dots = text.find("..");
    if (dots == std::string::npos || ranges_left == 0) return {text};
    const size_t begin = text.find_last_of(":x", dots) + 1;
    const size_t end = std::min(text.find('x', dots), text.size());
    const auto low = whole_number(text.substr(begin, dots - begin));
    const auto high = whole_number(text.substr(dots + 2, end - dots - 2));
    if (!low || !high || *low < 0 || *low > *high) refuse("expected a range from low to high, such as 3..7");
    const auto last = static_cast<double>(*high);
    const double count = last - static_cast<double>(*low) + 1;
    quota_.check(count, count * (last - count / 2));
    std::vector<std::string> members;
    for (int64_t size = *low; size <= *high; ++size) {
      const std::string member = text.substr(0, begin) + std::to_string(size) + text.substr(end);
      for (std::string& each : expand_ranges(member, ranges_left - 1)) members.push_back(std::move(each));
      quota_.check(static_cast<double>(members.size()), 0);
    }
    return members;
  }

  void add_enumerated(const std::string& family) {
    if (choices_.root.empty()) choices_.root = "all";
    if (choices_.ids.empty()) choices_.ids = "all";
    const int limit = family == "trees" ? max_trees_size : max_connected_size;
    std::vector<int> sizes;
    for (const std::string& member : expand_ranges(source_)) {
      const int64_t size = whole_number(member.substr(family.size() + 1)).value_or(0);
      if (size < 2 || size > limit) {
        refuse(fmt::format("expected a size from 2 to {}; pipe larger graphs from nauty's geng into -g -",
                           limit));
      }
      // The largest size has too many placements, and counting them would take seconds.
      const bool too_many = family == "trees" ? landmarks_.root || landmarks_.tree : sweeps_trees();
      if (size == limit && too_many && choices_.root == "all")
        refuse(fmt::format("with every root that this protocol tells apart, the size can be at most {}",
                           limit - 1));
      sizes.push_back(static_cast<int>(size));
    }
    for (const int size : sizes) {
      for (const Graph& graph : family == "trees" ? trees(size) : connected_graphs(size)) place_root(graph);
    }
  }

  void add_file() {
    std::string path = source_ == "-" ? source_ : (std::filesystem::path(choices_.folder) / source_).string();
    std::optional<std::string> position;
    std::error_code ignored;
    if (source_ != "-" && !std::filesystem::exists(path, ignored)) {
      // What has no look of a path is a misspelt family, and make_graph says so.
      if (source_.substr(0, source_.find(':')).find_first_of("./") == std::string::npos) make_graph(source_);
      std::string shorter = path;
      position = take_suffix(shorter, "@");
      if (position && whole_number(*position)) path = shorter;
    }
    const std::vector<Graph> graphs = read_graph_file(path, budget_);
    if (!position) {
      for (const Graph& graph : graphs) place_root(graph);
      return;
    }
    const int64_t index = whole_number(*position).value_or(0);
    if (index < 1 || index > std::ssize(graphs))
      refuse(fmt::format("the file has graphs 1 to {}", graphs.size()));
    place_root(graphs[index - 1]);
  }

  std::vector<int> chosen_roots(const Graph& graph) const {
    const auto& names = graph.description().node_names;
    if (choices_.root.empty()) return {graph.root()};
    if (choices_.root == "all") {
      if (!landmarks_.root && !landmarks_.tree) return {graph.root()};
      if (graph.size() > max_root_sweep_size) {
        refuse(fmt::format("every root can be tried on at most {} nodes", max_root_sweep_size));
      }
      // Where every search tree follows, roots differ only by their place in the graph.
      return distinct_roots(graph, {.ids = landmarks_.ids && choices_.ids != "all",
                                    .orientation = landmarks_.orientation,
                                    .tree = landmarks_.tree && !sweeps_trees()});
    }
    const auto found = std::find(names.begin(), names.end(), choices_.root);
    if (found == names.end()) {
      refuse(fmt::format("the root {} is not a node; the nodes are {}", excerpt(choices_.root),
                         excerpt(fmt::format("{}", fmt::join(names, ", ")))));
    }
    return {static_cast<int>(found - names.begin())};
  }

  bool sweeps_trees() const { return exhaustive_ && landmarks_.tree && choices_.ids == "all"; }

  void place_root(const Graph& graph) {
    for (const int root : chosen_roots(graph)) {
      const auto suffix = root == graph.root() ? "" : "@root=" + graph.node_name(root);
      std::optional<Graph> rerooted;
      if (root != graph.root()) {
        GraphDescription description = graph.description();
        description.root = root;
        rerooted.emplace(std::move(description));
      }
      const Graph& rooted = rerooted ? *rerooted : graph;
      if (!sweeps_trees()) {
        place_ids(rooted, suffix);
        continue;
      }
      const Landmarks seen{.orientation = landmarks_.orientation, .tree = true};
      for (const Graph& renumbered : distinct_search_trees(rooted, seen)) place_ids(renumbered, suffix);
    }
  }

  void place_ids(const Graph& graph, const std::string& suffix) {
    if (choices_.ids.empty() || (choices_.ids == "all" && !landmarks_.ids)) return add(graph, suffix, {});
    if (choices_.ids != "all") return add(graph, suffix, listed_ids());
    if (graph.size() > IdPlacements::max_size) {
      refuse(fmt::format("every placement of ids can be tried on at most {} nodes", IdPlacements::max_size));
    }
    const IdPlacements placements(graph, landmarks_);
    quota_.check(placements.count(), 0);
    placements.for_each([&](const std::vector<int64_t>& ids) { add(graph, suffix, ids); });
  }

  std::vector<int64_t> listed_ids() const {
    std::vector<int64_t> ids;
    for (const std::string& text : split_trimmed(choices_.ids, ',')) {
      const auto id = whole_number(text);
      if (!id) refuse(fmt::format("ids are 'all' or a list such as 2,0,1, not '{}'", excerpt(choices_.ids)));
      ids.push_back(*id);
    }
    return ids;
  }

  // Empty `ids` keep the graph's own.
  void add(const Graph& graph, std::string suffix, const std::vector<int64_t>& ids) {
    if (budget_ != nullptr) budget_->poll();
    quota_.take(graph.size(), graph.edges().size());
    bytes_ += graph_bytes(graph.size(), static_cast<double>(graph.edges().size()));
    require_memory(budget_, "the graphs", bytes_);
    bool own_ids = ids.empty() || std::ssize(ids) == graph.size();
    for (int p = 0; own_ids && p < std::ssize(ids); ++p) own_ids = ids[p] == graph.id(p);
    if (!own_ids) suffix += fmt::format("@ids={}", fmt::join(ids, ","));
    if (suffix.empty()) return graphs_.push_back(graph);
    GraphDescription description = graph.description();
    description.name += suffix;
    if (!own_ids) description.ids = ids;
    graphs_.emplace_back(std::move(description));
  }

  std::string argument_;
  std::string source_;  // the argument without its root and ids
  Landmarks landmarks_;
  GraphChoices choices_;
  Budget* budget_;
  double bytes_ = 0;  // of all the graphs so far
  bool exhaustive_ = false;
  std::vector<Graph> graphs_;
  GraphQuota quota_{argument_};
};

}  // namespace

std::vector<Graph> select_graphs(const std::string& argument, Landmarks landmarks,
                                 const GraphChoices& choices, Budget* budget) {
  return GraphSelector(argument, landmarks, choices, budget).select();
}

}  // namespace stabcheck
