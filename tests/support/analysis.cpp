#include "support/analysis.h"

#include <random>
#include <sstream>

#include "engine/engine.h"
#include "rulebook/loader.h"

namespace checkfail::test {
namespace {

Rulebook load(std::vector<RuleFile> files) {
  std::vector<Problem> problems;
  Rulebook book = load_rules(std::move(files), problems);
  if (!problems.empty()) throw Error(describe(problems[0], book.files));
  return book;
}

}  // namespace

const Rulebook& built_in_rules() {
  static const Rulebook book = load(built_in_rule_files());
  return book;
}

const Matcher& built_in_matcher() {
  static const Matcher matcher = make_matcher(built_in_rules());
  return matcher;
}

Findings read_log(std::string_view log, Reading reading) {
  return collect_bytes("log", log, built_in_matcher(), {reading});
}

Diagnosis diagnose(std::string_view log, Reading reading) {
  Findings findings = read_log(log, reading);
  return checkfail::diagnose(built_in_rules(), findings).diagnosis;
}

Event origin_of(std::string_view log) {
  return diagnose(log).origin.value();
}

Rulebook rules_from(const std::string& toml) {
  Rulebook book = load({{"test.toml", "format = 1\n" + toml}});
  book.lines.insert(book.lines.end(), built_in_rules().lines.begin(), built_in_rules().lines.end());
  return book;
}

Diagnosis diagnose_with(const Rulebook& book, std::string_view log, const ProbeReport& probes) {
  const Findings findings = collect_bytes("log", log, make_matcher(book));
  return Analysis(book, findings).conclude(probes);
}

std::string routine_output(std::size_t bytes, unsigned seed) {
  std::mt19937 random(seed);
  std::ostringstream out;
  for (int step = 0; static_cast<std::size_t>(out.tellp()) < bytes; ++step) {
    const auto rank = random() % 64;
    const double loss = static_cast<double>(random() % 9000000) / 1e6;
    switch (random() % 6) {
      case 0:
        out << "[rank" << rank << "]: iteration " << step << " | lm loss: " << std::scientific << std::uppercase << loss
            << std::defaultfloat << std::nouppercase << " | nan iterations: 0 |\n";
        break;
      case 1:
        out << "I0304 10:11:12." << 100000 + random() % 900000 << " " << 4000 + rank << " train.py:218] step " << step
            << ", top1_error = " << loss << "\n";
        break;
      case 2:
        out << "node3:" << 4000 + rank << ":4100 [3] NCCL INFO AllReduce: opCount " << std::hex << step
            << " sendbuff 0x7f" << random() << std::dec << " count " << random() % 10000000 << "\n";
        break;
      case 3:
        out << "\r 41%|████      | " << step % 1000 << "/1000 [00:09<00:12, " << loss << "it/s]\n";
        break;
      case 4:
        out << "W0304 10:11:12.131415 " << 4000 + rank << " loader.py:96] read of shard " << step
            << " failed, retrying\n";
        break;
      default:
        out << "{'loss': " << loss
            << ", 'learning_rate': 2e-05, 'epoch': 0.3, 'memory': '31.2 GiB', 'device': 'cuda:0'}\n";
    }
  }
  return out.str();
}

}  // namespace checkfail::test
