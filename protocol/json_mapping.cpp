#include "protocol/json_mapping.hpp"

#include "base/strings.hpp"

namespace oclsp::protocol::mapping {

std::string_view takeName(std::string_view& names) {
  const size_t size = std::min(names.find(','), names.size());
  std::string_view name = trim(names.substr(0, size));
  names.remove_prefix(std::min(size + 1, names.size()));
  if (name.ends_with('_')) name.remove_suffix(1);
  return name;
}

void separate(std::string& out) {
  if (out.back() != '[' && out.back() != '{') out += ',';
}

void failInMember(std::string_view name, const BadJson& error) {
  throw BadJson(std::string(name) + ": " + error.what());
}

}  // namespace oclsp::protocol::mapping
