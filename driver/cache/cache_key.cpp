#include "driver/cache/cache_key.hpp"

#include <algorithm>
#include <variant>

#include "base/os/installation.hpp"
#include "base/serialize.hpp"
#include "base/strings.hpp"
#include "driver/cache/content_hash.hpp"
#include "driver/wire/messages.hpp"

namespace oclsp {
namespace {

/// The ways to the clock and to files, other than `#include`.
constexpr std::string_view outsideReferences[] = {"__DATE__", "__TIME",   "__has_embed",
                                                  "#embed",   "embed \"", "embed <",
                                                  ".incbin",  ".include", "GCC dependency"};

/// The numbers of a device that a build can depend on. Some others, such as its clock and its memory, differ
/// from one run to the next.
constexpr std::string_view numbersThatCount[] = {"WORK_GROUP",   "WORK_ITEM", "LOCAL_MEM",     "VECTOR_WIDTH",
                                                 "ADDRESS_BITS", "PARAMETER", "VARIABLE_SIZE", "CAPABILITY"};

bool containsAnyOf(std::string_view text, std::span<const std::string_view> parts) {
  return std::ranges::any_of(parts, [text](std::string_view part) { return contains(text, part); });
}

void writeDevice(Serializer& key, const Device& device) {
  const DeviceAddress& address = device.address;
  key.write(std::tie(device.fingerprint, address.remote, address.platform, address.device, device.name));
  for (const Property& property : device.properties) {
    if (!std::holds_alternative<uint64_t>(property.value) || containsAnyOf(property.name, numbersThatCount))
      key.write(std::tie(property.name, property.value));
  }
}

}  // namespace

// A worker's own folder is empty, so a name with no slash leads to a file only by way of the include folders.
bool optionsNameFile(std::string_view options) {
  return options.find_first_of("/\\") != npos || contains(options, "-include") ||
         contains(options, "-imacros");
}

std::optional<std::string> CacheKeys::keyOf(const Device& device, const BuildRequest& request) {
  // NVIDIA's code is made by whichever tools are on PATH.
  if (device.fingerprint.empty() || request.code || optionsNameFile(request.linkOptions)) return std::nullopt;
  // Serialising a copy with hashes for texts puts any further field of a request into the key too.
  BuildRequest hashed = request;
  hashed.timeout = {};
  const auto replace = [this](TextPtr& text) {
    const std::optional<std::string> hash = hashOf(text);
    if (hash) text = makeText(*hash);
    return hash.has_value();
  };
  for (UnitSource& unit : hashed.units) {
    if (unit.leavesIncludes || optionsNameFile(unit.options) || !replace(unit.main) ||
        !std::ranges::all_of(unit.headers, replace, &EmbeddedHeader::text))
      return std::nullopt;
  }
  Serializer key;
  key.write(version());
  key.write(wire::revision);
  writeDevice(key, device);
  key.write(hashed);
  return contentHash(key.take());
}

std::optional<std::string> CacheKeys::hashOf(const TextPtr& text) {
  if (texts_.size() > 2 * sizeAfterSweep_) {
    std::erase_if(texts_, [](const auto& known) { return known.second.text.expired(); });
    sizeAfterSweep_ = texts_.size();
  }
  const std::string_view bytes = text->view();
  HashedText& known = texts_[std::hash<std::string_view>()(bytes)];
  if (!sameText(known.text.lock(), text))
    known.hash = containsAnyOf(bytes, outsideReferences) ? std::nullopt : std::optional(contentHash(bytes));
  known.text = text;
  return known.hash;
}

}  // namespace oclsp
