#include "parse/pytest_traceback.h"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "search/pattern.h"
#include "text/strings.h"

namespace checkfail {
namespace {

bool is_error_line(const Line& line) {
  static const Pattern error(R"(^E(?: {3}|\s*$))");
  return error.matches(line.text);
}

bool is_pointed_at(const Line& line) {
  return line.quoted || line.text.starts_with('>');
}

// A doctest's listing has numbered lines, and then Python's own traceback or the output that was expected.
void add_doctest(std::vector<Line>& lines, std::span<const Line> listing, const Line& place, std::string_view type) {
  const auto traceback =
      std::ranges::find_if(listing, [](const Line& line) { return line.text.starts_with("Traceback (most"); });
  const bool raised = type == "UnexpectedException" && traceback != listing.end();
  lines.push_back(place);
  if (raised) {
    lines.insert(lines.end(), std::next(traceback), listing.end());
    return;
  }
  Line& error = lines.emplace_back(place);
  error.text = fmt::format("E   {}:", type);
  for (const Line& line : listing) {
    if (!line.text.empty() && !is_digit(line.text[0])) error.text.append(" ").append(trim(line.text));
  }
}

void add_function(std::vector<Line>& lines, std::span<const Line> listing, const Line& place) {
  static const Pattern carets(R"(^\s+[\^~]+\s*$)");
  const auto first_error = std::ranges::find_if(listing, is_error_line);
  const auto pointed = std::find_if(std::make_reverse_iterator(first_error), listing.rend(), is_pointed_at);
  lines.push_back(place);
  if (pointed != listing.rend()) {
    Line& code = lines.emplace_back(*pointed);
    code.text = code.text.starts_with('>') ? " " + code.text.substr(1) : "  " + code.text;
    if (pointed.base() != first_error && carets.matches(pointed.base()->text)) lines.push_back(*pointed.base());
  }
  std::copy_if(first_error, listing.end(), std::back_inserter(lines), is_error_line);
}

}  // namespace

std::vector<Line> without_source_listings(std::vector<Line> traceback) {
  static const Pattern place_line(R"(^(\S+\.\w+:\d+:)(?: ([\w.]+))?\s*$)");
  static const Pattern boundary(R"(^(?:_ ){3}|^During handling of the above|^The above exception was|^\S+:\d+: in )");
  std::vector<Line> lines;
  std::vector<Line> listing;
  const auto keep_listing = [&] {
    std::ranges::move(listing, std::back_inserter(lines));
    listing.clear();
  };
  for (Line& line : traceback) {
    const Match match = place_line.find(line.text);
    if (!match) {
      listing.push_back(std::move(line));
      if (boundary.matches(listing.back().text)) keep_listing();
      continue;
    }
    Line place = line;
    place.text = std::string(match[1]);
    if (!listing.empty()) place.number = listing.front().number;
    const bool doctest = match[2] == "DocTestFailure" || match[2] == "UnexpectedException";
    doctest ? add_doctest(lines, listing, place, match[2]) : add_function(lines, listing, place);
    listing.clear();
  }
  keep_listing();
  return lines;
}

std::vector<Line> take_assertion_message(std::vector<Line>& traceback) {
  constexpr std::ptrdiff_t lines_of_a_log = 3;
  static const Pattern opening(R"(^(E +)AssertionError:(?: |$))");
  const auto first = std::ranges::find_if(traceback, [](const Line& line) { return opening.matches(line.text); });
  if (first == traceback.end()) return {};
  const Match head = opening.find(first->text);
  const std::size_t message_start = head.end();
  const std::string margin(head[1]);
  const auto end = std::find_if_not(first, traceback.end(), is_error_line);
  const auto assertion =
      std::find_if(first, end, [&](const Line& line) { return line.text.starts_with(margin + "assert "); });
  if (assertion == end || assertion - first < lines_of_a_log) return {};
  std::vector<Line> message(first, assertion);
  // pytest indents all lines but the first by two more columns.
  for (Line& line : message) line.text.erase(0, &line == message.data() ? message_start : margin.size() + 2);
  traceback.erase(first, assertion);
  return message;
}

}  // namespace checkfail
