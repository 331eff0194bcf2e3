#include "checker/job/certify.hpp"

#include "checker/certificate/certificate.hpp"
#include "checker/job/side_by_side.hpp"

namespace stabcheck::tool {
namespace {

// A finding on a claimed bound has no certificate.
bool is_certifiable(const Finding& finding) { return finding.verdict == Verdict::holds && !finding.bound; }

struct CertifyAttempt {
  std::string failure;
  bool cut_short = false;
};

CertifyAttempt try_to_certify(const Solved& solved, Budget& budget) {
  try {
    certify(solved, budget);
    return {};
  } catch (const CutShort& limit) {
    return {limit.what(), true};
  } catch (const InputError& error) {
    return {error.what()};
  }
}

}  // namespace

std::string certify(const Solved& solved, Budget& budget) {
  std::vector<int> properties;
  const std::vector<int>& asked = solved.task.query->properties;
  for (size_t i = 0; i < asked.size() && i < solved.answer.findings.size(); ++i) {
    if (is_certifiable(solved.answer.findings[i])) properties.push_back(asked[i]);
  }
  if (properties.empty()) return "";
  try {
    std::string bytes = certificate::encode(certificate::produce(
        *solved.task.scenario->instance(), properties, solved.task.options.adversary, budget));
    certificate::verify(certificate::decode(bytes, budget), budget);
    return bytes;
  } catch (const CutShort& limit) {
    throw CutShort(std::string("there is no certificate: ") + limit.what());
  } catch (const InputError& error) {
    throw InputError(std::string("the verdict is not confirmed, which is a fault in stabcheck: ") +
                     error.what());
  }
}

size_t certify_rulings(const std::vector<Solved>& results, std::vector<Ruling>& rulings, Budget& budget,
                       Tally& tally) {
  std::vector<CertifyAttempt> attempts(results.size());
  tally.done = 0;
  tally.certifying = true;
  side_by_side(results.size(), [&](size_t i) {
    attempts[i] = try_to_certify(results[i], budget);
    ++tally.done;
  });
  // What did not fit beside others may fit alone.
  for (size_t i = 0; i < results.size(); ++i) {
    if (attempts[i].cut_short) attempts[i] = try_to_certify(results[i], budget);
  }
  size_t certified = 0;
  for (Ruling& ruling : rulings) {
    if (ruling.finding == nullptr || !is_certifiable(*ruling.finding) || !ruling.met) continue;
    const CertifyAttempt& attempt = attempts[ruling.solved - results.data()];
    ruling.doubt = attempt.failure;
    ruling.met = attempt.failure.empty();
    ruling.unfinished = attempt.cut_short;
    certified += ruling.met;
  }
  return certified;
}

}  // namespace stabcheck::tool
