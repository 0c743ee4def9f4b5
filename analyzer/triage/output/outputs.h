#pragma once

#include <functional>
#include <string_view>

#include "report/page.h"
#include "triage/groups.h"

// One source file per format; docs/triage.md describes them. Each writes in pieces, since the whole can be large.

namespace checkfail::triage {

using Sink = std::function<void(std::string_view)>;

void write_text(const Triage& triage, Terminal terminal, const Sink& sink);
void write_markdown(const Triage& triage, const Sink& sink);
void write_csv(const Triage& triage, const Sink& sink);
void write_json(const Triage& triage, const Sink& sink);
void write_html(const Triage& triage, const Sink& sink);  // Needs reports that were read with Detail::page.

}  // namespace checkfail::triage
