// Formulas and move tables for a whole block at a time: diagrams over the slots that a block fixes, whose
// leaves are masks over its lanes. Any number of threads may look things up.
#pragma once

#include <string_view>

#include "checker/sieve/kernels.hpp"
#include "checker/sieve/operation.hpp"

namespace stabcheck {

// A step of one mover, an env step, or the idle step.
struct Single : BlockStep {
  bool is_still() const { return offsets.size() == 1 && lingers; }

  uint64_t action_bits = 0;
  bool is_env = false;
  bool lingers = false;  // some outcome changes nothing
};

// A move that some lanes of a block have in common.
struct BlockMove {
  struct Outcome {
    int64_t shift = 0;             // what it adds to the lane
    SmallVector<Write, 2> writes;  // to the block's slots

    bool operator<(const Outcome& other) const {
      return shift != other.shift ? shift < other.shift : writes < other.writes;
    }
    bool operator==(const Outcome&) const = default;
  };

  Mask lanes;
  uint64_t action_bits = 0;
  SmallVector<Outcome, 1> outcomes;
};

// One actor's moves in a block.
struct BlockMoves {
  std::vector<Single> inner;       // those that write only lane slots
  std::vector<BlockMove> writing;  // the others, whose offsets depend on the block
  size_t outcomes = 0;             // of `writing`
};

class BlockTables {
 public:
  struct Table {
    Diagram<BlockMoves>* diagram = nullptr;
    const Node* root = nullptr;
  };

  BlockTables(Model& model, const Encoding& encoding);

  Model& model() const { return *model_; }
  const Encoding& encoding() const { return *encoding_; }
  size_t words() const { return words_; }  // of a block
  Chunks all_chunks() const { return chunks_of(words_); }

  Mask all_lanes() const { return all_lanes_; }        // without the padding
  Mask lanes_with(int slot, Digit first, Digit last);  // for one thread

  // Of a formula about one configuration. All the words of its masks are valid.
  const Node* predicate(TermRef term) { return predicates_.root(term); }
  Mask mask(const Node* predicate, const Digit* block) { return predicates_.look_up(predicate, block); }

  // The moves on which `filter` holds. It may read the old configuration and what the actor's process does.
  Table table(const Actor& actor, TermRef filter, Rejects rejects);

 private:
  using Words = std::vector<uint64_t>;
  using Groups = std::map<SmallVector<BlockMove::Outcome, 1>, std::pair<Words, uint64_t>>;

  InputRank block_order() const;
  Mask store(const Words& words);
  Mask stripes(uint64_t first, uint64_t width, uint64_t period);
  Mask lanes_with(int slot, Digit digit) { return lanes_with(slot, digit, digit); }
  Mask lanes_where(TermRef term);
  Moves filtered_moves(TermRef entry);
  BlockMoves block_moves(TermRef entry);
  BlockMoves store(const Groups& groups, bool is_env);
  void add_move(const Move& move, std::span<const int> written, const Words& lanes, Groups& groups);

  Model* model_;
  const Encoding* encoding_;
  size_t words_;
  std::vector<int64_t> block_rank_;  // by slot; negative for a lane slot
  InputRank lane_order_;
  std::vector<Digit> lane_digits_;
  tsl::robin_set<std::string_view> stored_;
  tsl::robin_map<uint32_t, Mask> by_term_;
  std::map<std::tuple<int, Digit, Digit>, Mask> by_digit_;
  Mask all_lanes_;
  Diagram<Mask> predicates_;
  Diagram<Moves> lane_moves_;
  Diagram<BlockMoves> block_moves_;
};

}  // namespace stabcheck
