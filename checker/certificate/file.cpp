// A certificate as a file: the line "stabcheck certificate VERSION", then one Zstandard frame with a
// checksum. The frame holds unsigned LEB128 numbers; a list or a text is preceded by its length:
//   subject (JSON text), sections: (configurations: (position of each slot's value in its domain),
//                                   proofs: (property's name, markings: (lists of levels: (rank, excuse))))
#include <fmt/core.h>
#include <zstd.h>

#include <algorithm>
#include <limits>

#include "checker/certificate/certificate.hpp"
#include "core/support/error.hpp"

namespace stabcheck::certificate {
namespace {

constexpr std::string_view magic = "stabcheck certificate ";

std::string first_line() { return fmt::format("{}{}\n", magic, format_version); }

[[noreturn]] void malformed(std::string_view why) {
  throw InputError(fmt::format("malformed certificate: {}", why));
}

class Packer {
 public:
  void number(uint64_t value) {
    for (; value >= 0x80; value >>= 7) bytes_.push_back(static_cast<char>(value | 0x80));
    bytes_.push_back(static_cast<char>(value));
  }
  void text(std::string_view value) {
    number(value.size());
    bytes_ += value;
  }

  void section(const Instance& instance, const Section& section) {
    number(section.configurations.size());
    for (int i = 0; i < section.configurations.size(); ++i) {
      auto slot = instance.slots.begin();
      for (const Value value : section.configurations[i]) number(slot++->domain.position(value).value());
    }
    number(section.proofs.size());
    for (const Proof& proof : section.proofs) {
      text(instance.properties[proof.property].name);
      number(proof.markings.size());
      for (const Marking& one : proof.markings) marking(one);
    }
  }

  std::string compressed() const {
    const std::unique_ptr<ZSTD_CCtx, size_t (*)(ZSTD_CCtx*)> context(ZSTD_createCCtx(), ZSTD_freeCCtx);
    ZSTD_CCtx_setParameter(context.get(), ZSTD_c_checksumFlag, 1);
    std::string frame(ZSTD_compressBound(bytes_.size()), '\0');
    const size_t size =
        ZSTD_compress2(context.get(), frame.data(), frame.size(), bytes_.data(), bytes_.size());
    if (ZSTD_isError(size))
      throw CutShort(fmt::format("cannot compress the certificate: {}", ZSTD_getErrorName(size)));
    frame.resize(size);
    return frame;
  }

 private:
  void marking(const Marking& lists) {
    number(lists.size());
    for (const std::vector<Level>& levels : lists) {
      number(levels.size());
      for (const Level level : levels) {
        number(level.rank);
        number(level.excuse);
      }
    }
  }

  std::string bytes_;
};

class Unpacker {
 public:
  Unpacker(std::string_view frame, Budget& budget) : budget_(budget), memory_(budget, "the certificate") {
    const unsigned long long size = ZSTD_getFrameContentSize(frame.data(), frame.size());
    // One block of four bytes expands to 128 KB at most.
    if (size / ZSTD_BLOCKSIZE_MAX > frame.size() / 4) malformed("its compressed part is damaged");
    memory_.resize(size);
    bytes_.resize(size);
    const size_t result = ZSTD_decompress(bytes_.data(), bytes_.size(), frame.data(), frame.size());
    if (result != size) malformed("its compressed part is damaged or cut off");
  }

  bool at_end() const { return next_ == bytes_.size(); }

  uint64_t below(uint64_t limit) {
    uint64_t value = 0;
    for (int shift = 0;; shift += 7) {
      if (at_end() || shift > 56) malformed("a number is cut off");
      const auto byte = static_cast<unsigned char>(bytes_[next_++]);
      value |= uint64_t{byte & 0x7fU} << shift;
      if (byte < 0x80) break;
    }
    if (value >= limit) malformed("a number is out of range");
    return value;
  }
  // Each item of a list takes a byte at least.
  size_t length() { return below(bytes_.size() - next_); }

  std::string_view text() {
    const size_t size = length();
    if (size > bytes_.size() - next_) malformed("a text is cut off");
    next_ += size;
    return std::string_view(bytes_).substr(next_ - size, size);
  }

  Section section(const Instance& instance) {
    Section result{reference::Table(instance, budget_),
                   {},
                   Reservation(budget_, "the certificate", sizeof(Section) + 1024)};
    Configuration values;
    for (size_t count = length(); count > 0; --count) {
      budget_.poll();
      values.clear();
      for (const Slot& slot : instance.slots)
        values.push_back(slot.domain[static_cast<int64_t>(below(slot.domain.size()))]);
      const int expected = result.configurations.size();
      if (result.configurations.add(values) != expected) malformed("a configuration is listed twice");
    }
    for (size_t count = below(instance.properties.size() + 1); count > 0; --count) {
      const auto property = std::ranges::find(instance.properties, text(), &Property::name);
      if (property == instance.properties.end()) malformed("it names a property that its protocol lacks");
      Proof& proof =
          result.proofs.emplace_back(Proof{static_cast<int>(property - instance.properties.begin())});
      proof.markings.resize(below(instance.processes() + 1));
      for (Marking& one : proof.markings) one = marking(instance, result.memory);
    }
    return result;
  }

 private:
  Marking marking(const Instance& instance, Reservation& memory) {
    const size_t count = length();
    memory.grow(bytes_per_level * (count + 1));
    Marking lists(count);
    for (std::vector<Level>& levels : lists) {
      levels.resize(below(instance.processes() + 2));
      memory.grow(bytes_per_level * levels.size());
      for (Level& level : levels) {
        level.rank = static_cast<int>(below(std::numeric_limits<int>::max()));
        level.excuse = static_cast<int>(below(Level::starves + instance.processes()));
      }
    }
    return lists;
  }

  Budget& budget_;
  Reservation memory_;
  std::string bytes_;
  size_t next_ = 0;
};

}  // namespace

std::string encode(const Certificate& certificate) {
  Packer packer;
  packer.text(write_subject(*certificate.instance, certificate.adversary));
  packer.number(certificate.sections.size());
  for (const Section& section : certificate.sections) packer.section(*certificate.instance, section);
  return first_line() + packer.compressed();
}

Certificate decode(std::string_view bytes, Budget& budget) {
  if (!bytes.starts_with(magic))
    throw InputError("this is not a certificate: `check --certificate FILE` writes one");
  if (!bytes.starts_with(first_line())) {
    throw InputError(fmt::format(
        "the certificate has another format version than {}, which this program reads", format_version));
  }
  Unpacker unpacker(bytes.substr(first_line().size()), budget);
  Subject subject = read_subject(unpacker.text(), &budget);
  Certificate certificate{std::make_shared<const Instance>(std::move(subject.instance)), subject.adversary};
  for (size_t count = unpacker.length(); count > 0; --count)
    certificate.sections.push_back(unpacker.section(*certificate.instance));
  if (!unpacker.at_end()) malformed("there are bytes after its end");
  return certificate;
}

}  // namespace stabcheck::certificate
