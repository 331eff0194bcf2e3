// Elaboration: from a protocol's syntax and a graph to an Instance. Names are resolved, types are checked
// and everything is lowered to the typed tree. Each group of members has a file of its own.
#pragma once

#include <functional>
#include <map>

#include "core/language/locality.hpp"
#include "core/language/protocol.hpp"
#include "core/language/tree.hpp"

namespace stabcheck::lowering {

struct Shape;
struct Term;

// Stands between a program's step and the register of another process that it reads.
using RegisterReader = std::function<const Expr*(const Term& scalar)>;

// What an expression stands for: a value, a set, or a variable or a part of one.
struct Term {
  const Expr* value = nullptr;  // null if there is a shape
  const Shape* shape = nullptr;
  const Expr* process = nullptr;
  std::vector<const Expr*> indices;
  const RegisterReader* reader = nullptr;
  Span span;

  bool is_compound() const;
};

// No place is used twice in a frame, so an expression may be put wherever its bound names are in scope.
struct Frame {
  int places = 0;
};

struct Binding {
  std::string_view name;
  Term term;
  bool in_next = false;
  const Binding* outer = nullptr;
};

struct Scope {
  Frame* frame = nullptr;
  const Binding* names = nullptr;
  const Expr* self = nullptr;  // in a def that is written out at another process
  bool in_next = false;
  const RegisterReader* reader = nullptr;
};

// A declared variable's type, or that of a part of it. Its expressions are about the process that owns
// the variable, with the indices of the enclosing arrays at the first places of their frame.
struct Shape {
  enum class Form : uint8_t { scalar, array, record };

  struct Field {
    std::string_view name;
    const Shape* shape;
  };

  Form form = Form::scalar;
  const syntax::Declaration* declaration = nullptr;  // null for what lowering adds
  const Expr* values = nullptr;                      // a scalar's values, or an array's indices
  const Expr* filter = nullptr;  // of those; the candidate is at the place after the indices
  const Shape* element = nullptr;
  std::vector<Field> fields;

  // Of a scalar.
  int variable = -1;
  std::vector<const Shape*> arrays;  // those that enclose it, outermost first
  std::vector<std::string> name;     // the text before, between and after its indices
  bool or_nil = false;
  const syntax::Expr* initial = nullptr;  // typed when it is needed, since it may read any variable
  Scope initial_scope;
  const syntax::Declaration* symmetric = nullptr;
  const Expr* palette_owner = nullptr;

  // Of a program's counter or control variable. The counter's `values` are those that a crash may leave.
  std::vector<Domain> domains;  // one for each process
  const Expr* rest = nullptr;   // its value in a clean start
};

inline bool Term::is_compound() const { return shape != nullptr && shape->form != Shape::Form::scalar; }

Domain domain_listing(std::vector<Value> values);  // in any order, and perhaps none

class Elaborator {
 public:
  Elaborator(Instance& instance, Budget* budget);

  void run();

 private:
  friend class ProgramLowering;

  using Terms = std::vector<Term>;

  // Counts how deep elaboration is, through defs, params, types and procedures.
  class Descent {
   public:
    Descent(Elaborator& elaborator, Span span);
    Descent(const Descent&) = delete;
    ~Descent() { --elaborator_.depth_; }

   private:
    Elaborator& elaborator_;
  };

  // expressions.cpp
  Scope new_scope(int places = 0);
  int new_place(const Scope& scope, Span span);
  Scope bind(Scope scope, std::string_view name, Term term);
  const Expr* self_of(const Scope& scope, Span span);
  std::string describe(Type type) const;
  Term term(const syntax::Expr& source, const Scope& scope);
  const Expr* value_of(const Term& term);
  const Expr* expression(const syntax::Expr& source, const Scope& scope);
  const Expr* expression(const syntax::Expr& source, const Scope& scope, Type wanted);
  const Expr* scalar(const syntax::Expr& source, const Scope& scope);
  const Expr* number(const syntax::Expr& source, const Scope& scope);
  const Expr* set(const syntax::Expr& source, const Scope& scope);
  const Expr* coerce(const Expr* value, Type wanted);
  void unify(std::span<const Expr*> values);
  const Expr* operation(const syntax::Expr& source, const Scope& scope);
  const Expr* infix(const syntax::Expr& source, const Scope& scope);
  const Expr* calculation(Arithmetic on_integers, const Expr* a, const Expr* b, Span span);
  const Expr* equality(const syntax::Expr& source, const Scope& scope);
  const Expr* membership(const syntax::Expr& source, const Scope& scope);
  const Expr* quantifier(const syntax::Expr& source, const Scope& scope);
  const Expr* let(const syntax::Expr& source, const Scope& scope);
  const Expr* at_every_process(const Expr* local, Span span);

  // A set's elements in turn, under a name.
  struct Selected {
    const Expr* set;
    const Expr* filter;
    int place;
    Scope scope;
  };
  Selected select(const syntax::Selection& selection, const Scope& scope);

  // resolve.cpp
  Term name(const syntax::Expr& use, const Scope& scope);
  Term declared(const Protocol::Symbol& symbol, const syntax::Expr& use, const Expr* owner,
                const Scope& scope);
  static void require_arguments(const syntax::Expr& use, size_t count);
  const Expr* call(const syntax::Declaration& def, const syntax::Expr& use, const Expr* owner,
                   const Scope& scope);
  const Function* function_for(const syntax::Declaration& def, const std::vector<const Expr*>& arguments);
  const Expr* written_out(const syntax::Declaration& def, const Terms& arguments, const Expr* owner,
                          const Scope& scope, Span span);
  const Expr* of_instance(Builtin builtin, const syntax::Expr& use, const Scope& scope);
  const Expr* of_process(Builtin builtin, const syntax::Expr& use, const Expr* process);
  const Expr* built_in_function(Builtin builtin, const syntax::Expr& use, const Scope& scope);
  const Expr* next(const syntax::Expr& use, Scope scope);
  const Expr* reaches(const syntax::Expr& use, const Scope& scope);
  const Expr* of_actions(Op op, const syntax::Expr& use, const Expr* process);
  const Expr* at_label(const syntax::Expr& use, const Expr* process);
  const std::vector<int>& actions_named(const syntax::Name& action) const;

  // shapes.cpp
  struct ShapeContext {
    const syntax::Declaration* declaration;
    std::string_view holder;  // the name that a `where` knows the value by
    std::vector<const Shape*> arrays;
    std::vector<std::string> name;
    const syntax::Expr* initial = nullptr;
    Scope initial_scope;
  };
  void declare_variable(const syntax::Declaration& declaration);
  Shape& shape_of(const syntax::TypeExpr& type, const Scope& scope, ShapeContext context);
  Shape& array_shape(const syntax::TypeExpr& type, const Scope& scope, ShapeContext context);
  Shape& scalar_shape(const syntax::TypeExpr& type, const Scope& scope, const ShapeContext& context);
  void restrict_values(Shape& shape, std::string_view candidate, const syntax::Expr& filter,
                       const Scope& scope, size_t place);
  Shape& add_scalar(const Expr* values, const ShapeContext& context, Variable::Role role);
  Term whole(const Shape* shape, const Expr* process, Span span);
  Term field(Term record, const syntax::Name& name);
  Term element(const syntax::Expr& source, const Scope& scope);
  const Expr* about(const Term& part, const Expr* property, const Expr* candidate = nullptr);
  void require_alike(const Shape& a, const Shape& b, Span span) const;
  Block for_each_scalar(const Terms& parts, const Scope& scope, const std::function<Block(const Terms&)>& act,
                        bool compare_indices = true);
  const Expr* every_scalar(const Terms& parts, const Scope& scope,
                           const std::function<const Expr*(const Terms&)>& test);
  std::pair<const Expr*, const Expr*> values_of(const Term& scalar, const Expr* candidate);
  Statement choose_any(const Expr* target, const Term& like, const Scope& scope, Span span);
  const Expr* initial_value(const Term& scalar);
  const Expr* initial_values(bool only_ghosts, Span span);

  // layout.cpp
  void lay_out_slots();

  // statements.cpp
  Block block(const syntax::Block& source, const Scope& scope);
  Block statement(const syntax::Statement& source, const Scope& scope);
  void count_statement(Span span, int64_t count = 1);
  const syntax::Declaration& procedure_of(const syntax::Expr& call) const;
  Scope scope_of_call(const syntax::Expr& call, const Scope& caller);
  Term target(const syntax::Expr& source, const Scope& scope, bool is_register);
  Block copy(Term to, Term from, const Scope& scope, Span span);
  Block choice(const syntax::Statement& source, const Scope& scope);
  Block each(const syntax::Statement& source, const Scope& scope);

  // crashes.cpp
  void declare_crash_flag();
  const Expr* crashed(const Expr* process, Span span);
  const Expr* fewer_crashed_than(int bound, Span span);
  void add_crash_action();
  void define_crash_action();

  // instantiate.cpp
  void declare_enumerations();
  void read_definitions();
  const Param& param(const syntax::Declaration& declaration);
  static void require_constant(const Expr* value, std::string_view what);
  static void require_no_process(const Expr* value, std::string_view where);
  Param constant(const syntax::Expr& source, std::string_view what);
  void charge(double operations, Span span);
  void check_assumptions();
  void declare_actions();
  void define_behaviour();
  void check_registers() const;
  void define_actions();
  const Expr* formula(const syntax::Expr* source, bool local, std::string_view configuration_word = {});
  Start start_from(const Expr* given, int faults);
  Start start_of(const syntax::Declaration& question);
  void add_property(const syntax::Declaration& declaration);
  void add_measure(const syntax::Declaration& declaration);
  void find_legitimate();

  Instance& instance_;
  Budget* budget_;  // may be null
  const Protocol& protocol_;
  Tree& tree_;
  Span nowhere_;  // for what has no text of its own
  int depth_ = 0;
  bool behaviour_defined_ = false;
  double constant_work_ = 0;
  int64_t statements_ = 0;
  std::deque<Frame> frames_;
  std::deque<Binding> bindings_;
  std::deque<Shape> shapes_;

  std::map<const syntax::Declaration*, int> enumerations_;
  std::map<const syntax::Declaration*, const syntax::Expr*> definitions_;  // -D
  std::map<const syntax::Declaration*, std::optional<Param>> params_;      // nothing while it is computed
  std::map<const syntax::Declaration*, const Shape*> declared_shapes_;
  std::vector<const Shape*> variables_;  // all but the crash flag
  std::vector<const Shape*> scalars_;    // one for each of Instance::variables
  std::map<std::pair<const syntax::Declaration*, std::vector<int>>, const Function*> functions_;
  std::map<std::string, std::vector<int>, std::less<>> actions_;
  std::vector<const syntax::Declaration*> action_sources_;
  LocalityRules rules_;
  const Shape* counter_ = nullptr;
  std::map<std::string_view, std::set<Value>> labels_;  // the counter's values within each
  const Shape* crash_flag_ = nullptr;
  const Expr* ghost_start_ = nullptr;
};

}  // namespace stabcheck::lowering
