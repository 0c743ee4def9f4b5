// Writes the source file that holds the built-in rules: embed-rules OUTPUT FILE...

#include <fstream>
#include <iostream>
#include <sstream>

#include "rulebook/document.h"

namespace checkfail {
namespace {

std::string literal(std::string_view bytes) {
  std::string result = "\"";
  for (const char c : bytes) {
    const auto byte = static_cast<unsigned char>(c);
    if (byte >= ' ' && byte < 0x7F && c != '"' && c != '\\' && c != '?') {
      result += c;
    } else {
      result += '\\';
      for (const unsigned shift : {6U, 3U, 0U}) result += static_cast<char>('0' + (byte >> shift & 7U));
    }
  }
  return result + "\"sv";
}

bool embed(const std::string& output, const std::vector<std::string>& names) {
  std::ofstream source(output);
  source << "#include \"rulebook/rule_files.h\"\n\n"
            "std::vector<checkfail::RuleFile> checkfail::built_in_rule_files() {\n"
            "  using namespace std::literals;\n  static constexpr std::string_view table[][3] = {\n";
  for (const std::string& name : names) {
    std::ostringstream text;
    if (!(text << std::ifstream(name).rdbuf())) return false;
    // A file that does not parse is embedded unparsed, so that `checkfail rules check` points at the fault.
    std::vector<Problem> problems;
    const Node document = parse_document({name, text.str()}, 0, problems);
    source << "{" << literal(name) << ", " << literal(text.str()) << ", "
           << literal(problems.empty() ? pack_document(document) : "") << "},\n";
  }
  source
      << "  };\n  std::vector<RuleFile> files;\n"
         "  for (const auto& row : table) files.push_back({std::string(row[0]), std::string(row[1]), true, row[2]});\n"
         "  return files;\n}\n";
  return source.flush().good();
}

}  // namespace
}  // namespace checkfail

int main(int argc, char** argv) {
  if (argc > 2 && checkfail::embed(argv[1], {argv + 2, argv + argc})) return 0;
  std::cerr << "embed-rules: a rule file is empty or cannot be read, or the output cannot be written\n";
  return 1;
}
