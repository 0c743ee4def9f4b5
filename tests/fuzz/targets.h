#pragma once

#include <string_view>

// Each takes any bytes. It may refuse them as the product does, but must not crash, hang or break a promise.
namespace checkfail::fuzz {

void input(std::string_view bytes);    // Archives, encodings, notebooks, the scanner and the unwrapper.
void parsers(std::string_view bytes);  // The parser, with every format.
void diagnosis(std::string_view bytes);
void rules(std::string_view bytes);
void probe_report(std::string_view bytes);
void issue_export(std::string_view bytes);
void python_memory(std::string_view bytes);
void elf(std::string_view bytes);
void fat_binary(std::string_view bytes);
void convolution(std::string_view bytes);

// Aborts, saying which promise was broken, unless it holds.
void expect(bool holds, const char* promise);

}  // namespace checkfail::fuzz
