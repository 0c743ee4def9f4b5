#include <unordered_map>

#include "text/json.h"
#include "text/time.h"
#include "triage/output/outputs.h"
#include "triage/output/page/page.h"
#include "triage/output/phrases.h"

// The page is drawn from the JSON report, to which each report's advice and excerpt are added.

namespace checkfail::triage {
namespace {

OrderedJson time_json(const std::optional<std::int64_t>& seconds) {
  return seconds ? OrderedJson(iso_time(*seconds)) : OrderedJson();
}

OrderedJson link_json(const Report& report) {
  return {{"name", report.heading.name}, {"url", or_null(report.heading.url)}};
}

OrderedJson solution_json(const Solution& solution) {
  const auto& [change, answer] = *solution.issue->resolution;
  OrderedJson json = link_json(*solution.issue);
  json["title"] = solution.issue->heading.title;
  json["closed_at"] = time_json(solution.issue->heading.closed_at);
  json["change"] = change ? OrderedJson{{"text", change_of(*change)}, {"url", or_null(change->url)}} : OrderedJson();
  json["answer"] = answer
                       ? OrderedJson{{"author", answer->author}, {"text", answer->body}, {"url", or_null(answer->url)}}
                       : OrderedJson();
  OrderedJson& open = json["may_answer"] = OrderedJson::array();
  for (const Report* report : solution.answers) open.push_back(link_json(*report));
  return json;
}

void add_history(OrderedJson& json, const CrashGroup& crash) {
  if (!crash.status.empty()) json["status"] = crash.status;
  if (const auto& closed = crash.closed) {
    json["closed"] = {{"name", closed->name}, {"url", or_null(closed->url)}, {"closed_at", iso_time(closed->time)}};
    json["returned"] = crash.returned;
  }
  for (const Solution& solution : crash.solutions) json["solved"].push_back(solution_json(solution));
}

void add_summary(OrderedJson& json, const Group& group) {
  json["count"] = group.reports.size();
  OrderedJson& confidence = json["confidence"];
  for (std::size_t level = 0; level < group.confidences.size(); ++level)
    confidence[name_of(static_cast<Confidence>(level))] = group.confidences.at(level);
  json["first_seen"] = time_json(group.first_seen);
  json["last_seen"] = time_json(group.last_seen);
  OrderedJson& setup = json["setup"] = OrderedJson::object();
  for (std::size_t facet = 0; facet < facet_count; ++facet) {
    for (const auto& [value, count] : group.facets.at(facet))
      setup[facet_names.at(facet).key].push_back({{"value", value}, {"count", count}});
  }
  OrderedJson& traits = json["in_common"] = OrderedJson::array();
  for (const Trait& trait : group.traits) {
    traits.push_back({{"text", trait.text},
                      {"fact", facet_names.at(trait.facet).key},
                      {"value", trait.value},
                      {"count", trait.count},
                      {"stated", trait.stated},
                      {"others", trait.others},
                      {"others_stated", trait.others_stated}});
  }
}

OrderedJson fingerprint_json(const Group& group, bool with_links) {
  const Report& newest = group.newest();
  const std::vector<std::string>& parts = newest.fingerprint_parts;
  OrderedJson json{{"fingerprint", newest.fingerprint}, {"weak", newest.weak}, {"message", newest.message}};
  json["made_from"] = {{"message", parts.front()}, {"frames", std::vector(parts.begin() + 1, parts.end())}};
  add_summary(json, group);
  json["draft"] = or_null(draft_command(group));
  if (!with_links) return json;
  OrderedJson& links = json["links"];
  for (const Report* report : group.reports)
    links.push_back(report->heading.url.empty() ? report->heading.name : report->heading.url);
  return json;
}

OrderedJson cause_json(const CauseGroup& cause, bool with_links) {
  OrderedJson json{{"id", cause.id()}, {"title", cause.title}, {"owner", or_null(cause.newest().owner)}};
  json["retry"] = cause.id() == unrecognized ? OrderedJson() : OrderedJson(cause.newest().retry);
  add_summary(json, cause);
  std::vector<OrderedJson> fingerprints;
  OrderedJson events = OrderedJson::array();
  for (const CrashGroup& crash : cause.crashes) {
    for (const Group& group : crash.fingerprints) {
      OrderedJson& entry = fingerprints.emplace_back(fingerprint_json(group, with_links));
      if (!crash.is_event()) {
        add_history(entry, crash);
        continue;
      }
      entry["event"] = crash.id();
      if (!crash.status.empty()) entry["status"] = crash.status;
    }
    if (!crash.is_event()) continue;
    OrderedJson event{{"event", crash.id()}, {"message", crash.newest().message}};
    add_summary(event, crash);
    add_history(event, crash);
    events.push_back(std::move(event));
  }
  std::stable_sort(fingerprints.begin(), fingerprints.end(),
                   [](const OrderedJson& a, const OrderedJson& b) { return a.at("count") > b.at("count"); });
  json["fingerprints"] = std::move(fingerprints);
  json["events"] = std::move(events);
  return json;
}

OrderedJson gone_json(const KnownGroup* group) {
  const bool event = !group->fingerprints.contains(group->id);
  OrderedJson json{{event ? "event" : "fingerprint", group->id}};
  if (event) json["fingerprints"] = group->fingerprints;
  json.update({{"cause", group->cause},
               {"message", group->message},
               {"count", group->count},
               {"last_seen", time_json(group->last_seen)}});
  return json;
}

OrderedJson node_json(const NodeRecord& node) {
  return {{"name", node.name},
          {"jobs", node.jobs},
          {"failures", node.failures},
          {"cause", or_null(std::string(node.cause))},
          {"cause_count", node.cause_count},
          {"stands_out", or_null(node.finding)}};
}

OrderedJson baseline_json(const Triage& triage) {
  if (!triage.compared) return nullptr;
  return {{"new", triage.count_crashes([](const CrashGroup& crash) { return crash.status == "new"; })},
          {"known", triage.count_crashes([](const CrashGroup& crash) { return crash.status == "known"; })},
          {"gone", triage.gone.size()}};
}

// Empty fields are omitted, which keeps the output small for 100,000 reports.
OrderedJson report_json(const Report& report) {
  constexpr std::size_t max_fields = 26;
  const Heading& heading = report.heading;
  OrderedJson json = OrderedJson::object();
  json.get_ref<OrderedJson::object_t&>().reserve(max_fields);  // Growing would copy every value.
  const auto put = [&](const char* key, const auto& value) {
    if (!value.empty()) json[key] = value;
  };
  put("name", heading.name);
  put("title", heading.title);
  put("url", heading.url);
  put("state", heading.state);
  put("labels", heading.labels);
  if (heading.date) {
    put("date", iso_time(heading.date->seconds));
    put("date_source", heading.date->source);
  }
  if (heading.closed_at) put("closed_at", iso_time(*heading.closed_at));
  put("nodes", heading.nodes);
  put("cause", report.cause);
  if (report.cause != no_failure && report.cause != unrecognized) put("confidence", name_of(report.confidence));
  put("other_causes", report.other_causes);
  put("fingerprint", report.fingerprint);
  put("event", report.event);
  put("message", report.message);
  put("file", report.file);
  if (report.line > 0) json["line"] = report.line;
  if (report.rank) json["rank"] = *report.rank;
  OrderedJson& setup = json["setup"] = OrderedJson::object();
  for (std::size_t facet = 0; facet < facet_count; ++facet) {
    if (!report.facets.at(facet).empty()) setup[facet_names.at(facet).key] = report.facets.at(facet);
  }
  put("notes", report.notes);
  return json;
}

// Most reports of a group get the same advice, which the page holds once.
class AdviceTable {
 public:
  std::size_t index_of(const Report& report) {
    std::string key = report.why + '\n' + report.decide;
    for (const Fix& fix : report.fixes) key += '\n' + fix.text + '\n' + fix.command + '\n' + fix.warning;
    const auto [entry, fresh] = indices_.emplace(std::move(key), givers_.size());
    if (fresh) givers_.push_back(&report);
    return entry->second;
  }

  const std::vector<const Report*>& givers() const { return givers_; }

  static OrderedJson json_of(const Report* report) {
    OrderedJson fixes = OrderedJson::array();
    for (const Fix& fix : report->fixes)
      fixes.push_back({{"text", fix.text}, {"command", fix.command}, {"warning", fix.warning}});
    return {{"why", report->why}, {"decide", report->decide}, {"fixes", std::move(fixes)}};
  }

 private:
  std::unordered_map<std::string, std::size_t> indices_;
  std::vector<const Report*> givers_;
};

// Writes one item per line, with only one in memory at a time.
void write_list(const Sink& sink, const std::string& key, const auto& items, const auto& json_of) {
  sink(",\n\"" + key + "\":[");
  const char* separator = "\n";
  for (const auto& item : items) sink(std::exchange(separator, ",\n") + to_text(json_of(item)));
  sink("]");
}

void write_document(const Triage& triage, bool for_page, const Sink& sink) {
  const ReportSet& report_set = triage.report_set;
  const OrderedJson totals{{"reports", triage.reports.size()},
                           {"failures", triage.reports.size() - triage.harmless.size()},
                           {"unrecognized", triage.unrecognized_reports},
                           {"no_failure", triage.harmless.size()},
                           {"causes", triage.causes.size() - (triage.unrecognized_reports > 0 ? 1 : 0)},
                           {"fingerprints", triage.fingerprints},
                           {"unreadable", report_set.unreadable.size()}};
  std::string head = to_text({{"schema", json_schema},
                              {"redacted", report_set.redacted},
                              {"file_dates_used", triage.file_dates_used},
                              {"notes", report_set.notes},
                              {"since", time_json(triage.since)},
                              {"baseline", baseline_json(triage)},
                              {"totals", totals}});
  head.pop_back();
  sink(head);
  write_list(sink, "causes", triage.causes, [&](const CauseGroup& cause) { return cause_json(cause, !for_page); });
  if (triage.compared) write_list(sink, "gone", triage.gone, gone_json);
  if (!triage.nodes.empty()) write_list(sink, "nodes", triage.nodes, node_json);
  if (for_page) sink(",\n\"changes\":" + to_text(changes_of(triage)));
  AdviceTable advice;
  write_list(sink, "reports", triage.reports, [&](const Report* each) {
    const Report& report = *each;
    OrderedJson json = report_json(report);
    if (!for_page || report.cause == no_failure) return json;
    json["advice"] = advice.index_of(report);
    json["excerpt_line"] = report.excerpt.first;
    json["excerpt"] = report.excerpt.text;
    return json;
  });
  if (for_page) write_list(sink, "advice", advice.givers(), AdviceTable::json_of);
  write_list(sink, "unreadable", report_set.unreadable, [](const Unreadable& item) {
    return OrderedJson{{"input", item.input}, {"problem", item.problem}};
  });
  sink("}\n");
}

}  // namespace

void write_json(const Triage& triage, const Sink& sink) {
  write_document(triage, false, sink);
}

void write_html(const Triage& triage, const Sink& sink) {
  sink(page_before_data);
  // Only a "<" could end the element that holds the data, and in JSON it occurs only inside strings.
  write_document(triage, true, [&](std::string_view json) {
    for (std::size_t at = 0; (at = json.find('<')) != std::string_view::npos; json.remove_prefix(at + 1)) {
      sink(json.substr(0, at));
      sink("\\u003c");
    }
    sink(json);
  });
  sink(page_after_data);
}

}  // namespace checkfail::triage
