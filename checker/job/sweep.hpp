// Runs tasks within one budget: the small ones side by side, then the large ones, each on all threads.
#pragma once

#include <atomic>
#include <string>
#include <vector>

#include "checker/job/answer.hpp"

namespace stabcheck::tool {

// For the progress line, which another thread draws.
struct Tally {
  std::atomic<size_t> total = 0;
  std::atomic<size_t> done = 0;
  std::atomic<size_t> resumed = 0;
  std::atomic<bool> certifying = false;  // `done` then counts afresh
};

struct SweepOptions {
  std::string resume_folder;   // empty: keep nothing
  bool keep_going = false;     // after a run-time error of a protocol; otherwise it throws InputError
  Cluster* cluster = nullptr;  // of which this is rank 0
};

// The results are in the order of the tasks. Runs in the caller's TBB arena.
std::vector<Solved> run_tasks(std::vector<Task> tasks, const SweepOptions& options, Budget& budget,
                              Tally& tally);

// Whether it cannot keep many threads busy.
bool is_small(const Task& task);

// Throws InputError if the protocol had a run-time error. `tasks`: how many there are in all.
void raise_error(const Solved& solved, size_t tasks);

// Whether the time is up, or the user has interrupted.
bool is_spent(const Budget& budget);

}  // namespace stabcheck::tool
