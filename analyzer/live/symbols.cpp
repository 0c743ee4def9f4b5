#include "live/symbols.h"

#include <fcntl.h>
#include <gelf.h>

#include <filesystem>
#include <functional>
#include <memory>

#include "input/descriptor.h"

namespace checkfail {
namespace {

using SymbolVisitor = std::function<void(const char* name, std::uint64_t address, const GElf_Sym& symbol)>;

std::uint64_t load_address(Elf* elf) {
  GElf_Phdr segment;
  for (int i = 0; gelf_getphdr(elf, i, &segment) != nullptr; ++i) {
    if (segment.p_type == PT_LOAD) return segment.p_vaddr - segment.p_offset;
  }
  return 0;
}

void visit_defined_symbols(const std::string& path, bool only_exported, const SymbolVisitor& visit) {
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(path, ignored)) return;
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  elf_version(EV_CURRENT);
  const std::unique_ptr<Elf, decltype(&elf_end)> elf(elf_begin(file.get(), ELF_C_READ, nullptr), elf_end);
  if (!elf) return;
  const std::uint64_t base = load_address(elf.get());
  for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf.get(), section)) != nullptr;) {
    GElf_Shdr header;
    if (gelf_getshdr(section, &header) == nullptr) continue;
    if (header.sh_type != SHT_DYNSYM && (only_exported || header.sh_type != SHT_SYMTAB)) continue;
    Elf_Data* data = elf_getdata(section, nullptr);
    GElf_Sym symbol;
    for (int i = 0; data != nullptr && gelf_getsym(data, i, &symbol) != nullptr; ++i) {
      const char* name = elf_strptr(elf.get(), header.sh_link, symbol.st_name);
      if (name != nullptr && symbol.st_shndx != SHN_UNDEF) visit(name, symbol.st_value - base, symbol);
    }
  }
}

}  // namespace

std::optional<std::uint64_t> exported_address(const std::string& path, std::string_view name) {
  std::optional<std::uint64_t> found;
  visit_defined_symbols(path, true, [&](const char* other, std::uint64_t address, const GElf_Sym&) {
    if (other == name) found = address;
  });
  return found;
}

std::map<std::uint64_t, std::string> functions_at(const std::string& path, const std::set<std::uint64_t>& addresses) {
  std::map<std::uint64_t, std::string> names;
  visit_defined_symbols(path, false, [&](const char* name, std::uint64_t start, const GElf_Sym& symbol) {
    if (GELF_ST_TYPE(symbol.st_info) != STT_FUNC) return;
    for (auto inside = addresses.lower_bound(start); inside != addresses.end() && *inside - start < symbol.st_size;
         ++inside)
      names.emplace(*inside, name);
  });
  return names;
}

}  // namespace checkfail
