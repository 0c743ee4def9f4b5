#include <algorithm>

#include "catch.h"
#include "collect/event_list.h"
#include "collect/fact_reader.h"
#include "diagnose/diagnose.h"
#include "parse/stream_parser.h"
#include "support/analysis.h"
#include "support/sandbox.h"
#include "text/strings.h"

namespace checkfail::test {
namespace {

std::string gist(const Findings& findings) {
  std::string text;
  for (const Event& event : findings.events)
    text += std::to_string(event.line) + " " + event.message + " " + std::to_string(event.frames.size()) + "\n";
  for (const auto& [name, fact] : findings.facts) text += name + "=" + fact.value + "\n";
  return text;
}

TEST_CASE("reading by triggers agrees with reading every line, for every rule's examples", "[collect]") {
  const std::string quiet(40, '\n');
  const auto compare = [&](const Example& example) {
    const std::string log = quiet + example.log + quiet;
    CHECK(gist(read_log(log, Reading::triggered)) == gist(read_log(log, Reading::every_line)));
  };
  for (const Signature& signature : built_in_rules().signatures)
    std::for_each(signature.matches.begin(), signature.matches.end(), compare);
  for (const FactRule& rule : built_in_rules().facts) {
    for (const auto& example : rule.matches) compare(example.first);
  }
}

TEST_CASE("routine output holds next to no trigger", "[collect]") {
  const std::string log = routine_output(1000000, 3);
  const Matcher& matcher = built_in_matcher();
  std::map<std::size_t, long> hits;
  matcher.waking_literals().scan(log, [&](std::size_t literal, std::size_t) {
    for (const std::size_t target : matcher.woken_by(literal)) ++hits[target];
  });
  for (const auto& [index, count] : hits) {
    const Matcher::Target& target = matcher.targets()[index];
    if (matcher.events_only(target)) continue;
    if (target.type == Matcher::Target::Type::fact) continue;  // These wake no parser.
    INFO((target.pattern != nullptr ? target.pattern->source() : "a parser's trigger"));
    CHECK(count * 200 < std::count(log.begin(), log.end(), '\n'));
  }
  CHECK(read_log(log, Reading::every_line).events.empty());
}

TEST_CASE("words that are on every line hide no fact or error that comes later", "[collect]") {
  std::string routine;
  for (int step = 0; step < 2 * max_weak_tries; ++step)
    routine += "run name: a" + std::to_string(step) + " of torch takes cuda:0, driver=local\n";
  const std::string quiet(40, '\n');
  const std::string log = "I use CUDA 11.8\n" + routine + quiet + "[rank3]: name: Tesla P40 major: 6 minor: 1\n" +
                          quiet + R"({"log": "name: Tesla P4 \"x\" Python 3.9.1\n"})" + quiet + "my driver is 470.57" +
                          quiet + "fit()   takes 2 positional arguments but 3 were given" + quiet;
  const Findings findings = read_log(log, Reading::triggered);
  CHECK(gist(findings) == gist(read_log(log, Reading::every_line)));
  CHECK(findings.facts.at("gpu").value == "Tesla P40");
  CHECK(findings.events.size() == 1);
  CHECK_HAS(gist(findings), "=11.8");
  CHECK_FALSE(contains(gist(findings), "470.57"));  // By then "driver" was known for a program's word.
}

TEST_CASE("a literal that one log had no more use for is found in the next", "[collect]") {
  std::string log;
  for (int step = 0; step < 80000; ++step) log += "at solver.cpp:1] ok\n";
  const std::string quiet(40, '\n');
  CHECK(read_log(log, Reading::triggered).frameworks.contains("caffe"));
  CHECK(read_log(quiet + "at solver.cpp:1] ok" + quiet, Reading::triggered).frameworks.contains("caffe"));
}

TEST_CASE("a crash is found wherever a block ends", "[collect]") {
  const std::string crash = "Traceback (most recent call last):\n  File \"a.py\", line 1, in <module>\nKeyError: 3\n";
  for (std::size_t before = scan_block_size - crash.size() - 2; before < scan_block_size + 2; before += 7) {
    std::string log(before, '.');
    for (std::size_t at = before - 1; at > 50; at -= 50) log[at] = '\n';
    const auto lines = std::count(log.begin(), log.end(), '\n');
    const Event origin = origin_of(log.append(crash).append(100, '\n'));
    CHECK(origin.line == lines + 3);
    CHECK(origin.frames.size() == 1);
  }
}

TEST_CASE("an over-long line is scanned whole, and stored clipped", "[collect]") {
  const std::string filler(3 * scan_block_size, '.');
  const Diagnosis diagnosis = diagnose("first\n" + filler + " KeyError: begin" + std::string(50000, '-') + "end\n");
  CHECK(diagnosis.origin.value().line == 2);
  CHECK(diagnosis.origin->message.starts_with("KeyError: begin"));
  CHECK(diagnosis.origin->message.ends_with("end"));
  CHECK(diagnosis.origin->message.size() < max_message_bytes + 10);
  CHECK_HAS(join(diagnosis.notes, ""), "clipped");
}

TEST_CASE("a long stack keeps both ends", "[collect]") {
  std::string log = "Traceback (most recent call last):\n";
  for (int i = 0; i < 2000; ++i) log += "  File \"a.py\", line 1, in f" + std::to_string(i) + "\n";
  const Event origin = origin_of(log + "KeyError: 3\n");
  CHECK(origin.frames.front().function == "f1999");
  CHECK(origin.frames.back().function == "f0");
  CHECK(origin.frames_omitted == 2000 - static_cast<std::int64_t>(max_frames));
}

TEST_CASE("a flood of errors does not push out the one that matters", "[collect]") {
  std::string log;
  for (int i = 0; i < 3000; ++i) {
    log += "ERROR: item " + std::to_string(i / 100) + " of part " + std::to_string(i % 100) + " is odd\n";
    if (i == 1500) log += "F0102 03:04:05.678901 42 a.cc:1] the end\n";
  }
  const Findings findings = read_log(log);
  CHECK(findings.events.size() <= max_events);
  CHECK_HAS(join(findings.warnings, ""), "left out");
  CHECK(Analysis(built_in_rules(), findings).conclude().origin.value().message == "the end");
}

TEST_CASE("facts keep their kind and their line", "[collect]") {
  const Facts facts = diagnose(
                          "I use cudnn 8.2\n| NVIDIA-SMI 550.54  Driver Version: 550.54  CUDA Version: 12.4 |\nLoaded "
                          "cuDNN version 8907\n")
                          .facts;
  CHECK(facts.at("cudnn.installed").value == "8.2");
  CHECK(facts.at("cudnn").value == "8.9.7");
  CHECK(facts.at("cudnn").line == 3);
  CHECK(facts.at("driver.cuda").value == "12.4");
  CHECK_FALSE(facts.contains("cuda"));
}

TEST_CASE("a notebook's outputs are read, and its code is not", "[collect]") {
  const Event origin = origin_of(R"json({
 "cells": [
  {"cell_type": "code", "source": ["print('OSError: only code')"],
   "outputs": [{"ename": "KeyError", "traceback": [
     "\u001b[31mKeyError\u001b[39m     Traceback (most recent call last)",
     "Cell In[1], line 1\n----> 1 d[3]\n",
     "\u001b[31mKeyError\u001b[39m: 3"
   ]}]}]})json");
  CHECK(origin.message == "KeyError: 3");
  CHECK(origin.line == 7);
  CHECK(origin.frames.size() == 1);
}

TEST_CASE("a folder is one job, and the clock orders its files", "[collect]") {
  const Sandbox box;
  box.write("job/attempt_0/0/stderr.log", "F0102 03:04:09.000000 41 a.cc:1] later\n");
  box.write("job/attempt_0/1/stderr.log", "fine\nF0102 03:04:05.000000 42 a.cc:1] earlier\n");
  const Findings findings = collect({box.path("job")}, built_in_matcher());
  const Event origin = Analysis(built_in_rules(), findings).conclude().origin.value();
  CHECK(origin.message == "earlier");
  CHECK(origin.rank == 1);
  CHECK(origin.line == 2);
  CHECK(origin.file == box.path("job/attempt_0/1/stderr.log"));
}

}  // namespace
}  // namespace checkfail::test
