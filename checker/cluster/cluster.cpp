#include "checker/cluster/cluster.hpp"

#include "core/support/bytes.hpp"

namespace stabcheck {
namespace {

// The last byte of a message in confer().
constexpr char going_on = 1;
constexpr char giving_up = 0;

}  // namespace

void Cluster::send_to_all(const std::string& message) {
  for (int other = 1; other < size(); ++other) send(other, message);
}

std::vector<std::string> Cluster::confer(std::vector<std::string> messages) {
  for (std::string& message : messages) message.push_back(going_on);
  messages = exchange(messages);
  for (std::string& message : messages) {
    const bool failed = message.back() != going_on;
    message.pop_back();
    if (failed) throw PeerFailed(message);
  }
  return messages;
}

int64_t Cluster::sum(int64_t value) {
  int64_t total = 0;
  for (const std::string& message : confer(std::vector(size(), to_bytes(value))))
    total += ByteReader{message}.next<int64_t>();
  return total;
}

void Cluster::give_up(const std::string& reason) { exchange(std::vector(size(), reason + giving_up)); }

}  // namespace stabcheck
