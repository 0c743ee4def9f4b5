#include "bot/answer/report_texts.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "bot/reading.h"
#include "input/inputs.h"
#include "input/paste/markdown.h"
#include "search/pattern.h"
#include "text/strings.h"

namespace checkfail::bot {
namespace {

constexpr std::size_t max_attachments = 10;
constexpr std::size_t max_download_bytes = 25UL << 20U;  // The most that GitHub lets anyone upload.
constexpr std::size_t max_total_text_bytes = 64UL << 20U;
constexpr std::size_t max_texts = 1000;
constexpr std::chrono::seconds time_for_all{60};

// Each with the number of its post.
std::vector<std::pair<Attachment, std::size_t>> worth_fetching(const Thread& thread) {
  static const Pattern no_log(
      R"((?i)\.(?:png|jpe?g|gif|webp|svg|bmp|mp4|mov|webm|wav|mp3|pdf|docx?|xlsx?|pptx?|py|cc|cpp|cu|h|patch|diff|onnx|pth?|np[yz])$)");
  std::vector<std::pair<Attachment, std::size_t>> all;
  std::set<std::string> seen;
  std::size_t number = 0;
  const auto take_from = [&](const Post& post) {
    for (const Attachment& file : post.attachments) {
      if (!no_log.matches(file.name) && seen.insert(file.url.text()).second) all.emplace_back(file, number);
    }
    ++number;
  };
  take_from(thread.issue.opening);
  for (const Post& post : thread.others) {
    if (post.author == thread.issue.opening.author) take_from(post);
  }
  return all;
}

// `room` is the remaining budget for text, in bytes.
void unpack(const std::string& name, std::string_view bytes, Clock::time_point deadline, std::size_t& room,
            Attachments& result) {
  Source plain = Source::of_text(bytes);
  Source timed([&](char* buffer, std::size_t size) {
    if (Clock::now() > deadline) throw Error("the time limit for attachments was reached");
    return plain.read(buffer, size);
  });
  const auto keep = [&](const std::string& member, Source& text) {
    if (result.texts.size() == max_texts) throw Error("there are too many files");
    result.texts.push_back({member, read_up_to(text, room)});
    room -= result.texts.back().text.size();
    if (!text.peek(1).empty())
      throw Error(fmt::format("the attachments hold more than {} MiB of text", max_total_text_bytes >> 20U));
  };
  read_input(name, timed, {keep, [](const std::string& /*warning*/) {}});
}

}  // namespace

Attachments fetch_attachments(const Thread& thread, Tracker& tracker) {
  Attachments result;
  auto files = worth_fetching(thread);
  if (files.size() > max_attachments) {
    result.notes.push_back(fmt::format("only the first {} attachments were read", max_attachments));
    files.resize(max_attachments);
  }
  const Clock::time_point deadline = Clock::now() + time_for_all;
  std::size_t room = max_total_text_bytes;
  for (const auto& [file, post] : files) {
    const std::size_t first = result.texts.size();
    try {
      unpack(file.name, tracker.download(file.url, max_download_bytes, deadline), deadline, room, result);
    } catch (const TrackerError& error) {
      result.incomplete = result.incomplete || error.kind == TrackerError::Kind::passing;
      result.notes.push_back(fmt::format("the attachment {} was not read: {}", file.name, error.what()));
    } catch (const Error& error) {
      const std::string_view reason = error.what();  // What follows a semicolon is advice for the command line.
      result.notes.push_back(
          fmt::format("the attachment {} was not read in full: {}", file.name, reason.substr(0, reason.rfind(';'))));
    }
    for (std::size_t i = first; i < result.texts.size(); ++i) result.texts[i].post = post;
  }
  return result;
}

std::vector<NamedText> reporters_words(const Thread& thread) {
  const std::string& reporter = thread.issue.opening.author;
  std::set<std::string_view> foreign;
  const auto note_lines = [&](const Post& post) {
    for (const std::string_view line : split(post.body, '\n')) foreign.insert(trim(strip_quoting(line)));
  };
  std::for_each(thread.own.begin(), thread.own.end(), note_lines);

  std::vector<NamedText> texts{{"issue", thread.issue.opening.body}};
  for (const Post& post : thread.others) {
    if (post.author != reporter || reporter.empty()) {
      note_lines(post);
      continue;
    }
    std::string text;
    for (const std::string_view line : split(post.body, '\n')) {
      const std::string_view bare = strip_quoting(line);
      text.append(bare.size() < line.size() && foreign.contains(trim(bare)) ? "" : line).push_back('\n');
    }
    texts.push_back({"reply " + std::to_string(texts.size()), text, texts.size()});
  }
  return texts;
}

}  // namespace checkfail::bot
