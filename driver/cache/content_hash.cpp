#include "driver/cache/content_hash.hpp"

#include <boost/uuid/name_generator_sha1.hpp>
#include <fmt/core.h>

namespace oclsp {

std::string contentHash(std::string_view bytes) {
  const boost::uuids::name_generator_sha1 generator(boost::uuids::uuid{});
  std::string digits;
  for (const unsigned byte : generator(static_cast<const void*>(bytes.data()), bytes.size()))
    digits += fmt::format("{:02x}", byte);
  return digits;
}

}  // namespace oclsp
