#include "triage/since.h"

#include <algorithm>

#include "model/error.h"
#include "search/pattern.h"
#include "text/strings.h"
#include "text/time.h"

namespace checkfail::triage {

std::int64_t parse_since(const std::string& text, std::int64_t now) {
  static const Pattern age(R"(^(\d{1,6})([hdw])$)");
  static const Pattern date(R"(^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d)(:\d\d)?(Z|[+-]\d\d:?\d\d)?)?$)");
  if (const Match match = age.find(text)) {
    const std::int64_t hours = match[2] == "h" ? 1 : match[2] == "d" ? 24 : 7 * 24;
    return std::max<std::int64_t>(now - to_integer(match[1]).value_or(0) * hours * 3600, 0);
  }
  const Match match = date.find(text);
  std::string whole = match ? std::string(match[1]) : "";
  if (match && !match[2].empty())
    whole.append("T").append(match[2]).append(match[3].empty() ? ":00" : match[3]).append(match[4]);
  const auto time = parse_time(whole);
  // The day is compared too, since 30 February would otherwise be read as a day in March.
  if (!time || iso_day(parse_time(match[1]).value_or(0)) != match[1] ||
      (!match[2].empty() && !parse_timestamp(whole).value_or(Timestamp()).has_clock))
    throw Error("--since '" + text + "': specify a date such as 2025-03-01, or an age such as 36h, 7d or 2w");
  if (*time > now) throw Error("--since '" + text + "' is in the future; a time without a zone is in UTC");
  return *time;
}

}  // namespace checkfail::triage
