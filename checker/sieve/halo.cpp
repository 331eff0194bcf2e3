#include "checker/sieve/halo.hpp"

#include <algorithm>

#include "core/support/bytes.hpp"

namespace stabcheck {
namespace {

using BlockWords = std::array<uint64_t, size_t{most_chunks} * chunk_words>;

// Most blocks empty out as a fixpoint goes on, so only the chunks that hold something travel.
void write_block(std::string& message, const uint64_t* words, size_t count) {
  alignas(64) BlockWords copy;
  const Chunks occupied = intersect(copy.data(), words, words, chunks_of(count));
  message.append(reinterpret_cast<const char*>(&occupied), sizeof occupied);
  for_each_chunk(occupied, [&](size_t first) {
    message.append(reinterpret_cast<const char*>(words + first), chunk_words * sizeof(uint64_t));
  });
}

void read_block(ByteReader& reader, uint64_t* words, size_t count) {
  std::fill_n(words, count, 0);
  Chunks occupied = 0;
  reader.copy_to(&occupied, sizeof occupied);
  for_each_chunk(occupied,
                 [&](size_t first) { reader.copy_to(words + first, chunk_words * sizeof(uint64_t)); });
}

}  // namespace

void Halo::reads(std::initializer_list<const KeySet*> sets, BlockVersions* versions,
                 const BlockOrbits* orbits) {
  for (const KeySet* set : sets) {
    // Only the room for borrowed blocks is written, which is no part of the set.
    if (set != nullptr) read_.push_back(const_cast<uint64_t*>(set->words()));
  }
  versions_ = versions;
  orbits_ = orbits;
}

void Halo::writes(KeySet& set, std::function<void(uint64_t)> on_change) {
  written_ = set.words();
  on_change_ = std::move(on_change);
}

void Halo::renew() {
  ++loan_;
  needed_ = 0;
  missing_.clear();
  if (is_written()) cell_of_.clear();
}

size_t Halo::vacate_cell() {
  do {
    oldest_ = (oldest_ + 1) % cells_.size();
  } while (cells_[oldest_].loan == loan_);
  const auto tenant = cell_of_.find(cells_[oldest_].block);
  if (tenant != cell_of_.end() && tenant->second == oldest_) cell_of_.erase(tenant);
  return oldest_;
}

bool Halo::admit(std::span<const uint64_t> blocks) {
  if (needed_ + blocks.size() > cells_.size()) return false;
  for (const uint64_t block : blocks) {
    const bool is_new = !cell_of_.contains(block);
    if (is_new) cell_of_.emplace(block, vacate_cell());
    const size_t number = cell_of_.at(block);
    Cell& cell = cells_[number];
    if (cell.loan == loan_) continue;
    cell.block = block;
    cell.loan = loan_;
    ++needed_;
    if (is_new || is_stale(cell)) missing_.push_back(number);
  }
  return true;
}

void Halo::write_returns(std::vector<std::string>& messages) const {
  if (!is_written()) return;
  for (const size_t cell : missing_) {
    std::string& message = messages[lender(cell)];
    message += to_bytes(cells_[cell].block);
    write_block(message, words_at(written_, slice_->count + cell), slice_->words);
  }
}

void Halo::take_returns(std::string_view message) {
  alignas(64) BlockWords added;
  for (ByteReader reader{message}; !reader.bytes.empty();) {
    const uint64_t place = slice_->place(reader.next<uint64_t>());
    read_block(reader, added.data(), slice_->words);
    uint64_t* words = words_at(written_, place);
    unite(words, words, added.data(), chunks_of(slice_->words));
    on_change_(place);
  }
}

void Halo::write_requests(std::vector<std::string>& messages) const {
  if (is_written()) return;
  for (const size_t cell : missing_) messages[lender(cell)] += to_bytes(cells_[cell].block);
}

void Halo::lend_and_borrow(std::span<const std::string_view> requests, bool fills) {
  std::vector<std::string> loans(slice_->ranks);
  for (int rank = 0; rank < slice_->ranks; ++rank) {
    loans[rank].reserve(requests[rank].size() * read_.size() * (slice_->words + 1));
    for (ByteReader reader{requests[rank]}; !reader.bytes.empty();) {
      const auto block = reader.next<uint64_t>();
      for (uint64_t* set : read_) {
        const uint64_t* words = words_at(set, slice_->place(origin(block)));
        write_block(loans[rank], has_orbits() ? orbits_->image(block, words) : words, slice_->words);
      }
    }
  }
  const std::vector<std::string> replies = slice_->cluster->exchange(loans);
  if (!fills) return;
  std::vector<ByteReader> readers;
  for (const std::string& reply : replies) readers.push_back({reply});
  for (const size_t cell : missing_) {
    cells_[cell].version = version(cells_[cell]);
    for (uint64_t* set : read_)
      read_block(readers[lender(cell)], words_at(set, slice_->count + cell), slice_->words);
  }
}

void Halo::serve(std::span<const std::string_view> messages, bool any_borrows, bool fills) {
  if (is_written()) {
    for (const std::string_view message : messages) take_returns(message);
    if (!fills) return;
    for (const size_t cell : missing_)
      std::fill_n(words_at(written_, slice_->count + cell), slice_->words, 0);
  } else if (any_borrows) {
    lend_and_borrow(messages, fills);
  }
}

}  // namespace stabcheck
