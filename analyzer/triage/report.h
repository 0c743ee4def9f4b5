#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "history/resolution.h"
#include "history/same_crash.h"
#include "model/diagnosis.h"

// What triage keeps of each report. Its text is printable, and redacted unless the user said otherwise.

namespace checkfail::triage {

// These are used in place of a cause id.
constexpr std::string_view unrecognized = "unrecognized";
constexpr std::string_view no_failure = "no-failure";

// The properties of a setup by which reports are compared.
enum Facet : std::size_t { framework, framework_version, cuda, cudnn, driver, gpu, python, os, host, facet_count };

struct FacetName {
  std::string_view key;    // In JSON and CSV. The same as the fact's name, if the facet is a fact.
  std::string_view label;  // What goes before a value in a sentence.
  char separator;          // Cutting a value there gives a coarser one: 9.1.0, 9.1, 9.
};

constexpr std::array<FacetName, facet_count> facet_names{{
    {"framework", "", 0},
    {"framework_version", "", '.'},  // The value begins with the framework's name.
    {"cuda", "CUDA ", '.'},
    {"cudnn", "cuDNN ", '.'},
    {"driver", "driver ", '.'},
    {"gpu", "", '-'},
    {"python", "Python ", '.'},
    {"os", "", 0},
    {"host", "host ", 0},
}};

struct Date {
  std::int64_t seconds = 0;  // Since 1970, in UTC.
  std::string_view source;   // "issue", "job", "log" or "file".
};

// Where a report came from.
struct Heading {
  std::string name;   // A path, or "#12" for an issue.
  std::string input;  // The path from which this report can be read again.
  std::string title;
  std::string url;  // http or https, or empty.
  std::string state;
  std::vector<std::string> labels;
  std::optional<Date> date;
  std::vector<std::string> nodes;  // Of a scheduler's job.
  std::optional<std::int64_t> closed_at;
};

// Neighbouring lines of a text.
struct Lines {
  std::int64_t first = 1;  // The number of the first.
  std::string text;
};

// The origin as it was read, for drafting a rule. Not redacted.
struct ErrorSample {
  Event origin;
  std::string signature;
  std::optional<Frame> key_frame;
  Lines lines;
};

struct Report {
  Heading heading;
  std::string cause;  // The first cause's id, `unrecognized` or `no_failure`.
  std::string cause_title;
  Confidence confidence = Confidence::possible;
  std::string owner;
  bool retry = false;
  std::vector<std::string> other_causes;
  std::string fingerprint;
  std::vector<std::string> fingerprint_parts;
  bool weak = false;
  std::string event;      // Set where many fingerprints stand for one event: "job.signalled:SIGHUP".
  std::string group;      // The event, or else the fingerprint.
  bool external = false;  // As its cause's rule says.
  std::string message;    // The origin's headline.
  std::string file;       // The file, attachment or comment that holds the origin.
  std::int64_t line = 0;
  std::optional<int> rank;
  std::array<std::string, facet_count> facets;  // Empty where the report does not say.
  std::vector<std::string> notes;

  std::shared_ptr<const history::CrashKey> key;  // Null without a failure. It is for comparing only, and not redacted.
  bool dealt_with = false;                       // Its issue is closed, and not as stale, not planned or a duplicate.
  std::unique_ptr<history::Resolution> resolution;  // If it also says how.

  // Only with Detail::page.
  std::string why;
  std::string decide;
  std::vector<Fix> fixes;
  Lines excerpt;

  std::unique_ptr<ErrorSample> sample;  // Only with Detail::sample.
};

// Something that could not be read, in whole or in part.
struct Unreadable {
  std::string input;
  std::string problem;  // A sentence that names it.
};

}  // namespace checkfail::triage
