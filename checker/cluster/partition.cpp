#include "checker/cluster/partition.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "core/language/recipe.hpp"
#include "core/support/parallel.hpp"

namespace stabcheck {
namespace {

using SetId = uint64_t;  // 0 for none
using Words = std::vector<uint64_t>;

// The first few blocks of a range that are not empty, and where to go on.
struct Listing {
  std::vector<std::pair<uint64_t, Words>> blocks;
  uint64_t end = 0;
};

Listing list_blocks(const Slice& slice, const KeySet* set, uint64_t first, uint64_t end) {
  constexpr size_t most = 256;
  Listing listing;
  for (listing.end = first; listing.end < end && listing.blocks.size() < most; ++listing.end) {
    if (set == nullptr) continue;
    const uint64_t* words = set->words() + slice.place(listing.end) * slice.words;
    if (std::any_of(words, words + slice.words, [](uint64_t word) { return word != 0; })) {
      listing.blocks.emplace_back(listing.end, Words(words, words + slice.words));
    }
  }
  return listing;
}

// If `work` fails on one rank, it throws CutShort on all.
uint64_t collectively(Cluster& cluster, const std::function<uint64_t()>& work) {
  try {
    const uint64_t result = work();
    cluster.sum(0);
    return result;
  } catch (const PeerFailed&) {
    throw;
  } catch (const std::exception& failure) {
    const std::string reason = "rank " + std::to_string(cluster.rank()) + ": " + failure.what();
    cluster.give_up(reason);
    throw CutShort(reason);
  }
}

// One rank's slices of the sets. Each is made when an operation first names it.
class Slices {
 public:
  Slices(Model& model, const Encoding& encoding, Cluster& cluster, const CheckpointStore* checkpoints)
      : engine_(model, encoding, &cluster, checkpoints),
        selections_(model.instance().graph, Daemon::central) {}

  const Slice& slice() const { return engine_.slice(); }

  std::string summary() { return engine_.summary(); }

  uint64_t operate(ByteReader order) {
    for (const SetId id : order.next<std::vector<SetId>>()) sets_.erase(id);
    std::array<KeySet*, 4> sets{};
    for (KeySet*& set : sets) {
      const auto id = order.next<SetId>();
      if (id != 0 && !sets_.contains(id)) sets_.emplace(id, engine_.empty_set());
      if (id != 0) set = &sets_.at(id);
    }
    Operation operation = decode_operation(engine_.tables().model().terms(), order.bytes, selections_);
    std::tie(operation.set, operation.among, operation.all, operation.some) = std::tuple_cat(sets);
    return engine_.run(operation);
  }

  Listing list(SetId id, uint64_t first, uint64_t end) const {
    const auto found = sets_.find(id);
    return list_blocks(slice(), found == sets_.end() ? nullptr : &found->second, first, end);
  }

 private:
  BlockEngine engine_;
  Selections selections_;
  std::map<SetId, KeySet> sets_;
};

class Partition final : public Executor {
 public:
  Partition(Model& model, const Encoding& encoding, Cluster& cluster, const CheckpointStore* checkpoints)
      : model_(model), encoding_(encoding), cluster_(cluster), own_(model, encoding, cluster, checkpoints) {
    cluster.send_to_all(
        to_bytes(Order::open_partition, Recipe::of(model.instance()), model.sure(), encoding.layout()));
  }
  Partition(const Partition&) = delete;
  Partition& operator=(const Partition&) = delete;
  ~Partition() override { cluster_.send_to_all(to_bytes(Order::close_partition)); }

  std::string summary() override {
    const std::lock_guard lock(mutex_);
    cluster_.send_to_all(to_bytes(Order::count_bytes));
    const auto bytes =
        static_cast<double>(cluster_.sum(static_cast<int64_t>(std::exchange(cluster_.bytes_exchanged, 0))));
    return fmt::format("{} exchanged, {:.3g} bytes for each configuration{}{}", format_bytes(bytes),
                       bytes / model_.configurations(), own_.summary().empty() ? "" : "; ", own_.summary());
  }

  KeySet empty_set() override { return {encoding_, model_.budget(), std::make_unique<Set>(*this)}; }

  uint64_t run(const Operation& operation) override {
    if (operation.set != nullptr) set_of(operation.set)->forget_blocks();
    return run_on(operation, {id_of(operation.set), id_of(operation.among), id_of(operation.all),
                              id_of(operation.some)});
  }

 private:
  // The blocks that have been looked at stay on rank 0, and changes are made to those copies only.
  class Set final : public KeyStore {
   public:
    explicit Set(Partition& owner)
        : owner_(owner),
          id_(++owner.last_id_),
          block_bits_(owner.encoding_.layout().block_bits),
          memory_(owner.model_.budget(), what) {}
    Set(const Set&) = delete;
    Set& operator=(const Set&) = delete;
    ~Set() override { owner_.dropped_.push_back(id_); }

    SetId id() const {
      if (added_ != 0 || erased_ != 0)
        throw std::logic_error("a set that rank 0 has changed went back to the sieve");
      return id_;
    }
    void forget_blocks() {
      blocks_.clear();
      memory_.resize(0);
    }

    bool contains(Key key) const override {
      const std::lock_guard lock(mutex_);
      const Words& words = block_of(key);
      return !words.empty() && has_bit(words[key % block_bits_ / 64], static_cast<int>(key % 64));
    }
    bool insert(Key key) override { return assign(key, true); }
    bool erase(Key key) override { return assign(key, false); }
    bool is_ordered() const override { return true; }

    uint64_t count() const override {
      return owner_.run_on({Operation::Code::count, nullptr, owner_.model_.terms().yes()}, {0, id_, 0, 0}) +
             added_ - erased_;
    }

    std::unique_ptr<KeyStore> copy() const override {
      auto result = std::make_unique<Set>(owner_);
      owner_.run_on({Operation::Code::add, nullptr, owner_.model_.terms().yes()}, {result->id_, id_, 0, 0});
      if (added_ == 0 && erased_ == 0) return result;
      for (const auto& block : blocks_) result->memory_.grow(bytes_of(block.second));
      std::tie(result->blocks_, result->added_, result->erased_) = std::tie(blocks_, added_, erased_);
      return result;
    }

    void visit(const std::function<Visitor()>& make_visitor,
               const std::function<bool(Key)>& is_past) const override {
      for (uint64_t first = 0; first < owner_.own_.slice().blocks && !is_past(first * block_bits_);) {
        const Listing listing = with_changes(first, owner_.list(id_, first, ~uint64_t{0}));
        parallel_workers(listing.blocks.size(), 1, [&] {
          return [&, visitor = make_visitor()](uint64_t i, uint64_t) {
            const auto& [block, words] = listing.blocks[i];
            visit_bits(block * block_bits_, words, visitor, owner_.model_.budget());
          };
        });
        first = listing.end;
      }
    }

   private:
    static constexpr const char* what = "what is left for rank 0 after trimming";

    static uint64_t bytes_of(const Words& words) { return 96 + words.size() * sizeof(uint64_t); }

    // Empty for a block of zeros.
    Words& block_of(Key key) const {
      const uint64_t block = key / block_bits_;
      if (const auto found = blocks_.find(block); found != blocks_.end()) return found->second;
      Listing listing = owner_.list(id_, block, block + 1);
      Words words = listing.blocks.empty() ? Words() : std::move(listing.blocks[0].second);
      memory_.grow(bytes_of(words));
      return blocks_[block] = std::move(words);
    }

    bool assign(Key key, bool present) {
      const std::lock_guard lock(mutex_);
      Words& words = block_of(key);
      if (words.empty() && !present) return false;
      if (words.empty()) memory_.grow(block_bits_ / 8);
      words.resize(block_bits_ / 64);
      uint64_t& word = words[key % block_bits_ / 64];
      if (has_bit(word, static_cast<int>(key % 64)) == present) return false;
      word ^= bit(static_cast<int>(key % 64));
      ++(present ? added_ : erased_);
      return true;
    }

    Listing with_changes(uint64_t first, Listing listing) const {
      const std::lock_guard lock(mutex_);
      std::erase_if(listing.blocks, [&](const auto& block) { return blocks_.contains(block.first); });
      listing.blocks.insert(listing.blocks.end(), blocks_.lower_bound(first),
                            blocks_.lower_bound(listing.end));
      std::sort(listing.blocks.begin(), listing.blocks.end(),
                [](const auto& a, const auto& b) { return a.first < b.first; });
      return listing;
    }

    Partition& owner_;
    SetId id_;
    uint64_t block_bits_;
    mutable std::mutex mutex_;
    mutable std::map<uint64_t, Words> blocks_;
    mutable Reservation memory_;
    uint64_t added_ = 0;
    uint64_t erased_ = 0;
  };

  static Set* set_of(const KeySet* set) { return &dynamic_cast<Set&>(*set->store()); }
  static SetId id_of(const KeySet* set) { return set == nullptr ? 0 : set_of(set)->id(); }

  uint64_t run_on(const Operation& operation, std::array<SetId, 4> sets) {
    const std::lock_guard lock(mutex_);
    const std::string order = to_bytes(std::exchange(dropped_, {}), sets[0], sets[1], sets[2], sets[3]) +
                              encode_operation(operation);
    cluster_.send_to_all(to_bytes(Order::operate) + order);
    return collectively(cluster_, [&] { return own_.operate({order}); });
  }

  // From one rank: the range ends with its piece at the latest.
  Listing list(SetId id, uint64_t first, uint64_t end) {
    model_.budget().poll();
    const int owner = own_.slice().owner(first);
    end = std::min(end, own_.slice().end_of_piece(first));
    if (owner == 0) return own_.list(id, first, end);
    const std::lock_guard lock(mutex_);
    cluster_.send(owner, to_bytes(Order::list_blocks, id, first, end));
    const std::string reply = cluster_.receive(owner);
    Listing listing;
    ByteReader{reply}(listing.blocks, listing.end);
    return listing;
  }

  Model& model_;
  const Encoding& encoding_;
  Cluster& cluster_;
  Slices own_;
  std::mutex mutex_;  // of the cluster
  SetId last_id_ = 0;
  std::vector<SetId> dropped_;
};

// What a serving rank keeps of one partition.
struct Served {
  Served(ByteReader opening, Cluster& cluster, Budget& budget, const CheckpointStore* checkpoints)
      : instance(opening.next<Recipe>().make()),
        model(instance, opening.next<bool>(), budget),
        encoding(model, opening.next<DenseLayout>()),
        slices(model, encoding, cluster, checkpoints) {}

  Instance instance;
  Model model;
  Encoding encoding;
  Slices slices;
};

}  // namespace

std::unique_ptr<Executor> open_partition(Model& model, const Encoding& encoding, Cluster& cluster,
                                         const CheckpointStore* checkpoints) {
  return std::make_unique<Partition>(model, encoding, cluster, checkpoints);
}

void serve_partition(Cluster& cluster, std::string_view opening, Budget& budget,
                     const CheckpointStore* checkpoints) {
  std::optional<Served> served;  // made inside the first operation, where a failure can be reported
  for (;;) {
    const std::string message = cluster.receive(0);
    ByteReader reader{message};
    const auto order = reader.next<Order>();
    if (order == Order::close_partition) return;
    if (order == Order::count_bytes) {
      cluster.sum(static_cast<int64_t>(std::exchange(cluster.bytes_exchanged, 0)));
      continue;
    }
    if (order == Order::list_blocks) {
      std::array<uint64_t, 3> asked{};
      reader(asked[0], asked[1], asked[2]);
      const Listing listing =
          served ? served->slices.list(asked[0], asked[1], asked[2]) : Listing{{}, asked[2]};
      cluster.send(0, to_bytes(listing.blocks, listing.end));
      continue;
    }
    try {
      collectively(cluster, [&] {
        if (!served) served.emplace(ByteReader{opening}, cluster, budget, checkpoints);
        return served->slices.operate(reader);
      });
    } catch (const CutShort&) {
      continue;  // rank 0 has the reason
    }
  }
}

}  // namespace stabcheck
