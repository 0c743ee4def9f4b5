#include "parse/format.h"

namespace checkfail {

// Windows reports a crash as an NTSTATUS exit code, in any of three notations.
Format windows_format() {
  return {
      .name = "windows",
      .triggers = {"0xC0000", "0xc0000", "3221225", "3221226", "-107374", "stopped working", "is not recognized as"},
      .openings =
          {{R"((?:^.{0,120}?)?(?i:code|status|error|value|exception|exited with|returned).{0,80}?(?:\b(?P<code>0[xX][cC]0000[0-9a-fA-F]{3}|322122[56]\d{3})|(?P<code>-107374[01]\d{3}))\b)",
            EventKind::notice},
           // The commonest ones need no word around them, so they are read in any language.
           {R"(^.{0,200}?(?:\b(?P<code>0[xX][cC]0000(?:005|409|135|142|374|0[fF][dD]|01[dD])|322122(?:5477|6505|5781|5725|5501))|(?P<code>-10737(?:41819|40791|41515|41571|41795)))\)?\.?\s*$)",
            EventKind::notice},
           {R"(^'[^']+' is not recognized as an internal or external command)", EventKind::error},
           {R"(\S+ has stopped working)", EventKind::notice}},
  };
}

}  // namespace checkfail
