// Which of a device's properties answer the question that a word of the language raises.
#pragma once

#include <string_view>

#include "lsp/insight/card.hpp"

namespace oclsp {

struct Subject {
  std::string_view word;
  const Device& device;
  /// Of the OpenCL C in use.
  int version = 0;
};

using Topic = void (*)(Facts& facts, const Subject& subject);

/// Null for most words.
Topic topicOf(std::string_view word);

/// `half`, `double` and their vectors, whose topic itself tells whether the device has them.
bool isFloatingPointOption(std::string_view word);

}  // namespace oclsp
