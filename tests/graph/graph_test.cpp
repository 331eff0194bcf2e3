#include "core/graph/graph.hpp"

#include <algorithm>
#include <future>
#include <numeric>
#include <set>

#include "core/graph/automorphisms.hpp"
#include "core/graph/families.hpp"
#include "core/graph/files.hpp"
#include "core/graph/selection.hpp"
#include "core/support/error.hpp"
#include "tests/support/catch.hpp"

using namespace stabcheck;

namespace {

const std::string samples = STABCHECK_SOURCE_DIR "/tests/data/graphs/";

using Names = std::vector<std::string>;

template <typename Action>
void expect_refusal(const Action& action, const std::string& part) {
  std::string message;
  try {
    action();
  } catch (const InputError& error) {
    message = error.what();
  }
  INFO("expected '" << part << "' in '" << message << "'");
  CHECK(message.find(part) != std::string::npos);
}

Names names_of(const std::vector<Graph>& graphs) {
  Names names;
  for (const Graph& graph : graphs) names.push_back(graph.name());
  return names;
}

Graph parse_one(const std::string& text) { return parse_graph_file(text, "file").at(0); }

std::set<Permutation> generated_group(const std::vector<Permutation>& generators, int size) {
  std::vector<Permutation> queue{Permutation(size)};
  std::iota(queue[0].begin(), queue[0].end(), 0);
  std::set<Permutation> group{queue[0]};
  for (size_t head = 0; head < queue.size(); ++head) {
    for (const Permutation& generator : generators) {
      Permutation product = queue[head];
      for (int& image : product) image = generator[image];
      if (group.insert(product).second) queue.push_back(product);
    }
  }
  return group;
}

bool preserves(const Graph& graph, Landmarks landmarks, const Permutation& map) {
  const auto image = [&](int p) { return p == nil ? nil : map[p]; };
  for (int p = 0; p < graph.size(); ++p) {
    if (landmarks.ids && map[p] != p) return false;
    if (landmarks.tree && image(graph.parent(p)) != graph.parent(map[p])) return false;
    if (landmarks.orientation && graph.oriented() && image(graph.right(p)) != graph.right(map[p]))
      return false;
  }
  return (!landmarks.root || map[graph.root()] == graph.root()) &&
         std::all_of(graph.edges().begin(), graph.edges().end(),
                     [&](Edge edge) { return graph.adjacent(map[edge.first], map[edge.second]); });
}

}  // namespace

TEST_CASE("families have their sizes, degrees and diameters") {
  struct Row {
    const char* name;
    int nodes, edges, max_degree, diameter;
  };
  for (const Row& row : {Row{"path:2", 2, 1, 1, 1},
                         {"path:100000", 100000, 99999, 2, 99999},
                         {"ring:10001", 10001, 10001, 2, 5000},
                         {"star:5", 5, 4, 4, 2},
                         {"complete:5", 5, 10, 4, 1},
                         {"grid:2x3", 6, 7, 3, 3},
                         {"grid:100x100", 10000, 19800, 4, 198},
                         {"torus:2x3", 6, 9, 3, 2},
                         {"torus:3x4", 12, 24, 4, 3},
                         {"hypercube:3", 8, 12, 3, 3},
                         {"edges:0-1,1-2,2-3,3-1,3-4", 5, 5, 3, 3}}) {
    INFO(row.name);
    const Graph graph = make_graph(row.name);
    CHECK(graph.name() == row.name);
    CHECK(graph.size() == row.nodes);
    CHECK(std::ssize(graph.edges()) == row.edges);
    CHECK(graph.max_degree() == row.max_degree);
    CHECK(graph.diameter() == row.diameter);
  }
  CHECK(make_graph("grid:2x3").neighbors(1) == std::vector{0, 2, 4});
  CHECK(make_graph("edges:2-0,0-1").neighbors(0) == std::vector{1, 2});
  CHECK(make_graph("edges:b-a, a-c").description().node_names == Names{"b", "a", "c"});
}

TEST_CASE("the diameter is the largest distance") {
  for (const Graph& graph : select_graphs("connected:2..6")) {
    int largest = 0;
    for (int p = 0; p < graph.size(); ++p) {
      for (int q = 0; q < p; ++q) largest = std::max(largest, graph.distance(p, q));
    }
    CHECK(graph.diameter() == largest);
  }
}

TEST_CASE("rings and paths are oriented, and the lowest candidate is the parent") {
  const Graph ring = make_graph("ring:6");
  for (int p = 0; p < 6; ++p) {
    CHECK(ring.right(p) == (p + 1) % 6);
    CHECK(ring.left(p) == (p + 5) % 6);
  }
  CHECK(ring.parent(0) == nil);
  CHECK(ring.parent(3) == 2);
  CHECK(ring.children(0) == std::vector{1, 5});
  const Graph path = make_graph("star:3");
  CHECK(std::vector{path.left(1), path.right(1), path.right(0), path.right(2)} ==
        std::vector{nil, 0, 2, nil});
  CHECK_FALSE(make_graph("star:4").oriented());
}

TEST_CASE("generators give exactly the automorphisms that preserve the landmarks") {
  for (const Graph& graph : select_graphs("connected:2..5", {.root = true})) {
    for (int bits = 0; bits < 32; ++bits) {
      const Landmarks landmarks{(bits & 1) != 0, (bits & 2) != 0, (bits & 4) != 0, (bits & 8) != 0};
      const int fixed = (bits & 16) != 0 ? 1 : nil;
      std::set<Permutation> expected;
      Permutation map(graph.size());
      std::iota(map.begin(), map.end(), 0);
      do {
        if (preserves(graph, landmarks, map) && (fixed == nil || map[fixed] == fixed)) expected.insert(map);
      } while (std::next_permutation(map.begin(), map.end()));
      INFO(graph.name() << " landmarks " << bits);
      const std::vector<int> kept = fixed == nil ? std::vector<int>() : std::vector{fixed};
      CHECK(generated_group(automorphism_generators(graph, landmarks, kept), graph.size()) == expected);
    }
  }
}

TEST_CASE("threads may share a graph and nauty") {
  const Graph graph = make_graph("hypercube:5");
  const auto expected = automorphism_generators(graph, {});
  const auto work = [&] {
    bool right = graph.diameter() == 5;
    for (int p = 0; p < 32; ++p) {
      right = right && automorphism_generators(graph, {}) == expected && graph.distance(p, 31 - p) == 5;
    }
    return right;
  };
  auto other = std::async(std::launch::async, work);
  CHECK(work());
  CHECK(other.get());
}

TEST_CASE("sweeps have the known numbers of graphs and placements") {
  const auto counts = [](const std::string& family, int largest, Landmarks landmarks) {
    std::vector<int> result(largest - 1);
    for (const Graph& graph : select_graphs(family + ":2.." + std::to_string(largest), landmarks)) {
      ++result[graph.size() - 2];
    }
    return result;
  };
  CHECK(counts("connected", 7, {}) == std::vector{1, 2, 6, 21, 112, 853});
  CHECK(counts("trees", 9, {}) == std::vector{1, 1, 2, 3, 6, 11, 23, 47});
  // Rooted graphs and trees; labelled graphs; labelled rooted trees, n^(n-1).
  CHECK(counts("connected", 7, {.root = true}) == std::vector{1, 3, 11, 58, 407, 4306});
  CHECK(counts("trees", 7, {.tree = true}) == std::vector{1, 2, 4, 9, 20, 48});
  CHECK(counts("connected", 5, {.ids = true}) == std::vector{1, 4, 38, 728});
  CHECK(counts("trees", 5, {.root = true, .ids = true}) == std::vector{2, 9, 64, 625});
  CHECK(select_graphs("ring:5", {.ids = true}, {.ids = "all"}).size() == 12);
  CHECK(select_graphs("ring:5", {.ids = true, .orientation = true}, {.ids = "all"}).size() == 24);
  CHECK(select_graphs("complete:20", {.ids = true}, {.ids = "all"}).size() == 1);
  CHECK(select_graphs("path:5", {.root = true, .orientation = true}, {.root = "all"}).size() == 5);
  CHECK(select_graphs("path:5", {}, {.root = "all", .ids = "all"}).size() == 1);
}

TEST_CASE("a sweep covers the search tree of every numbering once") {
  const Landmarks tree{.tree = true};
  std::set<std::vector<int>> expected;
  for (const Graph& graph : select_graphs("connected:5", {.ids = true})) {
    std::vector<Edge> edges;
    for (const auto& [p, q] : graph.edges()) edges.emplace_back(graph.id(p), graph.id(q));
    expected.insert(canonical_form(Graph(describe_edges(5, edges)), tree));
  }
  std::multiset<std::vector<int>> swept;
  for (const Graph& graph : select_graphs("connected:5", tree)) swept.insert(canonical_form(graph, tree));
  CHECK(std::equal(swept.begin(), swept.end(), expected.begin(), expected.end()));
}

TEST_CASE(
    "a sweep with too many placements is refused before they are counted, and any obeys the time limit") {
  Budget spent(uint64_t{1} << 30, std::chrono::nanoseconds(1));
  CHECK_THROWS_WITH(select_graphs("connected:2..8", {.tree = true}, {}, &spent),
                    Catch::Contains("at most 7"));
  CHECK_THROWS_WITH(select_graphs("trees:16", {.root = true}, {}, &spent), Catch::Contains("at most 15"));
  CHECK_THROWS_AS(select_graphs("connected:6", {.tree = true}, {}, &spent), CutShort);
}

TEST_CASE("a graph's name selects it again") {
  CHECK(names_of(select_graphs("grid:2x2..3")) == Names{"grid:2x2", "grid:2x3"});
  CHECK(names_of(select_graphs("path:3", {.root = true}, {.root = "all"})) ==
        Names{"path:3", "path:3@root=1"});
  CHECK(names_of(select_graphs("path:3@ids=5,3,4@root=2")) == Names{"path:3@root=2@ids=5,3,4"});
  CHECK(select_graphs("plain.dot", {}, {.folder = samples})[0].name() == samples + "plain.dot");
  CHECK(select_graphs(samples + "simulator.dot@1@root=p3")[0].root() == 2);
  const Landmarks all{.root = true, .ids = true, .tree = true};
  for (const Graph& graph : select_graphs("connected:4", all)) {
    const auto again = select_graphs(graph.name(), all);
    REQUIRE(names_of(again) == Names{graph.name()});
    CHECK(std::set(again[0].edges().begin(), again[0].edges().end()) ==
          std::set(graph.edges().begin(), graph.edges().end()));
    CHECK(again[0].root() == graph.root());
    CHECK(again[0].description().ids == graph.description().ids);
  }
}

TEST_CASE("bad arguments are refused with their cause") {
  const std::vector<std::pair<std::string, std::string>> rows{
      {"complete:100000", "too large"},
      {"hypercube:5000", "too large"},
      {"ring:99999999999999999999", "too large"},
      {"grid:100000x100000", "too large"},
      {"ring:3..900000", "selects too much"},
      {"ring:12@ids=all", "selects too much"},
      {"ring:2", "path:2"},
      {"ring:-3", "whole number"},
      {"ring:7..3", "low to high"},
      {"grid:3", "rows and columns"},
      {"grid:1x1", "two or more nodes"},
      {"rign:4", "unknown graph 'rign:4'"},
      {"missing.dot", "cannot read the file"},
      {"connected:9", "geng"},
      {"edges:0-1,2-3", "from node 0 to node 2"},
      {"edges:0-1,1-1", "node 1 has a self-loop"},
      {"edges:0-1,1-0", "given twice"},
      {"edges:0-1,\x1b[2J", "\\x1b[2J"},
      {"path:3@root=7", "the nodes are 0, 1, 2"},
      {"path:3@ids=1,2", "2 ids for 3 nodes"},
      {"path:3@ids=1,2,1", "nodes 0 and 2 have the same id"},
  };
  for (const auto& row : rows) expect_refusal([&] { select_graphs(row.first, {.ids = true}); }, row.second);
}

TEST_CASE("every sample file is the ring of four, under its own names") {
  const std::vector<std::pair<std::string, Names>> rows{{"both-directions.dot", {"Zoë", "b", "c", "d"}},
                                                        {"editor.graphml", {"n0", "n1", "n2", "n3"}},
                                                        {"nauty.g6", {"0", "1", "2", "3"}},
                                                        {"networkx.edgelist", {"1", "2", "3", "4"}},
                                                        {"plain.dot", {"0", "1", "2", "3"}},
                                                        {"simulator.dot", {"p1", "p2", "p3", "p4"}},
                                                        {"spreadsheet.csv", {"A", "B", "C", "D"}},
                                                        {"subgraphs.dot", {"a", "b", "c", "d"}}};
  for (const auto& [file, clockwise] : rows) {
    INFO(file);
    const Graph graph = select_graphs(samples + file).at(0);
    REQUIRE(graph.is_ring());
    Names names{graph.node_name(0)};
    for (int p = graph.right(0); p != 0; p = graph.right(p)) names.push_back(graph.node_name(p));
    CHECK(names == clockwise);
  }
}

TEST_CASE("files as people save them give the same graph") {
  for (const char* text : {
           "a b\rb c\r",
           "a\tb\t# first\n\n  b   c\t# second\n",
           "```csv\nSource,Target,Remarks\na,b,new\nb,c\n,,checked\n```\n",
           "a b 0.5\nb c 2\n",
           "a -- b\nb -- c\nc -- b",
           "a -> b\nb -> a\nb - c",
           "\"a\", \"b\"\n\"b\",\"c\",,\n",
           "sep=;\nFrom;To;Weight\na;b;0,5\nb;c;1\n",
           "Links of the lab\n,,\nId,TARGET , source\n1,b,a\n,c,b\n",
           "# made by hand\nDiGraph { edge [dir=none] a -> b -> c }",
           R"(<graphml><key id="k" attr.name="label"/><graph><edge source="1" target="2"/>
              <node id="1"><data key="k">a</data></node><node id="2"><data key="k">b</data></node>
              <node id="3"><data key="k">c</data></node><edge source="3" target="2"/></graph></graphml>)",
       }) {
    INFO(text);
    const Graph graph = parse_one(text);
    CHECK(graph.description().node_names == Names{"a", "b", "c"});
    CHECK(graph.edges() == std::vector<Edge>{{0, 1}, {1, 2}});
  }
}

TEST_CASE("files give roots, ids and several graphs") {
  for (const char* text :
       {"graph { a [id=7] b [id=-2 root=true] a -- b }", "graph { root=b; a [ID=7] b [ID=-2] a -- b }",
        R"(<graphml><key id="r" for="node" attr.name="root"><default>false</default></key>
                              <graph><node id="a"><data key="id">7</data></node><edge source="a" target="b"/>
                              <node id="b"><data key="id">-2</data><data key="r">True</data></node></graph></graphml>)"}) {
    INFO(text);
    CHECK(parse_one(text).root() == 1);
    CHECK(parse_one(text).description().ids == std::vector<int64_t>{7, -2});
  }
  CHECK(parse_one("graph { a [id=node1] a -- b }").id(0) == 0);
  CHECK(names_of(parse_graph_file("graph { a -- b } graph { c -- d }", "f")) == Names{"f@1", "f@2"});
  CHECK(names_of(parse_graph_file("BW\r\nBw\r\n", "-")) == Names{"edges:0-2,1-2", "edges:0-1,0-2,1-2"});
}

TEST_CASE("bad files are refused with their cause, and leave no trace") {
  const std::vector<std::pair<std::string, std::string>> rows{
      {"digraph { a -> b; b -> a; b -> c }", "from b to c goes one way"},
      {"graph { a -- b; b -- b }", "node b has a self-loop"},
      {"graph { a -- b; c }", "from node a to node c"},
      {"graph {\n a -- b\n a -> c }", "line 3"},
      {"graph { a -- b } junk", "syntax error"},
      {"graph { a -- \"b }", "syntax error"},
      {"graph { a -- b /* }", "syntax error"},
      {"graph { 1a -- b }", "1a"},
      {"graph { a [root=true] b [root=1] a -- b }", "both a and b"},
      {"graph { a [id=1] a -- b }", "node b has no id"},
      {"<graphml>\n<graph>\n<node></graph>", "file:3: bad XML"},
      {"<graphml><graph><node id='a'/><edge source='a' target='z'/></graph></graphml>", "'z' is not a node"},
      {"<svg/>", "not GraphML"},
      {"Cl\nClx", "file:2: the length is wrong"},
      {":Fa@x^", "copyg"},
      {"0 1 3\n1 2\n2 3\n3", "file:2: 2 columns"},
      {"a b\nc", "file:2: expected an edge"},
      {"a,b\nsource,target\nb,c", "file:1: this looks like an edge"},
      {"a,\"b", "quote"},
      {"Zo\xEB b", "not UTF-8"},
      {std::string("a\0 \0b\0", 6), "UTF-16"},
      {"# nothing\n", "no graph"},
  };
  for (const auto& row : rows) {
    INFO(row.first);
    expect_refusal([&] { parse_one(row.first); }, row.second);
    CHECK(parse_one("graph { x -- y }").description().node_names == Names{"x", "y"});
  }
}
