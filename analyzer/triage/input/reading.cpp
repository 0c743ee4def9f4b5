#include "triage/input/reading.h"

#include <sched.h>

#include <algorithm>
#include <condition_variable>
#include <deque>
#include <filesystem>
#include <mutex>
#include <thread>
#include <unordered_map>
#include <variant>

#include "model/error.h"
#include "report/redaction.h"
#include "text/strings.h"
#include "text/utf8.h"
#include "triage/input/intake.h"

namespace checkfail::triage {
namespace {

// The number of the input, and the place within it.
using Position = std::pair<std::size_t, std::size_t>;

struct Result {
  Position position;
  std::variant<Report, Unreadable> content;
};

// A batch job may be granted only some of the machine's cores.
std::size_t usable_cores() {
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof cores, &cores) == 0) return static_cast<std::size_t>(CPU_COUNT(&cores));
  return std::max(1U, std::thread::hardware_concurrency());
}

// Each thread takes the next input and diagnoses what is in it. Once there are none left, those that are still
// reading an archive or an export pass reports to the others, through a short queue that bounds memory.
class Crew {
 public:
  Crew(std::vector<Input> inputs, const Rulebook& book, const ReadOptions& options)
      : inputs_(std::move(inputs)), book_(book), options_(options) {}

  std::deque<Result> run() {
    const std::size_t wanted = options_.threads > 0 ? static_cast<std::size_t>(options_.threads) : usable_cores();
    std::vector<std::jthread> threads;
    std::unique_lock lock(mutex_);
    try {
      for (; working_ < wanted; ++working_) threads.emplace_back([this] { work_to_the_end(); });
    } catch (const std::system_error& error) {
      if (threads.empty()) throw Error(std::string("cannot start a thread: ") + error.what());
    }
    while (!finished_.wait_for(lock, std::chrono::milliseconds(100), [this] { return working_ == 0; })) {
      const Progress progress{inputs_.size(), next_input_, results_.size()};
      lock.unlock();
      if (options_.progress) options_.progress(progress);
      lock.lock();
    }
    if (failure_) std::rethrow_exception(failure_);
    return std::move(results_);
  }

 private:
  // Made on first use, since a spare thread may never need one.
  using LazyExaminer = std::optional<Examiner>;

  Examiner& ready(LazyExaminer& examiner) const {
    return examiner ? *examiner : examiner.emplace(book_, options_.detail, options_.redact);
  }

  void work_to_the_end() {
    std::exception_ptr failure;
    try {
      work();
    } catch (...) {
      failure = std::current_exception();
    }
    const std::lock_guard lock(mutex_);
    if (failure) failure_ = failure;
    --working_;
    changed_.notify_all();
    finished_.notify_one();
  }

  void work() {
    LazyExaminer examiner;
    std::unique_lock lock(mutex_);
    while (!failure_) {
      if (!queue_.empty()) {
        {
          const auto [position, submission] = std::move(queue_.front());
          queue_.pop_front();
          lock.unlock();
          examine(position, submission, ready(examiner));
        }
        lock.lock();
      } else if (next_input_ < inputs_.size()) {
        const std::size_t index = next_input_++;
        ++reading_;
        lock.unlock();
        read(index, examiner);
        lock.lock();
        --reading_;
      } else if (reading_ > 0) {
        changed_.wait(lock);
      } else {
        return;
      }
    }
  }

  void read(std::size_t index, LazyExaminer& examiner) {
    constexpr std::size_t lead = 32;
    if (index + lead < inputs_.size()) read_ahead(inputs_[index + lead]);
    std::size_t place = 0;
    const auto submit = [&](Submission submission) {
      const Position position(index, place++);
      if (!pass_on(position, submission)) examine(position, submission, ready(examiner));
    };
    const auto complain = [&](const std::string& problem) { list({index, place++}, problem, ready(examiner)); };
    take_in(inputs_[index], {submit, complain});
  }

  bool pass_on(Position position, Submission& submission) {
    constexpr std::size_t waiting_for_each = 8;
    const std::lock_guard lock(mutex_);
    if (next_input_ < inputs_.size() || queue_.size() >= (working_ - reading_) * waiting_for_each) return false;
    queue_.emplace_back(position, std::move(submission));
    changed_.notify_one();
    return true;
  }

  void examine(Position position, const Submission& submission, Examiner& examiner) {
    try {
      keep({position, examiner.examine(submission)});
    } catch (const Error& error) {
      list(position, error.what(), examiner);
    }
  }

  void list(Position position, const std::string& problem, const Examiner& examiner) {
    constexpr std::size_t longest = 2000;
    keep({position,
          Unreadable{examiner.shown(inputs_[position.first].name, longest), examiner.shown(problem, longest)}});
  }

  void keep(Result result) {
    const std::lock_guard lock(mutex_);
    results_.push_back(std::move(result));
  }

  const std::vector<Input> inputs_;
  const Rulebook& book_;
  const ReadOptions& options_;

  std::mutex mutex_;  // Guards all below.
  std::condition_variable changed_;
  std::condition_variable finished_;
  std::size_t next_input_ = 0;
  std::size_t working_ = 0;
  std::size_t reading_ = 0;
  std::deque<std::pair<Position, Submission>> queue_;
  std::deque<Result> results_;
  std::exception_ptr failure_;
};

}  // namespace

ReportSet read_reports(const std::vector<std::string>& paths, const Rulebook& book, const ReadOptions& options) {
  std::vector<Input> inputs = list_inputs(paths);
  if (inputs.empty()) throw Error(join(paths, ", ") + ": no files found; pass the directory that contains the logs");
  const std::string name = std::filesystem::path(options.left_out).filename();
  std::erase_if(inputs, [&](const Input& input) {
    std::error_code ignored;
    return !name.empty() && input.name.ends_with(name) &&
           std::filesystem::equivalent(input.name, options.left_out, ignored);
  });
  return read_reports(std::move(inputs), book, options);
}

ReportSet read_reports(std::vector<Input> inputs, const Rulebook& book, const ReadOptions& options) {
  std::deque<Result> results = Crew(std::move(inputs), book, options).run();
  std::sort(results.begin(), results.end(), [](const Result& a, const Result& b) { return a.position < b.position; });

  ReportSet report_set{.redacted = options.redact};
  for (const std::string& note : book.notes)
    report_set.notes.push_back(printable(options.redact ? redact(note) : note));
  report_set.reports.reserve(results.size());
  std::unordered_map<std::string, std::size_t> issues;
  for (; !results.empty(); results.pop_front()) {
    auto& content = results.front().content;
    if (auto* problem = std::get_if<Unreadable>(&content)) {
      report_set.unreadable.push_back(std::move(*problem));
      continue;
    }
    auto& report = std::get<Report>(content);
    std::size_t place = report_set.reports.size();
    if (!report.heading.url.empty())
      place = issues.emplace(report.heading.url + report.heading.name, place).first->second;
    if (place == report_set.reports.size()) report_set.reports.emplace_back();
    report_set.reports[place] = std::move(report);
  }
  if (report_set.reports.empty() && !report_set.unreadable.empty()) {
    const auto others = static_cast<std::int64_t>(report_set.unreadable.size()) - 1;
    throw Error(report_set.unreadable[0].problem +
                (others > 0 ? " (and " + counted(others, "more problem") + ")" : ""));
  }
  return report_set;
}

}  // namespace checkfail::triage
