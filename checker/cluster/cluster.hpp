// The processes of one job, numbered from 0. Rank 0 runs the program and gives orders; the others serve.
// mpi/ implements this with MPI. One thread at a time may use it. A lost rank ends the whole job.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/support/error.hpp"

namespace stabcheck {

// The first byte of each message from rank 0.
enum class Order : uint8_t {
  quit,
  begin,
  solve,
  open_partition,
  operate,
  list_blocks,
  count_bytes,
  close_partition
};

// Another rank has failed in the collective work at hand; what() is its reason.
class PeerFailed : public CutShort {
 public:
  using CutShort::CutShort;
};

class Cluster {
 public:
  Cluster() = default;
  Cluster(const Cluster&) = delete;
  Cluster& operator=(const Cluster&) = delete;
  virtual ~Cluster() = default;

  virtual int rank() const = 0;
  virtual int size() const = 0;
  virtual int ranks_on_this_machine() const = 0;

  virtual void send(int to, const std::string& message) = 0;
  virtual std::string receive(int from) = 0;  // waits without keeping a core busy
  virtual std::optional<int> sender() = 0;    // of a message that is waiting
  void send_to_all(const std::string& message);

  // Collective: entry r goes to rank r, and entry r of the result comes from it.
  virtual std::vector<std::string> exchange(const std::vector<std::string>& messages) = 0;

  // Collective. A rank that cannot go on calls give_up() instead, and these two then throw PeerFailed on the
  // others. So one of them has to come before each exchange(), with nothing that can throw in between.
  std::vector<std::string> confer(std::vector<std::string> messages);  // as exchange()
  int64_t sum(int64_t value);
  void give_up(const std::string& reason);

  uint64_t bytes_exchanged = 0;  // that this rank has sent to others in exchange()
};

}  // namespace stabcheck
