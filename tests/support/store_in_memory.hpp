// A checkpoint store that saves after every sweep, and can stop the search at a given save.
#pragma once

#include <algorithm>
#include <map>

#include "checker/checker.hpp"
#include "checker/sieve/checkpoints.hpp"

namespace stabcheck::testing {

struct StoreInMemory {
  StoreInMemory() {
    store.interval = {};
    store.load = [this](const std::string& work, const std::string& part) {
      return saved.contains(work + part) ? std::optional(saved[work + part]) : std::nullopt;
    };
    store.save = [this](const std::string& work, const std::string& part, std::string_view bytes) {
      saved[work + part] = bytes;
      if (++saves == stop_at) throw CutShort("stopped");
    };
  }

  CheckpointStore store;
  std::map<std::string, std::string> saved;
  int saves = 0;
  int stop_at = 0;
};

inline bool was_resumed(const std::vector<Technique>& techniques) {
  return std::ranges::any_of(techniques, [](const Technique& technique) {
    return technique.detail.find("resumed") != std::string::npos;
  });
}

}  // namespace stabcheck::testing
