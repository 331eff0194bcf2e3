// Each protocol is derived from a grammar that is first fitted to its style, graph and variables. The styles
// aim at the reductions, which need symmetry or sparse reading and would never apply to arbitrary protocols.
#include "tests/support/random_protocols.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace stabcheck::testing {
namespace {

struct Network {
  std::string name;
  int nodes;
  int degree;  // the largest
};

enum class Style : uint8_t {
  free,       // anything
  silent,     // values only climb, so that goals are reached and measures are finite
  colours,    // values may be renamed
  counters,   // values may be rotated
  one_way,    // a process reads only its left neighbour or its parent
  commuting,  // a process reads nobody
  program,    // a sequential program over registers
};

class ProtocolWriter {
 public:
  ProtocolWriter(Dice& dice, CaseSize size) : dice_(dice), grammar_(dice), size_(size) {}

  void write(Case& result) {
    using enum Style;
    style_ = dice_.among<Style>({free, free, free, silent, silent, silent, colours, colours, counters,
                                 counters, one_way, one_way, commuting, program});
    draws_ = dice_.percent(40);
    faulty_ = dice_.percent(6);
    choose_network();
    result.graph = network_.name;
    if (network_.nodes <= 3 && dice_.percent(6)) {
      result.settings.crashes = 1;
      room_ /= 2;
      grammar_.add("claim", {"(crashed or [local])", "(not crashed)"});
    }
    add_neighborhood();
    if (style_ == program) {
      result.settings.registers = static_cast<Registers>(dice_.below(3));
      write_program();
    } else {
      declare_variables();
      write_actions();
    }
    write_specification();
    result.text = text_;
  }

  std::string measure(int number) {
    return grammar_.expand(heading("measure", number, "time") + "[counting]\n");
  }

 private:
  void line(const std::string& pattern) { text_ += grammar_.expand(pattern) + "\n"; }
  bool on(const std::string& family) const { return network_.name.starts_with(family); }

  void choose_network() {
    std::vector<Network> networks = {{"path:2", 2, 1}};
    if (style_ != Style::program) {
      networks.insert(networks.end(), {{"path:3", 3, 2},
                                       {"path:3", 3, 2},
                                       {"ring:3", 3, 2},
                                       {"ring:3", 3, 2},
                                       {"ring:4", 4, 2},
                                       {"ring:4", 4, 2},
                                       {"path:4", 4, 2},
                                       {"star:4", 4, 3},
                                       {"complete:4", 4, 3},
                                       {"ring:5", 5, 2},
                                       {"edges:0-1,1-2,2-3,3-1", 4, 3},
                                       {"ring:6", 6, 2},
                                       {"grid:2x3", 6, 3},
                                       {"star:5", 5, 4}});
    }
    if (size_ == CaseSize::large && style_ != Style::program) {
      networks.insert(networks.end(), {{"ring:7", 7, 2},
                                       {"ring:8", 8, 2},
                                       {"path:6", 6, 2},
                                       {"complete:5", 5, 4},
                                       {"hypercube:3", 8, 3},
                                       {"edges:0-1,0-2,1-3,1-4,2-5,2-6", 7, 3}});
    }
    if (size_ == CaseSize::small) std::erase_if(networks, [](const Network& one) { return one.nodes > 4; });
    network_ = dice_.among(networks);
    double configurations = size_ == CaseSize::small ? 70 : 10000;
    if (size_ == CaseSize::medium) configurations = dice_.percent(8) ? 1400 : 270;
    room_ = std::max(2, static_cast<int>(std::pow(configurations, 1.0 / network_.nodes)));
  }

  // [own $] is about the process `$`, [pair $] about it and self, and [simple] and [local] about a
  // neighbourhood.
  void add_neighborhood() {
    const std::string upstream = on("ring")   ? "[pair left]"
                                 : on("path") ? "(left != nil and [pair left])"
                                              : "(not root and [pair parent])";
    const bool anonymous = style_ == Style::colours ? dice_.percent(85) : dice_.percent(55);
    if (style_ == Style::commuting || style_ == Style::program) {
      grammar_.add("near", {"[own]"});
    } else if (style_ == Style::one_way || (style_ == Style::counters && dice_.percent(60))) {
      grammar_.add("near", {upstream});
      if (on("ring")) grammar_.add("copy", {"left.$"});
    } else {
      grammar_.add("near", {"(exists q in nbrs: [pair q])", "(forall q in nbrs: [pair q])",
                            "(exists q in nbrs: [pair q])", "(count(q in nbrs: [pair q]) == 1)",
                            "(forall q in nbrs where [pair q]: [pair q])"});
      if (!anonymous) {
        grammar_.add("near", {dice_.among<std::string>({upstream, "(exists q in children: [pair q])",
                                                        "(exists q in nbrs: (q.id < id and [pair q]))",
                                                        on("ring") ? "[pair right]" : upstream})});
      }
    }
    grammar_.add("simple", {"[own]", "[own]", "[near]", "[near]", "[near]"});
    if (!anonymous) {
      grammar_.add("simple",
                   {dice_.among<std::string>({"(if root then [near] else (not [near]))", "(root or [near])",
                                              "(not root and [near])", "(id % 2 == 0 and [own])"})});
    } else if (dice_.percent(20)) {
      grammar_.add("simple", {"(degree == 1 or [near])"});
    }
    grammar_.add("local", {"[simple]", "[simple]", "[simple]", "([simple] and [simple])",
                           "([simple] or [simple])", "(not [simple])", "([simple] implies [simple])"});
    grammar_.add("guard", {"[local]", "[local]", "[local]", "[local]", "(not Good)", "(not Good)", "(true)"});
  }

  void declare_variables() {
    if (style_ == Style::colours || style_ == Style::counters) declare_symmetric("c");
    for (const char* name : {"x", "y", "z"}) {
      if (!variables_.empty() && (room_ < 2 || dice_.percent(30))) break;
      const int kind = dice_.below(style_ == Style::silent ? 6 : 11);
      if (room_ < 2 || kind < 2) {
        declare_bool(name);
      } else if (kind == 6 && room_ >= 3) {
        declare_enum(name);
      } else if ((kind == 7 || kind == 8) && room_ >= network_.degree + (kind == 8)) {
        declare_pointer(name, kind == 8);
      } else if (kind == 9 && room_ >= 1 << network_.degree && network_.degree <= 2) {
        declare_array(name);
      } else if (kind == 10 && room_ > network_.degree) {
        declare_up_to_degree(name);
      } else {
        declare_integer(name);
      }
    }
  }

  // Each variable adds [own $], [pair $], its assignments [set_@] and its start value [clean_@ $].
  void declare(const std::string& name, const std::string& type, int size) {
    line(fmt::format("var {} : {}", name, type));
    variables_.push_back(name);
    room_ /= size;
  }

  // An empty choice is among the errors of a faulty protocol.
  void add_choices(const std::string& name, const std::string& set, const Texts& filters) {
    for (const std::string& filter : filters) {
      if (dice_.percent(40)) grammar_.add("choose_@", {fmt::format("@ := any v in {}{}", set, filter)}, name);
      if (draws_) grammar_.add("draw_@", {fmt::format("@ := uniform v in {}{}", set, filter)}, name);
    }
    if (faulty_)
      grammar_.add("choose_@", {fmt::format("@ := any v in {} where (v != @ and [simple])", set)}, name);
  }

  void declare_bool(const std::string& name) {
    declare(name, "bool", 2);
    grammar_.add("own", {"($@)", "(not $@)"}, name);
    grammar_.add("pair", {"($.@ == @)", "($.@ != @)", "($.@)", "(not $.@)"}, name);
    grammar_.add("clean_@", {"(not $@)"}, name);
    grammar_.add("low_@", {"(not @)"}, name);
    grammar_.add("set_@", {"@ := true"}, name);
    if (style_ == Style::silent) return;
    grammar_.add("set_@", {"@ := (not @)", "@ := (not @)", "@ := false", "@ := [simple]"}, name);
    add_choices(name, "bool", {""});
  }

  void declare_integer(const std::string& name) {
    const int size = 2 + dice_.below(std::min(room_, 5) - 1);
    const int low = dice_.among<int>({0, 0, 1, -1, -3});
    const int high = low + size - 1;
    const std::string range = fmt::format("{} .. {}", low, high);
    declare(name, range, size);
    for (int value = low; value <= high; ++value) grammar_.add("value_@", {std::to_string(value)}, name);
    grammar_.add("own", {"($@ == [value_@])", "($@ != [value_@])", fmt::format("($@ < {})", high)}, name);
    grammar_.add("pair", {"($.@ == @)", "($.@ != @)", "($.@ > @)", "($.@ <= @)", "($.@ == [value_@])"}, name);
    grammar_.add("clean_@", {fmt::format("($@ == {})", low)}, name);
    grammar_.add("low_@", {fmt::format("(@ < {})", high)}, name);
    grammar_.add("global",
                 {fmt::format("(sum(p in nodes: p.@) > {})", low * network_.nodes + 1),
                  "(max(p in nodes: p.@) == min(p in nodes: p.@))"},
                 name);
    grammar_.add("change", {"(next($@) > $@)"}, name);
    grammar_.add("set_@", {fmt::format("@ := min(@ + 1, {})", high)}, name);
    if (faulty_) {
      grammar_.add("set_@", {"@ := @ + 1"}, name);
      grammar_.add("own", {"(2 div $@ > 0)"}, name);
    }
    if (style_ == Style::silent) return add_choices(name, fmt::format("min(@ + 1, {0}) .. {0}", high), {""});
    grammar_.add("set_@",
                 {"@ := [value_@]", fmt::format("@ := ({0}) + (@ - ({0}) + 1) % {1}", low, size),
                  fmt::format("@ := max(@ - 1, {})", low)},
                 name);
    if (grammar_.has("copy")) grammar_.add("set_@", {"@ := [copy @]", "@ := [copy @]"}, name);
    if (style_ == Style::free)
      grammar_.add("set_@", {"@ := max(q in nbrs: q.@)", "@ := min(q in nbrs: q.@)"}, name);
    add_choices(name, range, {"", " where (v != @)", " where (v <= @)"});
  }

  void declare_up_to_degree(const std::string& name) {
    declare(name, "0 .. degree", network_.degree + 1);
    grammar_.add("own", {"($@ == 0)", "($@ == $degree)"}, name);
    grammar_.add("pair", {"($.@ == @)", "($.@ < @)"}, name);
    grammar_.add("clean_@", {"($@ == 0)"}, name);
    grammar_.add("set_@", {"@ := count(q in nbrs: [pair q])", "@ := (@ + 1) % (degree + 1)"}, name);
    add_choices(name, "0 .. degree", {""});
  }

  void declare_enum(const std::string& name) {
    line(replace_all("enum Kind_@ { A_@, B_@, C_@ }", '@', name));
    declare(name, "Kind_" + name, 3);
    grammar_.add("value_@", {"A_@", "B_@", "C_@"}, name);
    grammar_.add("own", {"($@ == [value_@])", "($@ in {[value_@], [value_@]})"}, name);
    grammar_.add("pair", {"($.@ == @)", "($.@ != [value_@])"}, name);
    grammar_.add("clean_@", {"($@ == A_@)"}, name);
    grammar_.add("set_@",
                 {"@ := [value_@]", "@ := (if @ == A_@ then B_@ else if @ == B_@ then C_@ else A_@)"}, name);
    add_choices(name, "Kind_@", {" where (v != @)"});
  }

  void declare_pointer(const std::string& name, bool optional) {
    declare(name, optional ? "nbr?" : "nbr", network_.degree + optional);
    grammar_.add("own", {optional ? "($@ == nil)" : "($degree > 1)"}, name);
    grammar_.add("pair", {"($.@ == self)", "(@ == $)", "(@ == $ and $.@ != self)"}, name);
    grammar_.add("near", {optional && !faulty_ ? "(@ != nil and [pair @])" : "[pair @]"}, name);
    grammar_.add("clean_@", {optional ? "($@ == nil)" : "($@ != $self)"}, name);
    grammar_.add("set_@", {optional ? "@ := nil" : "skip"}, name);
    grammar_.add("choose_@",
                 {"@ := any v in nbrs",
                  "if (exists q in nbrs: q.@ == self) { @ := any v in nbrs where (v.@ == self) }"},
                 name);
    add_choices(name, "nbrs", {""});
  }

  void declare_array(const std::string& name) {
    declare(name, "array[[nbrs]] of bool", 1 << network_.degree);
    grammar_.add("own", {"($degree > 1)"}, name);
    grammar_.add("pair", {"($ in nbrs and @[[$]])", "($ in nbrs and $.@[[self]] == @[[$]])"}, name);
    grammar_.add("clean_@", {"(forall r in $nbrs: not $@[[r]])"}, name);
    grammar_.add("set_@",
                 {"for r in nbrs { @[[r]] := [pair r] }", "for r in nbrs { @[[r]] := (not @[[r]]) }"}, name);
    grammar_.add("change", {"(exists s in $nbrs: next($@[[s]]) != $@[[s]])"}, name);
    arrays_.push_back(name);
  }

  void declare_symmetric(const std::string& name) {
    const int size = std::max(2, std::min(room_, 3 + dice_.below(2)));
    const std::string range = fmt::format("0 .. {}", size - 1);
    declare(name, range, size);
    grammar_.add("pair", {"($.@ == @)", "($.@ != @)", "($.@ == @)", "($.@ != @)"}, name);
    grammar_.add("own", {"($degree > 1)"}, name);
    grammar_.add("clean_@", {"(forall r in $nbrs: r.@ == $@)", "($@ == 0)"}, name);
    grammar_.add("global",
                 {"(forall p in nodes: forall r in p.nbrs: r.@ != p.@)",
                  "(forall p in nodes: forall r in p.nbrs: r.@ == p.@)"},
                 name);
    // Now and then the symmetry is broken in one place only, which a careless test for it would miss.
    if (dice_.percent(15)) grammar_.add(dice_.among<std::string>({"own", "claim"}), {"($@ == 0)"}, name);
    if (grammar_.has("copy")) grammar_.add("set_@", {"@ := [copy @]", "@ := [copy @]"}, name);
    if (style_ == Style::counters) {
      grammar_.add("pair", {fmt::format("($.@ == (@ + 1) % {})", size)}, name);
      grammar_.add("set_@", {fmt::format("@ := (@ + 1) % {}", size)}, name);
      return;
    }
    const std::string choice = fmt::format("@ := {} v in {}", draws_ ? "uniform" : "any", range);
    grammar_.add(draws_ ? "draw_@" : "choose_@",
                 {choice + " where (v == @ or forall q in nbrs: q.@ != v)", choice + " where (v != @)",
                  choice + " where (exists q in nbrs: q.@ == v)"},
                 name);
  }

  // `any` comes before every draw.
  std::string statements(const std::string& name) {
    Texts forms;
    if (grammar_.has("set_" + name)) {
      forms = {"[set_@]", "[set_@]", "[set_@]"};
      if (style_ != Style::silent)
        forms.insert(forms.end(), {"if [simple] { [set_@] } else { [set_@] }", "[set_@]; [set_@]"});
      if (draws_) {
        forms.insert(forms.end(),
                     {"random { 1/2: [set_@] | 1/2: skip }", "random { 1/3: [set_@] | 2/3: [set_@] }",
                      "random { 1/4: skip | 0: [set_@] | 3/4: [set_@] }"});
      }
    }
    for (const char* rule : {"choose_", "draw_"}) {
      if (grammar_.has(rule + name)) forms.insert(forms.end(), 2, fmt::format("[{}@]", rule));
    }
    if (draws_ && grammar_.has("choose_" + name) && grammar_.has("set_" + name)) {
      forms.emplace_back("[choose_@]; random { 2/5: [set_@] | 3/5: skip }");
    }
    return replace_all(dice_.among(forms), '@', name);
  }

  void write_action(const Texts& writable) {
    const std::string name = fmt::format("Act{}", actions_++);
    const std::string target = dice_.among(writable);
    std::string body = statements(target);
    if (const std::string other = dice_.among(writable); other != target && grammar_.has("set_" + other)) {
      body += fmt::format("; [set_{}]", other);
    }
    const bool climbs = style_ == Style::silent && dice_.percent(92);
    line(fmt::format("action {}: {} -> {}", name, climbs ? "([low_" + target + "] and [guard])" : "[guard]",
                     body));
    grammar_.add("action", {name});
    grammar_.add("counted", {name});
  }

  void write_actions() {
    line("def Good = [local]");
    const bool layered = variables_.size() > 1 && dice_.percent(45);
    const Texts upper(variables_.begin() + layered, variables_.end());
    if (layered) {
      line(dice_.percent(50) ? "layer lower priority {" : "layer lower {");
      for (int count = 1 + dice_.below(2); count > 0; --count) write_action({variables_.front()});
      line("}");
    }
    const bool priority = dice_.percent(20);
    if (priority) line("layer upper priority {");
    for (int count = 1 + dice_.below(layered ? 2 : 3); count > 0; --count) write_action(upper);
    if (priority) line("}");
    for (int count = dice_.percent(30) ? 1 + dice_.below(2) : 0; count > 0; --count) {
      line(fmt::format("env Env{}: [local] -> {}", count, statements(dice_.among(variables_))));
      grammar_.add("action", {fmt::format("Env{}", count)});
    }
    grammar_.add("event", {"($fires([action]))", "($fires([action]))"});
    grammar_.add("claim", {"(enabled([action]))"});
    for (const std::string& name : variables_) {
      if (std::ranges::count(arrays_, name) == 0)
        grammar_.add("change", {"(next($@) != $@)", "(next($@) == $@)"}, name);
    }
  }

  void write_program() {
    line("register R : bool");
    line("private x : bool");
    variables_ = {"R", "x"};
    grammar_.add("clean_R", {"(not $R)"});
    grammar_.add("clean_x", {"(not $x)"});
    grammar_.add("own", {"($x)", "(not $x)", "($R)", "(not $R)"});
    grammar_.add("pair", {"($.R == R)", "($.R)"});
    grammar_.add("access", {"write R := true", "write R := false", "write R := (not x)",
                            "for q in nbrs { read x := q.R }", "for q in nbrs { read x := q.R }"});
    grammar_.add("instruction", {"[access]", "[access]", "if (x) { [access] }", "x := (not x)",
                                 "repeat { for q in nbrs { read x := q.R } } until (not x)"});
    line(dice_.percent(30) ? "program { loop { remainder; [instruction]; Here: [access] } }"
                           : "program { loop { [instruction]; Here: [access] } }");
    line("def Good = [local]");
    grammar_.add("claim", {"(at(Here))", "(not at(Here))", "(at(Here) implies [own])"});
    grammar_.add("change", {"(next($x) != $x)", "(next($R) != $R)"});
  }

  // [state] is about one configuration, and [formula] about a configuration or a step. With an argument they
  // belong to a `for each node`.
  void add_formulas() {
    grammar_.add("claim", {"(Good)", "(Good)", "(Keen)", "[local]", "(enabled)", "(not enabled)",
                           "(Good or not enabled)"});
    grammar_.add("global",
                 {"(forall p in nodes: p.Good)", "(forall p in nodes: p.Good)", "(terminal)", "(terminal)",
                  "(exists p in nodes: p.Keen)", "(forall p in nodes: p.Keen)", "(not terminal)",
                  "(count(p in nodes: p.enabled) == 1)", "(count(p in nodes: p.enabled) <= 1)",
                  "(count(p in nodes: p.Keen) == 1)", "(count(p in nodes: p.Good) >= 2)"});
    if (dice_.percent(10)) grammar_.add("global", {"(exists p in nodes: (p.root and p.Keen))"});
    grammar_.add("state_all", {"[global]", "[global]", "[global]", "([global] or [global])",
                               "([global] and [global])", "(not [global])"});
    grammar_.add("state_each",
                 {"[claim]", "[claim]", "[claim]", "([claim] or [claim])", "([claim] or [global])"});
    grammar_.add("event", {"($moves)", "($moves)", "[change $]"});
    grammar_.add("step_each",
                 {"[event]", "[event]", "[event]", "(not [event])", "([event] or [claim])",
                  "([event] implies next([claim]))", "([event] and [claim])",
                  "(exists r in nbrs: [event r.])", "(moves implies (forall r in nbrs: not r.moves))"});
    grammar_.add("step_all", {"(exists p in nodes: [event p.])", "(forall p in nodes: not [event p.])",
                              "(count(p in nodes: p.moves) < 2)", "([global] implies next([global]))",
                              "(next([global]))", "(terminal or exists p in nodes: [event p.])"});
    grammar_.add("formula", {"[state_$]", "[state_$]", "[state_$]", "[step_$]", "[step_$]"});
    grammar_.add(
        "pattern",
        {"always ([formula $] or [formula $])", "always [formula $]", "closed [state_$]",
         "[state_$] unless [state_$]", "after [formula $] always [formula $]", "eventually [formula $]",
         "eventually [state_$]", "always eventually [formula $]", "eventually always [formula $]",
         "[formula $] leadsto [formula $]", "possibly [state_$]", "reachable ([state_$] and [state_$])"});
    grammar_.add(
        "time", {"until [state_$]", "until ([state_$] or terminal)", "until terminal",
                 "after [formula $] until [formula $]", "after [formula $] until ([formula $] or terminal)"});
    grammar_.add("counting", {"", "", "", ""});
    if (grammar_.has("counted")) {
      grammar_.add("counting", {" counting fires([counted])"});
    }
  }

  // A start formula never fails at run time, and is seldom empty.
  void add_starts() {
    std::string clean;
    for (const std::string& name : variables_)
      clean += fmt::format("{}[clean_{} p.]", clean.empty() ? "" : " and ", name);
    const std::string first = "[clean_" + variables_.front() + " p.]";
    grammar_.add("start",
                 {"(forall p in nodes: (" + clean + "))", "(forall p in nodes: " + first + ")",
                  "(count(p in nodes: " + first + ") >= n - 1)", "(exists p in nodes: " + first + ")",
                  "(forall p in nodes: (p.root or " + first + "))"});
    if (!faulty_) grammar_.add("start", {"(exists p in nodes: (p.Good or " + first + "))"});
    grammar_.add("from", {"", "", "", "", "", "", "", "", " from [start]", " from [start]",
                          " from within 1 of [start]"});
  }

  void write_specification() {
    line("def Keen = [local]");
    add_formulas();
    add_starts();
    if (dice_.percent(35)) line("init: [start]");
    for (int i = dice_.among<int>({1, 4, 6, 6}); i > 0; --i) line(heading("property", i, "pattern"));
  }

  std::string heading(const char* word, int number, const char* body) {
    const bool each = dice_.percent(45);
    return fmt::format("{} {}{}{}[from]: [{} {}]", word, body, number, each ? " for each node" : "", body,
                       each ? "each" : "all");
  }

  Dice& dice_;
  Grammar grammar_;
  CaseSize size_;
  Style style_ = Style::free;
  bool draws_ = false;
  bool faulty_ = false;  // it may have run-time errors
  Network network_;
  int room_ = 0;  // how many more local states a process may have, as a factor
  Texts variables_;
  Texts arrays_;
  int actions_ = 0;
  std::string text_;
};

}  // namespace

std::function<std::string(int)> write_random_protocol(Dice& dice, CaseSize size, Case& result) {
  ProtocolWriter writer(dice, size);
  writer.write(result);
  return [writer](int number) mutable { return writer.measure(number); };
}

}  // namespace stabcheck::testing
