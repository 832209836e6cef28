// Which of a device's properties a hover shows for a word of the language, such as the size of local memory
// for `local`.
#pragma once

#include <string_view>

#include "lsp/ide/devices/card.hpp"

namespace oclsp {

struct TopicWord {
  std::string_view word;
  const Device& device;
  /// Of the OpenCL C in use.
  int version = 0;
};

/// Adds the properties that concern the word.
using CardTopic = void (*)(DeviceCard& card, const TopicWord& subject);

/// Null for most words.
CardTopic topicOf(std::string_view word);

/// `half`, `double` and their vectors, whose topic itself tells whether the device has them.
bool isFloatingPointOption(std::string_view word);

}  // namespace oclsp
