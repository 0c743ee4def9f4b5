#include <cstdint>
#include <cstring>

#include "rulebook/document.h"

namespace checkfail {
namespace {

// It is followed by the node's key, its text and its children.
struct Header {
  Node::Type type;
  std::uint32_t key_size, text_size, children;
  int line, column, key_line, key_column;
};

void unpack(std::string_view& rest, int index, Node& node) {
  Header header{};
  std::memcpy(&header, rest.data(), sizeof header);
  node.type = header.type;
  node.place = {index, header.line, header.column};
  node.key_place = {index, header.key_line, header.key_column};
  node.key = rest.substr(sizeof header, header.key_size);
  node.text = rest.substr(sizeof header + header.key_size, header.text_size);
  rest.remove_prefix(sizeof header + header.key_size + header.text_size);
  node.children.resize(header.children);
  for (Node& child : node.children) unpack(rest, index, child);
}

}  // namespace

std::string pack_document(const Node& node) {
  const auto size = [](const auto& list) { return static_cast<std::uint32_t>(list.size()); };
  const Header header{node.type,       size(node.key),    size(node.text),     size(node.children),
                      node.place.line, node.place.column, node.key_place.line, node.key_place.column};
  std::string packed(reinterpret_cast<const char*>(&header), sizeof header);
  packed.append(node.key).append(node.text);
  for (const Node& child : node.children) packed += pack_document(child);
  return packed;
}

Node unpack_document(std::string_view packed, int index) {
  Node node;
  unpack(packed, index, node);
  return node;
}

}  // namespace checkfail
