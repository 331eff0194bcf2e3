#include "core/graph/files.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <boost/locale/encoding_utf.hpp>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <system_error>

#include "core/graph/families.hpp"
#include "core/graph/formats.hpp"
#include "core/graph/nauty.hpp"
#include "core/graph/text.hpp"
#include "core/support/error.hpp"

namespace stabcheck {

namespace {

constexpr std::string_view graph6_header = ">>graph6<<";

[[noreturn]] void refuse_graph_file(const std::string& path, const std::string& problem) {
  throw InputError(fmt::format("graph {}: {}", excerpt(path), problem));
}

std::string read_graph_bytes(FILE* file, const std::string& path, Budget* budget) {
  constexpr double parsed_bytes_per_character = 32;
  std::string bytes;
  std::array<char, 1 << 16> block{};
  while (const size_t count = file == nullptr ? 0 : std::fread(block.data(), 1, block.size(), file)) {
    require_memory(budget, "the graph file", 3 * static_cast<double>(bytes.size()));  // as the string grows
    bytes.append(block.data(), count);
    if (bytes.size() > max_graph_file_bytes) {
      refuse_graph_file(path,
                        fmt::format("the file is larger than the limit, {} MiB", max_graph_file_bytes >> 20));
    }
  }
  if (file == nullptr || std::ferror(file) != 0) {
    refuse_graph_file(path, "cannot read the file: " + std::generic_category().message(errno));
  }
  require_memory(budget, "the graph file", parsed_bytes_per_character * static_cast<double>(bytes.size()));
  return bytes;
}

// UTF-8 with LF line ends and no byte order mark.
std::string plain_graph_text(std::string bytes, const std::string& path) {
  if (bytes.find('\0') != std::string::npos) {
    refuse_graph_file(path, "the file is UTF-16 or not text; save it as UTF-8");
  }
  if (boost::locale::conv::utf_to_utf<char>(bytes) != bytes) {
    refuse_graph_file(path, "the file is not UTF-8; save it as UTF-8");
  }
  if (bytes.starts_with("\xEF\xBB\xBF")) bytes.erase(0, 3);
  std::string text;
  for (size_t i = 0; i < bytes.size(); ++i) {
    if (bytes[i] != '\r' || bytes[i + 1] != '\n') text += bytes[i] == '\r' ? '\n' : bytes[i];
  }
  return text;
}

enum class GraphFormat { dot, graphml, graph6, edge_list };

GraphFormat recognize_graph_format(const std::string& text, const std::string& path) {
  // The first line that is not blank or a comment.
  size_t begin = text.find_first_not_of(" \t\n");
  while (begin != std::string::npos && text[begin] == '#') {
    begin = text.find_first_not_of(" \t\n", text.find('\n', begin));
  }
  if (begin == std::string::npos) refuse_graph_file(path, "the file holds no graph");
  const std::string line = folded(std::string_view(text).substr(begin, text.find('\n', begin) - begin));
  const std::string word = line.substr(0, line.find_first_of(" \t{\"/"));
  const std::string name = folded(path);

  if (line.starts_with('<')) return GraphFormat::graphml;
  const bool keyword = word == "graph" || word == "digraph" || word == "strict";
  if (name.ends_with(".dot") || name.ends_with(".gv") || line.starts_with("/*") || line.starts_with("//") ||
      (keyword && text.find('{') != std::string::npos)) {
    return GraphFormat::dot;
  }
  if (name.ends_with(".csv") || name.ends_with(".tsv")) return GraphFormat::edge_list;
  // graph6 has no separators and no digits.
  const bool one_word_rows = text.find_first_of(",;0123456789") == std::string::npos &&
                             line.find_first_of(" \t") == std::string::npos;
  if (name.ends_with(".g6") || line.starts_with(">>") || line.starts_with(':') || one_word_rows) {
    return GraphFormat::graph6;
  }
  return GraphFormat::edge_list;
}

std::string name_in_file(const std::string& path, size_t index, size_t count) {
  return count == 1 ? path : fmt::format("{}@{}", path, index + 1);
}

std::vector<Graph> read_graph6(const std::string& text, const std::string& path) {
  GraphQuota quota(path);
  std::vector<GraphDescription> found;
  size_t line_number = 0;
  for (size_t begin = 0; begin < text.size();) {
    const size_t end = std::min(text.find('\n', begin), text.size());
    std::string line = trimmed(std::string_view(text).substr(begin, end - begin));
    begin = end + 1;
    ++line_number;
    if (line.starts_with(graph6_header)) line.erase(0, graph6_header.size());
    if (line.empty() || line.starts_with('#')) continue;
    ColoredGraph decoded = decode_graph6(line, fmt::format("{}:{}", excerpt(path), line_number));
    quota.take(decoded.colors.size(), decoded.edges.size());
    found.push_back(describe_edges(static_cast<int>(decoded.colors.size()), std::move(decoded.edges)));
  }
  std::vector<Graph> graphs;
  for (GraphDescription& description : found) {
    if (path != "-") description.name = name_in_file(path, graphs.size(), found.size());
    graphs.emplace_back(std::move(description));
  }
  return graphs;
}

std::vector<Graph> build_graphs(std::vector<GraphBuilder> builders, const std::string& path) {
  GraphQuota quota(path);
  std::vector<Graph> graphs;
  for (GraphBuilder& builder : builders) {
    graphs.push_back(std::move(builder).build(name_in_file(path, graphs.size(), builders.size())));
    quota.take(graphs.back().size(), graphs.back().edges().size());
  }
  return graphs;
}

}  // namespace

std::vector<Graph> parse_graph_file(std::string text, const std::string& path) {
  text = plain_graph_text(std::move(text), path);
  std::vector<Graph> graphs;
  switch (recognize_graph_format(text, path)) {
    case GraphFormat::dot: graphs = build_graphs(read_dot(text, path), path); break;
    case GraphFormat::graphml: graphs = build_graphs(read_graphml(text, path), path); break;
    case GraphFormat::graph6: graphs = read_graph6(text, path); break;
    case GraphFormat::edge_list: graphs.push_back(read_edge_list(text, path).build(path)); break;
  }
  if (graphs.empty()) refuse_graph_file(path, "the file holds no graph");
  return graphs;
}

std::vector<Graph> read_graph_file(const std::string& path, Budget* budget) {
  if (path == "-") {
    static const std::string input = read_graph_bytes(stdin, path, budget);
    return parse_graph_file(input, path);
  }
  const std::unique_ptr<FILE, int (*)(FILE*)> file(std::fopen(path.c_str(), "rb"), std::fclose);
  return parse_graph_file(read_graph_bytes(file.get(), path, budget), path);
}

}  // namespace stabcheck
